use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use serde_json::{Value, json};

use super::{Lowered, lower};
use crate::base::diagnostic::Code;
use crate::base::stage::{Stage, Stages};
use crate::glsl::{Compiler, Problem, Shader};
use crate::lower::write::{desktop, spirv, wgsl};

const HEAD: &str = "#version 300 es\nprecision highp float;\nprecision highp int;\n";
const EMPTY: &str = "void main() {}";

/// The text of a stage, with `HEAD` unless it has a version of its own.
fn text(code: &str) -> String {
    if code.starts_with("#version") { code.to_owned() } else { format!("{HEAD}{code}") }
}

fn compile(stage: Stage, code: &str) -> Arc<Shader> {
    let compiled = Compiler::default().compile(stage, &text(code));
    compiled.shader.unwrap_or_else(|| panic!("{:#?}", compiled.problems))
}

fn program(vertex: &str, fragment: &str) -> Lowered {
    let shaders = Stages { vertex: compile(Stage::Vertex, vertex), fragment: compile(Stage::Fragment, fragment) };
    crate::glsl::link(shaders.map(Some)).and_then(lower).unwrap_or_else(|problems| panic!("{problems:#?}"))
}

fn alone(shader: &Arc<Shader>) -> Result<Lowered, Vec<Problem>> {
    crate::glsl::link(Stages::from_fn(|stage| (stage == shader.stage).then(|| Arc::clone(shader)))).and_then(lower)
}

fn interface(vertex: &str, fragment: &str) -> Value {
    serde_json::to_value(program(vertex, fragment).interface).unwrap()
}

/// The code of the one problem that stops the WGSL, and the text at which it points.
fn refusal(stage: Stage, code: &str) -> (Code, String) {
    let problems = alone(&compile(stage, code)).and_then(|lowered| wgsl::write(&lowered, stage)).unwrap_err();
    assert_eq!(problems.len(), 1, "{problems:#?}");
    (problems[0].code, text(code)[problems[0].place.range.clone()].to_owned())
}

#[test]
fn attributes_fill_the_locations_that_are_free() {
    let vertex = "in float unused; in mat3 m; layout(location = 1) in uvec2 fixed_; in int small;
        void main() { gl_Position = vec4(m[0], fixed_.x) + float(small); }";
    let expected = json!([
        { "name": "m", "type": "mat3", "location": 2, "locations": 3, "format": "float32x3" },
        { "name": "fixed_", "type": "uvec2", "location": 1, "locations": 1, "format": "uint32x2" },
        { "name": "small", "type": "int", "location": 0, "locations": 1, "format": "sint32" },
    ]);
    assert_eq!(interface(vertex, EMPTY)["attributes"], expected);
}

#[test]
fn uniforms_of_both_stages_share_one_buffer() {
    let vertex = "uniform vec3 both; uniform float dead; float never() { return dead; }
        void main() { gl_Position.xyz = both; }";
    let fragment = "struct Light { bool on; mat2 m; sampler2D map; }; uniform float first, list[2]; uniform vec3 both;
        uniform Light lights[2]; out vec4 color; void main() { color = vec4(first, list[1], both.x, lights[1].on); }";
    let interface = interface(vertex, fragment);
    let expected = json!([
        { "name": "both", "type": "vec3", "offset": 16 },
        { "name": "first", "type": "float", "offset": 28 },
        { "name": "list", "type": "float", "offset": 32, "arrayLength": 2, "arrayStride": 16 },
        { "name": "lights[0].on", "type": "bool", "offset": 64 },
        { "name": "lights[0].m", "type": "mat2", "offset": 80, "matrixStride": 16 },
        { "name": "lights[1].on", "type": "bool", "offset": 112 },
        { "name": "lights[1].m", "type": "mat2", "offset": 128, "matrixStride": 16 },
    ]);
    assert_eq!(interface["uniforms"], expected);
    assert_eq!(interface["uniformBuffer"]["size"], 160);
    assert_eq!(interface["textures"][1]["name"], "lights[1].map");
}

#[test]
fn a_texture_has_a_sampler_only_if_some_stage_samples_it() {
    let vertex = "uniform sampler2D bones, map;
        void main() { gl_Position = texelFetch(bones, textureSize(map, 0), 0); }";
    let fragment = "uniform sampler2D map; uniform highp samplerCubeShadow shadow; out vec4 color;
        void main() { color = texture(map, vec2(0)) * texture(shadow, vec4(1)); }";
    let textures = interface(vertex, fragment)["textures"].take();
    let summary = |it: &Value| json!([it["binding"], it["sampleType"], it["sampler"], it["visibility"]["fragment"]]);
    let expected = [
        json!([0, "unfilterable-float", null, false]),
        json!([1, "float", { "binding": 2, "type": "filtering" }, true]),
        json!([3, "depth", { "binding": 4, "type": "comparison" }, true]),
    ];
    assert_eq!(textures.as_array().unwrap().iter().map(summary).collect::<Vec<_>>(), expected);
}

#[test]
fn outputs_that_are_written_are_listed_by_element() {
    let fragment = "layout(location = 1) out uvec2 ids[2]; layout(location = 0) out vec4 unused; layout(location = 3) out vec4 read;
        void main() { ids[0] = uvec2(read); ids[1] = ids[0]; }";
    let expected = json!([
        { "name": "ids[0]", "type": "uvec2", "location": 1 },
        { "name": "ids[1]", "type": "uvec2", "location": 2 },
    ]);
    assert_eq!(interface(EMPTY, fragment)["outputs"], expected);

    let old = "#version 100\n#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[1] = vec4(1); }";
    assert_eq!(
        interface("#version 100\nvoid main() {}", old)["outputs"],
        json!([{ "name": "gl_FragData[1]", "type": "vec4", "location": 1 }])
    );
}

#[test]
fn the_wgsl_reads_like_its_source() {
    let fragment = "uniform sampler2D map; uniform vec3 tint; in vec2 vUv; out vec4 color;
        const float GAIN = 2.0;
        float unused() { return 1.0; }
        void brighten(inout vec3 light, float by) { light *= by * GAIN; }
        void main() {
            vec4 texel = texture(map, vUv);
            vec3 light = texel.rgb * tint;
            for (int i = 0; i < 2; i++) brighten(light, texel.a);
            color = vec4(light, texel.a > 0.5 && vUv.x > 0.0 ? 1.0 : 0.0);
        }";
    let lowered = program("out vec2 vUv; void main() {}", fragment);
    insta::assert_snapshot!(wgsl::write(&lowered, Stage::Fragment).unwrap());
}

#[test]
fn desktop_glsl_keeps_the_conventions_of_gl() {
    let vertex = "void main() { gl_Position = vec4(1); gl_PointSize = 2.0; }";
    let fragment = "out vec4 color; void main() { color = vec4(gl_PointCoord, dFdy(gl_FragCoord.xy)); }";
    let lowered = program(vertex, fragment);
    let [vertex, fragment] = Stage::ALL.map(|stage| desktop::write(&lowered, stage).unwrap());
    assert!(vertex.contains("gl_PointSize = _tmp_return") && fragment.contains("(gl_FragCoord, gl_PointCoord)"));
    assert!(!vertex.contains("uniform") && !fragment.contains("uniform"), "{vertex}{fragment}");
}

#[test]
fn a_stage_has_one_key_for_each_text() {
    let vertex = "uniform sampler2D a, b; out float x, y;
        void main() { x = texelFetch(a, ivec2(0), 0).x; y = texture(b, vec2(0)).x; }";
    let translate = |body: &str| {
        let fragment =
            format!("uniform sampler2D a; uniform float u; in float x, y; out float c; void main() {{ {body}; }}");
        let lowered = program(vertex, &fragment);
        (lowered.stage_key(Stage::Vertex, 0), wgsl::write(&lowered, Stage::Vertex).unwrap())
    };
    let all = ["c = x", "c = -x", "c = x * u", "c = y", "c = texture(a, vec2(x)).x", "c = x + gl_PointCoord.x"]
        .map(translate);
    assert_eq!(all[0].0, all[1].0);
    for (left, right) in all.iter().flat_map(|left| all.iter().map(move |right| (left, right))) {
        assert_eq!(left.0 == right.0, left.1 == right.1);
    }
}

#[test]
fn what_cannot_be_translated_is_refused_where_it_stands() {
    let lookups = [
        ("sampler2DShadow", "textureLod(s, vec3(0), 1.0)"),
        ("isampler3D", "texture(s, vec3(0))"),
        ("usampler2D", "textureGrad(s, vec2(0), vec2(1), vec2(1))"),
    ];
    for (ty, lookup) in lookups {
        let code = format!("uniform highp {ty} s; out vec4 color; void main() {{ color = vec4({lookup}); }}");
        assert_eq!(refusal(Stage::Fragment, &code), (Code::Untranslatable, lookup.to_owned()));
    }

    let cull =
        "#version 300 es\n#extension GL_ANGLE_clip_cull_distance : require\nvoid main() { gl_CullDistance[0] = 1.0; }";
    assert_eq!(refusal(Stage::Vertex, cull), (Code::Untranslatable, "gl_CullDistance".to_owned()));

    let deep = format!("uniform bool b; void deep() {{ {} discard; }} void main() {{ deep(); }}", "if (b) ".repeat(70));
    assert_eq!(refusal(Stage::Fragment, &deep), (Code::Untranslatable, "deep".to_owned()));
    assert!(spirv::write(&program(EMPTY, &deep), Stage::Fragment).is_ok());
}

#[test]
fn a_lone_stage_with_too_many_resources_is_past_a_limit() {
    let code = "uniform sampler2D maps[65]; void main() { gl_Position = texture(maps[0], vec2(0)); }";
    assert_eq!(refusal(Stage::Vertex, code), (Code::Limit, "maps".to_owned()));
}

#[test]
fn a_call_with_many_varying_samplers_is_past_a_limit() {
    let code = format!(
        "struct S {{ sampler2D map; }}; uniform S list[30]; uniform int i; void f({}) {{}} void main() {{ f({}); }}",
        ["S"; 8].join(", "),
        ["list[i]"; 8].join(", ")
    );
    assert_eq!(refusal(Stage::Vertex, &code), (Code::Limit, "main".to_owned()));
}

/// Grows expressions at random from constants, variables and side effects, and keeps those that the checker accepts.
#[test]
fn every_expression_that_is_accepted_is_translated() {
    let declarations = "struct S { bool b; mat3x2 m; float a[2]; }; out vec4 color;
        uniform S s; uniform vec4 v; uniform mat3 m; uniform ivec3 i; uniform uint u; uniform sampler2D t;
        float f; vec3 w; mat2 n; int k; S r; const vec2 c = vec2(0, 1e38);
        float poke(inout vec2 x, out int y) { return x.x; }";
    let leaves =
        "s v m i u t f w n k r c s.m s.a s.b 0 -1 40u 0.0 1.0 (1./0.) true vec3(0) ivec3(0,1,33) mat2(2) (k=0) (f=0.)";
    let forms = "(A+B) (A-B) (A*B) (A/B) (A%B) (A<<B) (A>>B) (A^B) (A==B) (A!=B) (A<B) (A&&B) (A||B) (A^^B) (A,B) (A?B:C) \
        (A=B) (A*=B) (A/=B) (A>>=B) (-A) (!A) (~A) (A++) (--A) A[B] A.x A.yx A.zxy A.m A.length() float(A) uint(A) bvec2(A) \
        ivec3(A,B) vec4(A,B) mat2(A) mat3x2(A,B,C) mat4x3(A) float[](A,B) S(A,B,C) poke(A,B) abs(A) sign(A) sqrt(A) \
        pow(A,B) mod(A,B) modf(A,B) min(A,B) clamp(A,B,C) mix(A,B,C) step(A,B) smoothstep(A,B,C) isnan(A) dot(A,B) \
        floatBitsToUint(A) intBitsToFloat(A) packHalf2x16(A) unpackUnorm2x16(A) normalize(A) refract(A,B,C) cross(A,B) \
        faceforward(A,B,C) outerProduct(A,B) matrixCompMult(A,B) inverse(A) transpose(A) lessThan(A,B) equal(A,B) \
        any(A) not(A) dFdy(A) texture(t,A,B) textureProj(t,A) texelFetch(t,A,B) textureSize(t,A) \
        textureOffset(t,A,ivec2(B)) textureGrad(t,A,B,C)";
    let mut pool: Vec<String> = leaves.split(' ').map(str::to_owned).collect();
    let (forms, leaves): (Vec<_>, _) = (forms.split_whitespace().collect(), pool.len());
    let (compiler, mut random) = (Compiler::default(), fastrand::Rng::with_seed(1));
    for _ in 0..4000 {
        let mut expression = String::new();
        for c in forms[random.usize(..forms.len())].chars() {
            let among = if random.bool() { leaves } else { pool.len() };
            let is_hole = matches!(c, 'A' | 'B' | 'C') && !expression.ends_with(char::is_alphabetic);
            if is_hole { expression += &pool[random.usize(..among)] } else { expression.push(c) }
        }
        let code = format!("{declarations}\nvoid main() {{ color = vec4({expression} == {expression}); }}");
        let Some(shader) = compiler.compile(Stage::Fragment, &text(&code)).shader else { continue };
        let translate = |lowered: Lowered| {
            spirv::write(&lowered, Stage::Fragment)?;
            desktop::write(&lowered, Stage::Fragment)?;
            wgsl::write(&lowered, Stage::Fragment)
        };
        let wgsl = alone(&shader).and_then(translate).unwrap_or_else(|problems| panic!("{expression}: {problems:#?}"));
        let module =
            naga::front::wgsl::parse_str(&wgsl).unwrap_or_else(|error| panic!("{expression}: {error}\n{wgsl}"));
        let verdict = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
        assert!(verdict.is_ok(), "{expression}: {verdict:?}\n{wgsl}");
        pool.extend((expression.len() < 100).then_some(expression));
    }
    assert!(pool.len() > 300, "only {} expressions were tried", pool.len());
}
