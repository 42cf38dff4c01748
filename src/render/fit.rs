//! Finds the uniforms and attributes of a mesh that its material does not take as they are written.
//!
//! WebGL and three.js pass over these in silence, and draw a picture that is wrong for no visible reason.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::Translated;
use super::scene::{Mesh, Uniform};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::base::suggest::did_you_mean;
use crate::glsl::lex;
use crate::graft::Graft;
use crate::lower::interface::{Interface, ViewDimension};
use crate::patch::effect::{unmask, unmasked};

/// What a library feeds from a geometry, under names that its shaders need not spell.
const GEOMETRY: [&str; 10] =
    ["position", "normal", "tangent", "color", "uv", "uv1", "uv2", "uv3", "skinIndex", "skinWeight"];

/// The names that a mesh sets and that nothing in its material declares.
pub fn unknown_names(mesh: &Mesh, graft: &Graft) -> Vec<Diagnostic> {
    static UNIFORM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u:\b)uniform(?-u:\b)(?:[^;{]*\{[^}]*\})?[^;]*").unwrap());
    let declared = &graft.material.patches.declarations.globals;
    let mut faults = Vec::new();
    let mut check = |kind: &str, name: &str, span: &Span, texts: &[&str], also: &[&str]| {
        if declared.contains_key(name)
            || graft.material.patches.declarations.feeding(name).is_some()
            || also.contains(&name)
        {
            return;
        }
        let words = || texts.iter().flat_map(|text| lex(text).map(|token| &text[token.range]));
        if !words().any(|word| word == name) {
            let help = did_you_mean(name, declared.keys().map(String::as_str).chain(also.iter().copied()));
            let fault = Diagnostic::new(Code::Config, format!("material `{}` has no {kind} `{name}`", mesh.material));
            faults.push(unmasked(fault.at(span.clone()).maybe_help(help.or_else(|| did_you_mean(name, words())))));
        }
    };
    let statements: Vec<_> =
        graft.body.iter().flat_map(|(_, body)| UNIFORM.find_iter(body)).map(|found| found.as_str()).collect();
    for (name, span) in &mesh.uniform_places {
        check("uniform", root(name), span, &statements, &[]);
    }
    for (name, listed) in &mesh.attributes {
        check("attribute", name, &listed.span, &[&graft.body.vertex], &GEOMETRY);
    }
    for (name, span) in mesh.instances.iter().flat_map(|instances| &instances.places) {
        check("attribute", name, span, &[&graft.body.vertex], &["position", "rotation", "scale"]);
    }
    faults
}

/// The values that do not fit the uniforms of a material's programs.
pub fn wrong_values(mesh: &Mesh, programs: &[Arc<Translated>]) -> Vec<Diagnostic> {
    let fault = |(name, span): (&String, &Span)| {
        // An array's length may differ between variants, and it is enough to fit one.
        let mut verdicts = programs.iter().filter_map(|program| fits(name, &mesh.uniforms[name], &program.interface));
        let first = verdicts.next()?.err()?;
        if verdicts.any(|verdict| verdict.is_ok()) {
            return None;
        }
        Some(Diagnostic::new(Code::Config, unmask(&first)).at(span.clone()))
    };
    mesh.uniform_places.iter().filter_map(fault).collect()
}

/// `None` if the program does not read the uniform.
fn fits(name: &str, value: &Uniform, interface: &Interface) -> Option<Result<(), String>> {
    let uniforms = interface.uniforms.iter().chain(interface.uniform_blocks.iter().flat_map(|block| &block.uniforms));
    let given = match value.len() {
        Some(1) => "one number".to_owned(),
        Some(length) => format!("{length} numbers"),
        None => "a texture".to_owned(),
    };
    if let Some(uniform) = uniforms.clone().find(|uniform| uniform.name == name) {
        let (element, most) = ((uniform.ty.columns * uniform.ty.rows) as usize, uniform.components());
        let ty =
            format!("{}{}", uniform.ty, uniform.array_length.map(|length| format!("[{length}]")).unwrap_or_default());
        let takes = if most == 1 { "one number".to_owned() } else { format!("{most} numbers") };
        return Some(match value.len() {
            Some(length) if length > 0 && length <= most && length % element == 0 => Ok(()),
            _ => Err(format!("`{name}` is a `{ty}`, which takes {takes}, and this is {given}")),
        });
    }
    if let Some(texture) = interface.textures.iter().find(|texture| texture.name == name) {
        let (images, takes) = match texture.view_dimension {
            ViewDimension::D2 => (1, "the path of one image"),
            ViewDimension::Cube => (6, "`{ file = [...] }` with six images"),
            ViewDimension::D2Array | ViewDimension::D3 => (0, "layers, and a scene has none to give"),
        };
        return Some(match value {
            Uniform::Texture(given) if given.images.len() == images => Ok(()),
            _ => Err(format!("`{name}` is a `{}`, which takes {takes}", texture.ty)),
        });
    }
    let names = uniforms
        .clone()
        .map(|uniform| uniform.name.as_str())
        .chain(interface.textures.iter().map(|texture| &*texture.name));
    if let Some(part) =
        names.clone().find(|other| other.strip_prefix(name).is_some_and(|rest| rest.starts_with(['.', '['])))
    {
        let takes = if part[name.len()..].starts_with('.') {
            "a struct, which takes a table"
        } else {
            "an array, which takes a list of tables or textures"
        };
        return Some(Err(format!("`{name}` is {takes}, and this is {given}")));
    }
    // A program lists all the numbers of a struct that it reads, but only the samplers that it uses.
    let is_missing = value.len().is_some() && uniforms.clone().any(|uniform| root(&uniform.name) == root(name));
    is_missing.then(|| {
        let hint = did_you_mean(name, names).map(|hint| format!("; {hint}")).unwrap_or_default();
        Err(format!("`{}` has no part `{name}`{hint}", root(name)))
    })
}

/// `waves`, of `waves[1].height`.
fn root(name: &str) -> &str {
    name.split(['.', '[']).next().unwrap_or(name)
}
