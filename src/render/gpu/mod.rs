//! The executor: draws frames with wgpu.
//!
//! Every program is drawn with [`Viewport::flip_y`](crate::lower::interface::Viewport), so textures lie in
//! memory as they do in WebGL and a frame's rectangles need no conversion. Only windings are reversed, and
//! the rows of the finished picture.

mod bindings;
mod fill;
mod pipeline;
mod replay;
#[cfg(test)]
mod tests;
mod textures;
mod vertices;

use std::sync::{LazyLock, Mutex, mpsc};

use image::RgbaImage;
use pollster::block_on;

use super::frame::{Frame, Texture};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::limits;
use pipeline::Pipelines;
use replay::Replay;

/// Draws frames, from any number of threads, and keeps the pipelines that it has made.
pub struct Executor {
    gpu: &'static Gpu,
    pipelines: Pipelines,
}

impl Executor {
    /// Fails with `no-adapter`. The first call in a process opens the device.
    pub fn new() -> Result<Executor> {
        // One device serves the process: each costs hundreds of megabytes of address space, and dropping
        // one that is stuck in a shader never returns.
        static GPU: LazyLock<Result<Gpu>> = LazyLock::new(Gpu::open);
        Ok(Executor { gpu: GPU.as_ref().map_err(Error::clone)?, pipelines: Pipelines::default() })
    }

    /// Such as `llvmpipe (LLVM 15.0.6, 256 bits) through vulkan`.
    pub fn adapter(&self) -> &str {
        &self.gpu.name
    }

    pub fn draw(&self, frame: &Frame) -> Result<RgbaImage> {
        if frame.textures.iter().map(Texture::bytes).sum::<f64>() > limits::TEXTURE_MEMORY as f64 {
            let most = limits::TEXTURE_MEMORY >> 20;
            let message = format!("the scene's textures and shadow maps take more than the limit of {most} MiB");
            return Err(Diagnostic::new(Code::Limit, message).into());
        }
        let gpu = self.gpu;
        let (commands, buffer) = gpu.catch(|| Replay::record(gpu, &self.pipelines, frame))?;
        let rows = gpu.catch(|| gpu.run(commands, &buffer))?;
        let [width, height] = frame.textures[frame.canvas.colors[0].texture.0].size;
        let rows = rows.rchunks_exact(rows.len() / height as usize);
        let mut pixels = rows.map(|row| &row[..width as usize * 4]).collect::<Vec<_>>().concat();
        if frame.opaque {
            pixels.iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
        }
        Ok(RgbaImage::from_raw(width, height, pixels).expect("every row is whole"))
    }
}

struct Gpu {
    name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Whether a frame has run out of time. It is held while one is drawn, so that each has its own time.
    stuck: Mutex<bool>,
}

impl Gpu {
    fn open() -> Result<Gpu> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        settings.flags = wgpu::InstanceFlags::empty();
        let instance = wgpu::Instance::new(settings.with_env());
        let power_preference = wgpu::PowerPreference::from_env().unwrap_or_default();
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = block_on(instance.request_adapter(&options)).map_err(no_adapter)?;
        let info = adapter.get_info();

        let mut wanted = wgpu::Features::FLOAT32_FILTERABLE
            | wgpu::Features::FLOAT32_BLENDABLE
            | wgpu::Features::DEPTH32FLOAT_STENCIL8
            | wgpu::Features::RG11B10UFLOAT_RENDERABLE
            | wgpu::Features::CLIP_DISTANCES;
        wanted.set(wgpu::Features::PASSTHROUGH_SHADERS, info.backend == wgpu::Backend::Vulkan);
        let descriptor = wgpu::DeviceDescriptor {
            required_features: wanted & adapter.features(),
            // The defaults allow fewer attributes, varyings and textures than WebGL 2 does.
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(no_adapter)?;
        Ok(Gpu { name: format!("{} through {}", info.name, info.backend), device, queue, stuck: Mutex::new(false) })
    }

    /// Returns what wgpu would otherwise panic over.
    fn catch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::OutOfMemory, wgpu::ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        match errors.first() {
            Some(error) => {
                let fault = Diagnostic::new(Code::Render, format!("{} cannot draw this scene", self.name));
                Err(fault.note(error.to_string().trim_end()).into())
            }
            None => result,
        }
    }

    /// Runs the commands, and reads the buffer that they fill.
    fn run(&self, commands: wgpu::CommandBuffer, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
        let mut stuck = self.stuck.lock().unwrap();
        if *stuck {
            return Err(fault("the adapter is still busy with a scene that ran out of time"));
        }
        let submission_index = self.queue.submit([commands]);
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
        let wait = wgpu::PollType::Wait { submission_index, timeout: Some(limits::DRAW_TIME) };
        if let Err(wgpu::PollError::Timeout) = self.device.poll(wait) {
            *stuck = true;
            let message = format!("drawing takes longer than the limit of {} seconds", limits::DRAW_TIME.as_secs());
            return Err(Diagnostic::new(Code::Limit, message).into());
        }
        let view = mapped.recv().ok().and_then(|mapped| mapped.ok().and_then(|()| buffer.get_mapped_range(..).ok()));
        view.map(|view| view.to_vec()).ok_or_else(|| fault("the adapter was lost while it drew the scene"))
    }

    fn buffer(&self, usage: wgpu::BufferUsages, contents: &[u8]) -> Result<wgpu::Buffer> {
        let most = self.device.limits().max_buffer_size;
        if contents.len() as u64 > most {
            let message = format!("the scene needs a buffer above the adapter's limit of {} MiB", most >> 20);
            return Err(Diagnostic::new(Code::Limit, message).into());
        }
        let size = contents.len() as u64;
        let usage = usage | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        let buffer = self.device.create_buffer(&descriptor);
        self.queue.write_buffer(&buffer, 0, contents);
        Ok(buffer)
    }
}

fn no_adapter(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::NoAdapter, "there is no graphics adapter to draw with")
        .note(cause.to_string())
        .help("no GPU is needed: install lavapipe, Mesa's software Vulkan driver")
        .help("on Debian and Ubuntu: `apt install mesa-vulkan-drivers libvulkan1`")
        .help("on Fedora: `dnf install mesa-vulkan-drivers`; on Arch: `pacman -S vulkan-swrast`")
}

fn fault(message: impl Into<String>) -> Error {
    Diagnostic::new(Code::Render, message).into()
}
