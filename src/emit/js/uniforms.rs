//! How JavaScript holds each uniform: its TypeScript type, and the expression that makes its first value.

use super::code::Code;
use crate::base::diagnostic::{self, Diagnostic, Result};
use crate::base::limits;
use crate::base::value::Value;
use crate::glsl::Scalar;
use crate::patch::{Declarations, Item, Type};

/// The first length of an array whose real one depends on the variant. three.js ignores items to spare.
const SPARE_LENGTH: usize = 16;
/// The first three.js that takes its vector classes for vectors of integers and booleans.
const INTEGER_VECTORS: u32 = 146;

pub struct Held {
    pub ty: String,
    /// What else a caller may give in place of `ty`.
    pub shorthand: &'static str,
    pub initial: Code,
}

pub struct Holder<'a> {
    pub declarations: &'a Declarations,
    pub revision: u32,
}

/// What JavaScript makes of one item of a type, apart from structs.
enum Form {
    Number,
    Bool,
    Color,
    Vector(usize),
    Matrix(usize),
    /// Numbers for which three.js has no class.
    Flat,
    Texture,
}

impl Holder<'_> {
    /// `default` is in the form that [`Declarations::fit`] gives. An array gets at least `longest` items, since
    /// three.js throws on one that is shorter than the shader's.
    pub fn hold(&self, ty: &Type, default: Option<&Value>, longest: Option<usize>) -> Result<Held> {
        self.whole(ty, default, longest.unwrap_or(0), 0)
    }

    fn whole(&self, ty: &Type, given: Option<&Value>, least: usize, depth: usize) -> Result<Held> {
        if ty.length.is_none() {
            return self.one(ty, given, depth);
        }
        let blank = self.one(ty, None, depth)?;
        let items = if let Some(Value::List(items)) = given { &items[..] } else { &[] };
        let length = self.declarations.fixed_length(ty).unwrap_or(SPARE_LENGTH).max(items.len()).max(least);
        let codes = items.iter().map(|item| Ok(self.one(ty, Some(item), depth)?.initial));
        let mut codes = codes.collect::<Result<Vec<_>>>()?;
        let rest = length - codes.len();
        let blanks = Code::around(format!("Array.from({{ length: {rest} }}, "), thunk(blank.initial), ")");
        let initial = if codes.is_empty() {
            blanks
        } else {
            codes.extend((rest > 0).then(|| Code::around("...", blanks, "")));
            Code::Array(codes)
        };
        Ok(match ty.element.item().map(|item| self.form(item)) {
            Some(Form::Flat) => Held { initial: Code::around("", initial, ".flat()"), ..blank },
            Some(Form::Texture) => Held { ty: format!("({})[]", blank.ty), shorthand: "", initial },
            _ => Held { ty: format!("{}[]", blank.ty), shorthand: "", initial },
        })
    }

    fn one(&self, ty: &Type, given: Option<&Value>, depth: usize) -> Result<Held> {
        if let Some(fields) = self.declarations.fields(&ty.element) {
            return self.structure(ty, fields, given, depth);
        }
        let Some(item) = ty.element.item() else {
            // A struct that the user's GLSL declares.
            return Ok(Held { ty: "unknown".into(), shorthand: "", initial: given.map_or(Code::raw("null"), untyped) });
        };
        let numbers = given.and_then(Value::numbers).unwrap_or_else(|| vec![0.0; item.width()]);
        let arguments = numbers.iter().copied().map(number).collect::<Vec<_>>().join(", ");
        let color = given.and_then(new_color);
        let class = |name: String, made: String| (name.clone(), " | readonly number[]", format!("new {name}{made}"));
        let (ty, shorthand, initial) = match self.form(item) {
            Form::Number => ("number".into(), "", arguments),
            Form::Bool => ("boolean".into(), "", (numbers[0] != 0.0).to_string()),
            Form::Color => {
                let made = color.unwrap_or(format!("new Color({arguments})"));
                ("Color".into(), " | string | number | readonly number[]", made)
            }
            Form::Vector(size) => {
                let arguments = color.map_or(arguments, |color| format!("...{color}.toArray()"));
                class(format!("Vector{size}"), format!("({arguments})"))
            }
            Form::Matrix(size) => class(format!("Matrix{size}"), format!("().fromArray([{arguments}])")),
            Form::Flat => {
                let initial = Code::Array(numbers.into_iter().map(number).map(Code::Raw).collect());
                return Ok(Held { ty: "number[]".into(), shorthand: "", initial });
            }
            // A module loads no files, so a texture's default is for scenes alone.
            Form::Texture => ("Texture | null".into(), "", "null".into()),
        };
        Ok(Held { ty, shorthand, initial: Code::Raw(initial) })
    }

    fn structure(&self, ty: &Type, fields: &[(String, Type)], given: Option<&Value>, depth: usize) -> Result<Held> {
        if depth >= limits::STRUCT_DEPTH {
            let message = format!("structs nest deeper than the limit of {}", limits::STRUCT_DEPTH);
            return Err(Diagnostic::new(diagnostic::Code::Limit, message).at(ty.span.clone()).into());
        }
        let (mut types, mut values) = (Vec::new(), Vec::new());
        for (name, ty) in fields {
            let value = if let Some(Value::Table(table)) = given { table.get(name.as_str()) } else { None };
            let held = self.whole(ty, value.map(|value| &value.value), 0, depth + 1)?;
            types.push(format!("{name}: {}", held.ty));
            values.push((name, held.initial));
        }
        Ok(Held { ty: format!("{{ {} }}", types.join("; ")), shorthand: "", initial: Code::object(values) })
    }

    fn form(&self, item: Item) -> Form {
        match item {
            Item::Color => Form::Color,
            Item::Texture => Form::Texture,
            Item::Numbers { scalar: Scalar::Bool, rows: 1, .. } => Form::Bool,
            Item::Numbers { rows: 1, .. } => Form::Number,
            Item::Numbers { scalar, columns: 1, rows }
                if scalar == Scalar::Float || self.revision >= INTEGER_VECTORS =>
            {
                Form::Vector(rows)
            }
            Item::Numbers { columns: side @ 3.., rows, .. } if rows == side => Form::Matrix(side),
            Item::Numbers { .. } => Form::Flat,
        }
    }
}

/// A function that makes a new value on each call.
pub fn thunk(value: Code) -> Code {
    if let Code::Object(_) = value { Code::around("() => (", value, ")") } else { Code::around("() => ", value, "") }
}

fn untyped(value: &Value) -> Code {
    match value {
        Value::Bare(_) => {
            let made = new_color(value).or_else(|| value.numbers().map(|numbers| number(numbers[0])));
            Code::Raw(made.unwrap_or("null".into()))
        }
        Value::List(values) => Code::Array(values.iter().map(|value| untyped(value)).collect()),
        Value::Table(table) => Code::object(table.iter().map(|(key, value)| (key, untyped(value)))),
    }
}

fn new_color(value: &Value) -> Option<String> {
    value.color().map(|color| format!("new Color('{color}')"))
}

fn number(value: f64) -> String {
    format!("{value:?}").trim_end_matches(".0").replace("inf", "Infinity")
}
