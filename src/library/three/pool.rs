//! Engines with three.js loaded, lent to one thread at a time.
//!
//! A question takes a fraction of a millisecond and a load takes tens. So threads queue for the engines
//! that there are, and another is loaded only once the queue has cost as much as a load does.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use rquickjs::{Ctx, Object};

use super::sandbox::{Failure, Modules, Sandbox, import};
use crate::base::diagnostic::{Code, Result};

/// For short questions, more engines than this cost memory and gain nothing.
const MOST_ENGINES: usize = 4;
const USUAL_LOAD_TIME: Duration = Duration::from_millis(100);
/// The global that holds the exports of `js/index.js`.
const EXPORTS: &str = "shadergraft";

pub struct Pool {
    modules: Arc<dyn Modules>,
    folder: PathBuf,
    state: Mutex<State>,
    returned: Condvar,
}

struct State {
    idle: Vec<Sandbox>,
    engines: usize,
    /// The time that threads have spent in the queue since the last load.
    waited: Duration,
    /// What the last load took.
    load_time: Duration,
}

impl Pool {
    /// Loads no engine yet. The `folder` of the package is for messages.
    pub fn new(modules: Arc<dyn Modules>, folder: &Path) -> Pool {
        let state = State { idle: Vec::new(), engines: 0, waited: Duration::ZERO, load_time: USUAL_LOAD_TIME };
        Pool { modules, folder: folder.to_owned(), state: Mutex::new(state), returned: Condvar::new() }
    }

    /// Runs a job that is given the exports of `js/index.js`.
    pub fn ask<T>(
        &self,
        job: impl for<'js> FnOnce(&Ctx<'js>, Object<'js>) -> rquickjs::Result<T>,
    ) -> Result<T, Failure> {
        self.lend(|engine| engine.run(|ctx| job(ctx, ctx.globals().get(EXPORTS)?)), |_| true)
    }

    /// Lends an engine for a scene. three.js's shared textures keep hold of every renderer that has used them,
    /// so an engine that has grown large is not used again.
    #[cfg(feature = "render")]
    pub fn for_scene<T>(&self, job: impl FnOnce(&Sandbox) -> Result<T, Failure>) -> Result<T, Failure> {
        self.lend(job, |engine| engine.memory_used() < crate::base::limits::SCRIPT_MEMORY / 8)
    }

    fn lend<T>(
        &self,
        job: impl FnOnce(&Sandbox) -> Result<T, Failure>,
        is_reusable: impl FnOnce(&Sandbox) -> bool,
    ) -> Result<T, Failure> {
        let mut loan = self.borrow();
        let engine = loan.engine.take().map_or_else(|| self.load(), Ok).map_err(Failure::Refused)?;
        let result = job(&engine);
        // A script that a limit stopped has left its work half done.
        let is_spoilt = matches!(&result, Err(Failure::Refused(error)) if error.codes().eq([Code::Limit.name()]));
        loan.engine = (!is_spoilt && is_reusable(&engine)).then_some(engine);
        result
    }

    fn load(&self) -> Result<Sandbox> {
        let started = Instant::now();
        let engine = Sandbox::new(self.modules.clone())?;
        let loaded =
            engine.run(|ctx| ctx.globals().set(EXPORTS, import(ctx, "shadergraft/library/three/js/index.js")?));
        self.state.lock().unwrap().load_time = started.elapsed();
        let doing = format!("cannot load three.js from `{}`", self.folder.display());
        loaded.map(|()| engine).map_err(|failure| failure.or(Code::Library, &doing))
    }

    fn borrow(&self) -> Loan<'_> {
        let mut state = self.state.lock().unwrap();
        // An engine that is recording a scene stays out for long, and its job may itself ask a question.
        let mut is_stuck = false;
        while state.idle.is_empty() {
            if is_stuck || state.engines == 0 || (state.engines < MOST_ENGINES && state.waited > state.load_time) {
                state.engines += 1;
                state.waited = Duration::ZERO;
                break;
            }
            let (queued, patience) = (Instant::now(), state.load_time);
            let (woken, wait) = self.returned.wait_timeout(state, patience).unwrap();
            (state, is_stuck) = (woken, wait.timed_out());
            state.waited += queued.elapsed();
        }
        Loan { pool: self, engine: state.idle.pop() }
    }
}

/// One of the pool's places. It is given back with its engine, or given up if it has none.
struct Loan<'a> {
    pool: &'a Pool,
    engine: Option<Sandbox>,
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock().unwrap();
        match self.engine.take() {
            Some(engine) => state.idle.push(engine),
            None => state.engines -= 1,
        }
        self.pool.returned.notify_one();
    }
}
