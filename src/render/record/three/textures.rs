//! WebGL's textures, renderbuffers and framebuffers, kept as the textures and targets of a frame.

use std::collections::BTreeMap;
use std::sync::Arc;

use image::imageops::{FilterType, resize};
use rustc_hash::FxHashMap;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

use super::call::{Argument, Call, Handle};
use super::state::COMPARISONS;
use crate::base::diagnostic::Result;
use crate::lower::interface::ViewDimension;
use crate::render::frame::{Frame, Rect, Sampler, Step, Surface, Target, Texture, TextureId};
use crate::render::scene::Image;

const FORMATS: &[(&str, TextureFormat)] = &[
    ("RGBA8", TextureFormat::Rgba8Unorm),
    // These get an alpha of one when they are written.
    ("RGB", TextureFormat::Rgba8Unorm),
    ("RGB8", TextureFormat::Rgba8Unorm),
    ("SRGB8_ALPHA8", TextureFormat::Rgba8UnormSrgb),
    ("R8", TextureFormat::R8Unorm),
    ("RG8", TextureFormat::Rg8Unorm),
    ("R16F", TextureFormat::R16Float),
    ("RG16F", TextureFormat::Rg16Float),
    ("RGBA16F", TextureFormat::Rgba16Float),
    ("R32F", TextureFormat::R32Float),
    ("RG32F", TextureFormat::Rg32Float),
    ("RGBA32F", TextureFormat::Rgba32Float),
    ("DEPTH_COMPONENT16", TextureFormat::Depth16Unorm),
    ("DEPTH_COMPONENT24", TextureFormat::Depth24Plus),
    ("DEPTH_COMPONENT32F", TextureFormat::Depth32Float),
    ("DEPTH24_STENCIL8", TextureFormat::Depth24PlusStencil8),
    ("DEPTH_STENCIL", TextureFormat::Depth24PlusStencil8),
];

/// The formats that the unsized `RGBA` stands for, by the type of its texels.
const RGBA_FORMATS: &[(&str, TextureFormat)] = &[
    ("UNSIGNED_BYTE", TextureFormat::Rgba8Unorm),
    ("HALF_FLOAT", TextureFormat::Rgba16Float),
    ("HALF_FLOAT_OES", TextureFormat::Rgba16Float),
    ("FLOAT", TextureFormat::Rgba32Float),
];

const DIMENSIONS: &[(&str, ViewDimension)] = &[
    ("TEXTURE_2D", ViewDimension::D2),
    ("TEXTURE_2D_ARRAY", ViewDimension::D2Array),
    ("TEXTURE_3D", ViewDimension::D3),
    ("TEXTURE_CUBE_MAP", ViewDimension::Cube),
];

const WRAPPINGS: &[(&str, AddressMode)] = &[
    ("REPEAT", AddressMode::Repeat),
    ("CLAMP_TO_EDGE", AddressMode::ClampToEdge),
    ("MIRRORED_REPEAT", AddressMode::MirrorRepeat),
];

const FILTERS: &[(&str, (FilterMode, Option<MipmapFilterMode>))] = &[
    ("NEAREST", (FilterMode::Nearest, None)),
    ("LINEAR", (FilterMode::Linear, None)),
    ("NEAREST_MIPMAP_NEAREST", (FilterMode::Nearest, Some(MipmapFilterMode::Nearest))),
    ("LINEAR_MIPMAP_NEAREST", (FilterMode::Linear, Some(MipmapFilterMode::Nearest))),
    ("NEAREST_MIPMAP_LINEAR", (FilterMode::Nearest, Some(MipmapFilterMode::Linear))),
    ("LINEAR_MIPMAP_LINEAR", (FilterMode::Linear, Some(MipmapFilterMode::Linear))),
];

#[derive(Default)]
pub struct Textures {
    images: Vec<Arc<Image>>,
    /// Textures and renderbuffers.
    objects: FxHashMap<Handle, Object>,
    unit: u32,
    bound: FxHashMap<(u32, ViewDimension), Handle>,
    renderbuffer: Handle,
    flip_y: bool,
    premultiply_alpha: bool,
    framebuffers: FxHashMap<Handle, Framebuffer>,
    read_framebuffer: Handle,
    draw_framebuffer: Handle,
}

#[derive(Default)]
struct Object {
    storage: Option<TextureId>,
    /// Whether `texStorage` has settled its levels.
    is_immutable: bool,
    sampler: Sampler,
}

#[derive(Default)]
struct Framebuffer {
    colors: BTreeMap<u32, Attachment>,
    depth: Option<Attachment>,
}

/// Names an object and not its storage, which it may be given later.
#[derive(Clone, Copy)]
struct Attachment {
    object: Handle,
    level: u32,
    layer: u32,
}

impl Textures {
    pub fn new(images: Vec<Arc<Image>>) -> Textures {
        Textures { images, ..Textures::default() }
    }

    /// Carries out a call, and says whether it was one about textures.
    pub fn call(&mut self, call: &Call, frame: &mut Frame) -> Result<bool> {
        match call.method {
            "activeTexture" => self.unit = offset_from(call, 0, "TEXTURE0", 64).unwrap_or_default(),
            "bindTexture" => _ = self.bound.insert((self.unit, call.choose(0, DIMENSIONS)?), call.whole(1)),
            "bindRenderbuffer" => self.renderbuffer = call.whole(1),
            "bindFramebuffer" => {
                if call.name(0) != "READ_FRAMEBUFFER" {
                    self.draw_framebuffer = call.whole(1);
                }
                if call.name(0) != "DRAW_FRAMEBUFFER" {
                    self.read_framebuffer = call.whole(1);
                }
            }
            "pixelStorei" => match call.name(0) {
                "UNPACK_FLIP_Y_WEBGL" => self.flip_y = call.flag(1),
                "UNPACK_PREMULTIPLY_ALPHA_WEBGL" => self.premultiply_alpha = call.flag(1),
                // The rest are about padding, which `write` refuses, and colour profiles, which are not read.
                _ => {}
            },
            "texParameteri" | "texParameterf" => self.set_parameter(call)?,
            "texStorage2D" => self.store(call, frame)?,
            "texImage2D" | "texImage3D" => self.define(call, frame)?,
            "texSubImage2D" => {
                let [width, height] = size_of(call, 4);
                self.write(call, Rect { width, height, ..call.rect(2) }, frame)?;
            }
            "generateMipmap" => {
                let object = self.object(call)?;
                let id = object.storage.ok_or_else(|| call.refuse(" on an empty texture"))?;
                if !object.is_immutable {
                    frame.textures[id.0] = frame.textures[id.0].with_mipmaps();
                }
                frame.steps.push(Step::GenerateMipmaps(id));
            }
            "renderbufferStorage" | "renderbufferStorageMultisample" => {
                let at = call.arguments.len().saturating_sub(3);
                let samples = if at == 2 && call.whole(1) > 0 { 4 } else { 1 };
                let texture = Texture::flat(call.choose(at, FORMATS)?, [call.whole(at + 1), call.whole(at + 2)]);
                self.objects.entry(self.renderbuffer).or_default().storage =
                    Some(frame.add(Texture { samples, ..texture }));
            }
            "framebufferTexture2D" | "framebufferRenderbuffer" => self.attach(call)?,
            // Every attachment is drawn to, which is all that three.js asks for.
            "drawBuffers" => {}
            "blitFramebuffer" => self.blit(call, frame)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// The framebuffer that draws go to.
    pub fn target(&self, call: &Call, frame: &Frame) -> Result<Target> {
        self.resolve(self.draw_framebuffer, call, frame)
    }

    /// What a sampler on a texture unit reads.
    pub fn sampled(&self, unit: u32, dimension: ViewDimension) -> Option<(TextureId, Sampler)> {
        let object = self.objects.get(self.bound.get(&(unit, dimension))?)?;
        Some((object.storage?, object.sampler))
    }

    /// The texture that a call's first argument means.
    fn object(&mut self, call: &Call) -> Result<&mut Object> {
        let handle = self.bound.get(&(self.unit, dimension_of(call)?)).copied().unwrap_or_default();
        Ok(self.objects.entry(handle).or_default())
    }

    fn set_parameter(&mut self, call: &Call) -> Result<()> {
        let sampler = &mut self.object(call)?.sampler;
        match call.name(1) {
            "TEXTURE_WRAP_S" => sampler.wrap[0] = call.choose(2, WRAPPINGS)?,
            "TEXTURE_WRAP_T" => sampler.wrap[1] = call.choose(2, WRAPPINGS)?,
            "TEXTURE_WRAP_R" => sampler.wrap[2] = call.choose(2, WRAPPINGS)?,
            "TEXTURE_MAG_FILTER" => sampler.magnify = call.choose(2, FILTERS)?.0,
            "TEXTURE_MIN_FILTER" => (sampler.minify, sampler.mipmaps) = call.choose(2, FILTERS)?,
            "TEXTURE_MAX_ANISOTROPY_EXT" => sampler.anisotropy = call.number(2) as u16,
            "TEXTURE_COMPARE_FUNC" => sampler.compare = Some(call.choose(2, COMPARISONS)?),
            // The shader says whether it compares, and a texture has only the levels that it was given.
            "TEXTURE_COMPARE_MODE" | "TEXTURE_MAX_LEVEL" => {}
            _ => return Err(call.refuse_argument(1)),
        }
        Ok(())
    }

    fn store(&mut self, call: &Call, frame: &mut Frame) -> Result<()> {
        let shape = shape_of(call, call.choose(2, FORMATS)?, [call.whole(3), call.whole(4)])?;
        let storage = Some(frame.add(Texture { levels: call.whole(1), ..shape }));
        let object = self.object(call)?;
        (object.storage, object.is_immutable) = (storage, true);
        Ok(())
    }

    /// `texImage`, which gives one surface its size and format, and perhaps its texels.
    fn define(&mut self, call: &Call, frame: &mut Frame) -> Result<()> {
        let format = match call.name(2) {
            "RGBA" => call.choose(call.arguments.len().saturating_sub(2), RGBA_FORMATS)?,
            _ => call.choose(2, FORMATS)?,
        };
        let (level, size) = (call.whole(1), size_of(call, 3));
        let shape = shape_of(call, format, size)?;
        let object = self.object(call)?;
        match object.storage.map(|id| &mut frame.textures[id.0]) {
            Some(texture) if texture.format == format && texture.size_at(level) == size => {
                texture.levels = texture.levels.max(level + 1);
            }
            _ if level == 0 => object.storage = Some(frame.add(shape)),
            _ => return Err(call.refuse(" with a level that does not fit the first")),
        }
        self.write(call, size.into(), frame)
    }

    /// Stores the texels that a call ends with.
    fn write(&mut self, call: &Call, area: Rect, frame: &mut Frame) -> Result<()> {
        let texels = match call.arguments.last() {
            Some(Argument::Numbers(picture)) => {
                let is_opaque = call.name(call.arguments.len().saturating_sub(3)) == "RGB";
                self.texels(&self.images[picture[0] as usize], area, is_opaque)
            }
            Some(Argument::Bytes(_)) if self.flip_y && area.height > 1 => return Err(call.refuse(" to flip an array")),
            Some(Argument::Bytes(bytes)) => bytes.clone(),
            _ if matches!(call.name(2), "RGB" | "RGB8") => return Err(call.refuse(" for a target with no alpha")),
            _ => return Ok(()),
        };
        let texture = self.object(call)?.storage.ok_or_else(|| call.refuse(" on an empty texture"))?;
        let format = frame.textures[texture.0].format;
        let is_image = matches!(call.arguments.last(), Some(Argument::Numbers(_)));
        let expected =
            format.block_copy_size(None).map(|size| size as usize * area.width as usize * area.height as usize);
        if expected != Some(texels.len()) || (is_image && format.remove_srgb_suffix() != TextureFormat::Rgba8Unorm) {
            return Err(call.refuse(&format!(" to convert texels to {format:?}")));
        }
        let to = Surface { texture, level: call.whole(1), layer: face_of(call, 0).unwrap_or_default() };
        frame.steps.push(Step::Write { to, area, texels });
        Ok(())
    }

    /// An image's texels, scaled if three.js has drawn it on a canvas of another size.
    fn texels(&self, image: &Image, Rect { width, height, .. }: Rect, is_opaque: bool) -> Arc<[u8]> {
        let mut texels = image.texels(self.flip_y, self.premultiply_alpha);
        if is_opaque {
            Arc::make_mut(&mut texels).iter_mut().skip(3).step_by(4).for_each(|alpha| *alpha = u8::MAX);
        }
        match image::ImageBuffer::<image::Rgba<u8>, _>::from_raw(image.width, image.height, &texels[..]) {
            Some(whole) if (width, height) != whole.dimensions() => {
                resize(&whole, width, height, FilterType::Triangle).into_raw().into()
            }
            _ => texels,
        }
    }

    fn attach(&mut self, call: &Call) -> Result<()> {
        let handle = if call.name(0) == "READ_FRAMEBUFFER" { self.read_framebuffer } else { self.draw_framebuffer };
        let framebuffer = self.framebuffers.entry(handle).or_default();
        let layer = face_of(call, 2).unwrap_or_default();
        let attachment = call.flag(3).then(|| Attachment { object: call.whole(3), level: call.whole(4), layer });
        match (offset_from(call, 1, "COLOR_ATTACHMENT0", 8), attachment) {
            (Some(index), Some(attachment)) => _ = framebuffer.colors.insert(index, attachment),
            (Some(index), None) => _ = framebuffer.colors.remove(&index),
            (None, _) if call.name(1).starts_with("DEPTH_") => framebuffer.depth = attachment,
            (None, _) => return Err(call.refuse_argument(1)),
        }
        Ok(())
    }

    /// three.js blits only to resolve a multisampled target, whose depth it does not read afterwards.
    fn blit(&self, call: &Call, frame: &mut Frame) -> Result<()> {
        let color = |handle| Ok::<_, crate::Error>(self.resolve(handle, call, frame)?.colors.first().copied());
        let is_whole = |surface: &Surface, first| {
            call.rect(first) == Rect::from(frame.textures[surface.texture.0].size_at(surface.level))
        };
        match (color(self.read_framebuffer)?, color(self.draw_framebuffer)?) {
            (Some(from), Some(to)) if is_whole(&from, 0) && is_whole(&to, 4) && call.rect(0) == call.rect(4) => {
                frame.steps.push(Step::Copy { from, to });
                Ok(())
            }
            _ => Err(call.refuse(" on part of a target")),
        }
    }

    fn resolve(&self, handle: Handle, call: &Call, frame: &Frame) -> Result<Target> {
        if handle == 0 {
            return Ok(frame.canvas.clone());
        }
        let surface = |&Attachment { object, level, layer }: &Attachment| {
            let texture = self.objects.get(&object)?.storage?;
            (level < frame.textures[texture.0].levels).then_some(Surface { texture, level, layer })
        };
        let target = || {
            let framebuffer = self.framebuffers.get(&handle)?;
            let depth = if let Some(depth) = &framebuffer.depth { Some(surface(depth)?) } else { None };
            Some(Target { colors: framebuffer.colors.values().map(surface).collect::<Option<_>>()?, depth })
        };
        target().ok_or_else(|| call.refuse(" on an incomplete framebuffer"))
    }
}

/// The size of an upload: that of the image it ends with, or else the two arguments from `first` on.
fn size_of(call: &Call, first: usize) -> [u32; 2] {
    match call.arguments.last() {
        Some(Argument::Numbers(picture)) => [picture[1] as u32, picture[2] as u32],
        _ => [call.whole(first), call.whole(first + 1)],
    }
}

fn shape_of(call: &Call, format: TextureFormat, size: [u32; 2]) -> Result<Texture> {
    let dimension = dimension_of(call)?;
    let layers = match dimension {
        ViewDimension::D2 => 1,
        ViewDimension::Cube => 6,
        ViewDimension::D2Array | ViewDimension::D3 => call.whole(5),
    };
    Ok(Texture { dimension, layers, ..Texture::flat(format, size) })
}

fn dimension_of(call: &Call) -> Result<ViewDimension> {
    if face_of(call, 0).is_some() { Ok(ViewDimension::Cube) } else { call.choose(0, DIMENSIONS) }
}

fn face_of(call: &Call, index: usize) -> Option<u32> {
    offset_from(call, index, "TEXTURE_CUBE_MAP_POSITIVE_X", 6)
}

/// The place of an argument in a run of `count` constants, of which only the first has a name.
fn offset_from(call: &Call, index: usize, first: &str, count: u32) -> Option<u32> {
    (0..count).find(|offset| call.name_of(call.whole(index).wrapping_sub(*offset)) == first)
}
