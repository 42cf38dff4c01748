//! The values of properties: numbers, colours and textures, each with the place where it was written.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::Span;
use crate::base::suggest::{did_you_mean, listed};

pub type Properties = IndexMap<String, Property>;

/// One `key = value`. Only the library knows which keys exist and what they take, so it asks for a type.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Property {
    pub value: PropertyValue,
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub key: Span,
    #[serde(skip)]
    pub span: Span,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum PropertyValue {
    Bool(bool),
    Number(f64),
    /// A list, flattened.
    Numbers(Vec<f64>),
    /// A colour such as `#ff8000`, or the name of a three.js constant.
    Text(String),
    Texture(Texture),
    /// Such as a light's `shadow`.
    Table(Properties),
}

impl Property {
    pub fn flag(&self) -> Result<bool> {
        match self.value {
            PropertyValue::Bool(flag) => Ok(flag),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    pub fn number(&self) -> Result<f64> {
        match self.value {
            PropertyValue::Number(number) => Ok(number),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn numbers<const N: usize>(&self) -> Result<[f64; N]> {
        let numbers = match &self.value {
            PropertyValue::Numbers(numbers) => numbers[..].try_into().ok(),
            _ => None,
        };
        numbers.ok_or_else(|| self.expected(&format!("a list of {N} numbers")))
    }

    pub fn color(&self) -> Result<Color> {
        let color = match &self.value {
            PropertyValue::Text(text) => Color::parse(text),
            PropertyValue::Number(hex) if hex.fract() == 0.0 && (0.0..16_777_216.0).contains(hex) => {
                Some(Color::Hex(*hex as u32))
            }
            PropertyValue::Numbers(numbers) => numbers[..].try_into().ok().map(Color::Linear),
            _ => None,
        };
        color.ok_or_else(|| self.expected("a colour, such as \"#ff8000\" or [1, 0.5, 0]"))
    }

    pub fn texture(&self) -> Result<&Texture> {
        match &self.value {
            PropertyValue::Texture(texture) => Ok(texture),
            _ => Err(self.expected("the path of a PNG or JPEG file, or a table with `file`")),
        }
    }

    /// The meaning of the name that was written.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let text = if let PropertyValue::Text(text) = &self.value { text.as_str() } else { "" };
        let names = || choices.iter().map(|(name, _)| *name);
        let chosen = choices.iter().find(|(name, _)| *name == text).map(|(_, meaning)| *meaning);
        chosen.ok_or_else(|| {
            let fault = self.mismatch(&format!("one of {}", listed(names())));
            fault.maybe_help(did_you_mean(text, names())).into()
        })
    }

    /// The error for a value that is not `what`.
    pub fn expected(&self, what: &str) -> Error {
        self.mismatch(what).into()
    }

    fn mismatch(&self, what: &str) -> Diagnostic {
        Diagnostic::new(Code::Config, format!("`{}` must be {what}", self.name)).at(self.span.clone())
    }
}

/// A colour as written. What a hexadecimal one means depends on the library's colour management.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Color {
    /// `0xrrggbb`.
    Hex(u32),
    /// Taken as it is.
    Linear([f64; 3]),
}

impl Color {
    /// Reads `#rrggbb` or `#rgb`.
    pub fn parse(text: &str) -> Option<Color> {
        let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<_>>>()?;
        match digits.len() {
            3 => Some(Color::Hex(digits.iter().fold(0, |hex, digit| hex << 8 | (digit * 0x11)))),
            6 => Some(Color::Hex(digits.iter().fold(0, |hex, digit| hex << 4 | digit))),
            _ => None,
        }
    }

    /// The colour in linear light, where a hexadecimal one is sRGB.
    pub fn linear(self) -> [f64; 3] {
        match self {
            Color::Linear(color) => color,
            Color::Hex(hex) => [16, 8, 0].map(|shift| match f64::from(hex >> shift & 0xff) / 255.0 {
                dark if dark < 0.04045 => dark / 12.92,
                light => ((light + 0.055) / 1.055).powf(2.4),
            }),
        }
    }
}

/// As `"#rrggbb"` or `[r, g, b]`.
impl Serialize for Color {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Color::Hex(hex) => serializer.collect_str(&format_args!("#{hex:06x}")),
            Color::Linear(color) => color.serialize(serializer),
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Texture {
    /// One image, or the six faces of a cube in the order +X, -X, +Y, -Y, +Z, -Z.
    pub images: Vec<Arc<Image>>,
    /// Those of `THREE.Texture`.
    pub properties: Properties,
}

/// A decoded file.
#[derive(Debug, Serialize)]
pub struct Image {
    /// The index in [`Scene::images`](super::Scene::images).
    pub id: usize,
    pub width: u32,
    pub height: u32,
    /// 8-bit RGBA, not premultiplied, top row first.
    #[serde(skip)]
    pub pixels: Arc<[u8]>,
}

impl Image {
    pub fn new(id: usize, decoded: image::RgbaImage) -> Arc<Image> {
        Arc::new(Image { id, width: decoded.width(), height: decoded.height(), pixels: decoded.into_raw().into() })
    }

    /// The texels that WebGL stores for this image, bottom row of the texture first.
    pub fn texels(&self, flip_y: bool, premultiply_alpha: bool) -> Arc<[u8]> {
        if !flip_y && !premultiply_alpha {
            return self.pixels.clone();
        }
        let mut rows: Vec<_> = self.pixels.chunks_exact(self.width as usize * 4).collect();
        if flip_y {
            rows.reverse();
        }
        let mut texels = rows.concat();
        if premultiply_alpha {
            for [color @ .., alpha] in texels.as_chunks_mut::<4>().0 {
                *color = color.map(|channel| ((u32::from(channel) * u32::from(*alpha) + 127) / 255) as u8);
            }
        }
        texels.into()
    }
}
