//! Effects beside one another, and beside TOML patches.

use crate::support::{Folder, edit};

const RED: &str = "void surface( inout Surface s ) { s.color.r = 1.0; }";

fn mixed(patch: &str, effect: &str, order: [&str; 2]) -> Folder {
    let project = format!("materials.it = {{ base = ['basic', 'phong'], patches = {order:?}, variants = {{}} }}");
    Folder::with(&[("shadergraft.toml", &project), ("patch.toml", patch), ("effect.glsl", effect)])
}

#[test]
fn lone_effects_are_built_as_one() {
    let folder = Folder::with(&[("a.graft.glsl", RED), ("b.graft.glsl", RED), ("more/a.graft.glsl", RED)]);
    folder.run(["build", "a.graft.glsl", "b.graft.glsl"]).succeeds();
    assert!(folder.join("dist/a").is_dir() && folder.join("dist/b").is_dir());

    let built = folder.snapshot("dist");
    assert!(folder.run(["build", "a.graft.glsl", "more/a.graft.glsl"]).exits(2).stderr.contains("built as `a`"));
    assert_ne!(folder.run(["build", "a.graft.glsl", "gone.graft.glsl"]).status, Some(0));
    assert_eq!(folder.snapshot("dist"), built);
}

#[test]
fn a_lone_effect_does_not_replace_the_build_of_a_project() {
    let folder = mixed("", RED, ["patch.toml", "effect.glsl"]);
    folder.write("a.graft.glsl", RED);
    folder.run(["build"]).succeeds();
    let built = folder.snapshot("dist");
    assert!(folder.run(["build", "a.graft.glsl"]).stderr.contains("would remove the project's `it`"));
    assert_eq!(folder.snapshot("dist"), built);
    folder.run(["build", "a.graft.glsl", "--force"]).succeeds();
}

#[test]
fn a_uniform_is_shared_with_a_patch_in_either_order() {
    let effect = "uniform float time;\nvoid surface( inout Surface s ) { s.color.r = time; }";
    for order in [["patch.toml", "effect.glsl"], ["effect.glsl", "patch.toml"]] {
        mixed("uniforms = { time = 'highp float' }", effect, order).run(["check"]).succeeds();
    }
}

#[test]
fn an_attribute_is_declared_where_the_edit_that_has_it_is_not_made() {
    let patch = edit("vertex", "chunk = 'common'\nbases = ['basic']", "after = 'attribute float phase;'");
    let effect = "attribute float phase;\nvoid vertex( inout Vertex v ) { v.position.x += phase; }";
    mixed(&patch, effect, ["patch.toml", "effect.glsl"]).run(["check"]).succeeds();
}

#[test]
fn a_name_from_glslify_leaves_fields_alone() {
    let effect =
        "#pragma glslify: rgb = require(./grey)\nvoid surface( inout Surface s ) { s.color.rgb = rgb( 0.5 ); }";
    let module = "vec3 grey( float level ) { return vec3( level ); }\n#pragma glslify: export(grey)";
    Folder::with(&[("it.graft.glsl", effect), ("grey.glsl", module)]).run(["check", "it.graft.glsl"]).succeeds();
}

#[test]
fn a_fix_for_one_material_does_not_break_another() {
    let shared = edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rgb *= tintColor;'");
    let project = "[materials]\n\
                   a = { base = 'basic', patches = ['a.toml', 'shared.toml'], variants = {} }\n\
                   b = { base = 'basic', patches = ['b.toml', 'shared.toml'], variants = {} }";
    let folder = Folder::with(&[
        ("shadergraft.toml", project),
        ("shared.toml", &shared),
        ("a.toml", "uniforms = { tintColour = 'vec3' }"),
        ("b.toml", "uniforms = { tintColor = 'vec3' }"),
    ]);
    folder.run(["fix", "--material", "a"]).exits(1);
    assert_eq!(folder.read("shared.toml"), shared);
}
