//! What must hold for any input. The targets under `fuzz/` search for a text that breaks it, and so do
//! the seeded tests here.
//!
//! - Nothing panics.
//! - Every diagnostic lands on a real line, and shows no name that the user did not write.
//! - What the checker accepts, naga validates, writes and reads back.
//! - Fixes break nothing, and keep the rest of a file as it is.

mod fixes;
mod mutate;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

pub use fixes::fix;
pub use mutate::mutate;
use regex::Regex;

use crate::base::diagnostic::{Cause, Colors};
use crate::base::stage::{Stage, Stages};
use crate::base::threads;
use crate::check::{Checker, Texts};
use crate::driver::{Job, Session};
use crate::glsl::condition::Condition;
use crate::glsl::{self, Compiler, Problem, WebGl};
use crate::project::Target;

/// The line between a program's vertex shader and its fragment shader, and between one file and the next.
const DIVIDER: &str = "//--\n";

/// Preprocesses a shader, and says whether that found no problem.
pub fn preprocessor(text: &str) -> bool {
    let (problems, live) = threads::run(|| glsl::preprocess_alone(Stage::Fragment, text));
    problems.iter().for_each(|problem| assert_placed(problem, Stages::from_fn(|_| text)));
    live.iter().for_each(|range| assert_inside(range, text));
    assert!(live.is_sorted_by(|first, second| first.end <= second.start), "live text is out of order: {live:?}");
    problems.is_empty()
}

/// Parses each line as the condition of an `#if`. Where that has a value as it is written, with only `A` defined,
/// the preprocessor takes the branch or not accordingly. Says whether every line had one.
pub fn condition(text: &str) -> bool {
    let has_value = |line: &str| {
        let parsed = threads::run(|| Condition::of_directive("if", line));
        let Some(holds) = parsed.and_then(|parsed| parsed.holds(|name| Some(name == "A"))) else { return false };
        let shader = format!("#define A\n#if {line}\ntaken\n#endif\n");
        let (problems, live) = threads::run(|| glsl::preprocess_alone(Stage::Fragment, &shader));
        let is_plain = !line.contains(['\\', '\r']) && !line.contains("GL_") && !line.contains("__");
        if problems.is_empty() && is_plain {
            assert_eq!(live.iter().any(|range| shader[range.clone()].contains("\ntaken\n")), holds, "{line}");
        }
        problems.is_empty()
    };
    text.lines().filter(|line| !has_value(line)).count() == 0
}

/// Checks and translates a program, or else a lone shader as each stage. Says whether any was accepted.
pub fn shader(text: &str) -> bool {
    threads::run(|| match text.split_once(DIVIDER) {
        Some((vertex, fragment)) => judge(Stages { vertex: Some(vertex), fragment: Some(fragment) }),
        None => {
            judge(Stages { vertex: Some(text), fragment: None }) | judge(Stages { vertex: None, fragment: Some(text) })
        }
    })
}

/// Checks a material of the built-in library with this patch, and says whether it passed.
pub fn patch(text: &str) -> bool {
    const PROJECT: &str = "[materials.it]\nbase = 'phong'\npatches = ['patch.toml']\n\
                           variants = { map = true, instanceColor = true, spotLights = 1 }";
    check_material([("shadergraft.toml", PROJECT), ("patch.toml", text)])
}

/// Checks a material of the built-in library with this effect, and says whether it passed.
pub fn effect(text: &str) -> bool {
    const PROJECT: &str = "[materials.it]\nbase = ['basic', 'standard']\npatches = ['it.glsl']\n\
                           variants = { map = true, instanceColor = true, pointLights = 1, spotLights = 1 }";
    check_material([("shadergraft.toml", PROJECT), ("it.glsl", text)])
}

/// Cuts a text into an effect and the files that it may include, checks that, and says whether it passed.
pub fn include(text: &str) -> bool {
    const PROJECT: &str = "materials.it = { base = 'basic', patches = ['it.glsl'], variants = {} }";
    const NAMES: [&str; 5] =
        ["it.glsl", "a.glsl", "lib/b.glsl", "node_modules/kit/c.glsl", "node_modules/kit/index.glsl"];
    check_material([("shadergraft.toml", PROJECT)].into_iter().chain(NAMES.into_iter().zip(text.split(DIVIDER))))
}

/// Checks a project whose files are in memory, so that no result depends on the files of this machine.
fn check_material<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> bool {
    static SESSION: LazyLock<Session> = LazyLock::new(Session::default);
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| Regex::new("fx[0-9a-f]{6}|Module[0-9a-f]{8}|sg_|SG_").unwrap());

    let files: Vec<_> = files.into_iter().collect();
    let has_such_a_name = files.iter().any(|(_, text)| MADE_UP.is_match(text));
    let project = crate::Project::from_texts(files).unwrap().project;
    let report = threads::run(|| SESSION.run_project(&project, &Job::default(), &()));
    for diagnostic in &report.diagnostics {
        let drawn = diagnostic.draw(Colors::Off);
        let span = diagnostic.span.as_ref().unwrap_or_else(|| panic!("this has no place:\n{drawn}"));
        assert!(span.is_users(), "this blames the library for a patch's fault:\n{drawn}");
        assert!(span.line() <= span.source.text.lines().count().max(1), "this is past the last line:\n{drawn}");
        assert_ne!(diagnostic.cause, Cause::Lowering, "{drawn}");
        assert!(
            has_such_a_name || !MADE_UP.is_match(&drawn),
            "this shows a name that the user did not write:\n{drawn}"
        );
    }
    !report.fails(false)
}

fn judge(texts: Stages<Option<&str>>) -> bool {
    static WARM: LazyLock<Compiler> = LazyLock::new(Compiler::default);

    let judge = |compiler, targets| {
        Checker::new(compiler, targets, &()).judge(Texts { stages: texts, webgl: WebGl::default() }, true)
    };
    let verdict = judge(&WARM, vec![Target::Wgsl, Target::Spirv, Target::GlslDesktop]);
    for problem in &verdict.problems {
        assert_placed(problem, texts.map(Option::unwrap_or_default));
        assert_ne!(problem.cause(), Cause::Lowering, "{problem:?}");
    }
    for (stage, compiled) in verdict.compiled.iter() {
        let cold = texts[stage].map(|text| Compiler::default().compile(stage, text).problems);
        assert_eq!(compiled.as_ref().map(|warm| &warm.problems), cold.as_ref(), "earlier shaders changed the verdict");
    }
    let files = verdict.translation.iter().flat_map(|translation| &translation.files);
    for (.., wgsl) in files.filter(|(target, ..)| *target == Target::Wgsl) {
        let wgsl = std::str::from_utf8(wgsl).unwrap();
        let module =
            naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
        let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
        validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    }
    verdict.problems.is_empty()
}

fn assert_placed(problem: &Problem, texts: Stages<&str>) {
    for place in problem.labels.iter().map(|(place, _)| place).chain([&problem.place]) {
        assert_inside(&place.range, texts[place.stage]);
    }
}

#[track_caller]
fn assert_inside(range: &Range<usize>, text: &str) {
    assert!(text.get(range.clone()).is_some(), "{range:?} is no part of a text of {} bytes", text.len());
}
