//! `init`, and the JSON Schemas that it links.

use serde_json::{Value, json};

use crate::support::{Folder, files_under, node, repository, three};

/// A folder in which this release is installed, or for 0 none.
fn beside_three(revision: u32) -> Folder {
    let folder = Folder::with(&[("node_modules/.keep", "")]);
    if revision > 0 {
        std::os::unix::fs::symlink(three(revision), folder.join("node_modules/three")).unwrap();
    }
    folder
}

#[test]
fn a_new_project_checks_clean_builds_and_renders() {
    for (revision, example) in [(0, "graft.glsl"), (100, "toml"), (160, "graft.glsl"), (188, "graft.glsl")] {
        let folder = beside_three(revision);
        folder.run(["init", "my shaders"]).succeeds();
        assert!(folder.join(&format!("my shaders/stripes.{example}")).exists());
        let run = |command| folder.run([command, "my shaders", "--format=json"]).succeeds();
        for command in ["check", "build", "render"] {
            assert_eq!(run(command).diagnostics(), [] as [Value; 0], "{command} on r{revision}");
        }
        assert_eq!(folder.join("my shaders/dist/striped.js").exists(), revision > 0);
        // The column through the ball's middle crosses stripes of orange and of white.
        let picture = image::open(folder.join("my shaders/dist/renders/ball.png")).unwrap().into_rgb8();
        let is_orange: Vec<_> = (96..288).map(|y| picture[(192, y)]).map(|pixel| pixel[0] / 2 > pixel[2]).collect();
        assert!(is_orange.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 6, "on r{revision}");
    }
}

#[test]
fn the_library_is_three_where_node_would_find_it() {
    let folder = Folder::with(&[("app/node_modules/three/package.json", "{}")]);
    for (project, library) in [("app/src/shaders", "three"), ("elsewhere", "builtin")] {
        folder.run(["init", project]).succeeds();
        let project: toml::Table = folder.read(&format!("{project}/shadergraft.toml")).parse().unwrap();
        assert_eq!(project["library"].as_str(), Some(library));
    }
}

#[test]
fn no_file_is_overwritten() {
    for name in ["shadergraft.toml", "stripes.graft.glsl"] {
        let folder = Folder::with(&[(name, "mine")]);
        assert!(folder.run(["init"]).exits(1).stderr.contains(&format!("`{name}` is already there")));
        assert_eq!(folder.snapshot(""), [(name.to_owned(), b"mine".to_vec())].into());
    }
    let folder = Folder::with(&[(".shadergraft/patch.schema.json", "mine")]);
    folder.run(["init"]).succeeds();
    assert_eq!(folder.read(".shadergraft/patch.schema.json"), "mine");
}

#[test]
fn the_files_of_a_new_project_fit_the_schemas_that_they_link() {
    let folder = beside_three(100);
    folder.run(["init"]).succeeds();
    let cases = ["shadergraft.toml", "stripes.toml"].map(|name| {
        let text = folder.read(name);
        let link = text.lines().next().unwrap().strip_prefix("#:schema ").unwrap();
        (folder.read(link), text)
    });
    assert_eq!(faults(&cases), [Value::Null, Value::Null]);
}

#[test]
fn every_toml_file_of_the_fixtures_and_the_built_in_library_fits_its_schema() {
    let [project, patch, library] = ["project", "patch", "library"].map(schema);
    let mut paths = [files_under(&repository("fixtures")), files_under(&repository("chunks"))].concat();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    assert!(paths.len() > 10);
    let cases = paths.iter().map(|path| {
        let schema = match path.file_name().unwrap().to_str().unwrap() {
            "shadergraft.toml" => &project,
            "library.toml" => &library,
            _ => &patch,
        };
        (schema.clone(), std::fs::read_to_string(path).unwrap())
    });
    for (path, fault) in paths.iter().zip(faults(&cases.collect::<Vec<_>>())) {
        assert_eq!(fault, Value::Null, "{}", path.display());
    }
}

#[test]
fn the_schemas_refuse_slips() {
    let slips = [
        ("project", "targets = ['hlsl']"),
        ("project", "materials.a = { base = 'phong', castshadow = true }"),
        ("project", "materials.a = { base = [] }"),
        ("project", "allow = ['syntax']"),
        ("project", "scenes.a.size = [1, 2, 3]"),
        ("patch", "edit = [{ chunk = 'begin_vertex', after = '' }]"),
        ("patch", "edit = [{ stage = 'pixel' }]"),
        ("patch", "uniforms.time = { default = 1.0 }"),
        ("library", "programs = {}"),
    ];
    let faults = faults(&slips.map(|(kind, text)| (schema(kind), text.to_owned())));
    for (slip, fault) in slips.iter().zip(faults) {
        assert!(fault.is_string(), "{slip:?}");
    }
}

fn schema(kind: &str) -> String {
    Folder::with(&[]).run(["schema", kind]).succeeds().stdout
}

/// For each schema and TOML text, what a validator says is wrong, or null.
fn faults(cases: &[(String, String)]) -> Vec<Value> {
    let parse = |(schema, text): &(String, String)| {
        json!([schema.parse::<Value>().unwrap(), text.parse::<toml::Table>().unwrap()])
    };
    serde_json::from_value(node("tests/validate.mjs", &cases.iter().map(parse).collect())).unwrap()
}
