//! A JavaScript engine with limits on memory and time.
//!
//! Scripts have the language's own objects, the inert globals of `js/host.js`, and the modules that a
//! [`Modules`] gives them. Nothing else is defined, so they cannot reach a file or the network.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::module::Declared;
use rquickjs::{Coerced, Context, Ctx, Exception, Module, Object, Runtime, Value};
use serde::Deserialize;

use crate::base::diagnostic::{Cause, Code, Diagnostic, Error, Result};
use crate::base::limits;
use crate::base::suggest::listed;

/// Where `import` finds its modules.
pub trait Modules: Send + Sync + 'static {
    /// The one name of the module that `importer` calls `specifier`. [`import`] has no importer.
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String>;

    /// The text of a module that [`Modules::resolve`] named.
    fn load(&self, name: &str) -> Result<Vec<u8>>;
}

pub struct Sandbox {
    context: Context,
    watch: Arc<Watch>,
}

/// Why a job did not finish.
#[derive(Debug)]
pub enum Failure {
    /// A script threw, or does not parse.
    Thrown { message: String, stack: String },
    /// A module was refused, a limit was passed, or a script threw a `Refusal`.
    Refused(Error),
}

impl Failure {
    /// The error to report. `doing` starts the message for what a script threw.
    pub fn or(self, code: Code, doing: &str) -> Error {
        match self {
            Failure::Refused(error) => error,
            Failure::Thrown { message, stack } => {
                let mut fault = Diagnostic::new(code, format!("{doing}: {message}"));
                fault.notes.extend(stack.lines().next().map(|frame| format!("thrown {}", frame.trim())));
                fault.into()
            }
        }
    }
}

impl Sandbox {
    pub fn new(modules: Arc<dyn Modules>) -> Result<Sandbox> {
        Self::with_limits(modules, limits::SCRIPT_MEMORY, limits::SCRIPT_TIME)
    }

    pub(super) fn with_limits(modules: Arc<dyn Modules>, memory: usize, time: Duration) -> Result<Sandbox> {
        let watch = Arc::new(Watch { memory, time, deadline: Mutex::new(Instant::now()), refusal: Mutex::default() });
        let start = || {
            let runtime = Runtime::new()?;
            runtime.set_memory_limit(memory);
            runtime.set_max_stack_size(limits::SCRIPT_STACK);
            // Nearly all that three.js makes while it loads is kept, so collecting sooner is time lost.
            runtime.set_gc_threshold((memory / 4).min(32 << 20));
            let door = Door { modules, watch: watch.clone() };
            runtime.set_loader(door.clone(), door);
            let watch = watch.clone();
            runtime.set_interrupt_handler(Some(Box::new(move || watch.is_late())));
            Context::full(&runtime)
        };
        let doing = "cannot start the JavaScript engine";
        let context = start().map_err(|error| Diagnostic::new(Code::Library, format!("{doing}: {error}")))?;
        let sandbox = Sandbox { context, watch };
        let host = sandbox.run(|ctx| Module::evaluate(ctx.clone(), "host.js", include_str!("js/host.js"))?.finish());
        host.map(|()| sandbox).map_err(|failure| failure.or(Code::Library, doing))
    }

    /// Runs one job, which has the whole time limit to itself.
    pub fn run<T>(&self, job: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<T>) -> Result<T, Failure> {
        *self.watch.deadline.lock().unwrap() = Instant::now() + self.watch.time;
        *self.watch.refusal.lock().unwrap() = None;
        let result = self.context.with(|ctx| job(&ctx).map_err(|error| self.explain(&ctx, &error)));
        match result {
            Err(Failure::Thrown { message, stack }) => {
                Err(self.passed_limit(&message).unwrap_or(Failure::Thrown { message, stack }))
            }
            // An `async` function that is interrupted just stops, and the job may go on without it.
            _ if self.watch.is_late() => Err(self.out_of_time()),
            done => done,
        }
    }

    /// What a function needs that scripts call and Rust implements.
    #[cfg(any(feature = "cli", feature = "render"))]
    pub fn host(&self) -> Host {
        Host(self.watch.clone())
    }

    /// The bytes that the engine holds. Counting them takes a walk over its objects.
    pub fn memory_used(&self) -> usize {
        self.context.runtime().memory_usage().malloc_size as usize
    }

    fn explain(&self, ctx: &Ctx, error: &rquickjs::Error) -> Failure {
        let thrown = error.is_exception().then(|| ctx.catch());
        let text = |value: Value| value.get::<Coerced<String>>().ok().map(|text| text.0);
        let field = |name: &str| thrown.as_ref()?.as_object()?.get::<_, Option<String>>(name).ok()?;
        if let Some(error) = self.watch.refusal.lock().unwrap().take() {
            return Failure::Refused(error);
        }
        if let Some(refusal) = field("refusal").and_then(|json| serde_json::from_str::<Refusal>(&json).ok()) {
            return Failure::Refused(refusal.into());
        }
        let message = thrown.clone().and_then(text).unwrap_or_else(|| error.to_string());
        Failure::Thrown { message, stack: field("stack").unwrap_or_default() }
    }

    /// The limit that made the engine throw `message`, if one did.
    fn passed_limit(&self, message: &str) -> Option<Failure> {
        if self.watch.is_late() {
            return Some(self.out_of_time());
        }
        let memory = self.watch.memory;
        // With no memory left for an error, the engine throws null or leaves a promise pending.
        let is_full = || self.memory_used() > memory / 10 * 9;
        let passed = if message == "RangeError: Maximum call stack size exceeded" {
            "nests calls too deeply".to_owned()
        } else if ["InternalError: out of memory", "null"].contains(&message) || is_full() {
            format!("needs more than {} MiB", memory >> 20)
        } else {
            return None;
        };
        Some(past_limit(&passed))
    }

    fn out_of_time(&self) -> Failure {
        past_limit(&format!("ran for more than {} s", self.watch.time.as_secs_f32()))
    }
}

fn past_limit(passed: &str) -> Failure {
    Failure::Refused(Diagnostic::new(Code::Limit, format!("JavaScript {passed}")).into())
}

/// Loads and runs a module, once, and gives its exports.
pub fn import<'js>(ctx: &Ctx<'js>, specifier: &str) -> rquickjs::Result<Object<'js>> {
    Module::import(ctx, specifier)?.finish()
}

/// Runs Rust code on behalf of a script.
#[derive(Clone)]
pub struct Host(Arc<Watch>);

impl Host {
    /// The time that `work` takes is not the script's, and its error becomes the job's.
    pub fn work<T>(&self, ctx: &Ctx, work: impl FnOnce() -> Result<T>) -> rquickjs::Result<T> {
        let started = Instant::now();
        let result = work();
        *self.0.deadline.lock().unwrap() += started.elapsed();
        result.map_err(|error| {
            let message = error.diagnostics.first().map(|fault| fault.message.clone()).unwrap_or_default();
            *self.0.refusal.lock().unwrap() = Some(error);
            Exception::throw_message(ctx, &message)
        })
    }
}

/// What the engine's callbacks share with the job that is running.
struct Watch {
    memory: usize,
    time: Duration,
    deadline: Mutex<Instant>,
    refusal: Mutex<Option<Error>>,
}

impl Watch {
    fn is_late(&self) -> bool {
        Instant::now() > *self.deadline.lock().unwrap()
    }
}

/// Joins a [`Modules`] to the engine.
#[derive(Clone)]
struct Door {
    modules: Arc<dyn Modules>,
    watch: Arc<Watch>,
}

impl Resolver for Door {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        importer: &str,
        specifier: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        Host(self.watch.clone()).work(ctx, || self.modules.resolve(importer, specifier))
    }
}

impl Loader for Door {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js, Declared>> {
        let text = Host(self.watch.clone()).work(ctx, || self.modules.load(name))?;
        Module::declare(ctx.clone(), name, text)
    }
}

/// The error of `js/refusal.js`.
#[derive(Deserialize)]
struct Refusal {
    code: String,
    message: String,
    #[serde(default)]
    keys: Vec<String>,
    #[serde(default)]
    given: String,
    #[serde(default)]
    known: Vec<String>,
}

impl From<Refusal> for Error {
    fn from(Refusal { code, message, keys, given, known }: Refusal) -> Error {
        let code = Code::ALL.iter().copied().find(|known| known.name() == code).unwrap_or(Code::Library);
        let cause = if keys.is_empty() { Cause::Unstated } else { Cause::VariantKeys(keys) };
        let mut fault = Diagnostic::new(code, message).did_you_mean(&given, known.iter().map(String::as_str));
        if (1..=12).contains(&known.len()) {
            fault = fault.or_help(format!("the choices are {}", listed(&known)));
        }
        fault.caused_by(cause).into()
    }
}
