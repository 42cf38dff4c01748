//! Holds the value that is written for a uniform to the uniform's type.

use super::declarations::{Declarations, Global};
use super::types::{Element, Item, Length, Type};
use crate::base::config::At;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::value::Value;
use crate::base::variant::Setting;
use crate::glsl::Scalar;

/// The part of a value that does not fit, and what it should be.
pub struct Misfit<'a> {
    part: &'a At<Value>,
    wanted: String,
}

impl Declarations {
    /// Puts each default in its plain form, once all the structs are known.
    pub fn fit_defaults(&mut self) -> Result<()> {
        for index in 0..self.globals.len() {
            let Global::Uniform(mut uniform) = self.globals[index].value.clone() else { continue };
            let Some((value, span)) = &mut uniform.default else { continue };
            let written = At { value: value.clone(), range: span.range.clone() };
            let fitted = self.fit(&uniform.ty, &written).map_err(|Misfit { part, wanted }| {
                let fault =
                    Diagnostic::new(Code::Config, format!("this default does not fit the type `{}`", uniform.ty));
                fault.at(part.span(&span.source)).help(format!("write {wanted}"))
            })?;
            *value = fitted.value;
            self.globals[index].value = Global::Uniform(uniform);
        }
        Ok(())
    }

    /// A value in its plain form, in which an array is a list of items and `0xff8000` is `"#ff8000"`.
    pub fn fit<'a>(&self, ty: &Type, written: &'a At<Value>) -> Result<At<Value>, Misfit<'a>> {
        if ty.length.is_none() {
            return self.fit_item(ty, written);
        }
        let misfit = |wanted: String| Misfit { part: written, wanted };
        let Value::List(values) = &written.value else { return Err(misfit("a list".into())) };
        let width = ty.element.item().map_or(1, Item::width);
        let is_number = |value: &At<Value>| matches!(&value.value, Value::Bare(_)) && value.numbers().is_some();
        let is_hex = |value: &At<Value>| matches!(value.value, Value::Bare(Setting::Int(256..)));
        let has_hex = ty.element == Element::Color && values.iter().any(is_hex);
        let items: Vec<_> = if width > 1 && values.iter().all(is_number) && !has_hex {
            let fit = |numbers: &[At<Value>]| {
                let item = At { value: Value::List(numbers.to_vec()), range: written.range.clone() };
                self.fit_item(ty, &item).map_err(|fault| misfit(format!("{} for each item", fault.wanted)))
            };
            values.chunks(width).map(fit).collect::<Result<_, _>>()?
        } else {
            values.iter().map(|value| self.fit_item(ty, value)).collect::<Result<_, _>>()?
        };
        // A length that is a define may be greater in some variants.
        match ty.length {
            Some(Length::Number(length)) if items.len() > length => {
                Err(misfit(format!("at most {length}, not {}", items.len())))
            }
            _ => Ok(At { value: Value::List(items), range: written.range.clone() }),
        }
    }

    fn fit_item<'a>(&self, ty: &Type, written: &'a At<Value>) -> Result<At<Value>, Misfit<'a>> {
        let misfit = |wanted: String| Misfit { part: written, wanted };
        let plain = |value| Ok(At { value, range: written.range.clone() });
        if let Some(fields) = self.fields(&ty.element) {
            let names = || crate::base::suggest::listed(fields.iter().map(|(name, _)| name.as_str()));
            let wanted = || misfit(format!("a table with any of {}", names()));
            let Value::Table(table) = &written.value else { return Err(wanted()) };
            let fit = |(key, value): (&At<String>, &'a At<Value>)| {
                let (_, ty) = fields.iter().find(|(name, _)| *name == **key).ok_or_else(wanted)?;
                Ok((key.clone(), self.fit(ty, value)?))
            };
            return plain(Value::Table(table.iter().map(fit).collect::<Result<_, _>>()?));
        }
        // Nothing is known of a struct that the user's GLSL declares.
        let Some(item) = ty.element.item() else { return Ok(written.clone()) };
        if let (Item::Color, Value::Bare(Setting::Int(hex @ 0..=0xff_ffff))) = (item, &written.value) {
            return plain(Value::Bare(Setting::Text(format!("#{hex:06x}"))));
        }
        let (fits, wanted) = match item {
            Item::Texture => (
                matches!(written.value, Value::Bare(Setting::Text(_)) | Value::Table(_)),
                "the path of an image, or a table with `file`".into(),
            ),
            Item::Color => (
                written.color().is_some() || written.numbers().is_some_and(|numbers| numbers.len() == 3),
                "a colour such as \"#ff8000\", 0xff8000 or [1, 0.5, 0]".into(),
            ),
            Item::Numbers { scalar, .. } => {
                let has_fitting =
                    |numbers: Vec<f64>| numbers.len() == item.width() && numbers.iter().all(|&n| holds(scalar, n));
                let is_color = (scalar, item.width()) == (Scalar::Float, 3) && written.color().is_some();
                (is_color || written.numbers().is_some_and(has_fitting), describe(scalar, item.width()))
            }
        };
        if fits { Ok(written.clone()) } else { Err(misfit(wanted)) }
    }
}

fn holds(scalar: Scalar, number: f64) -> bool {
    match scalar {
        Scalar::Float | Scalar::Bool => true,
        Scalar::Int => f64::from(number as i32) == number,
        Scalar::Uint => f64::from(number as u32) == number,
    }
}

fn describe(scalar: Scalar, count: usize) -> String {
    let (one, several) = match scalar {
        Scalar::Float => ("a number", "numbers"),
        Scalar::Int => ("a whole number", "whole numbers"),
        Scalar::Uint => ("a whole number from 0 up", "whole numbers from 0 up"),
        Scalar::Bool => ("`true` or `false`", "booleans"),
    };
    if count == 1 { one.into() } else { format!("a list of {count} {several}") }
}
