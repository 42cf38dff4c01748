//! Keeps WebGL's state as three.js changes it, and turns each clear and draw into a step of a frame.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::call::{Call, Handle};
use super::reflection::element_of;
use super::state::Fixed;
use super::textures::Textures;
use super::vertices::Vertices;
use crate::base::diagnostic::Result;
use crate::lower::interface::{self, SampleType};
use crate::render::Translated;
use crate::render::frame::{Draw, Frame, Primitive, Sampler, Step, TextureId};
use crate::render::scene::Scene;

/// By the values of WebGL's constants.
const PRIMITIVES: [Primitive; 7] = [
    Primitive::Points,
    Primitive::Lines,
    Primitive::LineLoop,
    Primitive::LineStrip,
    Primitive::Triangles,
    Primitive::TriangleStrip,
    Primitive::TriangleFan,
];

pub struct Recorder {
    frame: Frame,
    fixed: Fixed,
    textures: Textures,
    vertices: Vertices,
    programs: FxHashMap<Handle, Linked>,
    program: Handle,
}

/// A program, and the values that its uniforms have now. A sampler's value is a texture unit.
struct Linked {
    program: Arc<Translated>,
    uniforms: FxHashMap<String, Vec<f64>>,
}

impl Recorder {
    pub fn new(scene: &Scene) -> Recorder {
        Recorder {
            frame: Frame::new(scene.size),
            fixed: Fixed::new(scene.size),
            textures: Textures::new(scene.images.clone()),
            vertices: Vertices::default(),
            programs: FxHashMap::default(),
            program: 0,
        }
    }

    pub fn link(&mut self, handle: Handle, program: Arc<Translated>) {
        self.programs.insert(handle, Linked { program, uniforms: FxHashMap::default() });
    }

    pub fn call(&mut self, call: &Call) -> Result<()> {
        match call.method {
            "useProgram" => self.program = call.whole(0),
            "uniform" => {
                if let Some(linked) = self.programs.get_mut(&self.program) {
                    linked.uniforms.insert(call.name(0).to_owned(), call.numbers(1).to_vec());
                }
            }
            "clear" => {
                let clear = self.fixed.clear(call, self.textures.target(call, &self.frame)?);
                self.frame.steps.push(Step::Clear(clear));
            }
            "drawArrays" | "drawArraysInstanced" => self.draw(call, None, call.whole(1), 2, 3)?,
            "drawElements" | "drawElementsInstanced" => {
                let (indices, first) =
                    self.vertices.indices(call.whole(3)).ok_or_else(|| call.refuse(" with no indices"))?;
                self.draw(call, Some(indices), first, 1, 4)?;
            }
            _ if self.vertices.call(call)? || self.textures.call(call, &mut self.frame)? => {}
            _ => self.fixed.call(call)?,
        }
        Ok(())
    }

    /// The frame, given which buffers three.js asked its canvas to have.
    pub fn finish(self, has_alpha: bool, has_stencil: bool) -> Frame {
        let mut frame = Frame { opaque: !has_alpha, ..self.frame };
        for step in &mut frame.steps {
            // With no stencil buffer, the test always passes.
            if let Step::Draw(draw) = step
                && !has_stencil
                && draw.target == frame.canvas
            {
                draw.state.stencil = wgpu::StencilState::default();
            }
        }
        frame
    }

    /// `count_at` and `instances_at` say which of the call's arguments are those counts.
    fn draw(
        &mut self,
        call: &Call,
        indices: Option<Arc<[u32]>>,
        first: u32,
        count_at: usize,
        instances_at: usize,
    ) -> Result<()> {
        let linked = self.programs.get(&self.program).ok_or_else(|| call.refuse(" with no program"))?;
        let target = self.textures.target(call, &self.frame)?;
        if self.fixed.covers_by_alpha()
            && target.colors.iter().any(|color| self.frame.textures[color.texture.0].samples > 1)
        {
            return Err(call.refuse(" with `alphaToCoverage` on a multisampled target"));
        }
        let interface = &linked.program.interface;
        let attribute = |input: &interface::Attribute| Some((input.name.clone(), self.vertices.attribute(input)?));
        let texture = |input: &interface::Texture| Some((input.name.clone(), self.sampled(linked, input)?));
        let draw = Draw {
            program: linked.program.clone(),
            target,
            viewport: self.fixed.viewport,
            scissor: self.fixed.scissor(),
            state: self.fixed.state(),
            primitive: *PRIMITIVES.get(call.whole(0) as usize).ok_or_else(|| call.refuse_argument(0))?,
            indices,
            range: first..first.saturating_add(call.whole(count_at)),
            instances: if call.method.ends_with("Instanced") { call.whole(instances_at) } else { 1 },
            attributes: interface.attributes.iter().filter_map(attribute).collect(),
            uniforms: linked.uniforms.clone(),
            textures: interface.textures.iter().filter_map(texture).collect(),
        };
        self.frame.steps.push(Step::Draw(Box::new(draw)));
        Ok(())
    }

    /// What one of a program's samplers reads, if three.js has given it something of its type.
    fn sampled(&self, linked: &Linked, input: &interface::Texture) -> Option<(TextureId, Sampler)> {
        let (array, index) = element_of(&input.name);
        let alone = linked.uniforms.get(&input.name).and_then(|units| units.first());
        let unit = alone.or_else(|| linked.uniforms.get(array)?.get(index))?;
        let (id, sampler) = self.textures.sampled(*unit as u32, input.view_dimension)?;
        let fits = match input.sample_type {
            SampleType::Float | SampleType::UnfilterableFloat => true,
            SampleType::Depth => self.frame.textures[id.0].format.has_depth_aspect(),
            SampleType::Sint | SampleType::Uint => false,
        };
        fits.then_some((id, sampler))
    }
}
