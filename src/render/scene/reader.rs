//! Reads the loosely typed values of a scene, and the images that they name.

use std::cell::RefCell;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader, RgbaImage};
use indexmap::IndexMap;

use super::{Image, Properties, Property, PropertyValue, Texture};
use crate::base::config::{At, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::Source;
use crate::base::variant::Setting;
use crate::project::scene::Value as Written;

/// Reads values that were written in one file.
#[derive(Clone)]
pub(super) struct Reader<'a> {
    pub source: &'a Arc<Source>,
    pub files: &'a Files,
    /// Shared with the readers of the patches that give defaults.
    images: Rc<RefCell<IndexMap<PathBuf, Arc<Image>>>>,
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a Arc<Source>, files: &'a Files) -> Self {
        Reader { source, files, images: Rc::default() }
    }

    /// A reader of another file of the same scene.
    pub fn of(&self, source: &'a Arc<Source>) -> Self {
        Reader { source, ..self.clone() }
    }

    pub fn images(&self) -> Vec<Arc<Image>> {
        self.images.borrow().values().cloned().collect()
    }

    pub fn fault<T>(&self, place: &At<T>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Code::Config, message).at(place.span(self.source))
    }

    pub fn properties(&self, table: &Table<At<Written>>) -> Result<Properties> {
        let property = |(key, value): (&At<String>, _)| {
            Ok((key.to_string(), Property { key: key.span(self.source), ..self.named(key, value)? }))
        };
        table.iter().map(property).collect()
    }

    pub fn optional(&self, name: &str, value: &Option<At<Written>>) -> Result<Option<Property>> {
        value.as_ref().map(|value| self.named(name, value)).transpose()
    }

    /// A property whose key's place is not known.
    pub fn named(&self, name: &str, written: &At<Written>) -> Result<Property> {
        let value = match (self.texture(written)?, &written.value) {
            (Some(texture), _) => PropertyValue::Texture(texture),
            (None, Written::Bare(Setting::Bool(flag))) => PropertyValue::Bool(*flag),
            (None, Written::Bare(Setting::Text(text))) => PropertyValue::Text(text.clone()),
            (None, Written::Bare(_)) => PropertyValue::Number(self.numbers(name, written)?[0]),
            (None, Written::List(_)) => PropertyValue::Numbers(self.numbers(name, written)?),
            (None, Written::Table(table)) => PropertyValue::Table(self.properties(table)?),
        };
        let span = written.span(self.source);
        Ok(Property { name: name.to_owned(), value, key: span.clone(), span })
    }

    /// [`Reader::any_numbers`], if all are finite.
    pub fn numbers(&self, name: &str, written: &At<Written>) -> Result<Vec<f64>> {
        let numbers = self.any_numbers(name, written)?;
        if numbers.iter().all(|number| number.is_finite()) {
            return Ok(numbers);
        }
        Err(self.fault(written, format!("`{name}` takes finite numbers; only a uniform can be `inf` or `nan`")).into())
    }

    /// A number, or lists of them flattened. A bool is 0 or 1.
    pub fn any_numbers(&self, name: &str, written: &At<Written>) -> Result<Vec<f64>> {
        let (mut numbers, mut pending) = (Vec::new(), vec![written]);
        while let Some(next) = pending.pop() {
            match &next.value {
                Written::Bare(Setting::Bool(flag)) => numbers.push(f64::from(*flag)),
                Written::Bare(Setting::Int(number)) => numbers.push(*number as f64),
                Written::Bare(Setting::Float(number)) => numbers.push(*number),
                Written::List(values) => pending.extend(values.iter().rev()),
                _ => return Err(self.fault(next, format!("`{name}` takes numbers here")).into()),
            }
        }
        Ok(numbers)
    }

    /// The texture that a value is, if it is the path of an image or a table with `file`.
    pub fn texture(&self, written: &At<Written>) -> Result<Option<Texture>> {
        let mut properties = Table::new();
        let file = match &written.value {
            Written::Bare(Setting::Text(text)) if is_image_path(text) => written,
            Written::Table(table) if table.contains_key("file") => {
                properties = table.clone();
                properties.shift_remove("file");
                &table["file"]
            }
            _ => return Ok(None),
        };
        let images = match &file.value {
            Written::List(faces) => faces.iter().map(|face| self.image(face)).collect::<Result<Vec<_>>>()?,
            _ => vec![self.image(file)?],
        };
        let is_cube =
            || images.len() == 6 && images.iter().all(|face| [face.width, face.height] == [images[0].width; 2]);
        if matches!(file.value, Written::List(_)) && !is_cube() {
            let fault = self.fault(file, "a list of files is a cube, and takes six square images of one size");
            return Err(fault.help("give them in the order +X, -X, +Y, -Y, +Z, -Z").into());
        }
        Ok(Some(Texture { images, properties: self.properties(&properties)? }))
    }

    fn image(&self, file: &At<Written>) -> Result<Arc<Image>> {
        let Written::Bare(Setting::Text(path)) = &file.value else {
            return Err(self.fault(file, "`file` must be the path of a PNG or JPEG file").into());
        };
        let path = self.source.sibling(path);
        let mut images = self.images.borrow_mut();
        if !images.contains_key(&path) {
            let decoded = read_image(&path, self.files).map_err(|error| error.at(&file.span(self.source)))?;
            let image = Image::new(images.len(), decoded);
            images.insert(path.clone(), image);
            if images.values().map(|image| image.pixels.len()).sum::<usize>() > limits::TEXTURE_MEMORY {
                let message = format!(
                    "this image takes the scene past the limit of {} MiB of pixels",
                    limits::TEXTURE_MEMORY >> 20
                );
                return Err(Diagnostic::new(Code::Limit, message).at(file.span(self.source)).into());
            }
        }
        Ok(images[&path].clone())
    }
}

pub fn is_image_path(text: &str) -> bool {
    let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["png", "jpg", "jpeg"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Decodes a PNG or JPEG file, turned upright as a browser turns it.
pub fn read_image(path: &Path, files: &Files) -> Result<RgbaImage> {
    let bytes = files.bytes(path)?;
    let decode = || {
        let mut reader = ImageReader::new(Cursor::new(&bytes)).with_guessed_format()?;
        let mut bounds = image::Limits::default();
        (bounds.max_image_width, bounds.max_image_height) = (Some(limits::IMAGE_SIDE), Some(limits::IMAGE_SIDE));
        reader.limits(bounds);
        let mut decoder = reader.into_decoder()?;
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Ok(image.into_rgba8())
    };
    decode().map_err(|error| {
        let path = path.display();
        match error {
            ImageError::Limits(_) => Diagnostic::new(
                Code::Limit,
                format!("`{path}` is larger than the limit of {} pixels a side", limits::IMAGE_SIDE),
            ),
            cause => {
                Diagnostic::new(Code::Config, format!("`{path}` is not a PNG or JPEG image")).note(cause.to_string())
            }
        }
        .into()
    })
}
