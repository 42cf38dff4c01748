//! What was written for 0.1.0, or by it, still works. `tests/first-release/README.md` says how the samples were made.

use serde_json::{Value, json};
use shadergraft::{Error, Picture, Project, Report, Target, Via};

use crate::support::{Folder, edit, files_under, node, project, repository, three};

fn sample(name: &str) -> Folder {
    let (root, copy) = (repository("tests/first-release").join(name), Folder::with(&[]));
    for file in files_under(&root) {
        copy.write(file.strip_prefix(&root).unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    copy
}

/// Requires every field of `old` in `new`, with the same value. Of those that are `free` to change, only the type counts.
fn assert_keeps(old: &Value, new: &Value, free: &[&str], path: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => {
            for (key, value) in old {
                let now = new.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone"));
                if free.contains(&key.as_str()) {
                    assert_eq!(std::mem::discriminant(value), std::mem::discriminant(now), "{path}.{key}");
                } else {
                    assert_keeps(value, now, free, &format!("{path}.{key}"));
                }
            }
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            for (index, (value, now)) in old.iter().zip(new).enumerate() {
                assert_keeps(value, now, free, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(old, new, "{path}"),
    }
}

fn stored(folder: &Folder, path: &str) -> Value {
    serde_json::from_str(&folder.read(path)).unwrap()
}

#[test]
fn its_project_builds_to_the_same_bytes() {
    sample("project").run(["build", "--verify", "--deny-warnings"]).succeeds();
}

#[test]
fn its_output_folder_is_known_as_ours() {
    let folder = sample("project");
    folder.write("built/note/mine.txt", "");
    folder.write("shadergraft.toml", folder.read("shadergraft.toml").replace("[false, true]", "false"));
    folder.write("uv.toml", folder.read("uv.toml").replace("0.5", "0.25"));
    assert!(folder.run(["diff", "--against-build", "built"]).succeeds().stdout.contains("+gl_Position.z *= 0.25;"));

    folder.run(["build", "--target", "glsl"]).succeeds();
    let left: Vec<_> = folder.snapshot("built").into_keys().collect();
    assert_eq!(left, ["manifest.json", "note/ink-BANDS2.frag", "note/ink-BANDS2.vert", "note/mine.txt"]);
}

#[test]
fn its_golden_matches_and_its_pictures_are_known_as_ours() {
    let folder = sample("project");
    let printed = folder.run(["render", "--out", "drawn", "--format", "json"]).succeeds().json();
    assert_keeps(&stored(&folder, "render.json"), &printed, &["adapter"], "");
}

#[test]
fn its_json_keeps_every_field() {
    let folder = sample("faulty");
    let printed = folder.run(["check", "--format", "json"]).exits(1).json();
    // Words get better, and the proof compiles other programs than the sweep did.
    let free = ["message", "help", "notes", "programs", "features", "bearing", "combinations", "exhaustive"];
    assert_keeps(&stored(&folder, "check.json"), &printed, &free, "");
}

#[test]
fn its_commands_keep_their_flags() {
    let folder = Folder::with(&[]);
    for line in include_str!("../first-release/flags.txt").lines() {
        let mut words = line.split(' ');
        let command = words.next().unwrap();
        let help = folder.run([command, "--help"]).succeeds().stdout;
        for flag in words {
            assert!(help.split([' ', '\n', ',']).any(|word| word == flag), "`{command}` has lost `{flag}`");
        }
    }
}

#[test]
fn its_module_is_used_like_todays_and_works_beside_it() {
    let folder = sample("module");
    folder.write("package.json", r#"{ "type": "module" }"#);
    std::fs::create_dir(folder.join("node_modules")).unwrap();
    std::os::unix::fs::symlink(three(188), folder.join("node_modules/three")).unwrap();
    folder.run(["build", "--library", "three", "--out", "again"]).succeeds();
    let patch = edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed.y += cos( phase );'");
    folder.write("other.toml", format!("uniforms.phase = 'float'\n{patch}"));
    folder.write("shadergraft.toml", "materials.other = { base = 'phong', patches = ['other.toml'] }");
    folder.run(["build", "--library", "three", "--target", "js", "--out", "other"]).succeeds();

    let seen = node("tests/browser/first-release.mjs", &json!({ "folder": folder.path() }));
    assert_eq!(seen["old"], seen["again"]);
    assert_eq!((&seen["old"]["edits"], &seen["old"]["shadow"]), (&json!([1, 1]), &json!(1)));
    assert_eq!(seen["replaced"], json!([[1, 0], [1, 0]]));
    assert_eq!(seen["stacked"], json!([[1, 1], [1, 1]]));
}

/// Names every item of 0.1.0 with its type, so that this stops compiling if one changes.
#[test]
fn its_rust_api_stands() {
    type Outcome<T> = Result<T, Error>;
    fn is_shared<T: Send + Sync + std::fmt::Debug + 'static>() {}
    fn is_error<T: std::error::Error + Clone>() {}
    fn is_key<T: Copy + Ord + std::hash::Hash + serde::Serialize + serde::de::DeserializeOwned>() {}

    let _ = [is_shared::<Project>, is_shared::<Report>, is_shared::<Error>, is_shared::<Picture>, is_shared::<Via>];
    let _ = [is_error::<Error>, is_key::<Target>];
    let _: fn(&'static str) -> Outcome<()> = shadergraft::build_script;
    let _: fn(&Project) -> Outcome<Report> = Project::build_script;
    let _: fn(&Project, &'static str) -> Outcome<Report> = Project::build_script_in;
    let _: fn(&Project, &'static str) -> Outcome<Report> = Project::render_all;
    let _: [fn(&Project, &str) -> Outcome<Picture>; 2] = [Project::render, Project::render_stock];
    let _: [fn(&Picture) -> u32; 2] = [Picture::width, Picture::height];
    let _: fn(&Picture, u32, u32) -> [u8; 4] = Picture::pixel;
    let _: fn(&Picture) -> &[u8] = Picture::rgba;
    let _: fn(&Picture) -> Outcome<()> = Picture::check;
    let _: fn(&Picture, &'static str) -> Outcome<()> = Picture::save;
    let _: fn(&Picture, &Picture) -> bool = |a, b| a.clone() == *b;
    let _ = [Via::Wgsl, Via::Spirv, Via::default()];

    let folder = project(&[], "variants = { map = [false, true] }");
    let targets = [Target::Glsl, Target::Wgsl, Target::Spirv, Target::GlslDesktop];
    let project = Project::open(folder.path()).unwrap().library("builtin").targets(targets).via(Via::Spirv);
    let report: Report = project.clone().deny_warnings().check().unwrap();
    assert_eq!((report.programs(), report.warnings().collect::<Vec<String>>()), (2, vec![]));
    project.build(folder.join("out")).unwrap();
    assert!(folder.join("out/it/phong-map.desktop.frag").is_file());
    let codes: Vec<&'static str> = project.targets([Target::Js]).check().unwrap_err().codes().collect();
    assert_eq!(codes, ["usage"]);

    let faulty = Project::open(repository("tests/first-release/faulty")).unwrap();
    assert!(faulty.sweep().unwrap_err().codes().any(|code| code == "type-mismatch"));
}
