//! Flattens a mesh's uniform values to the names that a program's interface has.
//!
//! A value's shape is enough to flatten it. Whether it fits its uniform shows once there is a program.

use indexmap::IndexMap;

use super::reader::Reader;
use super::{Color, Mesh, Uniform};
use crate::base::config::{At, Table};
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::variant::Setting;
use crate::patch::Declarations;
use crate::project::scene::Value;

/// The mesh's values over the patches' defaults, and where each is written.
pub(super) fn read(
    reader: &Reader,
    written: &Table<At<Value>>,
    declarations: &Declarations,
) -> Result<(IndexMap<String, Uniform>, IndexMap<String, Span>)> {
    let mut leaves = Leaves::default();
    for (_, uniform) in declarations.uniforms().filter(|(name, _)| !written.contains_key(*name)) {
        if let Some((value, span)) = &uniform.default {
            let value = At { value: value.clone(), range: span.range.clone() };
            for name in &uniform.names {
                leaves.add(&reader.of(&span.source), name.clone(), span.clone(), &value)?;
            }
        }
    }
    for (name, value) in written {
        // A value that does not fit is reported with those of the uniforms that no patch lists.
        let listed = declarations.uniforms().find(|(listed, _)| *listed == name.as_str());
        let fitted = listed.and_then(|(_, uniform)| declarations.fit(&uniform.ty, value).ok());
        for glsl_name in listed.map_or(vec![name.to_string()], |(_, uniform)| uniform.names.clone()) {
            leaves.add(reader, glsl_name, name.span(reader.source), fitted.as_ref().unwrap_or(value))?;
        }
    }
    Ok((leaves.values, leaves.places))
}

#[derive(Default)]
struct Leaves {
    values: IndexMap<String, Uniform>,
    places: IndexMap<String, Span>,
}

impl Leaves {
    fn add(&mut self, reader: &Reader, name: String, place: Span, value: &At<Value>) -> Result<()> {
        let uniform = match (reader.texture(value)?, &value.value) {
            (Some(texture), _) => Uniform::Texture(texture),
            (None, Value::Table(fields)) => {
                return fields.iter().try_for_each(|(field, value)| {
                    self.add(reader, format!("{name}.{field}"), field.span(reader.source), value)
                });
            }
            (None, Value::List(values)) if values.iter().any(|value| color(value).is_some()) => {
                Uniform::Colors(values.iter().map(|value| reader.named(&name, value)?.color()).collect::<Result<_>>()?)
            }
            (None, Value::List(values)) if values.first().is_some_and(|first| !is_numeric(first)) => {
                return values.iter().enumerate().try_for_each(|(index, value)| {
                    self.add(reader, format!("{name}[{index}]"), value.span(reader.source), value)
                });
            }
            (None, Value::Bare(Setting::Text(text))) => Uniform::Colors(vec![color(value).ok_or_else(|| {
                let fault = reader.fault(value, format!("`{text}` is neither a colour nor the path of an image"));
                fault.help("a colour is written \"#rrggbb\", and an image's name ends in .png, .jpg or .jpeg")
            })?]),
            (None, _) => Uniform::Numbers(reader.any_numbers(&name, value)?),
        };
        self.places.insert(name.clone(), place);
        self.values.insert(name, uniform);
        Ok(())
    }
}

fn color(value: &Value) -> Option<Color> {
    value.color().and_then(Color::parse)
}

fn is_numeric(value: &Value) -> bool {
    !matches!(value, Value::Table(_) | Value::Bare(Setting::Text(_)))
}

/// Gives each mesh zeros for what only other meshes of its material set. They may share a program, and a
/// program in GL keeps its values from one draw to the next.
pub(super) fn fill_gaps(meshes: &mut [Mesh]) {
    let mut lengths = IndexMap::<String, IndexMap<String, Option<usize>>>::new();
    for mesh in &*meshes {
        let known = lengths.entry(mesh.material.clone()).or_default();
        for (name, uniform) in &mesh.uniforms {
            let longest = known.entry(name.clone()).or_default();
            *longest = uniform.len().max(*longest);
        }
    }
    for mesh in meshes {
        for (name, length) in &lengths[&mesh.material] {
            let blank = || if length.is_some() { Uniform::Numbers(Vec::new()) } else { Uniform::NoTexture };
            match (mesh.uniforms.entry(name.clone()).or_insert_with(blank), *length) {
                (Uniform::Numbers(numbers), Some(length)) if numbers.is_empty() => numbers.resize(length, 0.0),
                _ => {}
            }
        }
        // A library may refer to them by position.
        mesh.uniforms.sort_keys();
    }
}

impl Uniform {
    /// How many numbers there are, unless this is a texture.
    pub fn len(&self) -> Option<usize> {
        match self {
            Uniform::Numbers(numbers) => Some(numbers.len()),
            Uniform::Colors(colors) => Some(3 * colors.len()),
            Uniform::Texture(_) | Uniform::NoTexture => None,
        }
    }
}
