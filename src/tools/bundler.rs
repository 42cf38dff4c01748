//! The process behind the bundler plugin of the npm package. It keeps three.js loaded, and answers each line of JSON
//! on its input with one on its output. `npm/plugin/compiler.js` is the other end, and the two are released together.

use std::io::{BufRead, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::{Mutex, mpsc};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Code, Colors, Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::base::threads;
use crate::driver::{Build, Job, Mode, Session};
use crate::emit::esm;
use crate::project::{Project, Target};

#[derive(Deserialize)]
struct Request {
    id: u64,
    #[serde(flatten)]
    question: Question,
}

#[derive(Serialize)]
struct Reply<'a> {
    id: u64,
    #[serde(flatten)]
    answer: &'a Answer,
}

/// Asks for one module.
#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Question {
    /// A project file, or a lone effect.
    path: PathBuf,
    /// A lone effect has only one.
    material: Option<String>,
    target: Target,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Purpose {
    /// A module for a dev server, as soon as possible. It takes hot updates.
    Serve,
    /// What the quick answer to `Serve` has left out. Nobody waits for it.
    Prove,
    /// A module that has passed all that `check` does.
    Bundle,
}

#[derive(Default, Serialize)]
struct Answer {
    /// What it was made from.
    #[serde(skip)]
    files: Files,
    /// Both are absent if there is an error.
    module: Option<String>,
    types: Option<String>,
    /// The paths at which a change could change the answer, apart from the library's.
    dependencies: Vec<PathBuf>,
    diagnostics: Vec<Shown>,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    diagnostic: Diagnostic,
    /// As the command line prints it.
    text: String,
}

/// Serves until the input closes. Proofs take a thread of their own, so that a save never waits for one.
pub fn serve(session: &'static Session, input: impl BufRead, output: impl Write + Send + 'static) -> Result<()> {
    let output: &Mutex<_> = Box::leak(Box::new(Mutex::new(output)));
    let reply = move |id: u64, answer: &Answer| {
        let line = serde_json::to_string(&Reply { id, answer }).expect("an answer is JSON");
        let mut output = output.lock().unwrap();
        // If the plugin has gone, the input ends too.
        let _ = writeln!(output, "{line}").and_then(|()| output.flush());
    };
    let (proofs, queue) = mpsc::channel::<Request>();
    std::thread::spawn(move || {
        for Request { id, question } in queue {
            reply(id, &threads::run_aside(|| answer(session, &question)));
        }
    });

    // esbuild asks for every module in each rebuild, and a framework may bundle one for both server and browser.
    let mut answers = FxHashMap::<Question, Answer>::default();
    for line in input.lines().map_while(std::result::Result::ok) {
        let request: Request = serde_json::from_str(&line).map_err(|error| {
            let fault = Diagnostic::new(Code::Usage, format!("cannot read the plugin's request: {error}"));
            fault.help("the binary and the npm package have to be of the same version")
        })?;
        if request.question.purpose == Purpose::Prove {
            let _ = proofs.send(request);
            continue;
        }
        // The session's own files are those of the libraries.
        if session.has_changed() {
            session.refresh();
            answers.clear();
        }
        answers.retain(|question, answer| *question != request.question || !answer.files.has_changed());
        let entry = answers.entry(request.question);
        reply(request.id, entry.or_insert_with_key(|question| threads::run(|| answer(session, question))));
    }
    Ok(())
}

fn answer(session: &Session, question: &Question) -> Answer {
    let files = session.files.fork();
    let mut answer = Answer { files: files.clone(), ..Answer::default() };
    // A panic has been printed, and the plugin must not be left waiting.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| compile(session, question, &files, &mut answer)));
    let diagnostics = match outcome {
        Ok(Ok(diagnostics) | Err(Error { diagnostics, .. })) => diagnostics,
        Err(_) => vec![Diagnostic::new(Code::Usage, "shadergraft has failed on this file; please report it")],
    };
    for diagnostic in diagnostics {
        answer.diagnostics.push(Shown { text: diagnostic.draw(Colors::Off), diagnostic });
    }
    // The plugin takes a change inside a folder for one of the folder, which is right only if that was listed.
    let read = files.paths();
    answer.dependencies = files.dependencies();
    answer.dependencies.retain(|path| path.to_str().is_some() && (read.contains(path) || !files.is_folder(path)));
    answer
}

/// Puts the module into the answer if the material passes, and gives the diagnostics.
fn compile(session: &Session, question: &Question, files: &Files, answer: &mut Answer) -> Result<Vec<Diagnostic>> {
    let project = Project::read(&question.path, files)?;
    let name = question.material.as_deref().or(project.material_names().next()).unwrap_or_default();
    let is_quick = question.purpose == Purpose::Serve;
    let job = Job {
        targets: Some(vec![question.target]),
        materials: vec![name.to_owned()],
        sweep: !is_quick && project.material(name)?.variants.is_none(),
        is_quick,
        // A build keeps what has passed. Nothing is written.
        build: Some(Build { out: None, mode: Mode::Verify }),
        ..Job::default()
    };
    let checked = session.check_project(&project, &job, &());
    if !checked.report.fails(false) {
        for artifact in checked.modules()?.into_iter().flat_map(|module| module.artifacts) {
            let text = String::from_utf8_lossy(&artifact.bytes).into_owned();
            if artifact.path.ends_with(".d.ts") {
                answer.types = Some(text);
            } else {
                answer.module = Some(if is_quick { text + &esm::hot_update_suffix() } else { text });
            }
        }
    }
    Ok(checked.report.diagnostics)
}
