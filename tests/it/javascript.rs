//! The `js` target in Chromium and TypeScript.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, Run, files_under, node, repository, three};

/// A scratch folder with copies of some of the repository's, and the packages that they need.
fn copy_of(folders: &[&str]) -> Folder {
    let copy = Folder::with(&[]);
    for file in folders.iter().flat_map(|folder| files_under(&repository(folder))) {
        let path = file.strip_prefix(repository("")).unwrap().to_str().unwrap();
        if !["/node_modules/", "/dist/"].iter().any(|made| path.contains(made)) {
            copy.write(path, std::fs::read(&file).unwrap());
        }
    }
    std::fs::create_dir(copy.join("node_modules")).unwrap();
    for (name, installed) in [("three", "three-r188"), ("@types", "@types")] {
        let installed = repository("tests/node_modules").join(installed);
        std::os::unix::fs::symlink(installed, copy.join("node_modules").join(name)).unwrap();
    }
    copy
}

fn tsc(folder: &Folder, arguments: &str) {
    let mut command = Command::new(repository("tests/node_modules/.bin/tsc"));
    Run::of(command.args(arguments.split(' ')).current_dir(folder.path())).succeeds();
}

#[test]
fn modules_work_in_a_browser_with_old_and_new_releases() {
    let (folder, revisions) = (copy_of(&["tests/modules"]), [107, 126, 160, 188]);
    let build = |suffix: &str, more: &[&str]| {
        for revision in revisions {
            let (library, out) = (three(revision), format!("r{revision}{suffix}"));
            folder.run([&["build", "tests/modules", "--library", &library, "--out", &out], more].concat()).succeeds();
        }
    };
    build("", &[]);
    let project = "tests/modules/shadergraft.toml";
    folder.write(project, folder.read(project).replace("gain = 1.0", "gain = 2.0"));
    build("-changed", &["--target", "js"]);

    let releases: Value = revisions.into_iter().map(|revision| (format!("r{revision}"), three(revision))).collect();
    let results = node("tests/browser/modules.mjs", &json!({ "folder": folder.path(), "releases": releases }));
    let mut faults = Vec::new();
    for revision in revisions {
        let cases = results[format!("r{revision}")].as_object().unwrap();
        let failed = cases.iter().filter(|(_, result)| *result != "ok");
        faults.extend(failed.map(|(case, result)| format!("r{revision}, {case}: {}", result.as_str().unwrap())));
        assert!(cases.len() > 10);
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_fixtures_modules_draw_what_render_draws() {
    // One project has the picture of each fixture, so that the browser starts once.
    let folder = copy_of(&["fixtures"]);
    let mut project = json!({ "library": "three", "materials": {}, "scenes": {} });
    let pictures =
        [("instance-color", "blocks"), ("spot-reveal", "wall"), ("day-night", "planet"), ("terrain", "island")];
    let file = regex::Regex::new(r#""([\w./-]+\.(?:toml|glsl|png|vert|frag))""#).unwrap();
    for (fixture, scene) in pictures.into_iter().chain([("spot-reveal", "shader")]) {
        let text = folder.read(&format!("fixtures/{fixture}/shadergraft.toml"));
        let mut own: Value = toml::from_str(&file.replace_all(&text, format!("\"fixtures/{fixture}/$1\""))).unwrap();
        project["materials"].as_object_mut().unwrap().append(own["materials"].as_object_mut().unwrap());
        let drawn = own["scenes"][scene].as_object_mut().unwrap();
        drawn.remove("expect");
        drawn.insert("golden".into(), json!(format!("{scene}.png")));
        drawn.insert("size".into(), json!([192, 120]));
        project["scenes"][scene] = own["scenes"][scene].take();
    }
    // Rasterisers filter with different precision, which in a height map moves the coast and tilts whole facets.
    // With an odd number of segments, no vertex lies between two texels.
    let island = &mut project["scenes"]["island"];
    island["size"] = json!([640, 400]);
    let land = &mut island["meshes"][0];
    land["geometry"]["args"] = json!([10, 10, 41, 41]);
    let file = land["uniforms"]["heightMap"].take();
    land["uniforms"]["heightMap"] = json!({ "file": file, "magFilter": "NearestFilter", "minFilter": "NearestFilter" });
    folder.write("shadergraft.toml", toml::to_string(&project).unwrap());
    folder.run(["build", "--target", "js"]).succeeds();
    node(
        "tests/browser/three-scenes.mjs",
        &json!({ "three": three(188), "folder": folder.path(), "project": project }),
    );
    folder.run(["render"]).succeeds();
}

#[test]
fn the_types_pass_strict_typescript() {
    let folder = copy_of(&["tests/modules"]);
    folder.run(["build", "tests/modules", "--library", "three", "--target", "js"]).succeeds();
    tsc(&folder, "--strict --noEmit --module preserve --target es2022 tests/modules/uses.ts");
}

#[test]
fn a_module_is_the_same_wherever_it_is_built_and_is_verified() {
    let [one, other] = [0, 1].map(|_| copy_of(&["tests/modules"]));
    let build = ["build", "--library", "three", "--target", "js"];
    one.run(build.iter().chain(&["tests/modules"])).succeeds();
    let inside =
        |more: &[&str]| Run::of(other.command(build.iter().chain(more)).current_dir(other.join("tests/modules")));
    inside(&[]).succeeds();
    let module = other.read("tests/modules/dist/paint.js");
    assert_eq!(one.read("tests/modules/dist/paint.js"), module);
    assert!(!module.contains("</script>") && !module.contains("@type"), "{module}");

    inside(&["--verify"]).succeeds();
    other.write("tests/modules/paint.toml", other.read("tests/modules/paint.toml").replace("0.2", "0.3"));
    assert!(inside(&["--verify"]).exits(1).stderr.contains("paint.js"));
}

#[test]
fn a_default_that_does_not_fit_its_type_is_an_error_at_its_line() {
    let project = "[materials.it]\nbase = 'basic'\npatches = ['patch.toml']\nvariants = {}";
    for uniform in ["'vec3', default = [1, 2]", "'float[1]', default = [1, 2]", "'Cell', default = { other = 1 }"] {
        let patch = format!("structs.Cell = {{ gain = 'float' }}\nuniforms.it = {{ type = {uniform} }}");
        let folder = Folder::with(&[("shadergraft.toml", project), ("patch.toml", &patch)]);
        let faults = folder.run(["check", "--format", "json", "--library", &three(160)]).exits(1).diagnostics();
        assert_eq!((faults.len(), &faults[0]["code"], &faults[0]["line"]), (1, &json!("config"), &json!(2)));
    }
}
