//! An effect's uniforms, attributes and varyings, as the compiler has understood them.

use super::interface::{Interface, Qualifier, constant_name};
use super::items::ItemKind;
use super::names::Prefix;
use super::slots::PREDEFINED;
use super::whole::Whole;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::glsl::{Constant, Literal, Scalar, Type};
use crate::patch::Control;

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// Its name in the effect's stages.
    pub private: String,
    /// A struct in it has the name that was written.
    pub ty: Type,
    pub span: Span,
    pub role: Role,
    /// The index of the top-level declaration.
    pub(super) item: usize,
}

#[derive(Debug)]
pub enum Role {
    Uniform {
        is_color: bool,
        default: Option<Constant>,
        control: Control,
    },
    Attribute,
    Varying {
        flat: bool,
    },
    /// One of [`PREDEFINED`].
    Predefined,
}

pub(super) fn read(whole: &Whole, shared: &Prefix, own: &Prefix) -> Result<Vec<Variable>> {
    let globals: rustc_hash::FxHashMap<_, _> =
        whole.shader.globals.iter().map(|global| (global.name.as_str(), global)).collect();
    let constant = |uniform: &str, key: &str| {
        let initializer = globals.get(constant_name(uniform, key).as_str())?.initializer.as_ref()?;
        initializer.expressions[initializer.value].constant.clone()
    };
    let mut variables = Vec::new();
    for (index, item) in whole.items.iter().enumerate() {
        let ItemKind::Interface(interface) = &item.kind else { continue };
        for token in &interface.names {
            let Some(global) = globals.get(token.text.as_str()) else { continue };
            let (name, ty, span) = (token.text.to_string(), global.ty.clone(), token.span.clone());
            let role = role(interface, &name, &ty, &span, &constant)?;
            // Each effect has a struct of its own, so they can share the value of such a uniform but not its name.
            let is_shared = matches!(role, Role::Uniform { .. }) && !matches!(ty.element(), Type::Struct(_));
            let private = if is_shared { shared } else { own }.private(&name);
            variables.push(Variable { name, private, ty, span, role, item: index });
        }
    }
    Ok(variables)
}

fn role(
    interface: &Interface,
    name: &str,
    ty: &Type,
    span: &Span,
    constant: &dyn Fn(&str, &str) -> Option<Constant>,
) -> Result<Role> {
    match interface.qualifier {
        Qualifier::Attribute => return Ok(Role::Attribute),
        Qualifier::Varying { flat } => {
            let has_integers = matches!(ty.element().scalar(), Some(Scalar::Int | Scalar::Uint));
            return Ok(Role::Varying { flat: flat || has_integers });
        }
        Qualifier::Uniform => {}
    }
    let default = constant(name, "default");
    if default.is_none() && PREDEFINED.iter().any(|known| known.name == name && known.ty == ty.to_string()) {
        return Ok(Role::Predefined);
    }
    if let Some(word) = &interface.color
        && *ty.element() != Type::Vector(Scalar::Float, 3)
    {
        let message = format!("`layout( color )` is for a `vec3`, and `{name}` is a `{ty}`");
        return Err(Diagnostic::new(Code::TypeMismatch, message).at(word.span.clone()).into());
    }
    if default.iter().flat_map(|value| value.iter()).any(|item| matches!(item, Literal::Float(n) if !n.is_finite())) {
        let message = format!("the default of `{name}` is not a finite number");
        return Err(Diagnostic::new(Code::Config, message).at(span.clone()).into());
    }
    let number = |key| match constant(name, key).as_deref() {
        Some(&[Literal::Float(number)]) => Some(as_written(number)),
        _ => None,
    };
    let control = Control::new(number("min"), number("max"), number("step"), span)?;
    Ok(Role::Uniform { is_color: interface.color.is_some(), default, control })
}

/// The shortest decimal that is this float: 0.21, and not 0.209999993.
pub(super) fn as_written(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}
