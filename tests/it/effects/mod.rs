//! Effects and includes: what they draw, what they cost, and what a user reads when one is wrong.

mod cost;
mod faults;
mod identity;
mod includes;
mod pixels;
mod together;

use shadergraft::{Error, Project, Target};

/// A project whose material `it` has these effects, named `0.glsl` and so on, and these settings.
fn project(effects: &[&str], settings: &str) -> Project {
    let names: Vec<_> = (0..effects.len()).map(|index| format!("{index}.glsl")).collect();
    let file = format!("[materials.it]\npatches = {names:?}\n{settings}\n");
    let effects = names.iter().map(String::as_str).zip(effects.iter().copied());
    Project::from_texts([("shadergraft.toml", file.as_str())].into_iter().chain(effects)).unwrap()
}

/// Each diagnostic of a check, as `file:line:column code`, and all of them as they are drawn.
fn findings(project: Project) -> (Vec<String>, String) {
    let Err(error) = project.targets([Target::Glsl]).deny_warnings().check() else { return Default::default() };
    (places(&error), error.diagnostics().map(|diagnostic| diagnostic.to_string()).collect())
}

fn places(error: &Error) -> Vec<String> {
    let place = |diagnostic: shadergraft::Diagnostic| {
        let at = diagnostic.position().unwrap_or_else(|| panic!("this has no place:\n{diagnostic}"));
        format!("{}:{}:{} {}", at.file, at.line, at.column, diagnostic.code())
    };
    error.diagnostics().map(place).collect()
}
