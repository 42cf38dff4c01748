//! Tells three.js what a linked program takes, as `getActiveUniform` and `getActiveAttrib` would.

use serde::Serialize;
use serde_json::{Value, json};

use crate::lower::interface::{Interface, SampleType, ScalarType, Texture, ValueType, ViewDimension};
use crate::render::scene::Mesh;

/// The `Active` of `js/recorder.js`.
#[derive(Serialize)]
struct Active {
    name: String,
    #[serde(rename = "type")]
    ty: String,
    size: usize,
    location: Value,
}

/// The uniforms and attributes of a program that draws `mesh`, or of one of three.js's own.
///
/// A mesh's own uniforms get plain aliases, made with the `__` that GLSL reserves. Its numbers are all declared
/// as arrays of floats, which three.js passes on unread. So any type and any struct works on every release.
pub fn describe(interface: &Interface, mesh: Option<&Mesh>) -> Value {
    let alias =
        |name: &str| mesh?.uniforms.contains_key(name).then(|| format!("__{}", name.replace(['[', ']', '.'], "__")));
    let mut uniforms = Vec::new();
    let in_blocks = interface.uniform_blocks.iter().flat_map(|block| &block.uniforms);
    for uniform in interface.uniforms.iter().chain(in_blocks) {
        let (name, ty, size) = match (alias(&uniform.name), uniform.array_length) {
            (Some(alias), _) => (format!("{alias}[0]"), "FLOAT".into(), uniform.components()),
            (None, Some(length)) => (format!("{}[0]", uniform.name), type_name(uniform.ty), length as usize),
            (None, None) => (uniform.name.clone(), type_name(uniform.ty), 1),
        };
        uniforms.push(Active { name, ty, size, location: json!(uniform.name) });
    }
    for texture in &interface.textures {
        let (array, index) = element_of(&texture.name);
        let (name, location, size) = match alias(&texture.name) {
            Some(alias) => (alias, &*texture.name, 1),
            None if index > 0 => continue,
            None => {
                let elements = interface.textures.iter().filter(|other| element_of(&other.name).0 == array);
                (texture.name.clone(), array, elements.count())
            }
        };
        uniforms.push(Active { name, ty: sampler_name(texture).into(), size, location: json!(location) });
    }
    let attributes = interface.attributes.iter().map(|attribute| Active {
        name: attribute.name.clone(),
        ty: type_name(attribute.ty),
        size: 1,
        location: json!(attribute.location),
    });
    json!({ "uniforms": uniforms, "attributes": attributes.collect::<Vec<_>>() })
}

/// The array and the index in a name such as `spotShadowMap[1]`. Any other name is its own element 0.
pub fn element_of(name: &str) -> (&str, usize) {
    let split = name.strip_suffix(']').and_then(|name| name.rsplit_once('['));
    split.and_then(|(array, index)| Some((array, index.parse().ok()?))).unwrap_or((name, 0))
}

fn type_name(ValueType { scalar, columns, rows }: ValueType) -> String {
    let scalar = match scalar {
        ScalarType::Float => "FLOAT",
        ScalarType::Int => "INT",
        ScalarType::Uint => "UNSIGNED_INT",
        ScalarType::Bool => "BOOL",
    };
    match (columns, rows) {
        (1, 1) => scalar.into(),
        (1, rows) => format!("{scalar}_VEC{rows}"),
        (columns, _) => format!("{scalar}_MAT{columns}"),
    }
}

fn sampler_name(texture: &Texture) -> &'static str {
    match (texture.view_dimension, texture.sample_type == SampleType::Depth) {
        (ViewDimension::D2, false) => "SAMPLER_2D",
        (ViewDimension::D2, true) => "SAMPLER_2D_SHADOW",
        (ViewDimension::Cube, false) => "SAMPLER_CUBE",
        (ViewDimension::Cube, true) => "SAMPLER_CUBE_SHADOW",
        (ViewDimension::D2Array, false) => "SAMPLER_2D_ARRAY",
        (ViewDimension::D2Array, true) => "SAMPLER_2D_ARRAY_SHADOW",
        (ViewDimension::D3, _) => "SAMPLER_3D",
    }
}
