//! Chooses the engine for a job: one with a trimmed three.js, which loads in a fraction of the time, or a whole one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rquickjs::{Ctx, Object};

use super::package::Package;
use super::pool::Pool;
use super::sandbox::{Failure, Modules};
use crate::base::diagnostic::Code;

/// The global that `js/host.js` sets when code is called that was trimmed away.
const WAS_MISSED: &str = "trimmedCodeWasCalled";

pub struct Engines {
    trimmed: Pool,
    /// For scenes, and for a release that needs more than is left of it.
    pub whole: Pool,
    needs_whole: AtomicBool,
}

impl Engines {
    /// Loads nothing until it is asked.
    pub fn new(package: &Arc<Package>, trimmed: Arc<dyn Modules>) -> Engines {
        Engines {
            trimmed: Pool::new(trimmed, &package.folder),
            whole: Pool::new(package.clone(), &package.folder),
            needs_whole: AtomicBool::new(false),
        }
    }

    /// Runs a job that is given the exports of `js/index.js`. The result is always that of the whole three.js.
    pub fn ask<T>(&self, job: impl for<'js> Fn(&Ctx<'js>, Object<'js>) -> rquickjs::Result<T>) -> Result<T, Failure> {
        if !self.needs_whole() {
            let mut was_missed = false;
            let result = self.trimmed.ask(|ctx, exports| {
                let result = job(ctx, exports);
                was_missed = ctx.globals().contains_key(WAS_MISSED)?;
                result
            });
            if !was_missed && result.as_ref().err().is_none_or(is_about_the_question) {
                return result;
            }
            self.needs_whole.store(true, Ordering::Relaxed);
        }
        self.whole.ask(job)
    }

    pub fn needs_whole(&self) -> bool {
        self.needs_whole.load(Ordering::Relaxed)
    }
}

/// Any other failure may come from the trimming, and would name a line of the wrong text.
fn is_about_the_question(failure: &Failure) -> bool {
    let Failure::Refused(error) = failure else { return false };
    error
        .diagnostics
        .iter()
        .all(|fault| matches!(fault.code, Code::UnknownFeature | Code::ImpossibleVariant | Code::Limit))
}
