//! Binds a draw's uniforms and textures where the program's interface says.

use super::textures::{Textures, view_dimension};
use super::{Gpu, fault};
use crate::base::diagnostic::Result;
use crate::lower::interface::{self, Buffer, Interface, SampleType, SamplerType, Uniform, Viewport, Visibility};
use crate::render::frame::{Draw, Sampler};

/// For each of the program's textures, whether what the draw binds there can be filtered.
///
/// GLSL has one `sampler2D` for colours, 32-bit floats and depths, where WebGPU's layouts tell them apart.
pub(super) fn filterable(draw: &Draw, textures: &Textures) -> Result<Vec<bool>> {
    let check = |declared: &interface::Texture| {
        let Some(&(id, _)) = draw.textures.get(&declared.name) else { return Ok(true) };
        let bound = textures.describe(id);
        let holds = bound.format.sample_type(Some(wgpu::TextureAspect::DepthOnly), None);
        let fits = match (declared.sample_type, holds) {
            (SampleType::Float | SampleType::UnfilterableFloat, Some(wgpu::TextureSampleType::Depth)) => true,
            (wanted, Some(wgpu::TextureSampleType::Float { .. })) => {
                matches!(wanted, SampleType::Float | SampleType::UnfilterableFloat)
            }
            (wanted, holds) => Some(sample_type(wanted, false)) == holds,
        };
        if !fits || bound.dimension != declared.view_dimension {
            let (name, ty, dimension) = (&declared.name, &declared.ty, bound.dimension);
            let message =
                format!("`{name}` is a `{ty}`, which cannot read a {dimension:?} texture of {:?}", bound.format);
            return Err(fault(message));
        }
        Ok(textures.is_filterable(id))
    };
    draw.program.interface.textures.iter().map(check).collect()
}

/// The layouts of the group of buffers and the group of textures.
pub(super) fn layouts(device: &wgpu::Device, interface: &Interface, filterable: &[bool]) -> [wgpu::BindGroupLayout; 2] {
    let entry = |binding, Visibility { vertex, fragment }, ty| {
        let mut visibility = wgpu::ShaderStages::NONE;
        visibility.set(wgpu::ShaderStages::VERTEX, vertex);
        visibility.set(wgpu::ShaderStages::FRAGMENT, fragment);
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    };
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let buffers = buffers(interface).map(|(buffer, _)| entry(buffer.binding, buffer.visibility, ty)).collect();

    let mut textures = Vec::new();
    for (texture, &filterable) in interface.textures.iter().zip(filterable) {
        let ty = wgpu::BindingType::Texture {
            sample_type: sample_type(texture.sample_type, filterable),
            view_dimension: view_dimension(texture.view_dimension),
            multisampled: false,
        };
        textures.push(entry(texture.binding, texture.visibility, ty));
        textures.extend(texture.sampler.map(|sampler| {
            entry(sampler.binding, texture.visibility, wgpu::BindingType::Sampler(sampler_type(sampler.ty, filterable)))
        }));
    }
    [buffers, textures].map(|entries| {
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    })
}

/// The groups that match [`layouts`].
pub(super) fn groups(
    gpu: &Gpu,
    textures: &mut Textures,
    draw: &Draw,
    layouts: &[wgpu::BindGroupLayout; 2],
    quads: bool,
) -> Result<[wgpu::BindGroup; 2]> {
    let interface = &draw.program.interface;
    let mut filled = Vec::new();
    for (buffer, uniforms) in buffers(interface) {
        let mut bytes = vec![0; buffer.size.next_multiple_of(16) as usize];
        if *buffer == interface.uniform_buffer {
            let size = [draw.viewport.width, draw.viewport.height];
            let point_viewport = size.map(|side| if quads { side as f32 } else { 0.0 });
            Viewport { point_viewport, height: 0.0, flip_y: true }.write(&mut bytes);
        }
        for uniform in uniforms {
            uniform.write(&mut bytes, draw.uniforms.get(&uniform.name).map_or(&[], Vec::as_slice));
        }
        filled.push((buffer.binding, gpu.buffer(wgpu::BufferUsages::UNIFORM, &bytes)?));
    }

    let (mut views, mut samplers) = (Vec::new(), Vec::new());
    for declared in &interface.textures {
        let (view, settings, filterable) = match draw.textures.get(&declared.name) {
            Some(&(id, settings)) => (textures.view(id), settings, textures.is_filterable(id)),
            None => {
                (textures.blank(blank_format(declared.sample_type), declared.view_dimension), Sampler::default(), true)
            }
        };
        views.push((declared.binding, view));
        samplers.extend(declared.sampler.map(|declared| {
            (declared.binding, gpu.device.create_sampler(&sampler(settings, sampler_type(declared.ty, filterable))))
        }));
    }

    let group = |layout, resources: &mut dyn Iterator<Item = (u32, wgpu::BindingResource)>| {
        let entries: Vec<_> = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    };
    let views = views.iter().map(|(binding, view)| (*binding, wgpu::BindingResource::TextureView(view)));
    let samplers = samplers.iter().map(|(binding, sampler)| (*binding, wgpu::BindingResource::Sampler(sampler)));
    Ok([
        group(&layouts[0], &mut filled.iter().map(|(binding, buffer)| (*binding, buffer.as_entire_binding()))),
        group(&layouts[1], &mut views.chain(samplers)),
    ])
}

fn buffers(interface: &Interface) -> impl Iterator<Item = (&Buffer, &[Uniform])> {
    let blocks = interface.uniform_blocks.iter().map(|block| (&block.buffer, &block.uniforms[..]));
    std::iter::once((&interface.uniform_buffer, &interface.uniforms[..])).chain(blocks)
}

fn sample_type(declared: SampleType, filterable: bool) -> wgpu::TextureSampleType {
    match declared {
        SampleType::Float | SampleType::UnfilterableFloat => wgpu::TextureSampleType::Float { filterable },
        SampleType::Depth => wgpu::TextureSampleType::Depth,
        SampleType::Sint => wgpu::TextureSampleType::Sint,
        SampleType::Uint => wgpu::TextureSampleType::Uint,
    }
}

fn sampler_type(declared: SamplerType, filterable: bool) -> wgpu::SamplerBindingType {
    match declared {
        SamplerType::Comparison => wgpu::SamplerBindingType::Comparison,
        SamplerType::Filtering if filterable => wgpu::SamplerBindingType::Filtering,
        SamplerType::Filtering | SamplerType::NonFiltering => wgpu::SamplerBindingType::NonFiltering,
    }
}

fn blank_format(declared: SampleType) -> wgpu::TextureFormat {
    match declared {
        SampleType::Float | SampleType::UnfilterableFloat => wgpu::TextureFormat::Rgba8Unorm,
        SampleType::Depth => wgpu::TextureFormat::Depth16Unorm,
        SampleType::Sint => wgpu::TextureFormat::Rgba8Sint,
        SampleType::Uint => wgpu::TextureFormat::Rgba8Uint,
    }
}

fn sampler(settings: Sampler, ty: wgpu::SamplerBindingType) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v, address_mode_w] = settings.wrap;
    let mut sampler = wgpu::SamplerDescriptor { address_mode_u, address_mode_v, address_mode_w, ..Default::default() };
    if settings.mipmaps.is_none() {
        // A limit of zero would also make every read a magnification. This one still rounds to level 0.
        sampler.lod_max_clamp = 0.25;
    }
    if ty == wgpu::SamplerBindingType::Comparison {
        sampler.compare = Some(settings.compare.unwrap_or(wgpu::CompareFunction::LessEqual));
    }
    if ty != wgpu::SamplerBindingType::NonFiltering {
        (sampler.mag_filter, sampler.min_filter) = (settings.magnify, settings.minify);
        sampler.mipmap_filter = settings.mipmaps.unwrap_or_default();
        let linear = (wgpu::FilterMode::Linear, wgpu::FilterMode::Linear, wgpu::MipmapFilterMode::Linear);
        if (sampler.mag_filter, sampler.min_filter, sampler.mipmap_filter) == linear {
            sampler.anisotropy_clamp = settings.anisotropy.max(1);
        }
    }
    sampler
}
