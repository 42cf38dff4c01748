//! Runs the user's hook in the sandbox, and takes down what it does.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::Regex;
use rquickjs::context::EvalOptions;
use rquickjs::function::{Constructor, This};
use rquickjs::{Ctx, Function, Object, Promise};
use serde::Deserialize;
use serde_json::json;

use super::Request;
use super::modules::{OURS, UserModules};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Files, Source, Span};
use crate::base::stage::Stages;
use crate::base::suggest::pasted;
use crate::base::variant::Settings;
use crate::library::three::package::Package;
use crate::library::three::sandbox::{Failure, Sandbox, import};
use crate::library::three::{from_js, to_js};

/// What a hook has done to a stock shader.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub stages: Stages<Shader>,
    /// Those that it added or changed.
    pub uniforms: IndexMap<String, Option<Value>>,
    pub defines: Settings,
    /// The other properties that it set on `shader`.
    pub parameters: Vec<String>,
    /// The chunks that it edited, and that these shaders do not include.
    pub other_chunks: Vec<String>,
    /// Whether another material has the same hook, and gets other GLSL from it.
    pub has_other_forms: bool,
    pub searches: Vec<Search>,
    /// What stopped the file before its end, though the hook could be found.
    pub fault: Option<Thrown>,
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

/// One `replace`, `replaceAll` or `split` on shader text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Search {
    pub pattern: String,
    pub is_regex: bool,
    pub text: String,
    pub stack: String,
    pub is_found: bool,
    /// What a single match was, and what it became.
    pub change: Option<(String, String)>,
}

#[derive(Deserialize)]
pub struct Thrown {
    pub message: String,
    pub stack: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Outcome(Box<Outcome>),
    /// The file uses a global that it does not define.
    Undefined(String),
}

pub struct Runner {
    modules: Arc<UserModules>,
    source: Arc<Source>,
}

impl Runner {
    pub fn new(source: &Arc<Source>, three: &Path, files: &Files) -> Result<Runner> {
        let modules = UserModules::new(source, Package::open(three, files)?)?;
        Ok(Runner { modules: Arc::new(modules), source: source.clone() })
    }

    /// A global gets a stand-in only once it has been missed, so that `typeof` tells the truth about the rest.
    /// The file then starts again, in a new engine.
    pub fn run(&self, request: &Request) -> Result<Outcome> {
        let mut undefined = Vec::new();
        while undefined.len() <= limits::UNDEFINED_NAMES {
            let question = json!({
                "module": self.modules.entry(),
                "source": self.source.text,
                "base": request.base,
                "name": request.function,
                "undefinedNames": undefined,
            });
            match Sandbox::new(self.modules.clone())?.run(|ctx| self.ask(ctx, &question)) {
                Ok(Answer::Outcome(outcome)) => return Ok(*outcome),
                Ok(Answer::Undefined(name)) => undefined.push(name),
                Err(Failure::Thrown { message, stack }) => {
                    let mut fault = Diagnostic::new(Code::Import, format!("the JavaScript fails with {message}"));
                    fault.span = self.place(&stack);
                    let unparsed = fault.span.as_ref().filter(|_| message.starts_with("SyntaxError"));
                    let line = unparsed.and_then(|span| span.source.text.lines().nth(span.line() - 1));
                    let help = line.and_then(pasted);
                    return Err(fault.maybe_help(help).into());
                }
                Err(Failure::Refused(error)) => return Err(error.at(&self.source.span(0..0))),
            }
        }
        let message = format!("the file uses more than {} names that it does not define", limits::UNDEFINED_NAMES);
        Err(Diagnostic::new(Code::Limit, message).at(self.source.span(0..0)).into())
    }

    /// The innermost frame of a stack that is in the user's code or an addon.
    pub fn place(&self, stack: &str) -> Option<Span> {
        static FRAME: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"((?:file:|three/).*|<input>):(\d+):(\d+)").unwrap());
        FRAME.captures_iter(stack).find_map(|frame| {
            let (_, [module, line, column]) = frame.extract();
            // A hook that was cut out of the file is evaluated with the file's line numbers.
            let module = &if module == "<input>" { self.modules.entry() } else { module.to_owned() };
            let (source, line, column) =
                (self.modules.source(module)?, line.parse::<usize>().ok()?, column.parse::<usize>().ok()?);
            let mut lines = source.text.split_inclusive('\n');
            let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
            let at = start + column.saturating_sub(1).min(lines.next().unwrap_or_default().trim_end().len());
            Some(source.span(at..at))
        })
    }

    fn ask<'js>(&self, ctx: &Ctx<'js>, question: &serde_json::Value) -> rquickjs::Result<Answer> {
        let class: Constructor = import(ctx, &format!("{OURS}index.js"))?.get("Session")?;
        let session: Object = class.construct((to_js(ctx, question)?,))?;
        let name = self.modules.entry();
        let run_script = Function::new(ctx.clone(), move |ctx: Ctx<'js>, code: String| {
            let mut options = EvalOptions::default();
            (options.strict, options.filename) = (false, Some(name.clone()));
            ctx.eval_with_options::<rquickjs::Value, _>(code, options)
        })?;
        session.get::<_, Function>("load")?.call::<_, Promise>((This(session.clone()), run_script))?;
        // A job that fails here is a callback of the user's, and `finish` knows what became of the file.
        let _ = ctx.drain_jobs();
        let answer: Promise = session.get::<_, Function>("finish")?.call((This(session.clone()),))?;
        from_js(ctx, answer.finish()?)
    }
}
