//! shadergraft and Chromium's WebGL must both give the verdict that each shader in `tests/verdicts` states.
//!
//! A case starts with `ok` or `no`, and goes on over indented lines. The heading above it gives its version (`100`,
//! `300`, `both`, or `bare` for text that is complete as it stands) and its stage (`program` for a vertex shader, `==>`
//! and a fragment shader). GLSL ES 1.00 is for WebGL 1, but in the file `webgl2.txt`.
//! What follows `@` is the body of `main`. `{{3|a$ }}` stands for `a0 a1 a2 `.

use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde_json::json;

use crate::support::{Folder, node, repository};

struct Case {
    name: String,
    accepted: bool,
    webgl: &'static str,
    /// By the extension of their files.
    shaders: BTreeMap<&'static str, String>,
}

#[test]
fn shadergraft_gives_each_verdict() {
    let cases = cases();
    let refusals: BTreeMap<_, _> = ["1", "2"].into_iter().flat_map(|webgl| refusals(&cases, webgl)).collect();
    expect_verdicts(&cases, |index| refusals.get(&index).map(|error| error["message"].to_string()));
}

#[test]
fn chromium_gives_each_verdict() {
    let cases = cases();
    let programs: Vec<_> = cases.iter().map(|case| json!({ "webgl": case.webgl, "sources": case.shaders })).collect();
    let logs = node("tests/browser/verdicts.mjs", &json!(programs));
    expect_verdicts(&cases, |index| logs[index].as_str().map(str::to_owned));
}

/// The first error of each case for this version of WebGL that has one.
fn refusals(cases: &[Case], webgl: &str) -> BTreeMap<usize, serde_json::Value> {
    let folder = Folder::with(&[]);
    let mut arguments = ["check", "--format", "json", "--target", "glsl", "--webgl", webgl].map(String::from).to_vec();
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| case.webgl == webgl) {
        for (extension, text) in &case.shaders {
            let file = format!("{index}.{extension}");
            folder.write(&file, text);
            arguments.push(file);
        }
    }
    let errors = folder.run(arguments).diagnostics().into_iter().filter(|found| found["severity"] == "error");
    let index = |error: &serde_json::Value| error["file"].as_str()?.split('.').next()?.parse().ok();
    errors.rev().map(|error| (index(&error).unwrap(), error)).collect()
}

#[track_caller]
fn expect_verdicts(cases: &[Case], refusal: impl Fn(usize) -> Option<String>) {
    let judged = cases.iter().enumerate().map(|(index, case)| (case, refusal(index)));
    let wrong: Vec<_> = judged
        .filter(|(case, refusal)| case.accepted != refusal.is_none())
        .map(|(case, refusal)| format!("{}: {}", case.name, refusal.as_deref().unwrap_or("accepted")))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn cases() -> Vec<Case> {
    let entry = Regex::new(r"(?m)^\[(\w+) (\w+)\]|^(ok|no)  (.*(?:\n    .*)*)").unwrap();
    let repetition = Regex::new(r"\{\{(\d+)\|(.*?)\}\}").unwrap();
    let repeat = |found: &Captures| -> String {
        (0..found[1].parse::<u32>().unwrap()).map(|index| found[2].replace('$', &index.to_string())).collect()
    };
    let mut cases = Vec::new();
    for file in std::fs::read_dir(repository("tests/verdicts")).unwrap().map(|file| file.unwrap().path()) {
        let text = std::fs::read_to_string(&file).unwrap();
        let (mut versions, mut stage) = ("", "");
        for found in entry.captures_iter(&text) {
            let group = |index| found.get(index).map(|group| group.as_str());
            let Some(code) = group(4) else {
                (versions, stage) = (group(1).unwrap(), group(2).unwrap());
                continue;
            };
            let line = text[..found.get(0).unwrap().start()].lines().count() + 1;
            let code = code.replace("\n    ", "\n");
            let code = repetition.replace_all(&code, repeat);
            for version in if versions == "both" { vec!["100", "300"] } else { vec![versions] } {
                let extensions = ["vert", "frag"].into_iter().skip(usize::from(stage == "fragment"));
                cases.push(Case {
                    name: format!("{}:{line} as {version}", file.display()),
                    accepted: &found[3] == "ok",
                    webgl: if file.ends_with("webgl2.txt") { "2" } else { "1" },
                    shaders: extensions.zip(code.split("==>").map(|code| complete(version, code.trim()))).collect(),
                });
            }
        }
    }
    assert!(cases.len() > 1000);
    cases
}

fn complete(version: &str, code: &str) -> String {
    if version == "bare" {
        return code.to_owned();
    }
    let code =
        code.split_once('@').map_or(code.to_owned(), |(before, body)| format!("{before}void main() {{{body}\n}}"));
    let extensions = code.split_inclusive('\n').take_while(|line| line.starts_with("#extension")).map(str::len).sum();
    let (extensions, rest) = code.split_at(extensions);
    let directive = if version == "300" { "#version 300 es\n" } else { "" };
    format!("{directive}{extensions}precision highp float;\n{rest}")
}
