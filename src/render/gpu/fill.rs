//! The two things that GL does and WebGPU leaves to a shader: making mipmaps, and clearing part of a target.

use super::replay::Replay;
use super::{fault, pipeline};
use crate::base::diagnostic::Result;
use crate::lower::interface::ViewDimension;
use crate::render::frame::{Clear, Rect, State, Surface, Target, TextureId};

const SHADERS: &str = "
struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2(index & 2, (index << 1) & 2));
    return Corner(vec4(uv * vec2(2, -2) + vec2(-1, 1), 0, 1), uv);
}

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@fragment fn halve(corner: Corner) -> @location(0) vec4f { return textureSampleLevel(larger, linear, corner.uv, 0); }

@group(0) @binding(0) var<uniform> color: vec4f;
@fragment fn clear() -> @location(0) vec4f { return color; }
";

/// What a pipeline that covers its whole viewport is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cover {
    entry_point: &'static str,
    color: Option<wgpu::TextureFormat>,
    depth_stencil: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Replay<'_> {
    pub fn generate_mipmaps(&mut self, texture: TextureId) -> Result<()> {
        let described = self.textures.describe(texture);
        if described.dimension == ViewDimension::D3 {
            return Err(fault("mipmaps cannot be made for a 3D texture"));
        }
        let cover = Cover { entry_point: "halve", color: Some(described.format), depth_stencil: None, samples: 1 };
        let linear = wgpu::SamplerDescriptor {
            min_filter: wgpu::FilterMode::Linear,
            mag_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let linear = self.gpu.device.create_sampler(&linear);
        for layer in 0..described.layers {
            for level in 1..described.levels {
                let larger = self.textures.surface(Surface { texture, level: level - 1, layer });
                let target = Target { colors: vec![Surface { texture, level, layer }], depth: None };
                let resources =
                    vec![wgpu::BindingResource::TextureView(&larger), wgpu::BindingResource::Sampler(&linear)];
                self.prepare(&cover, resources, &target, described.size_at(level).into(), 0.0)?.draw(0..3, 0..1);
            }
        }
        Ok(())
    }

    pub fn clear_area(&mut self, clear: &Clear, area: Rect) -> Result<()> {
        let color = clear.color.unwrap_or_default().map(|channel| channel as f32);
        let color = self.gpu.buffer(wgpu::BufferUsages::UNIFORM, bytemuck::bytes_of(&color))?;
        let replace = wgpu::StencilFaceState { pass_op: wgpu::StencilOperation::Replace, ..Default::default() };
        let write_mask = if clear.stencil.is_some() { !0 } else { 0 };
        let state = State {
            depth_test: wgpu::CompareFunction::Always,
            depth_write: clear.depth.is_some(),
            stencil: wgpu::StencilState { front: replace, back: replace, read_mask: !0, write_mask },
            ..State::default()
        };
        let colors = if clear.color.is_some() { &clear.target.colors[..] } else { &[] };
        for &surface in colors.iter().chain(&clear.target.depth) {
            let described = self.textures.describe(surface.texture);
            let mut cover =
                Cover { entry_point: "clear", color: None, depth_stencil: None, samples: described.samples };
            let target = if described.format.is_depth_stencil_format() {
                cover.depth_stencil = Some(pipeline::depth_stencil(described.format, &state, false));
                Target { colors: Vec::new(), depth: Some(surface) }
            } else {
                cover.color = Some(described.format);
                Target { colors: vec![surface], depth: None }
            };
            let depth = clear.depth.unwrap_or_default().clamp(0.0, 1.0);
            let pass = self.prepare(&cover, vec![color.as_entire_binding()], &target, area, depth)?;
            pass.set_stencil_reference(clear.stencil.unwrap_or_default());
            pass.draw(0..3, 0..1);
        }
        Ok(())
    }

    /// A pass in which three vertices cover `area` at `depth`.
    fn prepare(
        &mut self,
        cover: &Cover,
        resources: Vec<wgpu::BindingResource>,
        target: &Target,
        area: Rect,
        depth: f32,
    ) -> Result<&mut wgpu::RenderPass<'static>> {
        let device = &self.gpu.device;
        let pipeline = self.pipelines.covers.get(cover.clone(), || self.gpu.catch(|| Ok(cover.create(device))))?;
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        let layout = &pipeline.get_bind_group_layout(0);
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        let pass = self.pass(target, area);
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.set_viewport(area.x as f32, area.y as f32, area.width as f32, area.height as f32, depth, depth);
        Ok(pass)
    }
}

impl Cover {
    fn create(&self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(SHADERS.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let targets = &self.color.into_iter().map(|format| Some(format.into())).collect::<Vec<_>>();
        let entry_point = Some(self.entry_point);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: self.depth_stencil.clone(),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
