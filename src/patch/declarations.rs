//! What patches declare in tables: defines, structs, uniforms, attributes and varyings.

use std::sync::Arc;

use indexmap::IndexMap;

use super::control::Control;
use super::file::PatchFile;
use super::params::Params;
use super::types::{Element, Length, Type};
use crate::base::config::{At, Either};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Source, Span};
use crate::base::value::Value;
use crate::base::variant::Setting;
use crate::glsl::Scalar;

/// The declarations of all a material's patches, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub defines: IndexMap<String, Written<Setting>>,
    /// Structs, uniforms, attributes and varyings share one set of names, as they do in GLSL.
    pub globals: IndexMap<String, Written<Global>>,
}

/// A value, and the key under which it was written.
#[derive(Clone, Debug)]
pub struct Written<T> {
    pub value: T,
    pub name: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Global {
    Struct(Vec<(String, Type)>),
    Uniform(Uniform),
    Attribute(Type),
    Varying { ty: Type, flat: bool },
}

#[derive(Clone, Debug)]
pub struct Uniform {
    pub ty: Type,
    pub default: Option<(Value, Span)>,
    /// Whether shadergraft declares it, and not the user's GLSL.
    pub declare: bool,
    pub control: Control,
    /// The uniforms of the shader that take its value: its own name for a TOML patch, and a private one for an effect.
    pub names: Vec<String>,
}

impl Declarations {
    pub fn uniforms(&self) -> impl Iterator<Item = (&str, &Uniform)> {
        self.globals.iter().filter_map(|(name, global)| match &global.value {
            Global::Uniform(uniform) => Some((name.as_str(), uniform)),
            _ => None,
        })
    }

    /// The uniform whose value a uniform of the shader takes, under the name that scenes and JavaScript use.
    pub fn feeding(&self, glsl_name: &str) -> Option<(&str, &Uniform)> {
        self.uniforms().find(|(_, uniform)| uniform.names.iter().any(|name| name == glsl_name))
    }

    /// The fields of one of `[structs]`.
    pub fn fields(&self, element: &Element) -> Option<&[(String, Type)]> {
        let Element::Struct(name) = element else { return None };
        match &self.globals.get(name)?.value {
            Global::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// An array's length, if it is a number or one of `[defines]`, and so the same in every variant.
    pub fn fixed_length(&self, ty: &Type) -> Option<usize> {
        match ty.length.as_ref()? {
            Length::Number(length) => Some(*length),
            Length::Expression(name) => self.defines.get(name)?.value.to_string().parse().ok(),
        }
    }

    /// Adds a define, whose name is written at `span`. Two patches may define one name only in the same way.
    pub fn define(&mut self, name: &str, span: Span, value: Setting) -> Result<()> {
        merge(&mut self.defines, name, span, value).map(drop)
    }

    /// Adds a global, whose name is written at `span`. Two patches may declare one name only in the same way.
    pub fn declare(&mut self, name: &str, span: Span, global: Global) -> Result<()> {
        // Effects have a uniform under private names, so how it is declared under this one is up to a TOML patch.
        if let Some(Written { value: Global::Uniform(kept), .. }) = self.globals.get_mut(name)
            && let Global::Uniform(added) = &global
            && !kept.names.iter().any(|known| known == name)
        {
            kept.declare = added.declare;
            kept.ty.precision.clone_from(&added.ty.precision);
        }
        if let (Global::Uniform(kept), Global::Uniform(added)) =
            (merge(&mut self.globals, name, span, global.clone())?, global)
        {
            kept.default = kept.default.take().or(added.default);
            kept.control = kept.control.or(added.control);
            for name in added.names {
                if !kept.names.contains(&name) {
                    kept.names.push(name);
                }
            }
        }
        Ok(())
    }

    /// Adds the tables of a patch file.
    pub(super) fn add(&mut self, file: &PatchFile, source: &Arc<Source>, params: &Params) -> Result<()> {
        let ty = |text: &str, span: Span| Type::parse(&params.string(text, &span)?, span);
        let written = |text: &At<String>| ty(text, text.span(source));
        let key = |name: &At<String>| check_name(name, source).map(|()| name.span(source));
        for (name, value) in &file.defines {
            let value = match &value.value {
                Setting::Text(text) => Setting::Text(params.string(text, &value.span(source))?.to_string()),
                other => other.clone(),
            };
            self.define(name, key(name)?, value)?;
        }
        for (name, fields) in &file.structs {
            let field =
                |(name, ty): (&At<String>, _)| check_name(name, source).and(Ok((name.to_string(), written(ty)?)));
            self.declare(name, key(name)?, Global::Struct(fields.iter().map(field).collect::<Result<_>>()?))?;
        }
        for (name, uniform) in &file.uniforms {
            let uniform = match &uniform.value {
                Either::Short(text) => Uniform {
                    ty: ty(text, uniform.span(source))?,
                    default: None,
                    declare: true,
                    control: Control::default(),
                    names: vec![name.to_string()],
                },
                Either::Table(table) => Uniform {
                    ty: written(&table.r#type)?,
                    default: table.default.as_ref().map(|default| (default.value.clone(), default.span(source))),
                    declare: table.declare.unwrap_or(true),
                    control: Control::new(table.min, table.max, table.step, &name.span(source))?,
                    names: vec![name.to_string()],
                },
            };
            self.declare(name, key(name)?, Global::Uniform(uniform))?;
        }
        for (name, attribute) in &file.attributes {
            self.declare(name, key(name)?, Global::Attribute(written(attribute)?))?;
        }
        for (name, varying) in &file.varyings {
            let (ty, flat) = match &varying.value {
                Either::Short(text) => (ty(text, varying.span(source))?, false),
                Either::Table(table) => (written(&table.r#type)?, table.flat),
            };
            self.declare(name, key(name)?, Global::varying(ty, flat))?;
        }
        Ok(())
    }
}

impl Global {
    /// A varying, which is flat whatever was asked if it holds integers.
    pub fn varying(ty: Type, flat: bool) -> Global {
        Global::Varying { flat: flat || matches!(ty.element.scalar(), Some(Scalar::Int | Scalar::Uint)), ty }
    }
}

fn merge<'a, T: PartialEq>(
    known: &'a mut IndexMap<String, Written<T>>,
    name: &str,
    span: Span,
    value: T,
) -> Result<&'a mut T> {
    if let Some(first) = known.get(name)
        && first.value != value
    {
        let files = (first.name.source.path.display(), span.source.path.display());
        let (code, message) = if Arc::ptr_eq(&first.name.source, &span.source) {
            (Code::Redefinition, format!("`{name}` is declared twice"))
        } else {
            (Code::PatchConflict, format!("`{}` and `{}` declare `{name}` differently", files.0, files.1))
        };
        let conflict = Diagnostic::new(code, message).at(span).label(first.name.clone(), "declared first here");
        return Err(conflict.help("rename one of them, or make them the same").into());
    }
    Ok(&mut known.entry(name.to_owned()).or_insert(Written { value, name: span }).value)
}

/// Refuses a key that cannot be a name in GLSL.
pub fn check_name(name: &At<String>, source: &Arc<Source>) -> Result<()> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_word && name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Ok(());
    }
    let fault = Diagnostic::new(Code::Config, format!("`{name}` cannot be a name in GLSL")).at(name.span(source));
    Err(fault.help("use ASCII letters, digits and `_`, and do not start with a digit").into())
}

/// A uniform with no default agrees with any default.
impl PartialEq for Uniform {
    fn eq(&self, other: &Self) -> bool {
        let defaults_agree = self.default.as_ref().zip(other.default.as_ref()).is_none_or(|(a, b)| a.0 == b.0);
        self.ty == other.ty && self.declare == other.declare && defaults_agree
    }
}
