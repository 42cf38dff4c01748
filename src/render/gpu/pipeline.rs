//! Makes a pipeline for each distinct combination of program, state, vertex layout and target formats.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::bindings;
use super::fill::Cover;
use super::textures::Textures;
use super::vertices::{Geometry, Layout};
use crate::base::diagnostic::Result;
use crate::lower::interface::ENTRY_POINT;
use crate::render::frame::{Draw, State, Surface, Target};
use crate::render::memo::Memo;
use crate::render::{Module, Translated};

#[derive(Default)]
pub(super) struct Pipelines {
    pub programs: Memo<Key, Result<Pipeline>>,
    pub covers: Memo<Cover, Result<wgpu::RenderPipeline>>,
}

#[derive(Clone)]
pub(super) struct Pipeline {
    pub pipeline: wgpu::RenderPipeline,
    pub groups: [wgpu::BindGroupLayout; 2],
}

/// All that a pipeline is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    program: Same,
    /// For each of the program's textures, whether what is bound there can be filtered.
    filterable: Vec<bool>,
    layouts: Vec<Layout>,
    primitive: wgpu::PrimitiveState,
    colors: Vec<Option<wgpu::ColorTargetState>>,
    depth_stencil: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Key {
    pub fn new(draw: &Draw, geometry: &Geometry, textures: &Textures) -> Result<Key> {
        let (state, interface) = (&draw.state, &draw.program.interface);
        let Target { colors, depth } = &draw.target;
        let describe = |surface: &Surface| textures.describe(surface.texture);
        let has_faces = geometry.topology == wgpu::PrimitiveTopology::TriangleList;
        let color = |(location, surface)| {
            let is_written = interface.outputs.iter().any(|output| output.location == location);
            let write_mask = if is_written { state.color_mask } else { wgpu::ColorWrites::empty() };
            let blend = if is_written { state.blend.map(blend) } else { None };
            Some(wgpu::ColorTargetState { format: describe(surface).format, blend, write_mask })
        };
        Ok(Key {
            program: Same(draw.program.clone()),
            filterable: bindings::filterable(draw, textures)?,
            layouts: geometry.layouts.clone(),
            primitive: wgpu::PrimitiveState {
                topology: geometry.topology,
                // Drawing upside down reverses every winding.
                front_face: if state.front == wgpu::FrontFace::Ccw {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: if has_faces { state.cull } else { None },
                ..Default::default()
            },
            colors: (0..).zip(colors).map(color).collect(),
            depth_stencil: depth.map(|surface| depth_stencil(describe(&surface).format, state, has_faces)),
            samples: colors.iter().chain(depth).next().map_or(1, |surface| describe(surface).samples),
        })
    }
}

pub(super) fn create(device: &wgpu::Device, key: &Key) -> Pipeline {
    let Translated { interface, modules } = &*key.program.0;
    let modules = modules.as_ref().map(|module| shader_module(device, module));
    let groups = bindings::layouts(device, interface, &key.filterable);
    let bind_group_layouts = &groups.each_ref().map(Some);
    let layout =
        device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
    let buffers = key.layouts.iter().map(|Layout { stride, step_mode, attributes }| {
        Some(wgpu::VertexBufferLayout { array_stride: *stride, step_mode: *step_mode, attributes })
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&layout),
        vertex: wgpu::VertexState {
            module: &modules.vertex,
            entry_point: Some(ENTRY_POINT),
            compilation_options: Default::default(),
            buffers: &buffers.collect::<Vec<_>>(),
        },
        fragment: Some(wgpu::FragmentState {
            module: &modules.fragment,
            entry_point: Some(ENTRY_POINT),
            compilation_options: Default::default(),
            targets: &key.colors,
        }),
        primitive: key.primitive,
        depth_stencil: key.depth_stencil.clone(),
        multisample: wgpu::MultisampleState { count: key.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    });
    Pipeline { pipeline, groups }
}

fn shader_module(device: &wgpu::Device, module: &Module) -> wgpu::ShaderModule {
    let source = match module {
        Module::Spirv(words) if device.features().contains(wgpu::Features::PASSTHROUGH_SHADERS) => {
            let entry_point = wgpu::PassthroughShaderEntryPoint { name: ENTRY_POINT.into(), workgroup_size: (0, 0, 0) };
            let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
                entry_points: vec![entry_point].into(),
                spirv: Some(words.into()),
                ..Default::default()
            };
            // SAFETY: naga wrote these words from a module that it had validated, with bounds checks and
            // bounded loops, and the pipeline's layout comes from the same module's interface.
            return unsafe { device.create_shader_module_passthrough(descriptor) };
        }
        Module::Spirv(words) => wgpu::ShaderSource::SpirV(words.into()),
        Module::Wgsl(text) => wgpu::ShaderSource::Wgsl(text.into()),
    };
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

/// GL ignores the factors of `min` and `max`, where WebGPU demands that they be one.
fn blend(state: wgpu::BlendState) -> wgpu::BlendState {
    let component = |component: wgpu::BlendComponent| match component.operation {
        operation @ (wgpu::BlendOperation::Min | wgpu::BlendOperation::Max) => {
            wgpu::BlendComponent { src_factor: wgpu::BlendFactor::One, dst_factor: wgpu::BlendFactor::One, operation }
        }
        _ => component,
    };
    wgpu::BlendState { color: component(state.color), alpha: component(state.alpha) }
}

pub(super) fn depth_stencil(format: wgpu::TextureFormat, state: &State, has_faces: bool) -> wgpu::DepthStencilState {
    wgpu::DepthStencilState {
        format,
        depth_write_enabled: format.has_depth_aspect().then_some(state.depth_write),
        depth_compare: format.has_depth_aspect().then_some(state.depth_test),
        stencil: if format.has_stencil_aspect() { state.stencil.clone() } else { Default::default() },
        bias: if has_faces { state.polygon_offset } else { Default::default() },
    }
}

/// A program, compared by identity.
#[derive(Clone)]
struct Same(Arc<Translated>);

impl PartialEq for Same {
    fn eq(&self, other: &Same) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Same {}

impl Hash for Same {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}
