//! A frame: all that a library draws for one scene, as plain data.
//!
//! Everything here keeps WebGL's conventions. Row 0 of a texture or target is its bottom row, rectangles
//! start at the bottom left, and windings are as GL sees them. Steps happen in order, as GL calls do.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Translated;
use crate::lower::interface::ViewDimension;

/// The textures of a frame and the steps that fill them.
#[derive(Clone, Debug)]
pub struct Frame {
    pub textures: Vec<Texture>,
    pub steps: Vec<Step>,
    /// Where the picture ends up: `Rgba8Unorm`, with depth and stencil.
    pub canvas: Target,
    /// Whether the canvas has no alpha channel, so that the picture's alpha is 255 whatever was drawn.
    pub opaque: bool,
}

impl Frame {
    /// A frame with only a canvas.
    pub fn new(size: [u32; 2]) -> Frame {
        let mut frame = Frame { textures: Vec::new(), steps: Vec::new(), canvas: Target::default(), opaque: false };
        let color = frame.add(Texture::flat(wgpu::TextureFormat::Rgba8Unorm, size));
        let depth = frame.add(Texture::flat(wgpu::TextureFormat::Depth24PlusStencil8, size));
        frame.canvas = Target { colors: vec![color.into()], depth: Some(depth.into()) };
        frame
    }

    pub fn add(&mut self, texture: Texture) -> TextureId {
        self.textures.push(texture);
        TextureId(self.textures.len() - 1)
    }
}

/// An index into [`Frame::textures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureId(pub usize);

/// A texture or a renderbuffer. It starts as zeros. It may be changed until the frame is drawn, so that a
/// recorder can add levels when it learns of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    pub format: wgpu::TextureFormat,
    pub dimension: ViewDimension,
    pub size: [u32; 2],
    /// One for a plain texture, six for a cube, and the depth of a 3D texture.
    pub layers: u32,
    pub levels: u32,
    /// One or four.
    pub samples: u32,
}

impl Texture {
    /// A 2D texture with one level.
    pub fn flat(format: wgpu::TextureFormat, size: [u32; 2]) -> Texture {
        Texture { format, dimension: ViewDimension::D2, size, layers: 1, levels: 1, samples: 1 }
    }

    /// The same texture with every level, down to one texel.
    pub fn with_mipmaps(self) -> Texture {
        let depth = if self.dimension == ViewDimension::D3 { self.layers } else { 1 };
        Texture { levels: self.size[0].max(self.size[1]).max(depth).max(1).ilog2() + 1, ..self }
    }

    /// About how much memory its first level takes.
    pub fn bytes(&self) -> f64 {
        let texel = self.format.block_copy_size(None).unwrap_or(4);
        [self.size[0], self.size[1], self.layers, self.samples, texel].into_iter().map(f64::from).product()
    }

    pub fn size_at(&self, level: u32) -> [u32; 2] {
        self.size.map(|side| side.unbounded_shr(level).max(1))
    }
}

/// One image of a texture. A cube's layers are its faces in GL's order: +X, -X, +Y, -Y, +Z, -Z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    pub texture: TextureId,
    pub level: u32,
    pub layer: u32,
}

impl From<TextureId> for Surface {
    fn from(texture: TextureId) -> Surface {
        Surface { texture, level: 0, layer: 0 }
    }
}

/// A framebuffer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// By output location.
    pub colors: Vec<Surface>,
    /// Depth, and stencil if its format has it.
    pub depth: Option<Surface>,
}

/// A rectangle of pixels. A viewport or scissor may reach outside its target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
}

impl From<[u32; 2]> for Rect {
    fn from([width, height]: [u32; 2]) -> Rect {
        Rect { x: 0, y: 0, width, height }
    }
}

#[derive(Clone, Debug)]
pub enum Step {
    /// Stores texels in the texture's own format, bottom row first, with no padding.
    Write {
        to: Surface,
        area: Rect,
        texels: Arc<[u8]>,
    },
    /// Fills every level of every layer from level 0.
    GenerateMipmaps(TextureId),
    /// Copies a whole surface to one of the same size and format, and resolves it if it is multisampled.
    Copy {
        from: Surface,
        to: Surface,
    },
    Clear(Clear),
    Draw(Box<Draw>),
}

/// Clears those parts of a target for which there is a value.
#[derive(Clone, Debug, Default)]
pub struct Clear {
    pub target: Target,
    pub scissor: Option<Rect>,
    pub color: Option<[f64; 4]>,
    pub depth: Option<f32>,
    pub stencil: Option<u32>,
}

/// One draw call. Inputs go by the names in the program's interface, and those it lacks are ignored.
#[derive(Clone, Debug)]
pub struct Draw {
    pub program: Arc<Translated>,
    pub target: Target,
    pub viewport: Rect,
    pub scissor: Option<Rect>,
    pub state: State,
    pub primitive: Primitive,
    pub indices: Option<Arc<[u32]>>,
    /// A run of `indices`, or of the vertices if there are none.
    pub range: Range<u32>,
    pub instances: u32,
    /// One that is missing is (0, 0, 0, 1).
    pub attributes: FxHashMap<String, Attribute>,
    /// Flat and column by column, for the members of uniform blocks too. One that is missing is zero.
    pub uniforms: FxHashMap<String, Vec<f64>>,
    /// One that is missing reads as zeros.
    pub textures: FxHashMap<String, (TextureId, Sampler)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Points,
    Lines,
    LineStrip,
    LineLoop,
    Triangles,
    TriangleStrip,
    TriangleFan,
}

/// The numbers of one attribute, which are converted to the type that the program declares.
///
/// Element `i` is the `width` numbers from `offset + i * stride` on. A matrix is one element, column by
/// column. A vector that is too short is completed from (0, 0, 0, 1).
#[derive(Clone, Debug)]
pub struct Attribute {
    pub values: Arc<[f64]>,
    pub offset: usize,
    /// Zero for a constant.
    pub stride: usize,
    pub width: usize,
    pub per_instance: bool,
}

/// The fixed-function state of a draw. The default is that of an opaque, two-sided material.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub cull: Option<wgpu::Face>,
    pub front: wgpu::FrontFace,
    pub blend: Option<wgpu::BlendState>,
    /// The bits of each `f32` of `gl.blendColor`.
    pub blend_color: [u32; 4],
    pub color_mask: wgpu::ColorWrites,
    /// `Always`, with no `depth_write`, where the test is disabled.
    pub depth_test: wgpu::CompareFunction,
    pub depth_write: bool,
    /// `gl.polygonOffset`: `slope_scale` is its factor and `constant` its units.
    pub polygon_offset: wgpu::DepthBiasState,
    pub stencil: wgpu::StencilState,
    pub stencil_reference: u32,
}

impl Default for State {
    fn default() -> State {
        State {
            cull: None,
            front: wgpu::FrontFace::Ccw,
            blend: None,
            blend_color: [0; 4],
            color_mask: wgpu::ColorWrites::ALL,
            depth_test: wgpu::CompareFunction::LessEqual,
            depth_write: true,
            polygon_offset: wgpu::DepthBiasState::default(),
            stencil: wgpu::StencilState::default(),
            stencil_reference: 0,
        }
    }
}

/// How a texture is read. The default is nearest, clamped, from level 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [wgpu::AddressMode; 3],
    pub magnify: wgpu::FilterMode,
    pub minify: wgpu::FilterMode,
    /// `None` reads level 0 alone.
    pub mipmaps: Option<wgpu::MipmapFilterMode>,
    /// Used by a shadow sampler.
    pub compare: Option<wgpu::CompareFunction>,
    /// Zero or one for none.
    pub anisotropy: u16,
}
