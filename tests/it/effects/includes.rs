//! `#include "path"` and glslify's `require`, in effects, patches, own sources and shader files.

use std::process::Command;

use shadergraft::{Project, Shaders, Stage, Target};

use super::{findings, places};
use crate::support::{Folder, Run, repository};

const PROJECT: (&str, &str) =
    ("shadergraft.toml", "materials.it = { base = 'basic', patches = ['it.glsl'], variants = {} }");
const USES_HALF: &str = "void surface( inout Surface s ) { s.color.r = halved( 1.0 ); }";
const HALF: &str = "float halved( float x ) { return 0.5 * x; }";

fn check(effect: &str, files: &[(&str, &str)]) -> (Vec<String>, String) {
    let first = [PROJECT, ("it.glsl", effect)];
    findings(Project::from_texts(first.into_iter().chain(files.iter().copied())).unwrap())
}

#[track_caller]
fn passes(head: &str, files: &[(&str, &str)]) {
    assert_eq!(check(&format!("{head}\n{USES_HALF}"), files).1, "");
}

#[test]
fn a_file_is_included_once_however_it_is_reached() {
    let files = [
        ("lib/half.glsl", HALF),
        ("lib/a.glsl", "#include \"half.glsl\"\n#include \"../lib/b.glsl\""),
        ("lib/b.glsl", "#include './a.glsl';\n#include \"./half.glsl\" // again\n#include \"../it.glsl\""),
    ];
    passes("#include \"./lib/a.glsl\"\n#include \"lib/b.glsl\"", &files);
    passes("#if 0\n#include \"lib/half.glsl\"\n#endif\n#include \"lib/half.glsl\"", &files);
}

#[test]
fn a_path_is_tried_beside_the_file_and_then_in_a_package() {
    let broken = "this is not read";
    passes("#include \"kit/half.glsl\"", &[("kit/half.glsl", HALF), ("node_modules/kit/half.glsl", broken)]);
    let package = [
        ("node_modules/@my/kit/package.json", r#"{ "exports": {} }"#),
        ("node_modules/@my/kit/all.glsl", "#include \"inner/half.glsl\""),
        ("node_modules/@my/kit/node_modules/inner/half.glsl", HALF),
        ("node_modules/inner/half.glsl", broken),
    ];
    passes("#include \"@my/kit/all.glsl\"", &package);
}

#[test]
fn line_ends_a_mark_of_byte_order_and_spaces_make_no_difference() {
    let file = format!("\u{feff}// 一半\r\n{HALF} // no line end");
    passes("#include \"my lib/一半.glsl\"\r", &[("my lib/一半.glsl", &file)]);
}

#[test]
fn a_missing_file_is_a_fault_at_its_line_unless_that_is_dead() {
    let (places, drawn) = check("\n#include \"./hlaf.glsl\"", &[("half.glsl", HALF)]);
    assert_eq!(places, ["it.glsl:2:11 unknown-chunk"]);
    assert!(drawn.contains("did you mean `./half.glsl`?"), "{drawn}");
    assert!(check("#include \"lygia/math.glsl\"", &[]).1.contains("npm install lygia"));
    passes(&format!("#ifdef METAL\n#include \"metal.glsl\"\n#endif\n/* #include \"no.glsl\" */\n{HALF}"), &[]);
}

#[test]
fn a_fault_points_into_the_included_file() {
    let files = [("half.glsl", "\nfloat halved( float x ) { return x / 2; }")];
    assert_eq!(check(&format!("#include \"half.glsl\"\n{USES_HALF}"), &files).0, ["half.glsl:2:36 type-mismatch"]);
}

#[test]
fn depth_and_size_have_limits() {
    let chain = |count: usize, text: &dyn Fn(usize) -> String| {
        let files: Vec<_> = (0..count).map(|index| (format!("{index}.glsl"), text(index + 1))).collect();
        let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
        check("#include \"0.glsl\"", &files).1
    };
    assert!(chain(100, &|next| format!("#include \"{next}.glsl\"")).contains("deeper than the limit of 64"));
    // Neither branch has the other's copy, so each file doubles the text.
    let doubles = |next| format!("#if A\n#include \"{next}.glsl\"\n#else\n#include \"{next}.glsl\"\n#endif");
    assert!(chain(40, &doubles).contains("more than the limit of 16 MiB"));
}

#[test]
fn a_module_gives_its_export_and_keeps_the_rest() {
    let module = "#define SHARE 0.5\nfloat times( float x ) { return SHARE * x; }\n\
                  float it( float x ) { return times( x ); }\n#pragma glslify: export(it)";
    let own = "const float SHARE = 2.0;\nvec2 times;\nbool it;";
    for (path, file) in [("./half", "half.glsl"), ("'kit'", "node_modules/kit/index.glsl")] {
        passes(&format!("#pragma glslify: halved = require({path})\n{own}"), &[(file, module)]);
    }
    let package =
        [("node_modules/kit/package.json", r#"{ "main": "src/a.glsl" }"#), ("node_modules/kit/src/a.glsl", module)];
    passes("#pragma glslify: halved = require(kit)", &package);

    let effect =
        "#pragma glslify: halved = require(./half)\nvoid surface( inout Surface s ) { s.color.r = times( 1.0 ); }";
    let (places, drawn) = check(effect, &[("half.glsl", module)]);
    assert!(places == ["it.glsl:2:47 undeclared"] && !drawn.contains("Module"), "{drawn}");
}

#[test]
fn a_module_takes_names_from_its_user_and_cannot_require_itself() {
    let module = "float it( float x ) { return scaled( x ); }\n#pragma glslify: export(it)";
    let head = "float mine( float x ) { return 0.5 * x; }\n#pragma glslify: halved = require(./half, scaled = mine)";
    passes(head, &[("half.glsl", module)]);
    let circular = "#pragma glslify: other = require(./half)\nfloat it;\n#pragma glslify: export(it)";
    assert_eq!(check(head, &[("half.glsl", circular)]).0, ["half.glsl:1:34 cycle"]);
}

#[test]
fn patches_own_sources_and_shader_files_include_too() {
    let fragment =
        "precision highp float;\n#include \"half.glsl\"\nvoid main() { gl_FragColor = vec4( halved( 1.0 ) ); }";
    let edit = r#"{ stage = 'fragment', function = 'main', before = '#include "half.glsl"', end = 'gl_FragColor.r = halved( 1.0 );' }"#;
    let files = [
        ("shadergraft.toml", "materials.it = { vertex = 'a.vert', fragment = 'a.frag', patches = ['kit/a.toml'] }"),
        ("a.vert", "void main() { gl_Position = vec4( 0.0 ); }"),
        ("a.frag", &fragment.replace("half.glsl", "kit/half.glsl")),
        ("node_modules/kit/a.toml", &format!("edit = [{edit}, {edit}]")),
        ("node_modules/kit/half.glsl", HALF),
    ];
    Project::from_texts(files).unwrap().check().unwrap();

    let programs = Shaders::from_texts([("a.frag", fragment), ("half.glsl", HALF)]).compile().unwrap().programs;
    assert!(programs[0].glsl(Stage::Fragment).unwrap().contains(HALF));
    let fails = |half| places(&Shaders::from_texts([("a.frag", fragment), half]).check().unwrap_err());
    assert_eq!(fails(("other.glsl", HALF)), ["a.frag:2:11 unknown-chunk"]);
    assert_eq!(fails(("half.glsl", "float halved( float x ) { return y; }")), ["half.glsl:1:34 undeclared"]);
}

#[test]
fn real_packages_work_and_ship_only_what_is_called() {
    let effect = "#include \"lygia/generative/fbm.glsl\"
        #include \"lygia/color/space/hsv2rgb.glsl\"
        #include \"lygia/space/rotate.glsl\"
        #pragma glslify: simplex = require(glsl-noise/simplex/3d)
        void vertex( inout Vertex v ) { v.position.xy = rotate( v.position.xy, 3.14 * simplex( v.position ) ); }
        void surface( inout Surface s ) { s.color.rgb = hsv2rgb( vec3( fbm( s.uv ), 1.0, 1.0 ) ); }";
    let folder = Folder::with(&[PROJECT, ("it.glsl", effect)]);
    std::os::unix::fs::symlink(repository("tests/node_modules"), folder.join("node_modules")).unwrap();
    let project = Project::open(folder.path()).unwrap().deny_warnings().targets([Target::Glsl, Target::Wgsl]);
    let programs = project.compile().unwrap().programs;
    let fragment = programs[0].glsl(Stage::Fragment).unwrap();
    assert!(
        fragment.contains("_fbm(") && !fragment.contains("_rotate") && !fragment.contains("_snoise3"),
        "{fragment}"
    );
}

/// Runs itself as the build script, since what that prints is all that Cargo sees.
#[test]
fn a_build_script_tells_cargo_of_included_files() {
    const FOLDER: &str = "SHADERGRAFT_TEST_PROJECT";
    if let Some(folder) = std::env::var_os(FOLDER) {
        return shadergraft::build_script(folder).unwrap();
    }
    let effect = format!("#include \"lib/half.glsl\"\n{USES_HALF}");
    let folder = Folder::with(&[PROJECT, ("it.glsl", &effect), ("lib/half.glsl", HALF)]);
    let mut script = Command::new(std::env::current_exe().unwrap());
    script.args(["a_build_script_tells_cargo_of_included_files", "--nocapture"]);
    let printed = Run::of(script.env(FOLDER, folder.path()).env("OUT_DIR", folder.join("out"))).succeeds().stdout;
    let mut watched = printed.lines().filter(|line| line.contains("cargo::rerun-if-changed="));
    assert!(watched.any(|line| line.ends_with("lib/half.glsl")), "{printed}");
}
