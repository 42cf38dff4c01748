//! The `nodes` target: effects on WebGPURenderer.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Folder, files_under, node, repository, three};

const RIPPLE: &str = "uniform float time;\nvoid world( inout World w ) { w.position.y += sin( time ); }\n";

/// Plays the cases of `tests/nodes`, and shows each of the other effects.
fn play_cases(revision: u32, effects: &[PathBuf]) {
    let project = Folder::with(&[]);
    for file in files_under(&repository("tests/nodes")) {
        project.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
    }
    let (mut settings, mut others) = (project.read("shadergraft.toml"), Vec::new());
    for effect in effects {
        let name = effect.file_name().unwrap().to_str().unwrap().trim_end_matches(".graft.glsl");
        settings += &format!("{name} = {{ base = 'phong', patches = [{effect:?}] }}\n");
        others.push(name);
    }
    project.write("shadergraft.toml", settings);
    project.run(["build", "--library", &three(revision)]).succeeds();

    let request = json!({ "three": three(revision), "dist": project.join("dist"), "others": others });
    let played = node("tests/browser/nodes.mjs", &request);
    assert_eq!(played["faults"], json!([]));
    let said: Vec<_> = played["said"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    assert!(
        matches!(said[..], [webgl, webgpu] if webgl.contains("WebGLRenderer ignores") && webgpu.contains("WebGPURenderer ignores")),
        "{said:?}"
    );
}

#[test]
fn the_cases_and_the_fixtures_effects_draw_alike_on_every_renderer() {
    let mut effects = files_under(&repository("fixtures"));
    effects.retain(|file| file.to_str().unwrap().ends_with(".graft.glsl"));
    assert!(effects.len() >= 6, "{effects:?}");
    play_cases(188, &effects);
}

#[test]
fn the_cases_draw_alike_on_the_oldest_release() {
    play_cases(183, &[]);
}

/// The one error of `check --target nodes`, for a material with these settings.
fn refusal(settings: &str, effect: &str, library: &str) -> Value {
    let folder = Folder::with(&[
        ("shadergraft.toml", &format!("[materials.it]\n{settings}\nvariants = {{}}\n")),
        ("it.glsl", effect),
        ("it.toml", "[[edit]]\nstage = 'fragment'\nchunk = 'color_fragment'\nafter = 'diffuseColor.r = 1.0;'\n"),
    ]);
    let run = folder.run(["check", "--target", "nodes", "--library", library, "--format", "json"]);
    let mut errors: Vec<_> = run.diagnostics().into_iter().filter(|it| it["severity"] == "error").collect();
    assert!(errors.len() == 1 && run.status != Some(0), "{}", run.stdout);
    errors.remove(0)
}

#[test]
fn what_cannot_run_there_is_refused_with_what_to_do() {
    let (mesh, points) = ("base = 'basic'\npatches = ['it.glsl']", "base = 'points'\npatches = ['it.glsl']");
    let cases = [
        ("base = 'basic'\npatches = ['it.toml']", "", 188, "shadergraft.toml", "write it as an effect"),
        (mesh, RIPPLE, 160, "shadergraft.toml", "upgrade three.js"),
        (points, "void vertex( inout Vertex v ) { v.pointSize *= 2.0; }", 188, "it.glsl", "instanced quads"),
        (
            mesh,
            "attribute vec3 target;\nvoid vertex( inout Vertex v ) { v.position = target; }",
            188,
            "it.glsl",
            "rename",
        ),
        (mesh, "attribute mat2 a;\nvoid vertex( inout Vertex v ) { v.uv *= a; }", 188, "it.glsl", "each column"),
        (
            mesh,
            "uniform highp sampler2DShadow d;\nvoid finish( inout Pixel p ) { p.color.r = texture( d, p.normal ); }",
            188,
            "it.glsl",
            "compare it yourself",
        ),
    ];
    for (settings, effect, revision, file, help) in cases {
        let error = refusal(settings, effect, &three(revision));
        assert_eq!((&error["code"], &error["file"]), (&json!("untranslatable"), &json!(file)), "{error}");
        assert!(error["help"].to_string().contains(help), "{error}");
    }
}

#[test]
fn a_release_whose_node_materials_have_changed_is_an_error() {
    let changes = [
        ("setupPosition(", "setupPlace(", "never calls `world`"),
        ("modelWorldMatrixInverse: ", "inverseOfWorld: ", "cannot run this material"),
    ];
    for (old, new, message) in changes {
        let release = Folder::with(&[]);
        let source = PathBuf::from(three(188));
        for file in files_under(&source.join("build")).into_iter().chain([source.join("package.json")]) {
            let text = std::fs::read_to_string(&file).unwrap();
            release.write(file.strip_prefix(&source).unwrap().to_str().unwrap(), text.replace(old, new));
        }
        let error = refusal("base = 'basic'\npatches = ['it.glsl']", RIPPLE, release.path().to_str().unwrap());
        assert_eq!(error["code"], "library");
        assert!(error["message"].as_str().unwrap().contains(message), "{error}");
    }
}

#[test]
fn it_is_built_only_when_asked_for_and_imports_only_three() {
    let folder = Folder::with(&[
        ("shadergraft.toml", "materials.it = { base = 'basic', patches = ['it.glsl'] }"),
        ("it.glsl", RIPPLE),
    ]);
    folder.run(["build", "--library", &three(188)]).succeeds();
    assert!(!folder.join("dist/it.nodes.js").exists());

    folder.run(["build", "--library", &three(188), "--target", "nodes"]).succeeds();
    let manifest: Value = serde_json::from_str(&folder.read("dist/manifest.json")).unwrap();
    assert_eq!(manifest["modules"][0]["files"], json!({ "nodes": "it.nodes.js", "nodesTypes": "it.nodes.d.ts" }));
    let module = folder.read("dist/it.nodes.js");
    let sources: Vec<_> = module.lines().filter_map(|line| Some(line.split_once("} from ")?.1)).collect();
    assert_eq!(sources, ["'three/webgpu';"]);
}
