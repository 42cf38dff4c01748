//! What the proof says of itself, in JSON and in the summary, and that it says no more than it did.

use serde_json::{Value, json};

use super::{after, check, errors, guarded, is_proved, materials, of};
use crate::support::{Folder, edit, project, three};

fn codes(found: &[&Value]) -> Vec<String> {
    found.iter().map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

fn harmless(condition: &str) -> String {
    guarded(condition).replace("broken();", "diffuseColor.r = 1.0;")
}

#[test]
fn a_report_has_the_coverage_and_the_fields_of_the_first_release() {
    let folder = project(&[&harmless("defined( USE_MAP ) && NUM_DIR_LIGHTS > 4")], "");
    let report = check(&folder, &[]);
    let (coverage, swept) = (&report["coverage"][0], &report["materials"][0]["sweeps"][0]);
    let features = coverage["features"].as_u64().unwrap();
    let expected = json!({
        "material": "it", "base": "phong", "library": "builtin", "proved": true,
        "features": features, "bound": 5, "programs": 2, "unreached": [],
    });
    assert_eq!(coverage, &expected);
    let bearing = ["dirLights", "map"];
    assert_eq!(swept, &json!({ "features": features, "bearing": bearing, "combinations": 2, "exhaustive": true }));

    let summary = format!("it: proved to compile in every combination of {features} features, with counts up to 5\n");
    assert!(folder.run(["check"]).succeeds().stderr.starts_with(&summary));
    assert_eq!(folder.run(["build", "--format", "json"]).succeeds().json()["programs"], 1);
}

#[test]
fn a_count_whose_value_cannot_matter_takes_one_program() {
    let total =
        "diffuseColor.rgb /= float( 1 + NUM_DIR_LIGHTS + NUM_POINT_LIGHTS + NUM_SPOT_LIGHTS + NUM_HEMI_LIGHTS );";
    let coverage = &check(&project(&[&after("fragment", "color_fragment", total)], ""), &[])["coverage"][0];
    assert_eq!((&coverage["proved"], &coverage["programs"]), (&json!(true), &json!(1)));
}

#[test]
fn listed_variants_are_proved_only_when_asked() {
    let folder = project(
        &[&guarded("defined( USE_MAP ) && defined( WIND )")],
        "variants = { fog = [true, false], defines.WIND = true }",
    );
    let plain = check(&folder, &[]);
    assert_eq!((errors(&plain).len(), &plain["programs"], &plain["coverage"]), (0, &json!(2), &Value::Null));
    let swept = check(&folder, &["--sweep"]);
    assert_eq!(errors(&swept)[0]["variant"], json!({ "fog": true, "map": true, "defines": { "WIND": true } }));
    assert_eq!(swept["coverage"][0]["proved"], false);
}

#[test]
fn past_a_limit_nothing_is_claimed() {
    let line_number = after("fragment", "color_fragment", "float spare[ __LINE__ ];");
    let bits = ["DIR", "POINT", "SPOT", "HEMI"].map(|kind| [1, 2].map(|bit| format!("NUM_{kind}_LIGHTS & {bit}")));
    let braces =
        |brace: &str| bits.as_flattened().iter().map(|bit| format!("#if {bit}\n{brace}\n#endif\n")).collect::<String>();
    let own = "vertex = 'own.vert'\nfragment = 'own.frag'\nlights = true";
    let phong = "base = 'phong'";
    let folder = materials(&[(phong, harmless("NUM_DIR_LIGHTS > 40")), (phong, line_number), (own, String::new())]);
    folder.write("own.vert", format!("void main() {{\n{}gl_Position = vec4( 0.0 );\n{}}}", braces("{"), braces("}")));
    folder.write("own.frag", "void main() { gl_FragColor = vec4( 1.0 ); }");
    let report = check(&folder, &[]);
    for index in 0..3 {
        assert_eq!(codes(&of(&report, "diagnostics", index)), ["unproved"], "{report:#}");
        assert!(!is_proved(&report, index));
    }
    assert!(
        folder.run(["check", "--material", "0"]).succeeds().stderr.contains("\n0: not proved: tried 1 program of ")
    );

    // A sample still finds what one feature breaks.
    let unread = after("fragment", "color_fragment", "float spare[ __LINE__ ];") + &guarded("defined( USE_MAP )");
    assert_eq!(errors(&check(&project(&[&unread], ""), &[]))[0]["variant"], json!({ "map": true }));
}

#[test]
fn a_variant_that_the_library_breaks_is_only_a_note() {
    let code = "#if defined( USE_FOG ) && defined( USE_MAP )\nbroken();\n#endif";
    let folder = project(&[&edit("fragment", "function = 'main'", &format!("end = '''\n{code}\n'''"))], "");
    folder.write(
        "lib/library.toml",
        "format = 1\n[programs.phong]\nvertex = 'v'\nfragment = 'f'\n\
         [features]\nfog.defines = ['USE_FOG']\nmap.defines = ['USE_MAP']",
    );
    folder.write("lib/v.glsl", "void main() { gl_Position = vec4( 0.0 ); }");
    folder.write("lib/f.glsl", "void main() {\n#ifdef USE_FOG\nlost();\n#endif\n}");
    let report = check(&folder, &["--library", "lib"]);
    let found = report["diagnostics"].as_array().unwrap();
    assert_eq!(
        (found.len(), &found[0]["code"], &found[0]["variant"], &report["coverage"][0]["proved"]),
        (1, &json!("library-fault"), &json!({ "fog": true }), &json!(true))
    );

    folder.write("shadergraft.toml", "[materials.it]\nbase = 'phong'\nvariants = { fog = true }");
    assert_eq!(errors(&check(&folder, &["--library", "lib"]))[0]["code"], "undeclared");
}

#[test]
fn a_define_that_the_plain_variant_has_anyway_still_counts_as_a_change() {
    let folder = project(&["[defines]\nFRONT = true"], "");
    folder.write(
        "lib/library.toml",
        "format = 1\n[programs.phong]\nvertex = 'v'\nfragment = 'f'\n\
         [features]\nmap.defines = ['USE_MAP']\nside.values = { Front = ['FRONT'], Back = ['BACK'] }",
    );
    folder.write("lib/v.glsl", "void main() { gl_Position = vec4( 0.0 ); }");
    let clash = "#ifdef FRONT\nint side;\n#endif\n#if defined( BACK ) && defined( USE_MAP )\nint side;\n#endif";
    folder.write("lib/f.glsl", format!("void main() {{\n{clash}\n}}"));
    assert_eq!(errors(&check(&folder, &["--library", "lib"]))[0]["variant"], json!({ "map": true, "side": "Back" }));
}

#[test]
fn own_sources_are_never_the_fault_of_the_library() {
    let placed = "#include <common>\nvoid main() {\n#include <begin_vertex>\n#include <project_vertex>\n}";
    let folder = Folder::with(&[
        ("plain.vert", "void main() { gl_Position = vec4( position, 1.0 ); }"),
        ("placed.vert", placed),
        ("plain.frag", "void main() { gl_FragColor = vec4( 1.0 ); }"),
        ("foggy.frag", "void main() {\ngl_FragColor = vec4( 1.0 );\n#include <fog_fragment>\n}"),
        (
            "shadergraft.toml",
            "[materials]\n\
             0 = { vertex = 'plain.vert', fragment = 'foggy.frag', fog = true }\n\
             1 = { vertex = 'placed.vert', fragment = 'plain.frag' }\n\
             2 = { vertex = 'placed.vert', fragment = 'plain.frag', needs = { batching = false } }",
        ),
    ]);
    let report = check(&folder, &["--library", &three(188)]);
    let slip = errors(&report)[0];
    assert_eq!([&slip["material"], &slip["file"]], ["0", "foggy.frag"]);
    assert_eq!((&slip["line"], &slip["variant"]), (&json!(3), &json!({ "fog": true })));

    let unhandled = of(&report, "diagnostics", 1);
    assert_eq!(codes(&unhandled), ["unhandled-feature"]);
    let help = unhandled[0]["help"].as_str().unwrap();
    assert!(help.contains("#include <batching_vertex>") && help.contains("needs = { batching = false }"), "{help}");
    assert_eq!([0, 1, 2].map(|index| is_proved(&report, index)), [false, false, true]);
}

#[test]
fn an_effect_is_proved_on_each_base_and_for_its_shadows() {
    let check_with = |patch: &str| {
        let folder = Folder::with(&[
            ("sway.graft.glsl", "uniform float sway;\nvoid vertex( inout Vertex v ) { v.position.x += sway; }"),
            ("other.toml", patch),
            (
                "shadergraft.toml",
                "[materials.0]\nbase = ['basic', 'points']\ncastShadow = true\npatches = ['sway.graft.glsl', 'other.toml']",
            ),
        ]);
        check(&folder, &["--library", &three(188)])
    };
    let report = check_with("");
    assert!(is_proved(&report, 0) && of(&report, "coverage", 0).len() == 2, "{report:#}");

    // Only the depth program has this name already.
    let report = check_with(&after("vertex", "common", "#ifdef USE_SKINNING | float vHighPrecisionZW; | #endif"));
    assert_eq!(errors(&report)[0]["variant"], json!({ "shadows": true, "dirLights": 1, "skinning": true }));
    let proved: Vec<_> = of(&report, "coverage", 0).iter().map(|base| base["proved"] == true).collect();
    assert_eq!(proved, [false, true]);
}

#[test]
fn a_define_is_advised_only_where_it_would_turn_the_code_on() {
    let conditions =
        ["defined( WIND )", "defined( USE_SHEEN )", "NUM_DIR_LIGHTS < 0", "defined( WIND ) && defined( USE_SHEEN )"];
    let folder = materials(&conditions.map(|condition| ("base = 'basic'", harmless(condition))));
    let report = check(&folder, &["--library", &three(188)]);
    let advises = |index| {
        let found = of(&report, "diagnostics", index);
        let unchecked = found.iter().find(|found| found["code"] == "unchecked-code").unwrap();
        unchecked["help"].as_str().unwrap().contains("`defines`")
    };
    assert_eq!([0, 1, 2, 3].map(advises), [true, false, false, false]);
}

#[test]
fn a_feature_of_a_later_release_shows_up_as_unreached() {
    let folder = project(&[&harmless("defined( USE_FUTURE ) || defined( USE_SHEEN ) || defined( USE_MAP )")], "");
    let line = "parameters.dithering ? '#define DITHERING' : '',";
    for file in ["package.json", "build/three.core.js", "build/three.module.js"] {
        let text = std::fs::read_to_string(format!("{}/{file}", three(188))).unwrap();
        let later = text.replace(line, &format!("{line} parameters.future ? '#define USE_FUTURE' : '',"));
        folder.write(&format!("later/{file}"), later);
    }
    assert_eq!(check(&folder, &["--library", "later"])["coverage"][0]["unreached"], json!(["USE_FUTURE"]));
    assert!(folder.run(["check", "--library", "later"]).stderr.contains(", but no variant sets `USE_FUTURE`"));
}

#[test]
fn a_macro_that_is_turned_off_counts_where_only_other_variants_have_it() {
    let folder = materials(&[("base = 'standard'", "defines = { PHYSICAL = false }".into())]);
    let report = check(&folder, &["--library", &three(188)]);
    assert!(!is_proved(&report, 0), "{report:#}");
}

#[test]
fn no_table_hides_a_shadow_program() {
    let casting = |variants: &str| format!("base = 'phong'\ncastShadow = true\nvariants = {{ {variants} }}");
    let in_depth = after("vertex", "begin_vertex", "transformed += transformedNormal;");
    let in_distance = after("vertex", "common", "const float vWorldPosition = 1.0;");
    let folder = materials(&[
        (&casting("shadows = [false, true], dirLights = 0, pointLights = 0"), in_depth),
        (&casting("shadows = true, dirLights = 1").replace("phong", "basic"), in_distance),
        (
            &casting("shadows = true, dirLights = 1, instancing = [false, true], skinning = [false, true]"),
            String::new(),
        ),
    ]);
    let fails = |flags: &[&str]| !errors(&check(&folder, &[&["--library", &three(188)], flags].concat())).is_empty();
    assert!(fails(&["--material", "0", "--sweep"]) && fails(&["--material", "1"]) && !fails(&["--material", "2"]));
}

#[test]
fn the_summary_owns_up_to_listed_keys() {
    let folder = project(&[&harmless("1")], "variants = { dirLights = 1 }");
    assert!(folder.run(["check", "--sweep"]).succeeds().stderr.contains("the keys of its `variants` as listed"));
}

#[test]
fn a_literal_in_an_unrolled_loop_is_not_its_index() {
    let lines = "#if NUM_DIR_LIGHTS > 0 | #pragma unroll_loop_start | for ( int i = 0; i < NUM_DIR_LIGHTS; i ++ ) { | \
                 diffuseColor.rgb += directionalLights[ i ].color * palette[ 0 ]; | } | #pragma unroll_loop_end | #endif";
    let patch = format!("uniforms = {{ palette = 'vec3[32]' }}\n{}", after("fragment", "color_fragment", lines));
    assert!(is_proved(&check(&materials(&[("base = 'phong'", patch)]), &["--library", &three(188)]), 0));
}

#[test]
fn a_count_that_the_prefix_defines_raises_the_bound_too() {
    let lines = "#ifdef USE_MORPHTARGETS | transformed *= weights[ MORPHTARGETS_COUNT - 1 ]; | #endif";
    let indexed = format!("uniforms = {{ weights = 'float[8]' }}\n{}", after("vertex", "begin_vertex", lines));
    let compared = after(
        "vertex",
        "begin_vertex",
        "#ifdef USE_MORPHTARGETS | #if MORPHTARGETS_COUNT > 6 | broken(); | #endif | #endif",
    );
    let report =
        check(&materials(&[("base = 'basic'", indexed), ("base = 'basic'", compared)]), &["--library", &three(188)]);
    let counts: Vec<_> = errors(&report).iter().map(|error| &error["variant"]["morphTargetsCount"]).collect();
    assert_eq!(counts, [9, 7]);
}

#[test]
fn labels_offsets_and_pasted_names_raise_the_bound() {
    let switch = |label: &str| {
        format!("switch ( int( opacity ) ) {{ case {label}: diffuseColor.r = 0.0; break; | case 8: break; }}")
    };
    let each = |end: &str, line: &str| {
        format!(
            "#pragma unroll_loop_start | for ( int i = 0; i < {end}; i ++ ) {{ | {line} | }} | #pragma unroll_loop_end"
        )
    };
    let weigh = "diffuseColor.r *= wUNROLLED_LOOP_INDEX;";
    let unrolled =
        |end: &str| format!("float w0 = 0.1, w1 = 0.2, w2 = 0.3, w3 = 0.4, w4 = 0.5, w5 = 0.6; | {}", each(end, weigh));
    let offset = "#ifdef USE_MAP | diffuseColor *= textureOffset( map, vMapUv, ivec2( NUM_POINT_LIGHTS ) ); | #endif";
    let cases = [
        (switch("NUM_POINT_LIGHTS"), Some(8)),
        (switch("NUM_POINT_LIGHTS - 2"), Some(10)),
        (unrolled("NUM_POINT_LIGHTS"), Some(7)),
        (offset.into(), Some(8)),
        (switch("NUM_POINT_LIGHTS").replace("case 8", "case 1 << 3"), Some(8)),
        (switch("NUM_POINT_LIGHTS / 2").replace("case 8", "case 5"), Some(10)),
        (offset.replace("LIGHTS", "LIGHTS - 4"), Some(12)),
        ("float a[ 1 << 3 ]; a[ NUM_POINT_LIGHTS ] = 1.0;".into(), Some(8)),
        (format!("float a[ 3 ]; | {}", each("NUM_POINT_LIGHTS", "a[ UNROLLED_LOOP_INDEX / 2 ] = 1.0;")), Some(7)),
        (each("5", "float wUNROLLED_LOOP_INDEX = 1.0;") + " | " + &each("NUM_POINT_LIGHTS", weigh), Some(6)),
        (each("NUM_POINT_LIGHTS", "{ float fUNROLLED_LOOP_INDEX = 1.0; } // f9"), None),
        (switch("NUM_POINT_LIGHTS + 10").replace("case 8", "case -99"), None),
        (switch("7"), None),
        (unrolled("6"), None),
    ];
    let patches = cases.each_ref().map(|(lines, _)| ("base = 'phong'", after("fragment", "color_fragment", lines)));
    let report = check(&materials(&patches), &["--library", &three(188)]);
    for (index, (lines, count)) in cases.iter().enumerate() {
        let error = of(&report, "diagnostics", index).into_iter().find(|found| found["severity"] == "error");
        assert_eq!(error.map(|error| &error["variant"]["pointLights"]), count.map(Value::from).as_ref(), "{lines}");
        assert_eq!(of(&report, "coverage", index)[0]["bound"] == 4, count.is_none(), "{lines}");
    }
}
