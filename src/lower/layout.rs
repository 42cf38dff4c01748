//! Gives every live input, resource and output of a program its location, binding or offset.
//!
//! What the vertex stage uses comes first, so that its module need not spell out what only the fragment stage uses.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::interface::{
    Attribute, BUFFER_GROUP, Buffer, Interface, Output, SampleType, Sampler, SamplerType, TEXTURE_GROUP, Texture,
    UniformBlock, ViewDimension, Viewport, Visibility,
};
use super::reach::Reach;
use super::varyings::Varyings;
use super::{std140, types};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::base::stage::{Stage, Stages};
use crate::glsl::{self, BuiltinVariable, Declared, Dimension, Global, Name, Problem, Scalar, Storage, Type};

/// Ties the globals of the typed tree to the entries of the [`Interface`].
#[derive(Default)]
pub(super) struct Layout {
    /// The members of the uniform buffer, each with its offset.
    loose: Vec<(Arc<Global>, u32)>,
    /// How many of those the vertex stage declares.
    loose_in_vertex: usize,
    /// The index in [`Interface::uniform_blocks`] of each block's first element, by the block's name.
    pub blocks: FxHashMap<Name, usize>,
    /// The index in [`Interface::textures`] of each uniform's first sampler.
    pub textures: FxHashMap<Name, usize>,
    pub varyings: Varyings,
    /// For each of [`Interface::outputs`], its variable and its index in that if it is an array.
    pub outputs: Vec<(Arc<Global>, Option<u32>)>,
}

impl Layout {
    pub fn new(stages: &Stages<Option<Reach>>) -> Result<(Self, Interface), Box<Problem>> {
        let present = || stages.iter().filter_map(|(_, reach)| reach.as_ref());
        present().try_for_each(check_sizes)?;

        let uses = |stage: Stage, variable| stages[stage].as_ref().is_some_and(|it| it.builtin(variable).is_some());
        let point_coord = uses(Stage::Fragment, BuiltinVariable::PointCoord);
        let mut layout = Self { varyings: Varyings::new(stages, point_coord), ..Self::default() };
        let mut interface = Interface {
            attributes: stages.vertex.as_ref().map(attributes).unwrap_or_default(),
            uniform_buffer: buffer(0, Viewport::SIZE, Visibility { vertex: true, fragment: true }),
            uniforms: Vec::new(),
            uniform_blocks: Vec::new(),
            textures: Vec::new(),
            outputs: Vec::new(),
            points: point_coord || uses(Stage::Vertex, BuiltinVariable::PointSize),
        };
        for reach in present() {
            layout.add_loose_uniforms(reach, &mut interface);
            layout.add_blocks(reach, &mut interface.uniform_blocks);
            layout.add_textures(reach, &mut interface.textures);
        }
        interface.uniform_buffer.size = interface.uniform_buffer.size.next_multiple_of(std140::ROW);
        number_bindings(&mut interface.textures);
        if let Some(fragment) = &stages.fragment {
            layout.add_outputs(fragment, &mut interface.outputs);
        }
        Ok((layout, interface))
    }

    /// The members of the uniform buffer that a stage's module declares.
    pub fn loose(&self, stage: Stage) -> &[(Arc<Global>, u32)] {
        if stage == Stage::Vertex { &self.loose[..self.loose_in_vertex] } else { &self.loose }
    }

    /// Hashes all that the other stage can change in this one's module.
    pub fn hash_for(&self, reach: &Reach, interface: &Interface, state: &mut impl Hasher) {
        let stage = reach.shader.stage;
        self.loose(stage).iter().for_each(|(global, _)| (&global.name, &global.ty).hash(state));
        for block in interface.uniform_blocks.iter().filter(|block| block.buffer.visibility.has(stage)) {
            (&block.name, block.buffer.binding).hash(state);
        }
        for texture in interface.textures.iter().filter(|texture| texture.visibility.has(stage)) {
            (&texture.name, texture.binding).hash(state);
        }
        (interface.uniform_buffer.size, &self.varyings).hash(state);
    }

    fn add_loose_uniforms(&mut self, reach: &Reach, interface: &mut Interface) {
        let declared = reach.globals().filter(|global| global.storage == Storage::Uniform).map(|global| &global.item);
        // No target has a draw's number, so the application supplies it.
        for global in declared.chain(reach.builtin(BuiltinVariable::DrawId)) {
            let is_new = self.loose[..self.loose_in_vertex].iter().all(|(other, _)| other.name != global.name);
            if is_new && std140::has_data(&global.ty) {
                let offset = interface.uniform_buffer.size.next_multiple_of(std140::alignment(&global.ty));
                interface.uniform_buffer.size = offset + std140::size(&global.ty, false);
                std140::list(global.name.to_string(), &global.ty, false, offset, &mut interface.uniforms);
                self.loose.push((Arc::clone(global), offset));
            }
        }
        if reach.shader.stage == Stage::Vertex {
            self.loose_in_vertex = self.loose.len();
        }
    }

    fn add_blocks(&mut self, reach: &Reach, blocks: &mut Vec<UniformBlock>) {
        for global in reach.globals() {
            let (Storage::Block { named, .. }, ty @ Type::Struct(block)) = (global.storage, global.ty.element()) else {
                continue;
            };
            let count = global.ty.length().unwrap_or(1);
            let first = *self.blocks.entry(block.name.clone()).or_insert(blocks.len());
            if first == blocks.len() {
                let mut uniforms = Vec::new();
                std140::list(if named { block.name.to_string() } else { String::new() }, ty, false, 0, &mut uniforms);
                blocks.extend((0..count).map(|index| UniformBlock {
                    name: element_name(&block.name, global.ty.length().and(Some(index))),
                    buffer: buffer(1 + first as u32 + index, std140::size(ty, false), Visibility::default()),
                    uniforms: uniforms.clone(),
                }));
            }
            for block in blocks.iter_mut().skip(first).take(count as usize) {
                block.buffer.visibility.add(reach.shader.stage);
            }
        }
    }

    fn add_textures(&mut self, reach: &Reach, textures: &mut Vec<Texture>) {
        let only_fetched = reach.only_fetched();
        for global in reach.globals().filter(|global| global.ty.has_sampler()) {
            let mut index = *self.textures.entry(global.name.clone()).or_insert(textures.len());
            types::for_each_sampler(&global.name, &global.ty, &mut |name, ty| {
                if index == textures.len() {
                    textures.push(fetched_texture(name, ty));
                }
                textures[index].visibility.add(reach.shader.stage);
                if !only_fetched.contains(&global.name) {
                    add_sampler(&mut textures[index]);
                }
                index += 1;
            });
        }
    }

    fn add_outputs(&mut self, fragment: &Reach, outputs: &mut Vec<Output>) {
        // WebGPU counts every output against the device's limit, so those that are never written are left out.
        let declared = fragment.globals().filter(|global| global.storage == Storage::Output).map(|global| &global.item);
        let built_in =
            [BuiltinVariable::FragColor, BuiltinVariable::FragData].map(|variable| fragment.builtin(variable));
        for global in declared.chain(built_in.into_iter().flatten()) {
            for index in fragment.written_elements(global) {
                let element = global.ty.length().and(Some(index));
                outputs.push(Output {
                    name: element_name(&global.name, element),
                    ty: std140::value_type(global.ty.element()),
                    location: global.location.unwrap_or(0) + index,
                });
                self.outputs.push((Arc::clone(global), element));
            }
        }
    }
}

/// Linking bounds most of these, but a lone stage is not linked.
fn check_sizes(reach: &Reach) -> Result<(), Box<Problem>> {
    let (mut numbers, mut bindings) = (0_u64, 0_u64);
    let is_shared = |global: &&Declared<Global>| match global.storage {
        Storage::Output => true,
        Storage::Uniform | Storage::Block { .. } | Storage::Input => reach.uses(&global.name),
        _ => false,
    };
    for global in reach.shader.globals.iter().filter(is_shared) {
        numbers = numbers.saturating_add(global.ty.components());
        let (limit, what) = if numbers > limits::INTERFACE_NUMBERS {
            (limits::INTERFACE_NUMBERS, "numbers in its uniforms, inputs and outputs")
        } else {
            bindings += u64::from(match global.storage {
                Storage::Block { .. } => global.ty.length().unwrap_or(1),
                _ => types::count_samplers(&global.ty),
            });
            if bindings <= limits::STAGE_BINDINGS {
                continue;
            }
            (limits::STAGE_BINDINGS, "samplers and uniform blocks")
        };
        let message = format!("with `{}`, this stage has more than {limit} {what}", global.name);
        return Err(Box::new(Problem::new(Code::Limit, reach.shader.place(global, global.span), message)));
    }
    Ok(())
}

/// An attribute with no location of its own takes the first that are free.
fn attributes(vertex: &Reach) -> Vec<Attribute> {
    let inputs = || vertex.globals().filter(|global| global.storage == Storage::Input);
    let columns = |global: &Global| u32::from(types::shape(&global.ty).1);
    let mut taken: Vec<_> = inputs().filter_map(|it| it.location.map(|at| at..at + columns(it))).collect();
    let describe = |global: &Declared<Global>| {
        let locations = columns(global);
        let location = global.location.unwrap_or_else(|| {
            let mut at = 0;
            while let Some(other) = taken.iter().find(|other| other.start < at + locations && at < other.end) {
                at = other.end;
            }
            taken.push(at..at + locations);
            at
        });
        let (scalar, _, rows) = types::shape(&global.ty);
        let formats = match scalar {
            Scalar::Float => ["float32", "float32x2", "float32x3", "float32x4"],
            Scalar::Int => ["sint32", "sint32x2", "sint32x3", "sint32x4"],
            Scalar::Uint | Scalar::Bool => ["uint32", "uint32x2", "uint32x3", "uint32x4"],
        };
        let (name, ty) = (global.name.to_string(), std140::value_type(&global.ty));
        Attribute { name, ty, location, locations, format: formats[usize::from(rows) - 1] }
    };
    inputs().map(describe).collect()
}

fn buffer(binding: u32, size: u32, visibility: Visibility) -> Buffer {
    Buffer { group: BUFFER_GROUP, binding, size, visibility }
}

fn element_name(name: &str, index: Option<u32>) -> String {
    index.map_or_else(|| name.to_owned(), |index| format!("{name}[{index}]"))
}

fn fetched_texture(name: &str, ty: glsl::Sampler) -> Texture {
    Texture {
        name: name.to_owned(),
        ty: Type::Sampler(ty).to_string(),
        group: TEXTURE_GROUP,
        binding: 0,
        view_dimension: match ty.dimension {
            Dimension::D2 => ViewDimension::D2,
            Dimension::D2Array => ViewDimension::D2Array,
            Dimension::D3 => ViewDimension::D3,
            Dimension::Cube => ViewDimension::Cube,
        },
        sample_type: match ty.scalar {
            _ if ty.shadow => SampleType::Depth,
            Scalar::Int => SampleType::Sint,
            Scalar::Uint => SampleType::Uint,
            _ => SampleType::UnfilterableFloat,
        },
        sampler: None,
        visibility: Visibility::default(),
    }
}

fn add_sampler(texture: &mut Texture) {
    let ty = match texture.sample_type {
        SampleType::Depth => SamplerType::Comparison,
        SampleType::Sint | SampleType::Uint => SamplerType::NonFiltering,
        SampleType::Float | SampleType::UnfilterableFloat => {
            texture.sample_type = SampleType::Float;
            SamplerType::Filtering
        }
    };
    texture.sampler = Some(Sampler { binding: 0, ty });
}

fn number_bindings(textures: &mut [Texture]) {
    let bindings = textures.iter_mut().flat_map(|Texture { binding, sampler, .. }| {
        std::iter::once(binding).chain(sampler.as_mut().map(|sampler| &mut sampler.binding))
    });
    bindings.zip(0..).for_each(|(binding, number)| *binding = number);
}
