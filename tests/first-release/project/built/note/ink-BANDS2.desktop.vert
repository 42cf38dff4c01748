#version 430 core
struct Uniforms {
    vec2 sg_pointViewport;
    float sg_height;
    float sg_flipY;
    mat4x4 projectionMatrix;
    mat4x4 modelViewMatrix;
    vec4 padding[3];
};
struct VertexInput {
    vec3 position;
    vec2 uv;
};
struct VertexOutput {
    vec4 position;
    vec2 vUv;
};
vec2 vUv = vec2(0.0);

vec2 uv = vec2(0.0);

vec4 gen_gl_Position = vec4(0.0);

layout(std140, binding = 0) uniform Uniforms_block_0Vertex { Uniforms _group_0_binding_0_vs; };

vec3 position = vec3(0.0);

layout(location = 0) in vec3 _p2vs_location0;
layout(location = 1) in vec2 _p2vs_location1;
layout(location = 0) smooth out vec2 _vs2fs_location0;

void glsl_main() {
    vUv = uv;
    gen_gl_Position = ((_group_0_binding_0_vs.projectionMatrix * _group_0_binding_0_vs.modelViewMatrix) * vec4(position, 1.0));
    gen_gl_Position.z = (gen_gl_Position.z * 0.5);
}

void main() {
    VertexInput in_ = VertexInput(_p2vs_location0, _p2vs_location1);
    position = in_.position;
    uv = in_.uv;
    glsl_main();
    VertexOutput _tmp_return = VertexOutput(gen_gl_Position, vUv);
    gl_Position = _tmp_return.position;
    _vs2fs_location0 = _tmp_return.vUv;
    return;
}

