//! `import`, on hooks in each style that people write.

mod folder;
mod forms;

use crate::support::{Folder, Run, repository, three};

const SHIFT: &str = "shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', '$&\\nshifted();');";

fn import(folder: &Folder, file: &str, revision: u32, more: &[&str]) -> Run {
    folder.run([&["import", file, "--base", "phong", "--library", &three(revision)], more].concat())
}

/// Imports a file of `tests/hooks` on an old and a new release, checks each patch, and gives the last run.
fn import_and_check(name: &str) -> (Run, String) {
    let [_, new] = [126, 188].map(|revision| {
        let project =
            "[materials.m]\nbase = 'phong'\npatches = ['patch.toml']\nvariants = { fog = true, spotLights = 1 }";
        let folder = Folder::with(&[("shadergraft.toml", project)]);
        let hook = repository(&format!("tests/hooks/{name}.js"));
        let run = import(&folder, hook.to_str().unwrap(), revision, &["--out", "patch.toml"]).succeeds();
        assert!(run.stderr.contains("gives the same program as the hook"), "{}", run.stderr);
        folder.run(["check", "--target", "glsl,js", "--library", &three(revision)]).succeeds();
        (run, folder.read("patch.toml"))
    });
    new
}

#[test]
fn each_style_gives_a_patch_that_passes_check() {
    for name in ["module", "script", "snippet", "class"] {
        let (run, patch) = import_and_check(name);
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
        insta::assert_snapshot!(name, patch);
    }
}

#[test]
fn the_hook_of_curve_modifier_is_reproduced() {
    let (_, patch) = import_and_check("flow");
    for line in ["spineTexture = \"sampler2D\"", "flow = { type = \"int\", default = 1 }", "chunk = \"project_vertex\""]
    {
        assert!(patch.contains(line), "{patch}");
    }
    assert!(!patch.contains("uniform "), "{patch}");
}

#[test]
fn each_replace_that_matches_nothing_is_reported_at_its_line() {
    let folder = Folder::with(&[("hook.js", &std::fs::read_to_string(repository("tests/hooks/callback.js")).unwrap())]);
    let run = import(&folder, "hook.js", 188, &[]).succeeds();
    insta::assert_snapshot!(run.stderr + "\n" + &run.stdout);
    import(&folder, "hook.js", 188, &["--deny-warnings", "--out", "patch.toml"]).exits(1);
    assert!(!folder.join("patch.toml").exists());
}

#[test]
fn a_hook_is_found_however_it_is_wrapped() {
    let wrappings: [(&str, &[&str]); 12] = [
        ("HOOK", &[]),
        ("function (shader) { HOOK }", &[]),
        ("\u{feff}onBeforeCompile(shader) {\r\n shader.uniforms.a = this.uniforms.a; HOOK }", &[]),
        ("material.onBeforeCompile = (shader) => { material.userData.shader = shader; HOOK }", &[]),
        ("mesh.material.onBeforeCompile = (shader) => { shader.uniforms.a = time; HOOK }", &[]),
        ("const THREE = require('three'); module.exports = function (shader) { HOOK };", &[]),
        ("export function patch(material) { material.onBeforeCompile = (shader) => { HOOK }; }", &[]),
        ("export default async (shader) => { shader.uniforms.a = time; HOOK await new Promise(() => {}); };", &[]),
        ("export const makeHook = (gain = 2) => (shader) => { HOOK };", &[]),
        ("export const Box = () => <meshPhongMaterial onBeforeCompile={(shader) => { HOOK }} />;", &[]),
        (
            "await fetch('a.json'); export const a = (s) => s.vertexShader; const b = (shader) => { HOOK };",
            &["--function", "b"],
        ),
        ("function init() { function inner(shader) { HOOK } }", &["--function", "inner"]),
    ];
    for (wrapping, arguments) in wrappings {
        let run =
            import(&Folder::with(&[("a hook.js", &wrapping.replace("HOOK", SHIFT))]), "a hook.js", 160, arguments);
        assert!(run.stdout.ends_with("chunk = \"begin_vertex\"\nafter = \"shifted();\"\n"), "{wrapping}\n{run:?}");
    }
}

#[test]
fn what_cannot_be_imported_is_explained() {
    let faults = [
        ("export default (shader) => {\n  shader.a.b = shader.vertexShader;\n};", "TypeError", 2),
        ("export default (shader) => {\n  let = = 1;\n};", "SyntaxError", 2),
        ("material.onBeforeCompile = (shader) => {\n  shader.vertexShader += noise;\n};", "depends on `noise`", 2),
        ("export const a = (shader) => { HOOK }, b = (shader) => { HOOK HOOK };", "the choices are `a` and `b`", 1),
        ("export default (shader) => shader.vertexShader.replace('main', 'x');", "changes nothing", 1),
        ("export default async (shader) => { await fetch('a.glsl'); HOOK };", "after an `await`", 1),
        ("const speed = 1;", "has no hook", 1),
        ("import fs from 'node:fs';\nexport default (shader) => { shader.vertexShader += fs.a; };", "`node:fs`", 2),
        ("import a from '../outside.js';\nexport default (shader) => { shader.vertexShader += a; };", "is outside", 2),
        ("export default function hook(shader) { hook(shader.vertexShader && shader); }", "error[limit]", 1),
        ("material.onBeforeCompile = (shader) => { HOOK }; (function again() { again(); })();", "error[limit]", 1),
        ("export default (shader) => {\n  HOOK let a = “b”;\n};", "a curly quote", 2),
    ];
    for (source, message, line) in faults {
        let hook = source.replace("HOOK", SHIFT);
        let folder = Folder::with(&[("app/hook.js", &hook), ("app/package.json", "{}"), ("outside.js", "")]);
        let run = import(&folder, "app/hook.js", 160, &["--out", "patch.toml"]).exits(1);
        assert!(run.stderr.contains(message) && run.stderr.contains(&format!("hook.js:{line}:")), "{}", run.stderr);
        assert!(!folder.join("patch.toml").exists());
    }
}

#[test]
fn what_a_patch_leaves_out_is_said() {
    let made = "const make = (n) => { new THREE.MeshPhongMaterial().onBeforeCompile = (shader) => { HOOK \
                shader.vertexShader += `const int n = ${n};`; }; };";
    let cases = [
        (format!("{made} make(1); make(2);"), Some("gives other materials other GLSL")),
        (format!("{made} make(1); make(1);"), None),
        (
            format!("THREE.ShaderChunk.tonemapping_pars_fragment += 'int a;'; {made} make(1);"),
            Some("`tonemapping_pars"),
        ),
        (format!("THREE.ShaderChunk.common += '\\nint a;'; {made} make(1);"), None),
    ];
    for (source, warning) in cases {
        let folder = Folder::with(&[("hook.js", &source.replace("HOOK", SHIFT))]);
        let said = import(&folder, "hook.js", 160, &[]).succeeds().stderr;
        assert!(said.contains("partial-import") == warning.is_some() && said.contains(warning.unwrap_or("")), "{said}");
    }
}

#[test]
fn an_infinite_default_stays_large() {
    let hook = "(shader) => { shader.uniforms.reach = { value: Infinity }; \
                shader.vertexShader = 'uniform float reach;\\n' + shader.vertexShader; }";
    let patch = import(&Folder::with(&[("hook.js", hook)]), "hook.js", 160, &[]).succeeds().stdout;
    let patch: toml::Table = patch.parse().unwrap();
    assert_eq!(patch["uniforms"]["reach"]["default"].as_float(), Some(3.4e38));
}

#[test]
fn a_file_is_overwritten_only_with_force() {
    let folder = Folder::with(&[("hook.js", &format!("(shader) => {{ {SHIFT} }}")), ("patch.toml", "mine")]);
    assert!(import(&folder, "hook.js", 160, &["--out", "patch.toml"]).exits(1).stderr.contains("--force"));
    assert_eq!(folder.read("patch.toml"), "mine");
    import(&folder, "hook.js", 160, &["--out", "patch.toml", "--force"]).succeeds();
    assert!(folder.read("patch.toml").contains("shifted();"));
}

/// Whatever a hook does to the lines of the shader and its chunks, separate edits do the same.
#[test]
fn random_hooks_are_reproduced_without_replacing_a_whole_stage() {
    let mut random = fastrand::Rng::with_seed(3);
    let code = ["a = b; // c", "if ( d ) {\\ne;\\n}", "#ifdef F\\ng;\\n#endif", "#include <common>", "}", "#endif", ""];
    for _ in 0..8 {
        let edit = |_| {
            let text = random.choice(["shader.fragmentShader", "THREE.ShaderChunk.lights_fragment_begin"]).unwrap();
            let (at, removed, code) = (random.f32(), random.usize(..3), random.choice(code).unwrap());
            format!(
                "lines = {text}.split('\\n'); lines.splice({at} * lines.length, {removed}, '{code}'); {text} = lines.join('\\n');"
            )
        };
        let hook = format!("(shader) => {{ {SHIFT} {} }}", (0..6).map(edit).collect::<String>());
        let run = import(&Folder::with(&[("hook.js", &hook)]), "hook.js", 160, &[]).succeeds();
        assert!(!run.stdout.contains("meshphong_frag"), "{hook}");
    }
}
