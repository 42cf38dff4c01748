//! Enters an effect's uniforms among a material's declarations, where scenes and JavaScript find them.

use super::variables::{Role, as_written};
use super::{Effect, unmask};
use crate::base::config::At;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::value::Value;
use crate::base::variant::Setting;
use crate::glsl::{self, Literal};
use crate::patch::{Declarations, Element, Global, Type, Uniform};

impl Effect {
    /// Each goes under the name that was written, and feeds only its private name.
    pub fn declare_uniforms(&self, declarations: &mut Declarations) -> Result<()> {
        for variable in &self.variables {
            let Role::Uniform { is_color, default, control } = &variable.role else { continue };
            let span = &variable.span;
            let mut ty = self.declare_type(&variable.ty, span, declarations)?;
            if *is_color {
                ty.element = Element::Color;
            }
            let default = default.as_ref().map(|numbers| (value(&variable.ty, numbers, span), span.clone()));
            let names = vec![variable.private.clone()];
            let uniform = Uniform { ty, default, declare: true, control: *control, names };
            share(&variable.name, span, uniform, declarations)?;
        }
        Ok(())
    }

    /// The type, with the structs in it declared under their private names.
    fn declare_type(&self, ty: &glsl::Type, span: &Span, declarations: &mut Declarations) -> Result<Type> {
        let mut declared = Type::of_glsl(ty, span.clone());
        if let glsl::Type::Struct(definition) = ty.element() {
            let name = self.prefix.private(&definition.name);
            if !declarations.globals.contains_key(&name) {
                let mut fields = Vec::new();
                for field in &definition.fields {
                    fields.push((field.name.to_string(), self.declare_type(&field.ty, span, declarations)?));
                }
                declarations.declare(&name, span.clone(), Global::Struct(fields))?;
            }
            declared.element = Element::Struct(name);
        }
        Ok(declared)
    }
}

/// Adds a uniform, or joins it to one of its name that another patch declares alike.
fn share(name: &str, span: &Span, uniform: Uniform, declarations: &mut Declarations) -> Result<()> {
    let mut joined = uniform.clone();
    if let Some(first) = declarations.globals.get(name)
        && let Global::Uniform(earlier) = &first.value
    {
        if !is_same_type(&earlier.ty, &uniform.ty, declarations) {
            let (theirs, ours) = (unmask(&earlier.ty.to_string()), unmask(&uniform.ty.to_string()));
            let message = format!("the uniform `{name}` has another type in `{}`", first.name.source.path.display());
            let conflict = Diagnostic::new(Code::PatchConflict, message).at(span.clone());
            let conflict = conflict.label(span.clone(), format!("`{ours}` here"));
            let conflict = conflict.label(first.name.clone(), format!("`{theirs}` here"));
            return Err(conflict.help("rename one of them, or make them the same").into());
        }
        (joined.ty, joined.declare) = (earlier.ty.clone(), earlier.declare);
    }
    declarations.declare(name, span.clone(), Global::Uniform(joined))
}

/// Structs are the same if their fields are.
fn is_same_type(one: &Type, other: &Type, declarations: &Declarations) -> bool {
    let is_same_element = match (declarations.fields(&one.element), declarations.fields(&other.element)) {
        (Some(ones), Some(others)) => {
            let is_same =
                |(a, b): (&(String, Type), &(String, Type))| a.0 == b.0 && is_same_type(&a.1, &b.1, declarations);
            ones.len() == others.len() && ones.iter().zip(others).all(is_same)
        }
        _ => one.element == other.element,
    };
    is_same_element && declarations.fixed_length(one) == declarations.fixed_length(other)
}

/// A constant's scalars as a patch would write them.
fn value(ty: &glsl::Type, numbers: &[Literal], span: &Span) -> Value {
    let at = |value| At { value, range: span.range.clone() };
    match ty {
        glsl::Type::Array(element, _) => {
            let items = numbers.chunks(element.components() as usize);
            Value::List(items.map(|item| at(value(element, item, span))).collect())
        }
        glsl::Type::Struct(definition) => {
            let mut rest = numbers;
            let fields = definition.fields.iter().map(|field| {
                let (own, after) = rest.split_at(field.ty.components() as usize);
                rest = after;
                (At { value: field.name.to_string(), range: span.range.clone() }, at(value(&field.ty, own, span)))
            });
            Value::Table(fields.collect())
        }
        glsl::Type::Scalar(_) => scalar(numbers[0]),
        _ => Value::List(numbers.iter().map(|number| at(scalar(*number))).collect()),
    }
}

fn scalar(literal: Literal) -> Value {
    Value::Bare(match literal {
        Literal::Float(number) => Setting::Float(as_written(number)),
        Literal::Int(number) => Setting::Int(number.into()),
        Literal::Uint(number) => Setting::Int(number.into()),
        Literal::Bool(flag) => Setting::Bool(flag),
    })
}
