//! Slips with one plain reading are mended, in every kind of file. Guesses are offered, and left.

use super::fix;
use crate::support::{Folder, edit, project, three};

const LIT: &str = "variants = { dirLights = 1 }";

/// Fixes files in which `«wrong|right»` marks each slip, and expects just the right readings.
#[track_caller]
fn mends(files: &[(&str, &str)], arguments: &[&str]) {
    let marks = regex::Regex::new("«([^|]*)\\|([^»]*)»").unwrap();
    let folder = Folder::with(&[]);
    for (path, text) in files {
        folder.write(path, &*marks.replace_all(text, "$1"));
    }
    fix(&folder, arguments, 0);
    for (path, text) in files {
        assert_eq!(folder.read(path), marks.replace_all(text, "$2"));
    }
}

#[track_caller]
fn mends_patch(patch: &str) {
    let project = format!("[materials.it]\nbase = 'phong'\npatches = ['p.toml']\n{LIT}");
    mends(&[("shadergraft.toml", &project), ("p.toml", patch)], &[]);
}

fn in_fragment(glsl: &str) -> String {
    edit("fragment", "chunk = 'color_fragment'", &format!("after = '''\n{glsl}\n'''"))
}

/// The titles of the fixes that a check offers, none of which `fix` makes.
#[track_caller]
fn offered(patch: &str) -> Vec<String> {
    let folder = project(&[patch], LIT);
    let found = folder.run(["fix", "--format", "json"]).exits(1).diagnostics();
    assert_eq!(folder.read("0.toml"), patch);
    let fixes = found.iter().filter_map(|fault| fault["fixes"].as_array()).flatten();
    fixes.map(|fix| fix["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn any_slips_in_any_strings_are_undone_byte_for_byte() {
    const STATEMENTS: [&str; 7] = [
        "diffuseColor.r *= «2|2.0»;",
        "«difuseColor|diffuseColor».g *= 0.5;",
        "«diffuseColour|diffuseColor».b += «1|1.0»;",
        "diffuseColor.a = «lerp|mix»( 0.0, 1.0, 0.5 );",
        "diffuseColor.a = max( diffuseColor.r, «0|0.0» );",
        "diffuseColor.r «−|-»= 0.25;",
        "/* 木 difuseColor = 1 😀 */ diffuseColor.r += 0.5;",
    ];
    // The quotes, and what may stand between two statements inside them.
    const STRINGS: [(&str, &[&str]); 4] = [
        ("'", &[" ", "\t"]),
        ("\"", &[" ", r"\n\t", r" /* \u00e9 \\ \U0001F600 */ "]),
        ("'''", &[" ", "\n", " // it's \\ 1\n"]),
        ("\"\"\"", &["\n", " \\\n   ", r"\n", " // \"1\"\n"]),
    ];
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut patch = format!("{}# difuseColor = 1\n", random.choice(["", "\u{feff}"]).unwrap());
        for _ in 0..random.usize(1..4) {
            let (quotes, gaps) = random.choice(STRINGS).unwrap();
            let mut glsl = String::new();
            for _ in 0..random.usize(1..4) {
                glsl.extend([*random.choice(gaps).unwrap(), random.choice(STATEMENTS).unwrap()]);
            }
            let place = random.choice(["chunk = 'color_fragment'", "chunk=\"«color_fragmnet|color_fragment»\"  # 1"]);
            patch += &edit("fragment", place.unwrap(), &format!("after = {quotes}{glsl}{quotes} # 注释"));
        }
        mends_patch(&patch.replace('\n', random.choice(["\n", "\r\n"]).unwrap()));
    }
}

#[test]
fn keys_names_and_types_of_a_patch_are_respelt() {
    mends_patch(
        "[params]\nspeed = 1.0\n[uniforms]\nt = '«flaot|float»'\n«[edit]|[[edit]]»\n«stgae|stage» = '«vertx|vertex»'\n\
         bases = ['«phogn|phong»']\nfunction = '«mian|main»'\nend = 'gl_Position *= ${«sped|speed»} * t«|;»'",
    );
    mends_patch(&edit("vertex", "«text|chunk» = '«#include <common>|common»'", "after = 'const float K = «1|1.0»;'"));
}

#[test]
fn a_project_file_is_mended() {
    let project = "[«material|materials».it] # 1\nbase = '«phogn|phong»'\npatches = ['p.toml']\n\
                   params = { «sped|speed» = 2.0 }\n«variant|variants» = { «dirLigths|dirLights» = 1, side = '«DoubleSid|DoubleSide»' }";
    let patch = "params.speed = 1.0\n".to_owned() + &in_fragment("diffuseColor *= ${speed};");
    mends(&[("shadergraft.toml", project), ("p.toml", &patch)], &[]);
}

#[test]
fn an_effect_and_the_files_that_it_includes_are_mended() {
    let effect = "\u{feff}#include \"./«nosie|noise».glsl\"\r\nuniform float strength;\r\n\
                  void «surfcae|surface»( «|inout »Surface s ) {\r\n\ts.color.rg *= «vUv|s.uv» * grain( «strenght|strength» ); // 1\r\n}\r\n";
    let noise = "float grain( float x ) { return «frac|fract»( x * «7|7.0» ); }\n";
    let project = "materials.it = { base = 'phong', patches = ['a b.glsl'], variants = {} }";
    mends(&[("shadergraft.toml", project), ("a b.glsl", effect), ("noise.glsl", noise)], &[]);
}

#[test]
fn own_sources_and_shader_files_are_mended() {
    let project = "materials.it = { vertex = 'a.vert', fragment = 'a.frag', variants = {} }";
    let vertex = "#include <«comon|common»>\nvoid main() { gl_Position = vec4( «positon|position» * «2|2.0», 1.0 ); }";
    let fragment = "void main() { gl_FragColor = vec4( 1.0 ) * «2|2.0»; }";
    mends(&[("shadergraft.toml", project), ("a.vert", vertex), ("a.frag", fragment)], &[]);
    let lone = "«|precision highp float;\n»void main() { float x = «1|1.0»; gl_FragColor = vec4( x ); }";
    mends(&[("a.frag", lone)], &["a.frag"]);
}

#[test]
fn a_fault_that_another_was_hiding_does_not_hold_the_fix_back() {
    for (wrong, right) in [("color_fragmnet", "color_fragment"), ("difuseColor", "diffuseColor")] {
        let patch = in_fragment("diffuseColor.r *= oceanSwell();");
        let folder = project(&[&patch.replace(right, wrong)], LIT);
        fix(&folder, &[], 1);
        assert_eq!(folder.read("0.toml"), patch);
    }
}

#[test]
fn a_wrong_fix_does_not_keep_the_right_ones_from_being_made() {
    let patch =
        |number: &str| in_fragment(&format!("float a = {number};\nfloat b = diffuseColour;\nfloat c = {number};"));
    let folder = project(&[&patch("1")], LIT);
    fix(&folder, &[], 1);
    assert_eq!(folder.read("0.toml"), patch("1.0"));
}

#[test]
fn a_fix_for_one_material_may_not_break_another() {
    let project = "materials.a = { base = 'phong', patches = ['a.toml', 'both.toml'], variants = {} }\n\
                   materials.b = { base = 'phong', patches = ['b.toml', 'both.toml'], variants = {} }";
    let [a, b, both] = ["float shading = 0.5;", "float shadings = 0.5;", "diffuseColor *= shading;"].map(in_fragment);
    let folder = Folder::with(&[("shadergraft.toml", project), ("a.toml", &a), ("b.toml", &b), ("both.toml", &both)]);
    fix(&folder, &[], 1);
    assert_eq!(folder.read("both.toml"), both);
}

#[test]
fn guesses_are_offered_and_not_made() {
    let cases: [(&str, &[&str]); 6] = [
        ("float tintA = 1.0, tintB = 0.5;\ndiffuseColor *= tintC;", &["write `tintA`", "write `tintB`"]),
        ("int n = 2;\ndiffuseColor.a = n;", &["write `float( n )`"]),
        ("if ( diffuseColor.a = 0.5 ) discard;", &["write `==`"]),
        ("if ( diffuseColor.a ) discard;", &["write `diffuseColor.a > 0.0`"]),
        ("bvec2 b = bvec2( true );\nif ( b ) discard;", &["write `all( b )`", "write `any( b )`"]),
        ("#define K 1\n#define K 2", &["add `#undef K`"]),
    ];
    for (glsl, titles) in cases {
        assert_eq!(offered(&in_fragment(glsl)), titles);
    }
    assert_eq!(offered(&edit("fragment", "chunk = 'begin_vertex'", "after = ''")), ["write `stage = \"vertex\"`"]);
    let twice =
        in_fragment("float once = 1.0; diffuseColor *= once;") + &edit("fragment", "text = 'once'", "after = 's'");
    assert_eq!(offered(&twice), ["write `count = 2`"]);
}

#[test]
fn an_integer_macro_is_converted_where_it_is_used() {
    let code = |color: &str| format!("for ( int i = 0; i < STEPS; i ++ ) {color}.r += 1.0 / STEPS;");
    let patch = in_fragment(&format!("#define STEPS 4\n{}", code("diffuseColor")));
    assert!(offered(&patch).contains(&"write `float( STEPS )`".to_owned()));

    let effect = format!("#define STEPS 4\nvoid surface( inout Surface s ) {{ {} }}", code("s.color"));
    let folder = Folder::with(&[("a.graft.glsl", &effect)]);
    let found = &folder.run(["check", "a.graft.glsl", "--format", "json"]).exits(1).diagnostics()[0];
    assert!(found["help"].as_str().unwrap().ends_with("write `float( STEPS )`"), "{found:#}");
    assert_eq!(found["fixes"][0]["edits"][0]["text"], "float( STEPS )");
}

#[test]
fn an_attribute_that_the_prefix_has_only_sometimes_is_offered_under_its_guard() {
    let patch = edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed += tangent.xyz;'");
    let folder = project(&[&patch], "castShadow = false");
    let check = ["check", "--format", "json", "--target", "glsl", "--library", &three(188)];
    let found = &folder.run(check).exits(1).diagnostics()[0];
    assert!(found["help"].as_str().unwrap().contains("only under `#ifdef USE_TANGENT`"), "{found:#}");
    assert_eq!(found["fixes"][0]["safe"], false);

    folder.write("0.toml", found["fixes"][0]["edits"][0]["text"].as_str().unwrap().to_owned() + &patch);
    folder.run(check).succeeds();
}

#[test]
fn a_macro_whose_uses_disagree_is_left_however_it_is_spelt() {
    let uses = "diffuseColor.r *= N; for ( int i = 0; i < N; i ++ ) diffuseColor.g *= 0.5;";
    for define in ["#define N \\\n  4", "#define\tN 4", "# define N 4"] {
        assert!(!offered(&in_fragment(&format!("{define}\n{uses}"))).is_empty());
    }
    let escaped = format!(r##"after = "#define\tN \\\n 4\n{uses}""##);
    assert!(!offered(&edit("fragment", "chunk = 'color_fragment'", &escaped)).is_empty());
}
