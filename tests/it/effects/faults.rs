//! A slip in an effect is one diagnostic, at the user's own text and in the user's own words.

use super::{findings, project};
use crate::support::three;

const SETTINGS: &str = "base = 'standard'\nvariants = { dirLights = 1 }";

/// Checks that the effects have one diagnostic, at the text behind `«`, which says `words`.
#[track_caller]
fn says_on(library: &str, settings: &str, effects: &[&str], code: &str, words: &str) {
    let (index, marked) = effects.iter().enumerate().find(|(_, effect)| effect.contains('«')).unwrap();
    let before = &marked[..marked.find('«').unwrap()];
    let (line, column) = (before.split('\n').count(), before.rsplit('\n').next().unwrap().len() + 1);
    let effects: Vec<_> = effects.iter().map(|effect| effect.replace('«', "")).collect();
    let effects: Vec<_> = effects.iter().map(String::as_str).collect();
    let (places, drawn) = findings(project(&effects, settings).library(library));
    assert_eq!(places, [format!("{index}.glsl:{line}:{column} {code}")], "\n{drawn}");
    assert!(drawn.contains(words), "{words}\n{drawn}");
    let made_up = regex::Regex::new("fx[0-9a-f]{6}|sg_|SG_|<effect>|<predefined>").unwrap();
    assert!(!made_up.is_match(&drawn), "{drawn}");
}

#[track_caller]
fn says(effect: &str, code: &str, words: &str) {
    says_on("builtin", SETTINGS, &[effect], code, words);
}

fn surface(body: &str) -> String {
    format!("void surface( inout Surface s ) {{ {body} }}")
}

#[test]
fn a_name_that_an_effect_lacks() {
    says(&surface("s.«colour.r = 1.0;"), "undeclared", "`color`");
    says(&surface("s.color.rg = «vUv;"), "undeclared", "`s.uv`");
    says(&surface("«diffuseColor.r = 1.0;"), "undeclared", "`s.color`");
    says(&surface("s.color.r = «PI;"), "undeclared", "const float PI");
    says(&surface("s.color.r = «saturate( 2.0 );"), "undeclared", "#define saturate");
    says(&surface("s.color = «modelViewMatrix[ 0 ];"), "undeclared", "viewMatrix * modelMatrix");
    says("«#include <common>", "unknown-chunk", "library's chunks");
}

#[test]
fn a_field_of_another_slot() {
    says(
        "void light( inout Light l ) { l.color *= l.«worldPosition; }",
        "undeclared",
        "a global variable can bring it",
    );
    says("void vertex( inout Vertex v ) { v.«color.r = 1.0; }", "undeclared", "a varying can take a value there");
    says(&surface("s.«alpha = 0.5;"), "undeclared", "it is `color.a`");
}

#[test]
fn what_compiles_and_would_not_do_as_meant() {
    let effect = format!("uniform mat3 «normalMatrix;\n{}", surface("s.normal *= normalMatrix;"));
    says(&effect, "unfed-uniform", "three.js does not set it");
    let lifts = |by| format!("void vertex( inout Vertex v ) {{ v.position.z += {by}; }}");
    says(&format!("#pragma «normal( 0.01 )\n{}", lifts("1.0")), "syntax", "did you mean `normals`?");
    says(&format!("#pragma «normals( 0.01 )\n{}", lifts("v.uv.x")), "idle-slot", "with the same `uv`");
    let sloped = format!("#pragma normals( 0.01 )\n#pragma once\n{}", lifts("v.uv.x * v.position.x"));
    assert_eq!(findings(project(&[&sloped], SETTINGS)).1, "");
}

#[test]
fn a_discard_that_a_shadow_cannot_repeat() {
    let cuts = "void cut( float by ) { if ( by < 0.5 ) discard; }\n";
    for body in ["if ( «s.color.a < 0.5 ) discard;", "float mixed = s.uv.x * «s.roughness; cut( mixed );"] {
        says_on(
            &three(188),
            SETTINGS,
            &[&format!("{cuts}{}", surface(body))],
            "stale-shadow",
            "its shadow does not have",
        );
    }
    let by_alpha = surface("if ( s.color.a < 0.5 ) discard;");
    let cases = [
        (vec![surface("s.color.rgb *= 0.5; if ( s.uv.x < 0.5 ) discard;")], ""),
        (vec![surface("s.color.a = s.uv.x; if ( s.color.a < 0.5 ) discard;")], ""),
        (vec![surface("s.color = vec4( s.uv.x );"), by_alpha.clone()], ""),
        (vec![by_alpha], "castShadow = false"),
    ];
    for (effects, more) in cases {
        let effects: Vec<_> = effects.iter().map(String::as_str).collect();
        assert_eq!(findings(project(&effects, &format!("{SETTINGS}\n{more}")).library(three(188))).1, "");
    }
}

#[test]
fn the_words_that_three_js_replaces_are_free_too() {
    let effect = format!(
        "uniform float NUM_SPOT_LIGHTS, NUM_POINT_LIGHTS;\n{}",
        surface("s.color.r = NUM_SPOT_LIGHTS + NUM_POINT_LIGHTS;")
    );
    assert_eq!(findings(project(&[&effect], SETTINGS).library(three(188))).1, "");
}

#[test]
fn a_slot_that_is_declared_wrongly() {
    says("void «surface( Surface s ) { s.color.r = 1.0; }", "type-mismatch", "add `inout`");
    says("void «finish( inout Surface s ) {}", "type-mismatch", "void finish( inout Pixel p )");
    says("void «surfase( inout Surface s ) {}", "idle-slot", "`surface`");
    says("void «main() {}", "redefinition", "void vertex( inout Vertex v )");
}

#[test]
fn a_write_to_what_can_only_be_read() {
    says(&surface("«s.uv *= 2.0;"), "type-mismatch", "can be written in `vertex`");
    let by_call =
        format!("void shift( out vec3 at ) {{ at = vec3( 0.0 ); }}\n{}", surface("shift( «s.worldPosition );"));
    says(&by_call, "type-mismatch", "`worldPosition` can only be read");
    says(&format!("varying float height;\n{}", surface("«height = 1.0;")), "type-mismatch", "`height`");
}

#[test]
fn something_of_the_other_stage() {
    let effect = "float soft( float x ) { return «fwidth( x ); }
        void vertex( inout Vertex v ) { v.position.x = soft( v.uv.x ); }";
    says(effect, "undeclared", "`vertex` reaches it by this call");
    says(
        &format!("attribute float heat;\n{}", surface("s.color.r = «heat;")),
        "undeclared",
        "declare a `varying float`",
    );
    let effect = format!(
        "float «height;\nvoid vertex( inout Vertex v ) {{ height = 1.0; }}\n{}",
        surface("s.color.r = height;")
    );
    says(&effect, "unwritten-varying", "varying float height;");
}

#[test]
fn a_uniform_that_is_declared_wrongly() {
    says("layout( «color ) uniform vec4 tint;", "type-mismatch", "is for a `vec3`");
    says("layout( «mni = 0.0 ) uniform float gain;", "syntax", "`min`");
    let reads = surface("s.color.r = float( gain );");
    let first = format!("uniform float gain = 1.0;\n{reads}");
    for other in ["uniform int «gain = 1;", "uniform float «gain = 2.0;"] {
        says_on("builtin", SETTINGS, &[&first, &format!("{other}\n{reads}")], "patch-conflict", "0.glsl");
    }
}

#[test]
fn an_attribute_with_two_types() {
    let effects = ["attribute vec2 sway;", "attribute float «sway;"];
    says_on("builtin", SETTINGS, &effects, "patch-conflict", "`vec2` here");
}

#[test]
fn a_part_that_does_nothing_on_any_base() {
    let effect = "void «light( inout Light l ) { l.color *= 0.5; }";
    says_on("builtin", "base = 'basic'\nvariants = {}", &[effect], "idle-slot", "needs a lit base");
    says_on("builtin", "base = 'phong'\nvariants = {}", &[&surface("«s.roughness = 0.5;")], "idle-slot", "`standard`");
    let served = project(&[&effect.replace('«', "")], "base = ['basic', 'phong']\nvariants = { dirLights = 1 }");
    assert_eq!(findings(served).1, "");
}

#[test]
fn an_old_release() {
    let (places, drawn) = findings(project(&[&surface("s.color.r = 1.0;")], "").library(three(150)));
    assert_eq!(places, ["shadergraft.toml:2:12 library"]);
    assert!(drawn.contains("effects need three.js r160 or later"), "{drawn}");
}

#[test]
fn an_attribute_that_three_js_declares_too_is_no_fault() {
    let effect = "attribute vec2 uv1;\nattribute vec3 color;\nattribute vec4 tangent;\nattribute float lineDistance;
        void vertex( inout Vertex v ) { v.position += color + tangent.xyz + vec3( uv1, lineDistance ); }";
    let settings =
        "base = ['dashed', 'basic']\nvariants = { vertexColors = [false, true], vertexAlphas = [false, true] }";
    for revision in [160, 188] {
        assert_eq!(findings(project(&[effect], settings).library(three(revision))).1, "");
    }
}

#[test]
fn a_call_of_main() {
    says(&surface("«main();"), "redefinition", "no `main`");
}

#[test]
fn a_need_may_rule_out_what_some_bases_cannot_have() {
    let effect = format!("#pragma needs( !batching, !map )\n{}", surface("s.color.r = 1.0;"));
    assert_eq!(findings(project(&[&effect], "variants = {}").library(three(188))).1, "");
}
