//! An effect costs what a hand-written hook costs: only what it reads and reaches is in the shader.

use shadergraft::{Program, Stage, Target};

use super::project;
use crate::support::three;

const WITH_SHADOWS: &str = "base = 'lambert'\nvariants = { shadows = true, dirLights = 1, pointLights = 1 }";

fn programs(effects: &[&str], settings: &str) -> Vec<Program> {
    let project = project(effects, settings).library(three(188));
    project.targets([Target::Glsl, Target::Wgsl]).compile().unwrap().programs
}

/// The varyings that the effects have added to the fragment stage.
fn varyings(effects: &[&str], base: &str) -> Vec<String> {
    let programs = programs(effects, &format!("base = '{base}'\nvariants = {{}}"));
    let lines = programs[0].glsl(Stage::Fragment).unwrap().lines().filter(|line| line.starts_with("varying"));
    let names = lines.filter_map(|line| line.trim_end_matches(';').rsplit_once('_'));
    names.map(|(_, name)| name.to_owned()).collect()
}

#[test]
fn only_an_input_that_is_read_takes_a_varying() {
    let cases: [(&str, &str, &[&str]); 8] = [
        ("standard", "s.color.rgb", &[]),
        ("standard", "s.normal + s.viewDirection + s.depth + s.fragCoord.x", &[]),
        ("standard", "vec3( s.uv, 0.0 )", &["vUv"]),
        ("standard", "s.worldPosition", &["vWorldPosition"]),
        ("standard", "s.localPosition", &["vLocalPosition"]),
        ("basic", "s.color.rgb + s.emissive", &[]),
        ("basic", "s.normal", &["vNormal"]),
        ("basic", "s.worldPosition + s.viewDirection", &["vWorldPosition"]),
    ];
    for (base, value, expected) in cases {
        let effect = format!("void surface( inout Surface s ) {{ s.color.rgb = {value}; }}");
        assert_eq!(varyings(&[&effect], base), expected, "{value} on {base}");
    }
}

#[test]
fn stacked_effects_share_an_input_and_an_unread_varying_takes_no_room() {
    let reads = "void finish( inout Pixel p ) { p.color.rg += p.uv; }";
    let unread = "varying float height;\nvoid vertex( inout Vertex v ) { height = v.position.y; }";
    assert_eq!(varyings(&[reads, unread, reads], "basic"), ["vUv"]);
}

#[test]
fn each_stage_and_each_shadow_gets_only_what_it_reaches() {
    let effect = "// A remark.
        uniform sampler2D paint;
        float unreached() { return 1.0; }
        float lift() { return 0.5; }
        vec4 painted( vec2 at ) { return texture( paint, at ); }
        void vertex( inout Vertex v ) { v.position.y += lift(); }
        void surface( inout Surface s ) { s.color = painted( s.uv ); }";
    let programs = programs(&[effect], WITH_SHADOWS);
    let found = |program: &Program, stage| {
        let words = ["A remark", "unreached", "_lift", "_painted", "sg_vUv", "sg_toWorld"];
        words.into_iter().filter(|word| program.glsl(stage).unwrap().contains(word)).collect::<Vec<_>>()
    };
    let passes: Vec<_> = programs.iter().map(Program::shadow_pass).collect();
    assert_eq!(passes, [None, Some("depth"), Some("distance")]);
    assert_eq!(found(&programs[0], Stage::Vertex), ["_lift", "sg_vUv"]);
    assert_eq!(found(&programs[0], Stage::Fragment), ["_painted", "sg_vUv"]);
    for shadow in &programs[1..] {
        assert_eq!((found(shadow, Stage::Vertex), found(shadow, Stage::Fragment)), (vec!["_lift"], vec![]));
    }
}

#[test]
fn there_are_shadow_programs_only_where_a_shadow_changes() {
    let cases = [
        ("void surface( inout Surface s ) { s.color.r = 1.0; }", "", 1),
        ("void finish( inout Pixel p ) { if ( p.uv.x > 0.5 ) discard; }", "", 1),
        ("void surface( inout Surface s ) { if ( s.uv.x > 0.5 ) discard; }", "", 3),
        ("void world( inout World w ) { w.position.x += 1.0; }", "", 3),
        ("void world( inout World w ) { w.position.x += 1.0; }", "castShadow = false", 1),
    ];
    for (effect, settings, count) in cases {
        assert_eq!(programs(&[effect], &format!("{WITH_SHADOWS}\n{settings}")).len(), count, "{effect} {settings}");
    }
}
