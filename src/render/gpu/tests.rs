//! Frames that only some three.js release would record, made by hand. Expected pixels follow from GL's rules.

use std::sync::Arc;

use wgpu::TextureFormat::{Depth24Plus, Rgba8Unorm, Rgba8UnormSrgb};

use super::*;
use crate::base::stage::Stages;
use crate::lower::interface::ViewDimension;
use crate::render::frame::*;
use crate::render::programs::{Cast, Translator};
use crate::render::{Shaders, Via};

const BLACK: [u8; 4] = [0; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const SQUARE: [f64; 8] = [-1.0, -1.0, 1.0, -1.0, -1.0, 1.0, 1.0, 1.0];

struct Sketch {
    frame: Frame,
    via: Via,
}

impl Sketch {
    /// A strip that covers the canvas. `vertex` runs after `gl_Position` is set, and `color` is an expression.
    fn draw(&self, (vertex_inputs, vertex): (&str, &str), (inputs, color): (&str, &str)) -> Draw {
        let head = "#version 300 es\nprecision highp float;\n";
        let vertex =
            format!("{head}in vec4 position; {vertex_inputs} void main() {{ gl_Position = position; {vertex} }}");
        let fragment = format!("{head}out vec4 color; {inputs} void main() {{ color = {color}; }}");
        let shaders = Cast::new(Arc::new(Translator::new(self.via)));
        Draw {
            program: shaders.library_program(Stages { vertex: &vertex, fragment: &fragment }).unwrap(),
            target: self.frame.canvas.clone(),
            viewport: self.frame.textures[0].size.into(),
            scissor: None,
            state: State::default(),
            primitive: Primitive::TriangleStrip,
            indices: None,
            range: 0..4,
            instances: 1,
            attributes: [("position".into(), attribute(&SQUARE, 2, false))].into_iter().collect(),
            uniforms: Default::default(),
            textures: Default::default(),
        }
    }

    fn fill(&self, color: &str) -> Draw {
        self.draw(("", ""), ("", color))
    }

    /// Covers the canvas with an expression that reads `texture` as `map`.
    fn show(&mut self, (ty, texture, sampler): (&str, TextureId, Sampler), color: &str) {
        let mut draw = self.draw(("", ""), (&format!("uniform highp {ty} map;"), color));
        draw.textures.insert("map".into(), (texture, sampler));
        self.push(draw);
    }

    fn push(&mut self, draw: Draw) {
        self.frame.steps.push(Step::Draw(Box::new(draw)));
    }

    fn write(&mut self, texture: Texture, texels: &[[u8; 4]]) -> TextureId {
        let id = self.frame.add(texture);
        self.frame.steps.push(Step::Write { to: id.into(), area: texture.size.into(), texels: texels.concat().into() });
        id
    }
}

fn attribute(values: &[f64], width: usize, per_instance: bool) -> Attribute {
    Attribute { values: values.into(), offset: 0, stride: width, width, per_instance }
}

fn attempt(size: [u32; 2], via: Via, build: impl Fn(&mut Sketch)) -> Result<Vec<[u8; 4]>> {
    let mut sketch = Sketch { frame: Frame::new(size), via };
    let clear = Clear { target: sketch.frame.canvas.clone(), depth: Some(1.0), ..Clear::default() };
    sketch.frame.steps.push(Step::Clear(clear));
    build(&mut sketch);
    Ok(Executor::new()?.draw(&sketch.frame)?.pixels().map(|pixel| pixel.0).collect())
}

/// Asserts the pixels, top row first and to within rounding, through both translations.
#[track_caller]
fn draws(size: [u32; 2], expected: &[[u8; 4]], build: impl Fn(&mut Sketch)) {
    for via in [Via::Wgsl, Via::Spirv] {
        let found = attempt(size, via, &build).unwrap();
        let is_near =
            found.len() == expected.len() && crate::render::compare::gap(&found.concat(), &expected.concat()) <= 1;
        assert!(is_near, "via {via}: {found:?}");
    }
}

#[test]
fn rectangles_start_at_the_bottom_left_and_may_reach_outside() {
    draws([2, 2], &[BLACK, GREEN, RED, BLACK], |sketch| {
        let viewport = Rect { x: -5, y: -5, width: 6, height: 6 };
        sketch.push(Draw { viewport, ..sketch.fill("vec4(1, 0, 0, 1)") });
        let scissor = Some(Rect { x: 1, y: 1, width: 9, height: 9 });
        sketch.push(Draw { scissor, ..sketch.fill("vec4(0, 1, 0, 1)") });
        sketch.push(Draw { scissor: Some(Rect { x: 2, ..viewport }), ..sketch.fill("vec4(1)") });
    });
}

#[test]
fn a_flat_varying_takes_the_last_vertex_and_strips_and_fans_keep_their_winding() {
    let cases = [
        (Primitive::TriangleStrip, [0, 1, 2, 3].as_slice(), [3, 2]),
        (Primitive::TriangleFan, &[1, 3, 2, 0], [2, 0]),
        (Primitive::Triangles, &[2, 0, 1, 3, 2, 1], [1, 1]),
    ];
    for (primitive, indices, last) in cases {
        // The diagonal crosses a canvas two pixels high and one wide between its pixels.
        draws([1, 2], &last.map(|id| [60 * id, 0, 0, 255]), |sketch| {
            let draw = sketch.draw(
                ("flat out int id;", "id = gl_VertexID;"),
                ("flat in int id;", "vec4(60 * id, 0, 0, 255) / 255."),
            );
            let state = State { cull: Some(wgpu::Face::Back), ..State::default() };
            sketch.push(Draw {
                primitive,
                indices: Some(indices.into()),
                range: 0..indices.len() as u32,
                state,
                ..draw
            });
        });
    }
}

#[test]
fn a_loop_closes_where_a_strip_does_not() {
    for (primitive, left) in [(Primitive::LineStrip, BLACK), (Primitive::LineLoop, RED)] {
        // The canvas shows only the middle of the side from the last vertex to the first.
        draws([1, 1], &[left], |sketch| {
            let draw = sketch.draw(("", "gl_Position.xy = position.xy * 4. + vec2(4, 0);"), ("", "vec4(1, 0, 0, 1)"));
            sketch.push(Draw { primitive, indices: Some([0, 1, 3, 2].into()), ..draw });
        });
    }
}

#[test]
fn attributes_are_converted_and_completed() {
    draws([2, 1], &[[7, 255, 3, 255], [9, 255, 3, 255]], |sketch| {
        let inputs = "in ivec2 cell; in vec4 absent; in mat2 turn; flat out vec4 v;";
        let vertex = "gl_Position.x += float(2 * cell.y); gl_Position.x = gl_Position.x / 2. - .5;
                      v = vec4(cell.x, 255. * absent.w, turn[1][0], 255) / 255.;";
        let mut draw = sketch.draw((inputs, vertex), ("flat in vec4 v;", "v"));
        draw.attributes.insert("cell".into(), attribute(&[7.0, 0.0, 9.0, 1.0], 2, true));
        draw.attributes.insert("turn".into(), Attribute { stride: 0, ..attribute(&[1.0, 2.0, 3.0, 4.0], 4, false) });
        sketch.push(Draw { instances: 2, ..draw });
    });
}

#[test]
fn indexed_and_instanced_points_have_their_size() {
    let [a, b] = [[0, 2, 0, 255], [255, 2, 0, 255]];
    draws([6, 2], &[a, a, BLACK, BLACK, b, b].repeat(2), |sketch| {
        let vertex = "gl_Position = vec4(shift, 0, 0, 1); gl_PointSize = 2.; v = vec2(gl_InstanceID, float(gl_VertexID) / 255.);";
        let mut draw = sketch.draw(("in float shift; out vec2 v;", vertex), ("in vec2 v;", "vec4(v, 0, 1)"));
        draw.attributes.insert("shift".into(), attribute(&[-2.0 / 3.0, 2.0 / 3.0], 1, true));
        sketch.push(Draw {
            primitive: Primitive::Points,
            indices: Some([2].into()),
            range: 0..1,
            instances: 2,
            ..draw
        });
    });
}

#[test]
fn a_scissor_limits_a_clear_of_colour_depth_and_stencil() {
    draws([3, 1], &[RED, GREEN, BLACK], |sketch| {
        let clear = |x| Clear {
            target: sketch.frame.canvas.clone(),
            scissor: Some(Rect { x, y: 0, width: 1, height: 1 }),
            ..Clear::default()
        };
        let near = Clear { color: Some([1.0, 0.0, 0.0, 1.0]), depth: Some(0.25), stencil: Some(5), ..clear(0) };
        let marked = Clear { stencil: Some(5), ..clear(1) };
        sketch.frame.steps.extend([near, marked].map(Step::Clear));
        let equal = wgpu::StencilFaceState { compare: wgpu::CompareFunction::Equal, ..Default::default() };
        let stencil = wgpu::StencilState { front: equal, back: equal, read_mask: !0, write_mask: 0 };
        sketch.push(Draw {
            state: State { stencil, stencil_reference: 5, ..State::default() },
            ..sketch.fill("vec4(0, 1, 0, 1)")
        });
    });
}

#[test]
fn mipmaps_average_in_linear_light_and_are_read_only_by_a_mipmap_filter() {
    let mipmaps = Some(wgpu::MipmapFilterMode::Nearest);
    for (mipmaps, expected) in [(mipmaps, [128, 128, 0, 255]), (None, RED)] {
        draws([1, 1], &[expected], |sketch| {
            let map = sketch.write(Texture::flat(Rgba8UnormSrgb, [2, 2]).with_mipmaps(), &[RED, GREEN, GREEN, RED]);
            sketch.frame.steps.push(Step::GenerateMipmaps(map));
            sketch
                .show(("sampler2D", map, Sampler { mipmaps, ..Sampler::default() }), "textureLod(map, vec2(.25), 1.)");
        });
    }
}

#[test]
fn one_level_of_one_face_of_a_cube_can_be_drawn() {
    draws([1, 1], &[[255, 0, 0, 0]], |sketch| {
        let cube = Texture { dimension: ViewDimension::Cube, layers: 6, ..Texture::flat(Rgba8Unorm, [2, 2]) };
        let texture = sketch.frame.add(cube.with_mipmaps());
        let target = Target { colors: vec![Surface { texture, level: 1, layer: 3 }], depth: None };
        sketch.push(Draw { target, ..sketch.fill("vec4(1)") });
        let sampler = Sampler { mipmaps: Some(wgpu::MipmapFilterMode::Nearest), ..Sampler::default() };
        let reads = ["vec3(0, -1, 0), 1.", "vec3(0, -1, 0), 0.", "vec3(0, 1, 0), 1."]
            .map(|at| format!("textureLod(map, {at}).r"));
        sketch.show(("samplerCube", texture, sampler), &format!("vec4({}, 0)", reads.join(", ")));
    });
}

#[test]
fn a_depth_texture_is_read_as_floats_or_compared() {
    let cases = [
        ("sampler2D", "vec4(texture(map, vec2(.5)).r, 0, 0, 1)", [191, 0, 0, 255]),
        ("sampler2DShadow", "vec4(texture(map, vec3(.5, .5, .7)), texture(map, vec3(.5, .5, .8)), 0, 1)", RED),
    ];
    for (ty, color, expected) in cases {
        draws([1, 1], &[expected], |sketch| {
            let depth = sketch.frame.add(Texture::flat(Depth24Plus, [1, 1]));
            let target = Target { colors: Vec::new(), depth: Some(depth.into()) };
            let state = State { depth_test: wgpu::CompareFunction::Always, ..State::default() };
            sketch.push(Draw { target, state, ..sketch.draw(("", "gl_Position.z = .5;"), ("", "vec4(1)")) });
            sketch.show((ty, depth, Sampler { magnify: wgpu::FilterMode::Linear, ..Sampler::default() }), color);
        });
    }
}

#[test]
fn a_copy_resolves_samples() {
    draws([1, 1], &[[128; 4]], |sketch| {
        let samples = sketch.frame.add(Texture { samples: 4, ..Texture::flat(Rgba8Unorm, [1, 1]) }).into();
        let resolved = sketch.frame.add(Texture::flat(Rgba8Unorm, [1, 1])).into();
        let half = sketch.draw(("", "gl_Position.x += 1.;"), ("", "vec4(1)"));
        sketch.push(Draw { target: Target { colors: vec![samples], depth: None }, ..half });
        let canvas = sketch.frame.canvas.colors[0];
        sketch
            .frame
            .steps
            .extend([Step::Copy { from: samples, to: resolved }, Step::Copy { from: resolved, to: canvas }]);
    });
}

#[test]
fn integer_layers_are_fetched_and_a_missing_texture_is_zero() {
    draws([1, 1], &[[1, 2, 3, 4]], |sketch| {
        let layers = Texture {
            dimension: ViewDimension::D2Array,
            layers: 2,
            ..Texture::flat(wgpu::TextureFormat::Rgba8Uint, [1, 1])
        };
        let texture = sketch.frame.add(layers);
        let to = Surface { texture, level: 0, layer: 1 };
        sketch.frame.steps.push(Step::Write { to, area: [1, 1].into(), texels: [1, 2, 3, 4].into() });
        let color = "vec4(texelFetch(map, ivec3(0, 0, 1), 0)) / 255. + texture(absent, vec3(1))";
        let mut draw = sketch.draw(("", ""), ("uniform highp usampler2DArray map; uniform samplerCube absent;", color));
        draw.textures.insert("map".into(), (texture, Sampler::default()));
        sketch.push(draw);
    });
}

#[test]
fn what_wgpu_refuses_is_an_error_and_leaves_the_device_usable() {
    let feedback = attempt([1, 1], Via::Wgsl, |sketch| {
        let canvas = sketch.frame.canvas.colors[0].texture;
        sketch.show(("sampler2D", canvas, Sampler::default()), "texture(map, vec2(0))");
    });
    let huge = attempt([1, 1], Via::Wgsl, |sketch| {
        let huge = sketch.frame.add(Texture::flat(Rgba8Unorm, [1 << 20, 1]));
        sketch.show(("sampler2D", huge, Sampler::default()), "texture(map, vec2(0))");
    });
    let mismatched = attempt([1, 1], Via::Spirv, |sketch| {
        let flat = sketch.write(Texture::flat(Rgba8Unorm, [1, 1]), &[RED]);
        sketch.show(("samplerCube", flat, Sampler::default()), "texture(map, vec3(1))");
    });
    for refused in [feedback, huge, mismatched] {
        assert!(refused.unwrap_err().codes().eq(["render"]));
    }
    draws([1, 1], &[RED], |sketch| sketch.push(sketch.fill("vec4(1, 0, 0, 1)")));
}
