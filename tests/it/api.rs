//! The Rust library, with no disk.

use std::path::Path;

use shadergraft::interface::{ScalarType, Viewport};
use shadergraft::{Project, Severity, Shaders, Stage, Target};

use crate::support::{Folder, three};

const PROJECT: &str =
    "[materials.it]\nbase = 'phong'\npatches = ['fx/tint.toml']\nvariants = { map = [false, true] }\n";
const PATCH: &str = "[uniforms]\ntint = 'vec3'\n\
                     [[edit]]\nstage = 'fragment'\nchunk = 'color_fragment'\nafter = 'diffuseColor.rgb *= tint;'\n";
const FILES: [(&str, &str); 2] = [("shadergraft.toml", PROJECT), ("fx/tint.toml", PATCH)];

#[test]
fn a_project_in_memory_gives_what_a_build_writes() {
    for library in ["builtin", &three(188)] {
        let folder = Folder::with(&FILES);
        folder.run(["build", "--library", library]).succeeds();
        let manifest: serde_json::Value = serde_json::from_str(&folder.read("dist/manifest.json")).unwrap();
        let written = folder.snapshot("dist");

        let programs = Project::from_texts(FILES).unwrap().library(library).compile().unwrap().programs;
        assert_eq!(programs.iter().map(|program| program.variant()).collect::<Vec<_>>(), ["map=false", "map"]);
        for (program, entry) in programs.iter().zip(manifest["programs"].as_array().unwrap()) {
            for (stage, key) in [(Stage::Vertex, "vertex"), (Stage::Fragment, "fragment")] {
                let file = |target: &str| &written[entry["files"][target][key].as_str().unwrap()];
                assert!(program.glsl(stage).unwrap().as_bytes() == file("glsl"));
                assert!(program.wgsl(stage).unwrap().as_bytes() == file("wgsl"));
                let words = program.spirv(stage).unwrap();
                assert!(words.into_iter().flat_map(u32::to_le_bytes).eq(file("spirv").iter().copied()));
                assert_eq!(program.desktop_glsl(stage), None);
            }
            assert_eq!(serde_json::to_value(program.interface()).unwrap()["uniforms"], entry["uniforms"]);
        }
    }
}

#[test]
fn a_project_in_memory_does_not_see_the_disk() {
    assert!(Path::new("Cargo.toml").is_file());
    let project = Project::from_texts([("shadergraft.toml", PROJECT.replace("fx/tint", "Cargo"))]).unwrap();
    assert_eq!(project.check().unwrap_err().codes().collect::<Vec<_>>(), ["io"]);
    assert!(Project::from_texts::<&str, &str>([]).is_err());
}

#[test]
fn a_diagnostic_is_data_and_the_same_as_the_commands() {
    let slip = PATCH.replace("*= tint", "*= tin");
    let files = [("shadergraft.toml", PROJECT), ("fx/tint.toml", &slip)];
    let error = Project::from_texts(files).unwrap().check().unwrap_err();
    let diagnostic = error.diagnostics().next().unwrap();
    assert_eq!((diagnostic.code(), diagnostic.severity()), ("undeclared", Severity::Error));
    assert_eq!((diagnostic.material(), diagnostic.stage()), (Some("it"), Some(Stage::Fragment)));
    let position = diagnostic.position().unwrap();
    assert_eq!((&*position.file, position.line, position.column, position.end_column), ("fx/tint.toml", 6, 30, 33));
    assert_eq!(diagnostic.fixes().next().unwrap().edits, [(position, "tint".to_owned())]);

    let printed = Folder::with(&files).run(["check", "--format", "json"]).exits(1).diagnostics();
    assert_eq!(serde_json::to_value(diagnostic).unwrap(), printed[0]);
}

#[test]
fn the_interface_fills_a_uniform_buffer() {
    let fragment = "precision highp float; uniform vec2 size; uniform bool on; \
                    void main() { gl_FragColor = vec4( size, on, 1.0 ); }";
    let compilation = Shaders::from_texts([("a.frag", fragment)]).targets([Target::Wgsl]).compile().unwrap();
    let program = &compilation.programs[0];
    assert_eq!((program.wgsl(Stage::Vertex), program.glsl(Stage::Fragment)), (None, None));

    let interface = program.interface().unwrap();
    let mut buffer = vec![0; interface.uniform_buffer.size as usize];
    Viewport { height: 4.0, ..Viewport::default() }.write(&mut buffer);
    let size = interface.uniforms.iter().find(|uniform| uniform.name == "size").unwrap();
    assert_eq!((size.ty.scalar, size.ty.to_string()), (ScalarType::Float, "vec2".to_owned()));
    size.write(&mut buffer, &[1.0, 2.0]);
    assert_eq!(buffer[size.offset as usize + 4..][..4], 2f32.to_le_bytes());
    assert_eq!(buffer[8..12], 4f32.to_le_bytes());
}

#[test]
fn files_that_are_no_shaders_do_not_pass() {
    let error = Shaders::from_texts([("a.txt", "void main() {}")]).check().unwrap_err();
    assert_eq!(error.codes().collect::<Vec<_>>(), ["usage"]);
}

#[test]
fn a_project_that_is_kept_sees_its_library_change() {
    let folder = Folder::with(&[
        ("shadergraft.toml", "library = 'own'\nmaterials.it.base = 'flat'"),
        ("own/library.toml", "format = 1\nprograms.flat = { vertex = 'point', fragment = 'white' }"),
        ("own/point.glsl", "void main() { gl_Position = vec4( 1.0 ); }"),
        ("own/white.glsl", "void main() { gl_FragColor = vec4( 1.0 ); }"),
    ]);
    let project = Project::open(folder.path()).unwrap();
    project.compile().unwrap();
    folder.write("own/white.glsl", "void main() { gl_FragColor = 1.0; }");
    assert_eq!(project.compile().unwrap_err().codes().collect::<Vec<_>>(), ["type-mismatch"]);
}
