//! Patches that fail in few variants of a real library, and their safe twins.

use serde_json::{Value, json};

use super::{after, check, errors, guarded, is_proved, materials, of};
use crate::support::{edit, three};

const PHONG: &str = "base = 'phong'";
const BASIC: &str = "base = 'basic'";

/// Each material fails first in its variant, or is proved if that is `null`.
#[track_caller]
fn expect(library: &str, cases: &[(&str, String, Value)]) {
    let folder = materials(&cases.iter().map(|(settings, patch, _)| (*settings, patch.clone())).collect::<Vec<_>>());
    let report = check(&folder, &["--library", library]);
    for (index, (_, patch, variant)) in cases.iter().enumerate() {
        let found = of(&report, "diagnostics", index);
        let first = found.iter().find(|found| found["severity"] == "error");
        assert_eq!(first.map_or(&Value::Null, |first| &first["variant"]), variant, "{patch}\n{found:#?}");
        assert_eq!(is_proved(&report, index), variant.is_null(), "{patch}\n{found:#?}");
    }
}

fn fragment(lines: &str) -> String {
    after("fragment", "color_fragment", lines)
}

#[test]
fn a_fault_is_reported_once_with_its_smallest_variant() {
    let cases = [
        ("1", json!({})),
        ("NUM_SPOT_LIGHTS > 0", json!({ "spotLights": 1 })),
        ("defined( USE_MAP ) && NUM_DIR_LIGHTS > 1", json!({ "map": true, "dirLights": 2 })),
        (
            "defined( USE_MAP ) && defined( USE_FOG ) && defined( FLAT_SHADED )",
            json!({ "map": true, "fog": true, "flatShading": true }),
        ),
        ("NUM_DIR_LIGHTS * NUM_SPOT_LIGHTS == 6 && NUM_SPOT_LIGHTS > 2", json!({ "dirLights": 2, "spotLights": 3 })),
    ];
    let report = check(&materials(&cases.each_ref().map(|(condition, _)| (PHONG, guarded(condition)))), &[]);
    let variants: Vec<_> = errors(&report).iter().map(|found| found["variant"].clone()).collect();
    assert_eq!(variants, cases.map(|(_, variant)| variant));
}

#[test]
fn and_binds_tighter_than_or() {
    let only = |inner: &str| {
        let outer = "defined( USE_MAP ) || defined( USE_FOG ) && defined( FLAT_SHADED )";
        fragment(&format!("#if {outer} | #if {inner} | broken(); | #endif | #endif"))
    };
    expect(
        "builtin",
        &[
            (PHONG, only("! defined( USE_MAP )"), json!({ "fog": true, "flatShading": true })),
            (PHONG, only("! defined( FLAT_SHADED )"), json!({ "map": true })),
            (PHONG, only("! defined( FLAT_SHADED ) && ! defined( USE_MAP )"), Value::Null),
        ],
    );
}

#[test]
fn counts_go_past_the_numbers_that_they_meet() {
    let each_light = |code: &str| {
        fragment(&format!(
            "float weights[ 6 ]; | #pragma unroll_loop_start | for ( int i = 0; i < NUM_POINT_LIGHTS; i ++ ) {{ \
             | {code} | }} | #pragma unroll_loop_end"
        ))
    };
    expect(
        "builtin",
        &[
            (PHONG, guarded("NUM_POINT_LIGHTS > 8"), json!({ "pointLights": 9 })),
            (PHONG, guarded("NUM_POINT_LIGHTS > 40"), json!({ "pointLights": 41 })),
            (PHONG, each_light("weights[ i ] = 1.0;"), json!({ "pointLights": 7 })),
            (PHONG, each_light("float weight = 1.0;"), json!({ "pointLights": 2 })),
            (PHONG, each_light("#if UNROLLED_LOOP_INDEX < 6 | weights[ i ] = 1.0; | #endif"), Value::Null),
            (PHONG, fragment("const int n = NUM_HEMI_LIGHTS; | diffuseColor[ n ] = 0.0;"), json!({ "hemiLights": 4 })),
            (PHONG, fragment("float spare[ 8 - NUM_DIR_LIGHTS ];"), json!({ "dirLights": 8 })),
            (
                PHONG,
                fragment("#if NUM_DIR_LIGHTS > 1 | diffuseColor[ NUM_DIR_LIGHTS - 2 ] = 0.0; | #endif"),
                json!({ "dirLights": 6 }),
            ),
        ],
    );
}

#[test]
fn what_a_patch_takes_from_the_library_or_hides_from_it_is_followed() {
    let removed = |chunk: &str| edit("fragment", &format!("chunk = '{chunk}'"), "replace = ''");
    expect(
        &three(188),
        &[
            (BASIC, removed("alphamap_pars_fragment"), json!({ "alphaMap": true })),
            (BASIC, removed("alphamap_fragment"), Value::Null),
            (BASIC, edit("vertex", "chunk = 'fog_pars_vertex'", "replace = ''"), json!({ "fog": true })),
            (BASIC, fragment("int fogNear = 1; | bool fogFar = true;"), json!({ "fog": true })),
            (BASIC, fragment("#undef saturate | #define dithering 1"), json!({ "dithering": true })),
            (BASIC, after("fragment", "common", "#undef USE_ALPHAHASH"), Value::Null),
            (BASIC, after("fragment", "common", "#define USE_FOG"), json!({})),
            (BASIC, after("vertex", "common", "attribute vec2 uv3;"), json!({ "map": true, "mapChannel": 3 })),
            (
                BASIC,
                after("fragment", "common", "uniform float toneMappingExposure;"),
                json!({ "toneMapping": "LinearToneMapping" }),
            ),
            (
                BASIC,
                after("vertex", "common", "uniform highp float gain; | float ours() { return gain; }")
                    + &after("fragment", "common", "uniform float gain; | float ours() { return gain; }"),
                json!({ "precision": "mediump" }),
            ),
        ],
    );
}

#[test]
fn the_laws_of_a_release_are_learnt_from_it() {
    expect(
        &three(188),
        &[
            (PHONG, guarded("defined( DOUBLE_SIDED ) && defined( FLIP_SIDED )"), Value::Null),
            (PHONG, guarded("NUM_DIR_LIGHT_SHADOWS > NUM_DIR_LIGHTS"), Value::Null),
            (
                PHONG,
                guarded("NUM_DIR_LIGHT_SHADOWS == 1 && NUM_DIR_LIGHTS == 2"),
                json!({ "dirLights": 2, "shadows": true, "dirLightsWithoutShadow": 1 }),
            ),
        ],
    );
    // Each of these takes a feature that stands in for another, or undoes a third.
    let tangents = guarded("defined( USE_TANGENT ) && ! defined( USE_NORMALMAP )");
    let last_caster = guarded("NUM_DIR_LIGHTS == 4 && NUM_DIR_LIGHT_SHADOWS == 1 && defined( USE_SHADOWMAP )");
    expect(
        &three(188),
        &[
            ("base = 'standard'", tangents, json!({ "anisotropy": 0.5, "vertexTangents": true })),
            (BASIC, last_caster, json!({ "dirLights": 4, "shadows": true, "dirLightsWithoutShadow": 3 })),
            (BASIC, guarded("NUM_SPOT_LIGHT_SHADOWS_WITH_MAPS > NUM_SPOT_LIGHT_MAPS"), Value::Null),
        ],
    );
    let rare = guarded("defined( USE_SHADOWMAP ) && defined( USE_SPECULARMAP )");
    expect(&three(126), &[(BASIC, rare, json!({ "specularMap": true, "dirLights": 1, "shadows": true }))]);
}

#[test]
fn standard_is_proved_as_physical_too() {
    let patch = guarded("defined( USE_SHEEN_COLORMAP )");
    expect(
        &three(188),
        &[
            ("base = 'standard'", patch.clone(), json!({ "sheen": 0.5, "sheenColorMap": true })),
            ("base = 'standard'\nneeds = { physical = false }", patch, Value::Null),
        ],
    );
}

#[test]
fn shadow_programs_are_proved_with_the_lights_of_the_scene() {
    let casting = "base = 'lambert'\ncastShadow = true";
    let lit = after("vertex", "begin_vertex", "#if NUM_HEMI_LIGHTS > 0 && ! defined( LAMBERT ) | broken(); | #endif");
    let swaying = after("vertex", "begin_vertex", "transformed.x += position.y;");
    expect(
        &three(188),
        &[(casting, lit, json!({ "shadows": true, "dirLights": 1, "hemiLights": 1 })), (casting, swaying, Value::Null)],
    );
}

#[test]
fn the_proof_stays_inside_needs() {
    let reads_the_map = fragment("diffuseColor *= texture2D( map, vMapUv );");
    expect(
        &three(188),
        &[
            (BASIC, reads_the_map.clone(), json!({})),
            ("base = 'basic'\nneeds = { map = true }", reads_the_map, Value::Null),
            ("base = 'basic'\nneeds = { fog = false }", guarded("defined( USE_FOG )"), Value::Null),
            ("base = 'phong'\nneeds = { dirLights = 6 }", guarded("NUM_DIR_LIGHTS < 6"), Value::Null),
            ("base = 'phong'\nneeds = { dirLights = 6 }", guarded("NUM_DIR_LIGHTS % 2"), json!({ "dirLights": 7 })),
        ],
    );
}

#[test]
fn attributes_run_out_under_one_feature_alone() {
    let attributes = |count: usize| {
        let lines: Vec<_> = (0..count).map(|index| format!("attribute vec4 extra{index};")).collect();
        after("vertex", "common", &lines.join(" | "))
    };
    // `position`, `normal` and `uv` take three of the 16 locations, and an instance's matrix four.
    expect(&three(188), &[(BASIC, attributes(10), json!({ "instancing": true })), (BASIC, attributes(7), Value::Null)]);
}
