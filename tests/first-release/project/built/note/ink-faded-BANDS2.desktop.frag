#version 430 core
struct BandStored {
    float width;
    float padding;
    float padding_1;
    float padding_2;
};
struct Uniforms {
    vec2 sg_pointViewport;
    float sg_height;
    float sg_flipY;
    mat4x4 projectionMatrix;
    mat4x4 modelViewMatrix;
    BandStored band;
    vec3 tint;
    vec3 ink;
};
struct FragmentInput {
    vec2 vUv;
};
struct FragmentOutput {
    vec4 gen_gl_FragColor;
};
layout(std140, binding = 0) uniform Uniforms_block_0Fragment { Uniforms _group_0_binding_0_fs; };

vec2 vUv = vec2(0.0);

vec4 gen_gl_FragColor = vec4(0.0);

layout(location = 0) smooth in vec2 _vs2fs_location0;
layout(location = 0) out vec4 _fs2p_location0;

void glsl_main() {
    vec3 color = vec3(0.0);
    color = _group_0_binding_0_fs.ink.zyx;
    float stripe = step(_group_0_binding_0_fs.band.width, fract((vUv.x * 2.0)));
    color = (color * 0.25);
    color.z = (color.z * 0.75);
    color = (color * mix(_group_0_binding_0_fs.tint, vec3(0.5), stripe));
    gen_gl_FragColor = vec4(color, 1.0);
}

void main() {
    FragmentInput in_ = FragmentInput(_vs2fs_location0);
    vUv = in_.vUv;
    glsl_main();
    FragmentOutput _tmp_return = FragmentOutput(gen_gl_FragColor);
    _fs2p_location0 = _tmp_return.gen_gl_FragColor;
    return;
}

