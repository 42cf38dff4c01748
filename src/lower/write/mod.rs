//! naga's writers, set up for the modules that lowering makes.

pub mod desktop;
pub mod hosted;
mod loads;
pub mod spirv;
pub mod wgsl;

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Lowered;
use crate::base::stage::Stage;
use crate::glsl::Problem;

/// naga's writers panic on some modules that its validator accepts. Lowering avoids those that are known, and this
/// makes any other a problem of the stage.
pub fn guarded<T>(
    lowered: &Lowered,
    stage: Stage,
    write: impl FnOnce() -> Result<T, Vec<Problem>>,
) -> Result<T, Vec<Problem>> {
    catch_panic(write).unwrap_or_else(|| {
        let reason = std::io::Error::other("the translator failed on it, which is a fault of shadergraft's");
        Err(lowered.refusal(stage, None, "WGSL, SPIR-V or desktop GLSL", &reason))
    })
}

/// A panic becomes `None`, without the panic's own report.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |details| {
            if !IS_CATCHING.get() {
                report(details);
            }
        }));
    });
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_no_result() {
        assert_eq!(super::catch_panic(|| "x".parse::<u8>().unwrap()), None);
        assert_eq!(super::catch_panic(|| 1), Some(1));
    }
}
