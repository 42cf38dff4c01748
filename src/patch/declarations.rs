//! What patches declare in tables: defines, structs, uniforms, attributes and varyings.

use std::fmt;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::Regex;

use super::control::Control;
use super::file::PatchFile;
use super::params::Params;
use crate::base::config::{At, Either};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Source, Span};
use crate::base::variant::Setting;
use crate::project::scene::Value;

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
}

/// A type as a patch writes it, such as `highp vec3[4]`.
#[derive(Clone, Debug)]
pub struct Type {
    pub precision: Option<String>,
    /// A GLSL type, a struct's name, or `color`.
    pub element: String,
    /// The text between the brackets of an array.
    pub length: Option<String>,
    pub span: Span,
}

impl Declarations {
    pub fn uniforms(&self) -> impl Iterator<Item = (&str, &Uniform)> {
        self.globals.iter().filter_map(|(name, global)| match &global.value {
            Global::Uniform(uniform) => Some((name.as_str(), uniform)),
            _ => None,
        })
    }

    /// The fields of one of `[structs]`.
    pub fn fields(&self, name: &str) -> Option<&[(String, Type)]> {
        match &self.globals.get(name)?.value {
            Global::Struct(fields) => Some(fields),
            _ => None,
        }
    }

    /// An array's length, if it is a number or one of `[defines]`, and so the same in every variant.
    pub fn fixed_length(&self, ty: &Type) -> Option<usize> {
        let length = ty.length.as_ref()?;
        self.defines.get(length).map_or(length.clone(), |define| define.value.to_string()).parse().ok()
    }

    /// Adds one patch's declarations. Two patches may declare one name only in the same way.
    pub(super) fn add(&mut self, file: &PatchFile, source: &Arc<Source>, params: &Params) -> Result<()> {
        let ty = |text: &str, span: Span| Type::parse(&params.string(text, &span)?, span);
        let written = |text: &At<String>| ty(text, text.span(source));
        for (name, value) in &file.defines {
            let value = match &value.value {
                Setting::Text(text) => Setting::Text(params.string(text, &value.span(source))?.to_string()),
                other => other.clone(),
            };
            merge(&mut self.defines, name, source, value)?;
        }
        for (name, fields) in &file.structs {
            let field =
                |(name, ty): (&At<String>, _)| check_name(name, source).and(Ok((name.to_string(), written(ty)?)));
            merge(&mut self.globals, name, source, Global::Struct(fields.iter().map(field).collect::<Result<_>>()?))?;
        }
        for (name, uniform) in &file.uniforms {
            let uniform = match &uniform.value {
                Either::Short(text) => Uniform {
                    ty: ty(text, uniform.span(source))?,
                    default: None,
                    declare: true,
                    control: Control::default(),
                },
                Either::Table(table) => Uniform {
                    ty: written(&table.r#type)?,
                    default: table.default.as_ref().map(|default| (default.value.clone(), default.span(source))),
                    declare: table.declare.unwrap_or(true),
                    control: Control::new(table.min, table.max, table.step, &name.span(source))?,
                },
            };
            let (default, control) = (uniform.default.clone(), uniform.control);
            let kept = merge(&mut self.globals, name, source, Global::Uniform(uniform))?;
            if let Global::Uniform(kept) = kept {
                kept.default = kept.default.take().or(default);
                kept.control = kept.control.or(control);
            }
        }
        for (name, attribute) in &file.attributes {
            merge(&mut self.globals, name, source, Global::Attribute(written(attribute)?))?;
        }
        for (name, varying) in &file.varyings {
            let (ty, flat) = match &varying.value {
                Either::Short(text) => (ty(text, varying.span(source))?, false),
                Either::Table(table) => (written(&table.r#type)?, table.flat),
            };
            let flat = flat || ["int", "uint", "ivec", "uvec"].contains(&ty.element.trim_end_matches(['2', '3', '4']));
            merge(&mut self.globals, name, source, Global::Varying { ty, flat })?;
        }
        Ok(())
    }
}

fn merge<'a, T: PartialEq>(
    known: &'a mut IndexMap<String, Written<T>>,
    name: &At<String>,
    source: &Arc<Source>,
    value: T,
) -> Result<&'a mut T> {
    check_name(name, source)?;
    let span = name.span(source);
    if let Some(first) = known.get(name.as_str()).filter(|first| first.value != value) {
        let files = (first.name.source.path.display(), source.path.display());
        let (code, message) = if Arc::ptr_eq(&first.name.source, source) {
            (Code::Redefinition, format!("`{name}` is declared twice"))
        } else {
            (Code::PatchConflict, format!("`{}` and `{}` declare `{name}` differently", files.0, files.1))
        };
        let conflict = Diagnostic::new(code, message).at(span).label(first.name.clone(), "declared first here");
        return Err(conflict.help("rename one of them, or make them the same").into());
    }
    Ok(&mut known.entry(name.to_string()).or_insert(Written { value, name: span }).value)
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

impl Type {
    fn parse(text: &str, span: Span) -> Result<Type> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^ *(?:(lowp|mediump|highp) +)?([A-Za-z_][0-9A-Za-z_]*) *(?:\[([^\]\n]+)\])? *$").unwrap()
        });
        let Some(parts) = PATTERN.captures(text) else {
            let fault = Diagnostic::new(Code::Config, format!("`{text}` is not a type")).at(span);
            return Err(fault.help("write a type such as `float`, `sampler2D` or `vec3[4]`").into());
        };
        let part = |index| parts.get(index).map(|part| part.as_str().trim().to_owned());
        Ok(Type { precision: part(1), element: parts[2].to_owned(), length: part(3), span })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.element)?;
        self.length.iter().try_for_each(|length| write!(f, "[{length}]"))
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        (&self.precision, &self.element, &self.length) == (&other.precision, &other.element, &other.length)
    }
}

/// A uniform with no default agrees with any default.
impl PartialEq for Uniform {
    fn eq(&self, other: &Self) -> bool {
        let defaults_agree = self.default.as_ref().zip(other.default.as_ref()).is_none_or(|(a, b)| a.0 == b.0);
        self.ty == other.ty && self.declare == other.declare && defaults_agree
    }
}
