//! Each field has the value that the manual gives it. The colours here are worked out from that, and not recorded.

use super::project;
use crate::support::three;

/// A camera 5 in front of a square that is turned by 60 degrees about y. Its middle is at ( 0, 1, 0 ) in the world.
const SQUARE: &str = "
    [scenes.it]
    size = [9, 9]
    camera = { position = [0, 1, 5], lookAt = [0, 1, 0], fov = 5 }
    renderer = { outputColorSpace = 'LinearSRGBColorSpace' }
    LIGHTS
    [[scenes.it.meshes]]
    material = 'it'
    geometry = { type = 'plane', args = [4, 4] }
    position = [0, 1, 0]
    rotation = [0, 1.0472, 0]";

/// Checks the colour at the square's middle, on the oldest release, the newest, and the built-in library.
#[track_caller]
fn shows(effects: &[&str], base: &str, (lights, mesh): (&str, &str), expected: [f32; 3]) {
    let scene = SQUARE.replace("LIGHTS", &format!("lights = [{lights}]"));
    for library in ["builtin".into(), three(160), three(188)] {
        let project = project(effects, &format!("base = '{base}'\n{scene}\n{mesh}")).library(&library);
        let found = project.render("it").unwrap().pixel(4, 4);
        let is_near =
            expected.iter().zip(found).all(|(wanted, found)| (wanted * 255.0 - f32::from(found)).abs() <= 2.0);
        assert!(is_near, "{found:?} is not {:?} on {library}", expected.map(|channel| channel * 255.0));
    }
}

fn finish(value: &str) -> String {
    format!("void finish( inout Pixel p ) {{ p.color.rgb = {value}; }}")
}

#[test]
fn the_inputs_of_a_pixel_are_the_same_on_lit_and_unlit_bases() {
    let effect = finish(
        "vec3( p.normal.x * p.uv.x, 0.1 * p.depth * p.viewDirection.z, 0.25 * p.worldPosition.y + p.localPosition.y )",
    );
    for base in ["basic", "phong"] {
        shows(&[&effect], base, ("", ""), [0.433, 0.5, 0.25]);
    }
}

#[test]
fn a_normal_is_on_the_side_of_the_camera() {
    let turns = "void vertex( inout Vertex v ) { v.position.x *= - 1.0; v.normal *= - 3.0; }";
    for (base, side) in [("basic", "BackSide"), ("basic", "DoubleSide"), ("lambert", "BackSide")] {
        let mesh = format!("properties = {{ side = '{side}' }}");
        shows(&[turns, &finish("p.normal")], base, ("", &mesh), [0.866, 0.0, 0.5]);
    }
}

#[test]
fn vertex_runs_before_instancing_and_world_after() {
    let effect = format!(
        "void vertex( inout Vertex v ) {{ v.position.y += 0.25; }}
        varying float raised;
        void world( inout World w ) {{ raised = w.position.y - 2.0 * w.localPosition.y; w.position.y -= 0.5; }}
        {}",
        finish("vec3( 0.5 * raised, p.localPosition.y, p.uv.y )")
    );
    // The instance doubles the square, so the middle of the picture is where localPosition.y is 0.25.
    shows(&[&effect], "basic", ("", "instances = [{ scale = 2 }]"), [0.5, 0.25, 0.5]);
}

#[test]
fn light_runs_once_for_each_light() {
    let lights =
        "{ type = 'directional', position = [0, 0, 1] }, { type = 'point', position = [0, 1, 2], intensity = 7 },
        { type = 'spot', position = [0, 1, 4], target = [0, 1, 0], decay = 1 },
        { type = 'spot', position = [0, 1, 4], target = [0, 9, 4] }";
    let effect = format!(
        "vec3 seen;
        float count;
        void light( inout Light l ) {{ count ++; seen[ l.kind ] += l.attenuation * l.direction.z; }}
        {}",
        finish("seen * count / 5.0")
    );
    shows(&[&effect], "lambert", (lights, ""), [0.8, 0.2, 0.2]);
    // The cosine is 0.5.
    let recolours =
        "void light( inout Light l ) { l.color = l.kind == POINT_LIGHT ? vec3( 3.1416, 0.0, 0.0 ) : vec3( 0.0 ); }";
    shows(&[recolours], "lambert", (lights, ""), [0.5, 0.0, 0.0]);
}

#[test]
fn stacked_effects_see_what_the_one_before_left_and_keep_their_names() {
    let effect = |body: &str| {
        format!(
            "uniform float gain = 0.5;\nconst float PI = 0.1;\nfloat luminance() {{ return PI; }}\nvoid surface( inout Surface s ) {{ {body} }}"
        )
    };
    let first = effect("s.color = vec4( gain, 0.0, 0.0, 0.1 ); s.emissive.b = luminance(); s.normal *= 9.0;");
    let second = effect("s.color.g = s.color.r * gain * s.color.a * length( s.normal ); s.emissive *= 2.0;");
    shows(&[&first, &second], "basic", ("", ""), [0.5, 0.25, 0.2]);
}

#[test]
fn normals_follow_a_displacement() {
    // A slope of 1 along y tilts the normal by 45 degrees. Only the real vertex counts its call.
    let effect = format!(
        "#pragma normals( 0.01 )
        float calls;
        varying float counted;
        void vertex( inout Vertex v ) {{ v.position.z -= v.position.y; counted = ++ calls; }}
        {}",
        finish("p.normal * counted")
    );
    shows(&[&effect], "lambert", ("", ""), [0.612, 0.71, 0.354]);
}

#[test]
fn parameters_are_macros() {
    let effect =
        format!("#ifndef RED\n#define RED 0.1\n#endif\n#if GREEN\n{}\n#endif", finish("vec3( RED * 0.5, GREEN, 0.0 )"));
    let settings = format!("base = 'basic'\nparams = {{ RED = 1, GREEN = true }}\n{}", SQUARE.replace("LIGHTS", ""));
    let [red, green, ..] = project(&[&effect], &settings).render("it").unwrap().pixel(4, 4);
    assert!(red.abs_diff(128) <= 1 && green == 255, "{red} {green}");
}
