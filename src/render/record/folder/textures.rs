//! Puts a scene's images into a frame, with the meanings and defaults of `THREE.Texture`.

use glam::{DMat3, DVec2};
use rustc_hash::FxHashMap;
use wgpu::{AddressMode, FilterMode, MipmapFilterMode, TextureFormat};

use super::Uniforms;
use super::keys::Keys;
use super::material::Binding;
use crate::base::diagnostic::Result;
use crate::library::folder::Folder;
use crate::lower::interface::ViewDimension;
use crate::render::frame::{self, Frame, Sampler, Step, Surface, TextureId};
use crate::render::scene::Texture;

const WRAPPINGS: [(&str, AddressMode); 3] = [
    ("ClampToEdgeWrapping", AddressMode::ClampToEdge),
    ("RepeatWrapping", AddressMode::Repeat),
    ("MirroredRepeatWrapping", AddressMode::MirrorRepeat),
];

const MAGNIFIERS: [(&str, FilterMode); 2] =
    [("LinearFilter", FilterMode::Linear), ("NearestFilter", FilterMode::Nearest)];

const MINIFIERS: [(&str, (FilterMode, Option<MipmapFilterMode>)); 6] = [
    ("LinearMipmapLinearFilter", (FilterMode::Linear, Some(MipmapFilterMode::Linear))),
    ("LinearMipmapNearestFilter", (FilterMode::Linear, Some(MipmapFilterMode::Nearest))),
    ("LinearFilter", (FilterMode::Linear, None)),
    ("NearestMipmapLinearFilter", (FilterMode::Nearest, Some(MipmapFilterMode::Linear))),
    ("NearestMipmapNearestFilter", (FilterMode::Nearest, Some(MipmapFilterMode::Nearest))),
    ("NearestFilter", (FilterMode::Nearest, None)),
];

const COLOR_SPACES: [(&str, TextureFormat); 3] = [
    ("NoColorSpace", TextureFormat::Rgba8Unorm),
    ("LinearSRGBColorSpace", TextureFormat::Rgba8Unorm),
    ("SRGBColorSpace", TextureFormat::Rgba8UnormSrgb),
];

/// The textures of a frame so far. Meshes that store an image alike share one.
pub struct Textures<'a> {
    folder: &'a Folder,
    stored: FxHashMap<Storage, TextureId>,
}

#[derive(PartialEq, Eq, Hash)]
struct Storage {
    images: Vec<usize>,
    format: TextureFormat,
    flip_y: bool,
    premultiply_alpha: bool,
    mipmaps: bool,
}

impl<'a> Textures<'a> {
    pub fn new(folder: &'a Folder) -> Self {
        Textures { folder, stored: FxHashMap::default() }
    }

    /// Stores a material's textures in the frame, and adds their transforms to its uniforms.
    pub fn bind(
        &mut self,
        bindings: &[Binding],
        uniforms: &mut Uniforms,
        frame: &mut Frame,
    ) -> Result<FxHashMap<String, (TextureId, Sampler)>> {
        let mut bound = FxHashMap::default();
        for Binding { sampler: name, texture, transformed } in bindings {
            let mut keys = Keys::new(&texture.properties);
            let storage = Storage {
                images: texture.images.iter().map(|image| image.id).collect(),
                format: keys.choice("colorSpace", &COLOR_SPACES)?,
                flip_y: keys.flag("flipY", texture.images.len() == 1)?,
                premultiply_alpha: keys.flag("premultiplyAlpha", false)?,
                mipmaps: keys.flag("generateMipmaps", true)?,
            };
            let (sampler, transform) = (sampler(&mut keys)?, transform(&mut keys)?);
            keys.finish("a texture", self.folder)?;
            if *transformed {
                uniforms.insert(format!("{name}Transform"), transform.to_cols_array().into());
            }
            let id = *self.stored.entry(storage).or_insert_with_key(|storage| store(texture, storage, frame));
            bound.insert(name.to_string(), (id, sampler));
        }
        Ok(bound)
    }
}

fn store(texture: &Texture, storage: &Storage, frame: &mut Frame) -> TextureId {
    let size = [texture.images[0].width, texture.images[0].height];
    let layers = texture.images.len() as u32;
    let dimension = if layers == 1 { ViewDimension::D2 } else { ViewDimension::Cube };
    let shape = frame::Texture { dimension, layers, ..frame::Texture::flat(storage.format, size) };
    let id = frame.add(if storage.mipmaps { shape.with_mipmaps() } else { shape });
    for (layer, image) in (0..).zip(&texture.images) {
        let texels = image.texels(storage.flip_y, storage.premultiply_alpha);
        frame.steps.push(Step::Write { to: Surface { texture: id, level: 0, layer }, area: size.into(), texels });
    }
    if storage.mipmaps {
        frame.steps.push(Step::GenerateMipmaps(id));
    }
    id
}

fn sampler(keys: &mut Keys) -> Result<Sampler> {
    let (minify, mipmaps) = keys.choice("minFilter", &MINIFIERS)?;
    Ok(Sampler {
        wrap: [keys.choice("wrapS", &WRAPPINGS)?, keys.choice("wrapT", &WRAPPINGS)?, AddressMode::ClampToEdge],
        magnify: keys.choice("magFilter", &MAGNIFIERS)?,
        minify,
        mipmaps,
        compare: None,
        anisotropy: keys.number("anisotropy", 1.0)? as u16,
    })
}

/// Turns and scales coordinates about the centre, and then moves them.
fn transform(keys: &mut Keys) -> Result<DMat3> {
    let centre = DVec2::from(keys.pair("center", [0.0; 2])?);
    Ok(DMat3::from_translation(centre + DVec2::from(keys.pair("offset", [0.0; 2])?))
        * DMat3::from_scale(keys.pair("repeat", [1.0; 2])?.into())
        * DMat3::from_angle(-keys.number("rotation", 0.0)?)
        * DMat3::from_translation(-centre))
}
