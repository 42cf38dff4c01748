//! What changed between releases of three.js is mended so that the result serves every release that was given.

use super::fix;
use crate::support::{Folder, edit, project, three};

const LIT: &str = "variants = { dirLights = 1 }";

#[track_caller]
fn fix_on(folder: &Folder, revisions: &[u32], status: i32) {
    let libraries: Vec<_> = revisions.iter().map(|revision| three(*revision)).collect();
    let flags: Vec<_> = libraries.iter().flat_map(|library| ["--library", library]).collect();
    fix(folder, &[&["--target", "glsl"], &flags[..]].concat(), status);
}

#[track_caller]
fn upgraded(patch: &str, settings: &str, revisions: &[u32]) -> String {
    let folder = project(&[patch], settings);
    fix_on(&folder, revisions, 0);
    folder.read("0.toml")
}

#[test]
fn a_renamed_place_becomes_a_list() {
    let at = |place: &str| edit("fragment", place, "before = 'outgoingLight *= 0.5;'");
    let both = at("chunk = ['output_fragment', 'opaque_fragment'] # a");
    assert_eq!(upgraded(&at("chunk = 'output_fragment' # a"), LIT, &[150, 188]), both);
    let both = at("chunk = ['opaque_fragment', 'output_fragment']");
    assert_eq!(upgraded(&at("chunk = 'opaque_fragment'"), LIT, &[150, 188]), both);
}

#[test]
fn an_edit_is_split_only_if_an_older_release_needs_it() {
    let rim = |normal: &str| {
        let action = format!("after = 'totalEmissiveRadiance += {normal} * {normal}.z;'");
        edit("fragment", "chunk = 'lights_fragment_end'", &action)
    };
    let (old, new) = (rim("geometry.normal"), rim("geometryNormal"));
    assert_eq!(upgraded(&old, LIT, &[188]), new);
    assert_eq!(upgraded(&old, LIT, &[150, 188]), format!("{new}versions = \">=157\"\n\n{old}versions = \"<157\"\n"));
    let (old, new) = (rim("geometry.viewDir"), rim("geometryViewDir"));
    assert_eq!(upgraded(&new, LIT, &[150, 188]), format!("{old}versions = \"<157\"\n\n{new}versions = \">=157\"\n"));
}

#[test]
fn own_sources_that_cannot_serve_both_releases_are_left() {
    let fragment = "void main() {\n\tgl_FragColor = vec4( 1.0 );\n\t#include <encodings_fragment>\n}\n";
    let folder = Folder::with(&[
        ("shadergraft.toml", "materials.it = { vertex = 'a.vert', fragment = 'a.frag', variants = {} }"),
        ("a.vert", "void main() { gl_Position = vec4( position, 1.0 ); }"),
        ("a.frag", fragment),
    ]);
    fix_on(&folder, &[150, 188], 1);
    assert_eq!(folder.read("a.frag"), fragment);
    fix_on(&folder, &[188], 0);
    assert_eq!(folder.read("a.frag"), fragment.replace("encodings", "colorspace"));
}

#[test]
fn a_chunk_that_another_took_over_is_dropped() {
    let with = |line: &str| edit("vertex", "chunk = 'uv_vertex'", &format!("after = '{line}'"));
    assert_eq!(upgraded(&with("#include <uv2_vertex>"), LIT, &[188]), with(""));
}

#[test]
fn a_missing_define_and_a_missing_include_are_added() {
    let uv = edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rg *= vUv;'");
    assert_eq!(upgraded(&uv, LIT, &[188]), format!("[defines]\nUSE_UV = true\n\n{uv}"));
    let depth =
        edit("fragment", "chunk = 'map_fragment'", "after = 'diffuseColor.r = unpackRGBAToDepth( diffuseColor );'");
    let fixed = upgraded(&depth, LIT, &[150, 188]);
    assert!(
        fixed.contains("after = \"#include <packing>\"\nversions = \">=188\"") && fixed.ends_with(&depth),
        "{fixed}"
    );
}

#[test]
fn only_the_edit_that_a_shadow_cannot_take_is_kept_out() {
    let moves = edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed.x += 0.5;'");
    let tints = edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.g *= 0.5;'");
    let fixed = upgraded(&(moves.clone() + &tints), "castShadow = true\nvariants = {}", &[188]);
    assert_eq!(fixed, format!("{moves}{tints}shadow = false\n"));
}

#[test]
fn an_attribute_that_three_js_sometimes_declares_gets_a_guard() {
    let declares = |glsl: &str| edit("vertex", "chunk = 'common'", &format!("after = \"{glsl}\""));
    let fixed =
        upgraded(&declares("attribute vec2 uv1;"), "variants = { defines = { USE_UV1 = [false, true] } }", &[188]);
    assert_eq!(fixed, declares(r"#ifndef USE_UV1\nattribute vec2 uv1;\n#endif"));
}
