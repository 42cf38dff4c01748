use std::path::{Path, PathBuf};

use super::*;

#[test]
fn the_preprocessor_holds_on_mutants() {
    hold_on_mutants(preprocessor, &[programs(), seeds("preprocessor")].concat(), 1500);
}

#[test]
fn conditions_hold_on_mutants() {
    let lines: Vec<_> = seeds("condition").iter().flat_map(|seed| seed.lines().map(String::from)).collect();
    hold_on_mutants(condition, &lines, 1500);
}

#[test]
fn the_checker_and_lowering_hold_on_mutants() {
    hold_on_mutants(shader, &programs(), 60);
    hold_on_mutants(shader, &seeds("shader"), 400);
}

#[test]
fn the_patch_engine_holds_on_mutants() {
    let mut paths: Vec<_> = entries(&repository("fixtures")).iter().flat_map(|fixture| entries(fixture)).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "toml") && !path.ends_with("shadergraft.toml"));
    let patches: Vec<_> = paths.iter().map(read).chain(seeds("patch")).collect();
    hold_on_mutants(patch, &patches, 300);
}

#[test]
fn effects_hold_on_mutants() {
    let paths = entries(&repository("fixtures")).into_iter().flat_map(|fixture| entries(&fixture));
    let effects = paths.filter(|path| path.to_string_lossy().ends_with(".graft.glsl")).map(|path| read(&path));
    hold_on_mutants(effect, &effects.chain(seeds("effect")).collect::<Vec<_>>(), 400);
}

#[test]
fn includes_hold_on_mutants() {
    hold_on_mutants(include, &seeds("include"), 400);
}

#[test]
fn fixes_hold_on_mutants() {
    hold_on_mutants(fix, &[seeds("fix"), seeds("patch")].concat(), 60);
}

/// Tries `property` on the texts and on mutants of them, of which it must accept some and refuse some.
fn hold_on_mutants(property: fn(&str) -> bool, texts: &[String], count: u64) {
    let holds = |text: &str| std::panic::catch_unwind(|| property(text)).unwrap_or_else(|_| panic!("on this:\n{text}"));
    assert!(texts.iter().filter(|text| holds(text)).count() > 0);
    let is_accepted = |seed: &u64| {
        let random = &mut fastrand::Rng::with_seed(*seed);
        let text = random.choice(texts).unwrap().clone();
        holds(&(0..random.u8(1..3)).fold(text, |text, _| mutate(&text, random)))
    };
    let accepted = (0..count).filter(is_accepted).count() as u64;
    assert!((count / 50..count).contains(&accepted), "{accepted} of {count} mutants were accepted");
}

/// The programs of a fixture on the built-in library.
fn programs() -> Vec<String> {
    let out = tempfile::tempdir().unwrap();
    let project = crate::Project::open(repository("fixtures/day-night")).unwrap();
    project.library("builtin").targets([Target::Glsl]).build(out.path()).unwrap();
    let materials = entries(out.path()).into_iter().filter(|path| path.is_dir());
    let vertex = materials.flat_map(|folder| entries(&folder)).filter(|path| path.extension().unwrap() == "vert");
    vertex.map(|path| read(&path) + DIVIDER + &read(&path.with_extension("frag"))).collect()
}

fn seeds(target: &str) -> Vec<String> {
    entries(&repository("fuzz/seeds").join(target)).iter().map(read).collect()
}

fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn read(path: &PathBuf) -> String {
    std::fs::read_to_string(path).unwrap()
}
