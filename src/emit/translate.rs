//! Runs naga's writers for the targets that are asked for.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::{desktop, spirv, wgsl};
use crate::base::stage::Stage;
use crate::glsl::Problem;
use crate::lower::Lowered;
use crate::lower::interface::Interface;
use crate::project::Target;

/// The bytes of one stage in one target.
pub type File = (Target, Stage, Vec<u8>);

/// What a program is in the targets that come from naga.
pub struct Translation {
    pub interface: Interface,
    pub files: Vec<File>,
}

/// One stage's file for each of `targets` that comes from naga.
pub fn translate(lowered: &Lowered, stage: Stage, targets: &[Target]) -> Result<Vec<File>, Vec<Problem>> {
    let write = || {
        let mut files = Vec::new();
        for &target in targets {
            let bytes = match target {
                Target::Wgsl => wgsl::write(lowered, stage)?.into_bytes(),
                Target::Spirv => spirv::write(lowered, stage)?.into_iter().flat_map(u32::to_le_bytes).collect(),
                Target::GlslDesktop => desktop::write(lowered, stage)?.into_bytes(),
                Target::Glsl | Target::Js => continue,
            };
            files.push((target, stage, bytes));
        }
        Ok(files)
    };
    catch_panic(write).unwrap_or_else(|| {
        let reason = std::io::Error::other("the translator failed on it, which is a fault of shadergraft's");
        Err(lowered.refusal(stage, None, "WGSL, SPIR-V or desktop GLSL", &reason))
    })
}

/// naga's writers panic on some modules that its validator accepts. Lowering avoids those that are known, and
/// any other becomes `None`, without the panic's own report.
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
