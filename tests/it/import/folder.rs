//! `import` with a folder.

use serde_json::Value;

use crate::support::{Folder, three};

fn hook(material: &str, chunk: &str, glsl: &str) -> String {
    format!(
        "import * as THREE from 'three';\nconst material = new THREE.{material}();\n\
         material.onBeforeCompile = (shader) => {{\n\
         shader.fragmentShader = shader.fragmentShader.replace('#include <{chunk}>', `$&\n{glsl}`);\n}};\n"
    )
}

fn app(more: &[(&str, &str)]) -> Folder {
    let dim = hook("ShadowMaterial", "fog_fragment", "gl_FragColor.a *= 0.5;");
    let files = [
        ("package.json", "{}"),
        ("src/a/dim.ts", &dim),
        ("src/b/dim.js", &dim),
        ("src/plain.js", "// Needs no onBeforeCompile.\nexport const size = 1;"),
        ("node_modules/other/index.js", &dim),
        ("dist/bundle.js", &dim),
    ];
    Folder::with(&[&files, more].concat())
}

#[test]
fn each_hook_is_imported_or_broken_or_not_understood() {
    let folder = app(&[
        ("src/gone.js", &hook("ShadowMaterial", "output_fragment", "discard;")),
        ("src/rare.js", &hook("ShadowMaterial", "fog_fragment", "gl_FragColor.a = vFogDepth;")),
        ("src/unknown.js", &hook("ShadowMaterial", "fog_fragment", "${window.code}")),
        ("src/unparsable.js", "material.onBeforeCompile = {{"),
    ]);
    let run = folder.run(["import", ".", "--library", &three(160), "--format", "json"]).exits(1);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let row = |hook: &Value| {
        let cause = &hook["diagnostics"][0];
        format!("{} {} {} {}", hook["file"], hook["status"], cause["code"], cause["line"]).replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(report["hooks"].as_array().unwrap().iter().map(row)),
        [
            "src/a/dim.ts imported null null",
            "src/b/dim.js imported null null",
            "src/gone.js broken unmatched-replace 4",
            "src/rare.js broken undeclared 5",
            "src/unknown.js not-understood import 5",
            "src/unparsable.js not-understood import 1",
        ]
    );
}

#[test]
fn it_writes_only_where_it_is_told_and_over_nothing() {
    let (folder, library) = (app(&[("ported/patches/dim-2.toml", "mine")]), three(160));
    let arguments = ["import", "src", "--library", &library, "--out", "ported"];
    assert!(folder.run(arguments).exits(1).stderr.contains("--force"));
    assert_eq!(folder.read("ported/patches/dim-2.toml"), "mine");
    assert!(!folder.join("ported/patches/dim.toml").exists());

    let table = folder.run([&arguments[..], &["--force"]].concat()).succeeds().stdout;
    assert!(table.contains("src/a/dim.ts:3  material    shadow  imported"), "{table}");
    folder.run(["check", "ported", "--target", "glsl", "--library", &library]).succeeds();
}
