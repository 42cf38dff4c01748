struct Uniforms {
    sg_pointViewport: vec2<f32>,
    sg_height: f32,
    sg_flipY: f32,
    projectionMatrix: mat4x4<f32>,
    modelViewMatrix: mat4x4<f32>,
    padding: array<vec4<f32>, 3>,
}

struct VertexInput {
    @location(0) position: vec3<f32>,
    @location(1) uv: vec2<f32>,
}

struct VertexOutput {
    @builtin(position) position: vec4<f32>,
    @location(0) vUv: vec2<f32>,
}

var<private> vUv: vec2<f32>;
var<private> uv: vec2<f32>;
var<private> gl_Position: vec4<f32>;
@group(0) @binding(0)
var<uniform> uniforms: Uniforms;
var<private> position: vec3<f32>;

fn glsl_main() {
    vUv = uv;
    gl_Position = ((uniforms.projectionMatrix * uniforms.modelViewMatrix) * vec4<f32>(position, 1f));
    gl_Position.z = (gl_Position.z * 0.5f);
}

@vertex
fn main(in: VertexInput) -> VertexOutput {
    position = in.position;
    uv = in.uv;
    glsl_main();
    let clipPosition = vec4<f32>((gl_Position.xy * vec2<f32>(1f, select(1f, -1f, bool(uniforms.sg_flipY)))), ((gl_Position.z + gl_Position.w) * 0.5f), gl_Position.w);
    return VertexOutput(clipPosition, vUv);
}
