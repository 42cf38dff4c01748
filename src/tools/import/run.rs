//! Runs the user's file in the sandbox, and takes down what its hooks do.

use std::path::Path;
use std::sync::Arc;

use include_dir::include_dir;
use indexmap::IndexMap;
use rquickjs::context::EvalOptions;
use rquickjs::function::{Constructor, This};
use rquickjs::{Ctx, Exception, Function, Object, Promise};
use serde::{Deserialize, Serialize};

use super::modules::UserModules;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::stage::Stages;
use crate::base::variant::Settings;
use crate::library::three::package::{Package, Scripts};
use crate::library::three::sandbox::{Failure, Host, Sandbox, import};
use crate::library::three::{from_js, to_js};

static SCRIPTS: Scripts =
    Scripts { folder: "tools/import/js", files: include_dir!("$CARGO_MANIFEST_DIR/src/tools/import/js") };

/// The `Request` of `js/index.js`.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Question<'a> {
    pub module: String,
    pub base: Option<&'a str>,
    pub name: Option<&'a str>,
    pub site: Option<usize>,
    pub wants_all: bool,
    pub elements: IndexMap<String, String>,
    /// The milliseconds of a run after which the user's loops are cut short.
    pub loop_time: u64,
}

#[derive(Deserialize)]
pub struct Answer {
    pub hooks: Vec<Found>,
    /// The names that `--function` takes.
    pub known: Vec<String>,
}

/// One hook of a file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Found {
    /// What `--function` calls it, and no other.
    pub name: Option<String>,
    /// The bytes at which the file sets it.
    pub at: Option<(usize, usize)>,
    pub base: String,
    /// Whether the file makes its material, so that the base is no guess.
    pub is_base_known: bool,
    pub result: Ran,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ran {
    Outcome(Box<Outcome>),
    Pair(Box<Pair>),
    Fault(Remark),
}

/// What a hook has done to a stock shader.
#[derive(Deserialize)]
pub struct Outcome {
    pub stages: Stages<Shader>,
    /// Those that it added or changed.
    pub uniforms: IndexMap<String, Option<Value>>,
    pub defines: Settings,
    /// The variant keys that its material has on.
    pub needs: Vec<String>,
    /// For each replace that had a single match: what that was, and what it became.
    pub changes: Vec<(String, String)>,
    /// All that it searched for and found.
    pub anchors: Vec<String>,
    pub misses: Vec<Miss>,
    /// What a patch leaves out.
    pub remarks: Vec<Remark>,
}

/// The options of a CustomShaderMaterial.
#[derive(Default, Deserialize)]
pub struct Pair {
    pub stages: Stages<String>,
    pub uniforms: IndexMap<String, Option<Value>>,
    pub defines: Settings,
    pub remarks: Vec<Remark>,
}

#[derive(Deserialize)]
pub struct Shader {
    /// With an `#include` for each chunk that is as it was.
    pub text: String,
    /// The chunks that may stand in the text in edited form.
    pub opened: Vec<String>,
    /// As three.js would expand it.
    pub expanded: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    Bool(bool),
    Number(f64),
    /// A vector or a matrix.
    Vector(Vec<f64>),
    /// With its `#rrggbb`, if that is exact.
    Color([f64; 3], Option<String>),
    /// With the file that it was to be loaded from.
    Texture(Option<String>),
    List(Vec<Value>),
    Table(IndexMap<String, Value>),
}

/// A `replace`, `replaceAll` or `split` that found nothing.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Miss {
    pub pattern: String,
    pub is_regex: bool,
    /// What was searched in.
    pub text: String,
    pub stack: String,
}

/// A diagnostic as `js/remarks.js` gives it. Its place is the first of `at`, `stack` and `word` that it has.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Remark {
    pub message: String,
    pub at: Option<(usize, usize)>,
    pub stack: String,
    pub word: Option<String>,
    pub note: Option<String>,
    pub help: Option<String>,
    /// Whether the hook fails in the app too.
    pub is_broken: bool,
}

/// Each run of the file is a job of its own, with the whole time limit.
pub fn ask(question: &Question, modules: &Arc<UserModules>, three: &Path, files: &Files) -> Result<Answer> {
    let package = Package::open(three, files)?;
    let index = package.serve(&SCRIPTS);
    let sandbox = Sandbox::new(Arc::new(package))?;
    let answer = || {
        sandbox.run(|ctx| start(ctx, &index, question, modules, sandbox.host()))?;
        loop {
            if let Some(answer) = sandbox.run(step)? {
                return Ok(answer);
            }
        }
    };
    let file = modules.entry.source.span(0..0);
    answer().map_err(|failure| match failure {
        Failure::Refused(error) => error.at(&file),
        Failure::Thrown { message, stack } => {
            let place = modules.places(&stack).into_iter().next().unwrap_or(file);
            Diagnostic::new(Code::Import, format!("the JavaScript fails with {message}")).at(place).into()
        }
    })
}

fn start<'js>(
    ctx: &Ctx<'js>,
    index: &str,
    question: &Question,
    modules: &Arc<UserModules>,
    host: Host,
) -> rquickjs::Result<()> {
    let callbacks = Object::new(ctx.clone())?;
    let (resolving, reading, resolver_host) = (modules.clone(), modules.clone(), host.clone());
    let resolve = move |ctx: Ctx<'js>, importer: String, specifier: String| {
        to_js(&ctx, &resolver_host.work(&ctx, || Ok(resolving.resolve(&importer, &specifier)))?)
    };
    let script = move |ctx: Ctx<'js>, name: String| compile(&ctx, &name, &reading, &host);
    callbacks.set("resolve", Function::new(ctx.clone(), resolve)?)?;
    callbacks.set("script", Function::new(ctx.clone(), script)?)?;

    let class: Constructor = import(ctx, index)?.get("Session")?;
    let session: Object = class.construct((callbacks, to_js(ctx, question)?))?;
    ctx.globals().set("session$", session)
}

fn step(ctx: &Ctx) -> rquickjs::Result<Option<Answer>> {
    let session: Object = ctx.globals().get("session$")?;
    let answer: Promise = session.get::<_, Function>("step")?.call((This(session.clone()),))?;
    from_js(ctx, answer.finish()?)
}

/// The `Script` of `js/loader.js`.
fn compile<'js>(ctx: &Ctx<'js>, name: &str, modules: &UserModules, host: &Host) -> rquickjs::Result<Object<'js>> {
    let script = match host.work(ctx, || Ok(modules.script(name)))? {
        Some(Ok(script)) => script,
        Some(Err(error)) => return Err(Exception::throw_message(ctx, &error.diagnostics[0].message)),
        None => return Err(Exception::throw_message(ctx, "there is no such module")),
    };
    let mut options = EvalOptions::default();
    (options.strict, options.filename) = (false, Some(name.to_owned()));
    let compiled: Object = to_js(ctx, &*script)?.get()?;
    compiled.set("run", ctx.eval_with_options::<Function, _>(script.code.as_str(), options)?)?;
    Ok(compiled)
}
