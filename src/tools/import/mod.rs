//! Turns an `onBeforeCompile` function into a patch, and a CustomShaderMaterial's shaders into an effect.
//!
//! The hook runs in the sandbox on a stock shader. The patch comes from comparing the text before and after,
//! so it does not matter how the hook got there; what it searched for only guides the choice of places.
//! `docs/reference/import.md` is the manual, and `docs/internals/import.md` says how a hook is got to run.

mod checker;
mod difference;
mod edits;
mod effect;
mod hunks;
mod modules;
mod patch;
mod resolve;
mod run;
mod script;
mod survey;
mod tables;
mod warnings;
mod write;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::modules::UserModules;
use self::resolve::SHADERS;
use self::run::{Answer, Found, Question, Ran};
use self::script::{Role, Script, extension};
pub use self::survey::{Row, Status};
use self::warnings::Places;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::{Owner, Span};
use crate::base::suggest::{did_you_mean, listed};
use crate::library::{Catalog, three};

pub struct Importer<'a> {
    files: &'a Files,
    /// The folder of a three.js package.
    three: &'a Path,
    catalog: Catalog,
    /// What `--base` says.
    base: Option<&'a str>,
}

/// A patch that gives the same program as a hook, or an effect.
pub struct Imported {
    pub text: String,
    pub base: String,
    pub uniforms: usize,
    pub form: Form,
}

pub enum Form {
    Patch { edits: usize },
    Effect { slots: usize },
}

impl Form {
    /// How the name of its file ends.
    pub fn ending(&self) -> &'static str {
        match self {
            Form::Patch { .. } => "toml",
            Form::Effect { .. } => "graft.glsl",
        }
    }
}

impl<'a> Importer<'a> {
    pub fn new(three: &'a Path, base: Option<&'a str>, files: &'a Files) -> Result<Importer<'a>> {
        let catalog = Catalog { library: Arc::new(three::open(three, files)?), own: Arc::default() };
        let (library, programs) = (catalog.library.name(), catalog.library.programs());
        if let Some(base) = base.filter(|base| !programs.contains_key(*base)) {
            let known = programs.keys().map(String::as_str);
            let help = did_you_mean(base, known.clone()).unwrap_or(format!("its bases are {}", listed(known)));
            return Err(Diagnostic::new(Code::Usage, format!("{library} has no base `{base}`")).help(help).into());
        }
        Ok(Importer { files, three, catalog, base })
    }

    pub fn library(&self) -> &str {
        self.catalog.library.name()
    }

    /// Imports one hook of a script, or the shader files of a CustomShaderMaterial.
    ///
    /// What is wrong with the hook goes to `warnings`, whether or not a patch comes of it.
    pub fn import(
        &self,
        paths: &[PathBuf],
        function: Option<&str>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Imported> {
        if paths.iter().all(|path| SHADERS.contains(&&*extension(path))) {
            return self.import_shader_files(paths, warnings);
        }
        let [path] = paths else {
            let fault =
                Diagnostic::new(Code::Usage, "`import` takes one script, one folder, or a pair of shader files");
            return Err(fault.into());
        };
        let script = Script::read(&self.files.text(path, Owner::User)?, Role::Entry)?;
        let mut question = Question { name: function, ..Question::default() };
        if let Some(line) = function.and_then(|line| line.parse().ok()) {
            (question.name, question.site) = (None, Some(script.site_on_line(line)?));
        }
        let (answer, modules) = self.run(script, question)?;
        let hook = choose(answer, function, &modules.entry)?;
        self.convert(&hook, function, &modules, warnings)
    }

    fn run(&self, script: Script, question: Question) -> Result<(Answer, Arc<UserModules>)> {
        let modules = Arc::new(UserModules::new(script, self.three, self.files));
        let (module, elements) = (modules.entry_name(), modules.page_elements.clone());
        let loop_time = limits::SCRIPT_TIME.as_millis() as u64 / 2;
        let question = Question { module, elements, loop_time, base: self.base, ..question };
        Ok((run::ask(&question, &modules, self.three, self.files)?, modules))
    }

    fn convert(
        &self,
        hook: &Found,
        name: Option<&str>,
        modules: &UserModules,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Imported> {
        let places = Places { modules, site: place_of(hook, &modules.entry) };
        let file = modules.entry.source.path.file_name().unwrap_or_default().to_string_lossy();
        let description = match name.filter(|name| name.parse::<usize>().is_err()) {
            Some(name) => format!("Imported from {name} in {file}"),
            None => format!("Imported from {file}"),
        };
        match &hook.result {
            Ran::Fault(fault) => Err(places.diagnostic(Code::Import, fault).into()),
            Ran::Outcome(outcome) => patch::make(outcome, &hook.base, description, &self.catalog, &places, warnings),
            Ran::Pair(pair) => {
                warnings.extend(pair.remarks.iter().map(|remark| places.diagnostic(Code::PartialImport, remark)));
                self.make_effect(pair, &hook.base, &description, (&places.site, &modules.sources()), warnings)
            }
        }
    }
}

fn place_of(hook: &Found, script: &Script) -> Span {
    let (start, end) = hook.at.unwrap_or_default();
    script.span(start..end).first_line()
}

/// What `--function` takes for a hook: a name that no other has, or its line.
fn choice_of(hook: &Found, script: &Script) -> String {
    hook.name.clone().unwrap_or_else(|| place_of(hook, script).line().to_string())
}

/// The one hook that the user means.
fn choose(mut answer: Answer, function: Option<&str>, script: &Script) -> Result<Found> {
    let fault = |message: String| Diagnostic::new(Code::Import, message).at(script.source.span(0..0));
    match (answer.hooks.as_slice(), function) {
        ([], Some(name)) => {
            let known = answer.known.iter().map(String::as_str);
            let choices = (1..=12).contains(&known.len()).then(|| format!("the choices are {}", listed(known.clone())));
            Err(fault(format!("the file has no `{name}`")).maybe_help(did_you_mean(name, known).or(choices)).into())
        }
        ([], None) => Err(fault("the file has no hook".into()).into()),
        ([_], _) => Ok(answer.hooks.remove(0)),
        (hooks, _) => {
            let choices: Vec<_> = hooks.iter().map(|hook| choice_of(hook, script)).collect();
            let mut several = fault("the file has several hooks: choose one with `--function`".into())
                .at(place_of(&hooks[0], script))
                .help(format!("the choices are {}", listed(&choices)));
            for (hook, choice) in hooks.iter().zip(&choices).filter(|(hook, _)| hook.at.is_some()) {
                several = several.label(place_of(hook, script), format!("--function {choice}"));
            }
            Err(several.into())
        }
    }
}
