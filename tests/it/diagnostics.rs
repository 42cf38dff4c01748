//! What a user reads when a patch is wrong. Snapshots are of the built-in library; three.js's text stays out.

use serde_json::{Value, json};

use crate::support::{Folder, Run, edit, project, three};

/// The report on some patches of the built-in phong. Every case must also hold to what all diagnostics do.
fn drawn(patches: &[&str], settings: &str) -> String {
    let folder = project(patches, settings);
    let diagnostics = folder.run(["check", "--format", "json"]).diagnostics();
    assert!(!diagnostics.is_empty());
    for diagnostic in &diagnostics {
        let line = line_of(diagnostic, &folder);
        assert!(diagnostic["column"].as_u64().unwrap() as usize <= line.chars().count() + 1, "{diagnostic}");
    }
    let fails = diagnostics.iter().any(|diagnostic| diagnostic["severity"] == "error");
    folder.run(["check"]).exits(i32::from(fails)).stderr
}

/// The line that a diagnostic points at, which is in one of the user's files.
fn line_of(diagnostic: &Value, folder: &Folder) -> String {
    let text = folder.read(diagnostic["file"].as_str().unwrap());
    text.lines().nth(diagnostic["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned()
}

/// The one diagnostic of a patch on a three.js release, and the line that it points at.
fn on_three(revision: u32, patch: &str, settings: &str) -> (Value, String) {
    let folder = project(&[patch], settings);
    let mut found =
        folder.run(["check", "--format", "json", "--target", "glsl", "--library", &three(revision)]).diagnostics();
    assert_eq!(found.len(), 1, "{found:#?}");
    let line = line_of(&found[0], &folder);
    (found.remove(0), line)
}

const LIT: &str = "variants = { dirLights = 1 }";

macro_rules! snapshots {
    ($($name:ident: [$($patch:expr),+] $(, $settings:literal)?;)*) => {$(
        #[test]
        fn $name() {
            insta::assert_snapshot!(drawn(&[$(&$patch),+], [$($settings,)? LIT][0]));
        }
    )*};
}

snapshots! {
    misspelt_chunk: [edit("fragment", "chunk = 'map_fragmnet'", "after = ''")];
    chunk_of_the_other_stage: [edit("fragment", "chunk = 'begin_vertex'", "after = ''")];
    text_that_has_changed: [edit("vertex", "text = 'vec3 transformed = vec3( positon );'", "after = ''")];
    text_outside_its_chunk: [edit("vertex", "chunk = 'common'\ntext = 'gl_Position'", "after = ''")];
    text_only_in_the_prefix: [edit("vertex", "text = '#version 300 es'", "after = ''")];
    include_as_a_text: [edit("vertex", "text = '#include <common>'", "after = ''")];
    misspelt_function: [edit("vertex", "function = 'mian'", "start = ''")];
    independent_errors: [
        edit("vertex", "chunk = 'begin_vertex'", "after = '''\nfloat k = 1;\ntransformed *= k;\ntransformed += wind;\n'''")
            + &edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor = diffuseColor.rgb;'")
    ];
    error_in_both_stages_is_one: ["[[edit]]\nstage = ['vertex', 'fragment']\nchunk = 'common'\nafter = 'const float k = 1;'"];
    error_in_a_macro: [edit("vertex", "chunk = 'begin_vertex'", "after = '''\n#define HALF( x ) ( x / 2 )\n\ntransformed = HALF( transformed );\n'''")];
    error_behind_escapes_and_parameters: [
        "[params]\nk = 0.125\n".to_owned() + &edit("vertex", "chunk = 'begin_vertex'", r#"after = "transformed *= ${k};\n\ttransformed *= nope;""#)
    ];
    missing_semicolon_between_edits: [
        edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed.x += 1.0'") + &edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed.y += 1.0;'")
    ];
    missing_brace: [edit("vertex", "chunk = 'begin_vertex'", "after = '''\nif ( position.y > 0.0 ) {\n\ttransformed.x += 1.0;\n'''")];
    missing_brace_of_a_function: [edit("vertex", "chunk = 'common'", "after = '''\nfloat twice( float x ) {\n\treturn 2.0 * x;\n'''")];
    extra_brace: [edit("vertex", "chunk = 'begin_vertex'", "after = '''\ntransformed.x += 1.0;\n}\n'''")];
    missing_endif: [edit("vertex", "chunk = 'begin_vertex'", "after = '''\n#ifdef USE_MAP\ntransformed.x += 1.0;\n'''")];
    edit_breaks_library_code: [
        edit("vertex", "chunk = 'common'", "after = 'float harmless;'") + &edit("vertex", "chunk = 'begin_vertex'", "replace = 'vec3 moved = position;'")
    ];
    define_breaks_library_code: ["[defines]\nHARMLESS = 1\nUSE_MAP = true\nopacity = '1.0'"];
    name_declared_later: [edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rgb *= normal;'")];
    name_of_the_other_stage: [edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rgb *= transformed;'")];
    attribute_in_the_fragment_stage: ["[attributes]\nfade = 'float'\n".to_owned() + &edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.a *= fade;'")];
    misspelt_name: [edit("fragment", "chunk = 'color_fragment'", "after = 'difuseColor.a = 1.0;'")];
    no_overload: [edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rgb = BRDF_Lambert( 1.0, 2.0 );'")];
    uniform_declared_twice: ["[uniforms]\nt = 'float'\n".to_owned() + &edit("vertex", "chunk = 'common'", "after = 'uniform float t;'")];
    declarations_conflict: ["[uniforms]\nt = 'float'", "[uniforms]\nt = 'vec2'"];
    unknown_type: ["[uniforms]\nt = 'flaot'\n".to_owned() + &edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed *= t;'")];
    chunk_included_twice: [edit("fragment", "chunk = 'common'", "after = '#include <common>'")];
    statement_outside_functions: [edit("fragment", "chunk = 'common'", "after = 'diffuseColor.r = 1.0;'")];
    edit_as_a_single_table: ["[edit]\nstage = 'vertex'"];
    listed_type_differs: [
        "[uniforms]\nt = { type = 'float', declare = false }\n".to_owned() + &edit("vertex", "chunk = 'common'", "after = 'uniform vec3 t;'")
    ];
    repeated_declaration: [edit("vertex", "function = 'main'\nregex = ';'\ncount = 'all'", "after = 'float k;'")];
    whole_patch_skipped: [edit("vertex", "chunk = 'common'\nversions = '<150'", "after = ''")];
    unknown_parameter: ["[params]\nspeed = 1.0"], "params = { sped = 2.0 }";
}

#[test]
fn a_rename_names_its_successor() {
    let (found, line) = on_three(188, &edit("fragment", "chunk = 'output_fragment'", "before = ''"), LIT);
    assert!(
        line.contains("output_fragment")
            && found["help"].as_str().unwrap().contains("`opaque_fragment` took its place")
    );
}

#[test]
fn a_changed_type_or_signature_is_named_in_place_of_overloads() {
    let help = |glsl: &str| {
        let action = format!("after = \"#ifdef USE_SHADOWMAP\\ndiffuseColor *= {glsl};\\n#endif\"");
        let patch = edit("fragment", "chunk = 'color_fragment'", &action);
        let (found, _) = on_three(188, &patch, "castShadow = false\nvariants = { dirLights = 1, shadows = true }");
        found["help"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        help("texture2D( directionalShadowMap[ 0 ], vec2( 0.5 ) )"),
        "three.js changed the type of `directionalShadowMap` in r182, and this code suits r100 to r181: \
         it is `sampler2DShadow` here, and `sampler2D` there"
    );
    let call = help("getShadow( directionalShadowMap[ 0 ], vec2( 512.0 ), 0.0, 1.0, vDirectionalShadowCoord[ 0 ] )");
    assert!(
        call.starts_with(
            "three.js changed the parameters of `getShadow` in r166, and this code suits r100 to r165\nhere it is"
        ),
        "{call}"
    );
    assert!(!help("pow( directionalShadowMap[ 0 ], 2.0 )").contains("three.js changed"));
}

#[test]
fn attributes_that_run_out_say_what_takes_the_room() {
    let patch = edit("vertex", "chunk = 'common'", "after = 'attribute mat4 a, b; attribute float c, d;'");
    let (found, _) = on_three(188, &patch, "variants = { instancing = true }");
    let help: Vec<_> = found["help"].as_str().unwrap().lines().collect();
    assert_eq!(help[0], "three 0.188.0 takes 7: `instanceMatrix` (4), `position`, `normal`, `uv`");
    assert_eq!(help[1], "your code takes 10: `a` (4), `b` (4), `c`, `d`");
}

#[test]
fn a_define_is_advised_only_if_it_brings_the_name() {
    let help = |glsl: &str| {
        let (found, _) =
            on_three(188, &edit("fragment", "chunk = 'color_fragment'", &format!("after = \"{glsl}\"")), LIT);
        found["help"].as_str().unwrap().to_owned()
    };
    assert!(help("diffuseColor.rg *= vUv;").contains("`USE_UV = true`"));
    let guarded = |condition: &str| help(&format!(r"#if {condition}\nfloat k;\n#endif\ndiffuseColor *= k;"));
    assert!(guarded("defined( USE_MAP ) || defined( MINE )").contains("`MINE = true`"));
    for help in
        [help("diffuseColor.rg *= vMapUv;"), guarded("defined( A ) && defined( B )"), guarded("NUM_DIR_LIGHTS > 1")]
    {
        assert!(!help.contains("[defines]"), "{help}");
    }
}

#[test]
fn a_guarded_name_says_which_feature_brings_it() {
    let (found, _) = on_three(
        126,
        &edit("vertex", "chunk = 'worldpos_vertex'", "after = 'vViewPosition = worldPosition.xyz;'"),
        LIT,
    );
    let help = found["help"].as_str().unwrap();
    assert!(help.contains("USE_SHADOWMAP") && help.contains("`shadows`"), "{help}");
}

fn help_on_builtin(patches: &[&str], arguments: &[&str]) -> String {
    let found = project(patches, LIT).run([&["check", "--format", "json"], arguments].concat()).diagnostics();
    found[0]["help"].as_str().unwrap_or_default().to_owned()
}

#[test]
fn every_condition_that_declares_a_name_is_given() {
    let help = |declarations: &str| {
        let action = format!("after = \'\'\'\n{declarations}\ntransformed *= k;\'\'\'");
        help_on_builtin(&[&edit("vertex", "chunk = 'begin_vertex'", &action)], &[])
    };
    let either = help("#if defined( A )\nfloat k;\n#elif defined( B )\nint k;\n#endif");
    assert!(either.contains("`#if defined( A )`") && either.contains("`#elif defined( B )`"), "{either}");
    let both = help("#ifdef A\n#ifdef B\nfloat k;\n#else\nint k;\n#endif\n#endif");
    assert!(both.contains("only under `#ifdef A`\n") && !both.contains("#ifdef B"), "{both}");
}

#[test]
fn the_index_of_an_unrolled_loop_is_explained() {
    let body = "#pragma unroll_loop_start\nfor ( int i = 0; i < 2; i ++ ) {\ntransformed += float( i );\n}\n#pragma unroll_loop_end";
    let (found, _) =
        on_three(188, &edit("vertex", "chunk = 'begin_vertex'", &format!("after = \'\'\'\n{body}\'\'\'")), LIT);
    assert!(found["help"].as_str().unwrap().contains("`UNROLLED_LOOP_INDEX`"), "{found}");
}

#[test]
fn a_function_of_two_patches_belongs_in_a_third() {
    let noise = edit("vertex", "chunk = 'common'", "after = 'float grain() { return 0.5; }'");
    assert!(help_on_builtin(&[&noise, &noise], &[]).contains("`requires`"));
}

#[test]
fn a_sweep_is_not_advised_after_one() {
    let typo =
        edit("vertex", "chunk = 'begin_vertex'", "after = \'\'\'\n#ifdef USE_MPA\ntransformed *= 2.;\n#endif\'\'\'");
    assert!(help_on_builtin(&[&typo], &[]).contains("--sweep"));
    assert!(help_on_builtin(&[&typo], &["--sweep"]).contains("check the spelling"));
}

#[test]
fn the_nearest_text_closes_its_brackets() {
    let lost = edit("vertex", "text = 'transformed = vec3( position, 1.0 )'", "after = ''");
    assert_eq!(help_on_builtin(&[&lost], &[]), "did you mean `transformed = vec3( position )`?");
}

#[test]
fn a_name_in_a_chunk_that_is_left_out_says_what_to_include() {
    let (found, _) = on_three(
        188,
        &edit("fragment", "chunk = 'map_fragment'", "after = 'diffuseColor.r = unpackRGBAToDepth( diffuseColor );'"),
        LIT,
    );
    assert!(found["help"].as_str().unwrap().contains("#include <packing>"), "{found}");
}

#[test]
fn a_text_that_is_only_in_a_comment_of_the_sources_says_so() {
    let (found, _) = on_three(160, &edit("fragment", "text = 'modulation'", "before = ''"), LIT);
    assert!(found["help"].as_str().unwrap().contains("only in a comment"), "{found}");
}

#[test]
fn library_lines_are_shown_in_three_js_sources() {
    let (found, line) = on_three(188, &edit("vertex", "chunk = 'begin_vertex'", "replace = ''"), LIT);
    assert_eq!(line, "replace = ''");
    let label = found["labels"].as_array().unwrap().iter().find(|label| label["file"] != found["file"]).unwrap();
    assert!(label["file"].as_str().unwrap().ends_with("project_vertex.glsl.js"), "{label}");
    assert!(line_of(label, &Folder::with(&[])).contains("transformed"));
}

#[test]
fn a_fault_in_a_shadow_program_names_that_program() {
    let patch = edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed += objectNormal;'");
    let (found, _) = on_three(188, &patch, "castShadow = true\nvariants = {}");
    assert_eq!((&found["code"], &found["base"]), (&json!("undeclared"), &json!("depth")));
    assert_eq!(found["variant"], json!({ "shadows": true, "dirLights": 1 }));
}

#[test]
fn stale_shadow_is_given_for_moves_and_discards_alone() {
    let codes = |patch: String, settings: &str| {
        let folder = project(&[&patch], &format!("{settings}\nvariants = {{ dirLights = 1, shadows = true }}"));
        let found = folder
            .run(["check", "--format", "json", "--target", "glsl", "--library", &three(188)])
            .succeeds()
            .diagnostics();
        found.iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let at_begin = |action: &str| edit("vertex", "chunk = 'begin_vertex'", action);
    let bend = edit("vertex", "chunk = 'common'", "after = 'void bend( inout vec3 p ) { p.x += p.y; }'");
    for patch in [
        at_begin("after = 'transformed.xy += 1.0;'"),
        bend + &at_begin("after = 'bend( transformed );'"),
        edit("vertex", "chunk = 'begin_vertex'\ntext = 'position'\ncount = 'all'", "after = '* 2.0'"),
        edit("fragment", "chunk = 'map_fragment'", "after = 'if ( diffuseColor.r < 0.5 ) discard;'"),
    ] {
        assert_eq!(codes(patch, ""), ["stale-shadow"]);
    }
    let moves = || at_begin("after = 'transformed.x += 1.0;'");
    for (patch, settings) in [
        (at_begin("after = 'float height = length( transformed ) + transformed.y;'"), ""),
        (at_begin("replace = 'vec3 transformed = vec3( position );'"), ""),
        (moves(), "castShadow = false"),
        (moves(), "allow = ['stale-shadow']"),
        ("allow = ['stale-shadow']\n".to_owned() + &moves(), ""),
    ] {
        assert_eq!(codes(patch, settings), [""; 0]);
    }
}

#[test]
fn a_uniform_that_three_js_supplies_is_fed() {
    let uses = |declaration: &str, name: &str| {
        edit("fragment", "chunk = 'common'", &format!("after = '{declaration} {name};'"))
            + &edit("fragment", "chunk = 'map_fragment'", &format!("after = 'diffuseColor *= {name};'"))
    };
    project(&[&uses("uniform mat4", "modelMatrix")], LIT)
        .run(["check", "--deny-warnings", "--library", &three(188)])
        .succeeds();
    assert_eq!(on_three(188, &uses("uniform float", "time"), LIT).0["code"], "unfed-uniform");
}

#[test]
fn warnings_fail_only_when_denied() {
    let folder = project(&[&edit("vertex", "chunk = 'common'", "after = \"#ifdef NEVER\\nfloat x;\\n#endif\"")], LIT);
    folder.run(["build", "--deny-warnings"]).exits(1);
    assert!(!folder.join("dist").exists());
    folder.run(["build"]).succeeds();
}

#[test]
fn annotations_name_files_from_the_workspace() {
    let slip = |by: u8| edit("fragment", "chunk = 'map_fragment'", &format!("after = 'diffuseColor /= {by};'"));
    let project =
        "materials.it = { base = 'phong', patches = ['own.toml', '../shared.toml', '../../out.toml'], variants = {} }";
    let folder = Folder::with(&[
        ("repository/app/shadergraft.toml", project),
        ("repository/app/own.toml", &slip(1)),
        ("repository/shared.toml", &slip(2)),
        ("out.toml", &slip(3)),
    ]);
    let mut command = folder.command(["check", "--format", "github"]);
    command.current_dir(folder.join("repository/app")).env("GITHUB_WORKSPACE", folder.join("repository"));
    let printed = Run::of(&mut command).exits(1).stdout;
    let starts: Vec<_> = printed.lines().map(|line| line.split("cannot apply").next().unwrap()).collect();
    let expected = [
        "::error title=type-mismatch::../../out.toml:4: ",
        "::error file=shared.toml,line=4,col=23,title=type-mismatch::",
        "::error file=app/own.toml,line=4,col=23,title=type-mismatch::",
    ];
    assert_eq!(starts, expected);
}

#[test]
fn a_users_text_cannot_start_an_annotation_of_its_own() {
    let folder = Folder::with(&[("a,b:c/shadergraft.toml", "\"x%0A\\n::error::y\" = 1")]);
    let printed = folder.run(["check", "a,b:c", "--format", "github"]).exits(1).stdout;
    assert!(printed.starts_with(
        "::error file=a%2Cb%3Ac/shadergraft.toml,line=1,col=1,title=config::unknown key `x%250A%0A::error"
    ));
    assert_eq!(printed.lines().count(), 1);
}
