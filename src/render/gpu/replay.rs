//! Turns a frame's steps into commands. A run of steps with one target shares a render pass.

use super::pipeline::{self, Pipelines};
use super::textures::Textures;
use super::vertices::{Buffers, Call};
use super::{Gpu, bindings};
use crate::base::diagnostic::Result;
use crate::render::frame::{Clear, Draw, Frame, Rect, Step, Surface, Target};

pub(super) struct Replay<'a> {
    pub gpu: &'a Gpu,
    pub pipelines: &'a Pipelines,
    pub textures: Textures<'a>,
    buffers: Buffers,
    /// Comes before `encoder`, which it must not outlive.
    pass: Option<(Target, wgpu::RenderPass<'static>)>,
    encoder: wgpu::CommandEncoder,
}

impl<'a> Replay<'a> {
    /// The commands that draw a frame, and the buffer in which they leave the canvas's padded rows.
    pub fn record(
        gpu: &'a Gpu,
        pipelines: &'a Pipelines,
        frame: &'a Frame,
    ) -> Result<(wgpu::CommandBuffer, wgpu::Buffer)> {
        let mut replay = Replay {
            gpu,
            pipelines,
            textures: Textures::new(gpu, &frame.textures),
            buffers: Buffers::default(),
            pass: None,
            encoder: gpu.device.create_command_encoder(&Default::default()),
        };
        for step in &frame.steps {
            match step {
                Step::Write { to, area, texels } => {
                    replay.pass = None;
                    replay.textures.write(&mut replay.encoder, *to, *area, texels)?;
                }
                Step::GenerateMipmaps(texture) => replay.generate_mipmaps(*texture)?,
                Step::Copy { from, to } => replay.copy(*from, *to),
                Step::Clear(clear) => replay.clear(clear)?,
                Step::Draw(draw) => replay.draw(draw)?,
            }
        }
        replay.pass = None;
        let buffer = replay.textures.read(&mut replay.encoder, frame.canvas.colors[0]);
        Ok((replay.encoder.finish(), buffer))
    }

    fn draw(&mut self, draw: &Draw) -> Result<()> {
        let Rect { x, y, width, height } = draw.viewport;
        let has_area = width > 0 && height > 0;
        if !has_area {
            return Ok(());
        }
        let Some(scissor) = self.visible(&draw.target, draw.scissor) else {
            return Ok(());
        };
        let Some(geometry) = self.buffers.geometry(self.gpu, draw)? else { return Ok(()) };
        let key = pipeline::Key::new(draw, &geometry, &self.textures)?;
        let pipeline = self
            .pipelines
            .programs
            .get(key.clone(), || self.gpu.catch(|| Ok(pipeline::create(&self.gpu.device, &key))))?;
        let groups = bindings::groups(self.gpu, &mut self.textures, draw, &pipeline.groups, geometry.call.is_quads())?;

        let pass = self.pass(&draw.target, scissor);
        pass.set_pipeline(&pipeline.pipeline);
        pass.set_viewport(x as f32, y as f32, width as f32, height as f32, 0.0, 1.0);
        pass.set_blend_constant(color(draw.state.blend_color.map(|bits| f32::from_bits(bits).into())));
        pass.set_stencil_reference(draw.state.stencil_reference);
        for (index, group) in (0..).zip(&groups) {
            pass.set_bind_group(index, group, &[]);
        }
        for (slot, buffer) in (0..).zip(&geometry.buffers) {
            pass.set_vertex_buffer(slot, buffer.slice(..));
        }
        match geometry.call {
            Call::Indexed { buffer, count } => {
                pass.set_index_buffer(buffer.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..count, 0, 0..draw.instances);
            }
            Call::Quads(runs) => {
                for instance in 0..draw.instances {
                    runs.iter().for_each(|run| pass.draw(4 * instance..4 * instance + 4, run.clone()));
                }
            }
        }
        Ok(())
    }

    fn clear(&mut self, clear: &Clear) -> Result<()> {
        match self.visible(&clear.target, clear.scissor) {
            Some(area) if Some(area) == self.visible(&clear.target, None) => self.begin(clear, None),
            Some(area) => self.clear_area(clear, area)?,
            None => {}
        }
        Ok(())
    }

    fn copy(&mut self, from: Surface, to: Surface) {
        if self.textures.describe(from.texture).samples > 1 {
            self.begin(&Clear { target: Target { colors: vec![from], depth: None }, ..Clear::default() }, Some(to));
            self.pass = None;
        } else {
            self.pass = None;
            self.textures.copy(&mut self.encoder, from, to);
        }
    }

    /// The part of a target that a scissor leaves, if any.
    fn visible(&self, target: &Target, scissor: Option<Rect>) -> Option<Rect> {
        let size = self.textures.size(*target.colors.first().or(target.depth.as_ref())?);
        let scissor = scissor.unwrap_or(size.into());
        let clip = |start: i32, length: u32, side: u32| {
            let [start, end] = [0, length].map(|reach| (i64::from(start) + i64::from(reach)).clamp(0, side.into()));
            (start < end).then_some((start as i32, (end - start) as u32))
        };
        let ((x, width), (y, height)) =
            clip(scissor.x, scissor.width, size[0]).zip(clip(scissor.y, scissor.height, size[1]))?;
        Some(Rect { x, y, width, height })
    }

    /// The pass that draws into `area` of a target, which must lie within it.
    pub fn pass(&mut self, target: &Target, area: Rect) -> &mut wgpu::RenderPass<'static> {
        if self.pass.as_ref().is_none_or(|(open, _)| open != target) {
            self.begin(&Clear { target: target.clone(), ..Clear::default() }, None);
        }
        let (_, pass) = self.pass.as_mut().expect("a pass has begun");
        pass.set_scissor_rect(area.x as u32, area.y as u32, area.width, area.height);
        pass
    }

    /// Begins a pass by clearing the whole of its target.
    fn begin(&mut self, clear: &Clear, resolve: Option<Surface>) {
        self.pass = None;
        let Target { colors, depth } = &clear.target;
        let resolve = resolve.map(|surface| self.textures.surface(surface));
        let views: Vec<_> = colors.iter().map(|surface| self.textures.surface(*surface)).collect();
        let color_attachments: Vec<_> = std::iter::zip(&views, colors)
            .map(|(view, surface)| {
                let depth_slice = self.textures.depth_slice(*surface);
                let ops = operations(clear.color.map(color));
                Some(wgpu::RenderPassColorAttachment { view, depth_slice, resolve_target: resolve.as_ref(), ops })
            })
            .collect();
        let depth =
            depth.map(|surface| (self.textures.surface(surface), self.textures.describe(surface.texture).format));
        let depth_stencil_attachment = depth.as_ref().map(|(view, format)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: format.has_depth_aspect().then(|| operations(clear.depth.map(|depth| depth.clamp(0.0, 1.0)))),
            stencil_ops: format.has_stencil_aspect().then(|| operations(clear.stencil)),
        });
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &color_attachments,
            depth_stencil_attachment,
            ..Default::default()
        };
        self.pass = Some((clear.target.clone(), self.encoder.begin_render_pass(&descriptor).forget_lifetime()));
    }
}

fn operations<V>(clear: Option<V>) -> wgpu::Operations<V> {
    wgpu::Operations { load: clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear), store: wgpu::StoreOp::Store }
}

fn color([r, g, b, a]: [f64; 4]) -> wgpu::Color {
    wgpu::Color { r, g, b, a }
}
