//! The textures of one frame, each made when it is first used, and the copies into and out of them.

use rustc_hash::FxHashMap;

use super::{Gpu, fault};
use crate::base::diagnostic::Result;
use crate::lower::interface::ViewDimension;
use crate::render::frame::{Rect, Surface, Texture, TextureId};

pub(super) struct Textures<'a> {
    gpu: &'a Gpu,
    described: &'a [Texture],
    made: FxHashMap<TextureId, wgpu::Texture>,
    blanks: FxHashMap<Texture, wgpu::Texture>,
}

impl<'a> Textures<'a> {
    pub fn new(gpu: &'a Gpu, described: &'a [Texture]) -> Self {
        Textures { gpu, described, made: FxHashMap::default(), blanks: FxHashMap::default() }
    }

    pub fn describe(&self, id: TextureId) -> &'a Texture {
        &self.described[id.0]
    }

    pub fn size(&self, surface: Surface) -> [u32; 2] {
        self.describe(surface.texture).size_at(surface.level)
    }

    /// Whether the adapter can blend the texels of this texture.
    pub fn is_filterable(&self, id: TextureId) -> bool {
        let sample_type = self.describe(id).format.sample_type(None, Some(self.gpu.device.features()));
        sample_type == Some(wgpu::TextureSampleType::Float { filterable: true })
    }

    /// A whole texture, for a shader to read.
    pub fn view(&mut self, id: TextureId) -> wgpu::TextureView {
        let texture = self.describe(id);
        whole(&self.get(id), texture)
    }

    /// One texel of zeros.
    pub fn blank(&mut self, format: wgpu::TextureFormat, dimension: ViewDimension) -> wgpu::TextureView {
        let layers = if dimension == ViewDimension::Cube { 6 } else { 1 };
        let texture = Texture { dimension, layers, ..Texture::flat(format, [1, 1]) };
        whole(self.blanks.entry(texture).or_insert_with(|| create(self.gpu, &texture)), &texture)
    }

    /// One image, to draw into or to read. That of a 3D texture is completed by [`Textures::depth_slice`].
    pub fn surface(&mut self, surface: Surface) -> wgpu::TextureView {
        let is_layer = self.depth_slice(surface).is_none();
        self.get(surface.texture).create_view(&wgpu::TextureViewDescriptor {
            dimension: is_layer.then_some(wgpu::TextureViewDimension::D2),
            base_mip_level: surface.level,
            mip_level_count: Some(1),
            base_array_layer: if is_layer { surface.layer } else { 0 },
            array_layer_count: Some(1),
            ..Default::default()
        })
    }

    pub fn depth_slice(&self, surface: Surface) -> Option<u32> {
        (self.describe(surface.texture).dimension == ViewDimension::D3).then_some(surface.layer)
    }

    pub fn write(&mut self, encoder: &mut wgpu::CommandEncoder, to: Surface, area: Rect, texels: &[u8]) -> Result<()> {
        let format = self.describe(to.texture).format;
        let row = (area.width * format.block_copy_size(None).unwrap_or(0)) as usize;
        if texels.is_empty() || texels.len() != row * area.height as usize {
            let Rect { width, height, .. } = area;
            return Err(fault(format!("{} bytes do not fill {width} by {height} texels of {format:?}", texels.len())));
        }
        let stride = padded(row as u32);
        let mut rows = vec![0; stride as usize * area.height as usize];
        for (to, from) in rows.chunks_exact_mut(stride as usize).zip(texels.chunks_exact(row)) {
            to[..row].copy_from_slice(from);
        }
        let buffer = self.gpu.buffer(wgpu::BufferUsages::COPY_SRC, &rows)?;
        let texture = self.get(to.texture);
        let destination = corner(&texture, to, [area.x as u32, area.y as u32]);
        encoder.copy_buffer_to_texture(in_rows(&buffer, stride), destination, extent([area.width, area.height]));
        Ok(())
    }

    pub fn copy(&mut self, encoder: &mut wgpu::CommandEncoder, from: Surface, to: Surface) {
        let (source, destination) = (self.get(from.texture), self.get(to.texture));
        let size = extent(self.size(from));
        encoder.copy_texture_to_texture(corner(&source, from, [0, 0]), corner(&destination, to, [0, 0]), size);
    }

    /// Copies a surface of four bytes a texel to a buffer that can be mapped. Its rows are padded.
    pub fn read(&mut self, encoder: &mut wgpu::CommandEncoder, from: Surface) -> wgpu::Buffer {
        let size = self.size(from);
        let stride = padded(size[0] * 4);
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(size[1]),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let texture = self.get(from.texture);
        encoder.copy_texture_to_buffer(corner(&texture, from, [0, 0]), in_rows(&buffer, stride), extent(size));
        buffer
    }

    fn get(&mut self, id: TextureId) -> wgpu::Texture {
        self.made.entry(id).or_insert_with(|| create(self.gpu, &self.described[id.0])).clone()
    }
}

pub(super) fn view_dimension(dimension: ViewDimension) -> wgpu::TextureViewDimension {
    match dimension {
        ViewDimension::D2 => wgpu::TextureViewDimension::D2,
        ViewDimension::D2Array => wgpu::TextureViewDimension::D2Array,
        ViewDimension::D3 => wgpu::TextureViewDimension::D3,
        ViewDimension::Cube => wgpu::TextureViewDimension::Cube,
    }
}

fn create(gpu: &Gpu, texture: &Texture) -> wgpu::Texture {
    use wgpu::TextureUsages as Usages;
    let wanted = Usages::COPY_SRC | Usages::COPY_DST | Usages::TEXTURE_BINDING | Usages::RENDER_ATTACHMENT;
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { depth_or_array_layers: texture.layers, ..extent(texture.size) },
        mip_level_count: texture.levels,
        sample_count: texture.samples,
        dimension: view_dimension(texture.dimension).compatible_texture_dimension(),
        format: texture.format,
        usage: wanted & texture.format.guaranteed_format_features(gpu.device.features()).allowed_usages,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn whole(made: &wgpu::Texture, texture: &Texture) -> wgpu::TextureView {
    let aspect =
        if texture.format.has_depth_aspect() { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All };
    let dimension = Some(view_dimension(texture.dimension));
    made.create_view(&wgpu::TextureViewDescriptor { dimension, aspect, ..Default::default() })
}

fn corner(texture: &wgpu::Texture, surface: Surface, [x, y]: [u32; 2]) -> wgpu::TexelCopyTextureInfo<'_> {
    let origin = wgpu::Origin3d { x, y, z: surface.layer };
    wgpu::TexelCopyTextureInfo { mip_level: surface.level, origin, ..texture.as_image_copy() }
}

fn in_rows(buffer: &wgpu::Buffer, stride: u32) -> wgpu::TexelCopyBufferInfo<'_> {
    wgpu::TexelCopyBufferInfo {
        buffer,
        layout: wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() },
    }
}

fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn padded(row: u32) -> u32 {
    row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}
