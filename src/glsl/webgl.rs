//! What the WebGL that we stand in for offers: its extensions, and the limits of Chromium on SwiftShader.

use super::tree::Version;

pub(super) const VERTEX_ATTRIBUTES: u32 = 16;
pub(super) const VARYING_VECTORS: u32 = 31;
/// In one stage.
pub(super) const UNIFORM_VECTORS: u32 = 4096;
/// In one stage.
pub(super) const TEXTURE_UNITS: u32 = 32;
/// In one stage.
pub(super) const UNIFORM_BLOCKS: u32 = 14;
pub(super) const UNIFORM_BLOCK_BYTES: u64 = 65_536;
pub(super) const DRAW_BUFFERS: u32 = 8;
pub(super) const CLIP_DISTANCES: u32 = 8;
pub(super) const VIEWS: u32 = 4;
pub(super) const TEXEL_OFFSETS: std::ops::RangeInclusive<i32> = -8..=7;

/// Levels of statements and expressions together, and calls within calls.
pub(super) const DEPTH: u32 = 256;
pub(super) const PARENTHESES: i32 = 9990;
pub(super) const STRUCT_DEPTH: u32 = 4;
pub(super) const PARAMETERS: usize = 255;
/// Scalars in one variable that is neither a uniform, an input nor an output: just under 64 KiB.
pub(super) const PRIVATE_COMPONENTS: u64 = (1 << 14) - 1;
/// Scalars in all such variables of a shader: 16 MiB.
pub(super) const TOTAL_PRIVATE_COMPONENTS: u64 = 1 << 22;
/// Scalars in any other variable: under 2 GiB at 16 bytes each.
pub(super) const COMPONENTS: u64 = (1 << 27) - 1;

/// The context that a shader is compiled in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WebGl {
    /// 1 or 2. With none, it is the first that has the shader's version of GLSL ES.
    number: Option<u8>,
    /// What the GPU has, but the page has not asked the context for.
    withheld: Extensions,
}

impl WebGl {
    /// The locations that there are for attributes.
    pub const ATTRIBUTES: usize = VERTEX_ATTRIBUTES as usize;
    pub const ONE: WebGl = WebGl { number: Some(1), withheld: Extensions(0) };
    pub const TWO: WebGl = WebGl { number: Some(2), withheld: Extensions(0) };

    /// The same context with no extension of this name, such as `GL_ANGLE_multi_draw`.
    pub fn without(mut self, name: &str) -> WebGl {
        let known = [Version::Es100, Version::Es300].into_iter().flat_map(Extension::all);
        for (_, extension) in known.filter(|(known, _)| *known == name) {
            self.withheld.set(*extension, true);
        }
        self
    }

    /// The extensions that a shader has here, by the names that `#extension` takes.
    pub(super) fn extensions(self, version: Version) -> impl Iterator<Item = (&'static str, Extension)> + Clone {
        Extension::all(version).iter().copied().filter(move |&(_, extension)| {
            // What the others did is part of GLSL ES 3.00, so WebGL 2 has dropped them.
            let is_dropped = self.number == Some(2) && version == Version::Es100 && extension != Extension::MultiDraw;
            !is_dropped && !self.withholds(extension)
        })
    }

    /// The macros that the extensions define in a shader.
    pub(super) fn macros(self, version: Version) -> impl Iterator<Item = &'static str> {
        // `#extension` takes this older name too, but only the newer one is a macro.
        self.extensions(version).map(|(name, _)| name).filter(|name| *name != "GL_OVR_multiview")
    }

    /// The macros that a shader starts with and their values, apart from `__LINE__` and `__FILE__`.
    pub fn predefined(self, version: Version) -> impl Iterator<Item = (&'static str, u32)> {
        let number = if version == Version::Es100 { 100 } else { 300 };
        let fixed = [("__VERSION__", number), ("GL_ES", 1), ("GL_FRAGMENT_PRECISION_HIGH", 1)];
        fixed.into_iter().chain(self.macros(version).map(|name| (name, 1)))
    }

    pub(super) fn withholds(self, extension: Extension) -> bool {
        self.withheld.has(extension)
    }

    pub(super) fn lacks(self, version: Version) -> bool {
        self.number == Some(1) && version == Version::Es300
    }

    pub fn is_two(self, version: Version) -> bool {
        self.number == Some(2) || version == Version::Es300
    }

    pub(super) fn token_length(self, version: Version) -> usize {
        if self.is_two(version) { 1024 } else { 256 }
    }
}

/// The extensions with a part in the shading language that three.js turns on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extension {
    Derivatives,
    FragDepth,
    TextureLod,
    DrawBuffers,
    MultiDraw,
    ClipCullDistance,
    Multiview,
}

impl Extension {
    /// Each one that a version has in some context.
    pub fn all(version: Version) -> &'static [(&'static str, Self)] {
        match version {
            Version::Es100 => &[
                ("GL_OES_standard_derivatives", Self::Derivatives),
                ("GL_EXT_frag_depth", Self::FragDepth),
                ("GL_EXT_shader_texture_lod", Self::TextureLod),
                ("GL_EXT_draw_buffers", Self::DrawBuffers),
                ("GL_ANGLE_multi_draw", Self::MultiDraw),
            ],
            Version::Es300 => &[
                ("GL_ANGLE_multi_draw", Self::MultiDraw),
                ("GL_ANGLE_clip_cull_distance", Self::ClipCullDistance),
                ("GL_OVR_multiview2", Self::Multiview),
                ("GL_OVR_multiview", Self::Multiview),
            ],
        }
    }

    pub fn name(self, version: Version) -> Option<&'static str> {
        Self::all(version).iter().find(|(_, extension)| *extension == self).map(|(name, _)| *name)
    }
}

/// The extensions that are turned on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Extensions(pub u8);

impl Extensions {
    pub fn has(self, extension: Extension) -> bool {
        self.0 >> extension as u8 & 1 == 1
    }

    pub fn set(&mut self, extension: Extension, on: bool) {
        self.0 = self.0 & !(1 << extension as u8) | u8::from(on) << extension as u8;
    }
}
