diagnostic(off, derivative_uniformity);

struct BandStored {
    width: f32,
    padding: f32,
    padding_1: f32,
    padding_2: f32,
}

struct Uniforms {
    sg_pointViewport: vec2<f32>,
    sg_height: f32,
    sg_flipY: f32,
    projectionMatrix: mat4x4<f32>,
    modelViewMatrix: mat4x4<f32>,
    band: BandStored,
    tint: vec3<f32>,
    ink: vec3<f32>,
}

struct FragmentInput {
    @location(0) vUv: vec2<f32>,
}

struct FragmentOutput {
    @location(0) gl_FragColor: vec4<f32>,
}

@group(0) @binding(0)
var<uniform> uniforms: Uniforms;
var<private> vUv: vec2<f32>;
var<private> gl_FragColor: vec4<f32>;

fn glsl_main() {
    var color: vec3<f32>;

    color = uniforms.ink.zyx;
    let stripe = step(uniforms.band.width, fract((vUv.x * 2f)));
    color = (color * 0.25f);
    color.z = (color.z * 0.75f);
    color = (color * mix(uniforms.tint, vec3(0.5f), stripe));
    gl_FragColor = vec4<f32>(color, 1f);
}

@fragment
fn main(in: FragmentInput) -> FragmentOutput {
    vUv = in.vUv;
    glsl_main();
    return FragmentOutput(gl_FragColor);
}
