//! The `wgsl`, `spirv` and `glsl-desktop` targets, judged by tools that had no part in making them.

mod bases;
mod values;

use std::process::Command;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde_json::{Value, json};

use crate::support::{Folder, Run, node};

/// Builds the folder's project, and has every judge look at every program. Returns how many there are.
///
/// Chromium does more with the programs that `cases` names: see `tests/browser/targets.mjs`.
fn build_and_judge(folder: &Folder, cases: &Value) -> usize {
    folder.run(["build", "--target", "glsl,wgsl,spirv,glsl-desktop", "--out", "out"]).succeeds();
    let manifest: Value = serde_json::from_str(&folder.read("out/manifest.json")).unwrap();
    let programs = manifest["programs"].as_array().unwrap();
    for program in programs {
        let files = |target: &str| {
            ["vertex", "fragment"].map(|stage| format!("out/{}", program["files"][target][stage].as_str().unwrap()))
        };
        let tool = |name: &str, arguments: &[&str]| {
            Run::of(Command::new(name).args(arguments).current_dir(folder.path())).succeeds();
        };
        for file in files("spirv") {
            tool("spirv-val", &["--target-env", "vulkan1.0", &file]);
        }
        for file in files("wgsl") {
            let text = folder.read(&file);
            let module = naga::front::wgsl::parse_str(&text);
            let module = module.unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&text, &file)));
            let verdict = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
            verdict.unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&text, &file)));
        }
    }
    // glslang takes long to start, so it gets every file at once.
    let desktop = programs.iter().flat_map(|program| program["files"]["glsl-desktop"].as_object().unwrap().values());
    let desktop = desktop.map(|file| file.as_str().unwrap());
    Run::of(Command::new("glslangValidator").args(desktop).current_dir(folder.join("out"))).succeeds();

    let complaints = node("tests/browser/targets.mjs", &json!({ "out": folder.join("out"), "cases": cases }));
    assert_eq!(complaints, json!([]), "{complaints:#}");
    programs.len()
}
