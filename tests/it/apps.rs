//! Emitted modules and the npm package in real apps. The tests are written in JavaScript, under `tests/apps`.

use std::process::Command;

use crate::support::{Run, repository};

fn run(script: &str) {
    let mut command = Command::new("node");
    command.arg(repository("tests/apps").join(script)).env("SHADERGRAFT_BINARY", env!("CARGO_BIN_EXE_shadergraft"));
    Run::of(&mut command).succeeds();
}

#[test]
fn modules_keep_their_promises_beside_other_libraries() {
    run("module.mjs");
}

#[test]
fn saves_reach_the_page_in_the_dev_server() {
    run("dev-server.mjs");
}

#[test]
fn each_bundler_builds_a_page_with_types() {
    run("builds.mjs");
}

#[test]
fn the_examples_work() {
    run("examples.mjs");
}
