//! How JavaScript holds each uniform: its TypeScript type, and the expression that makes its first value.

use super::code::Code;
use crate::config::At;
use crate::diagnostic::{self, Diagnostic, Result};
use crate::limits;
use crate::patch::{Declarations, Type};
use crate::project::scene::Value;
use crate::source::Span;
use crate::variant::Setting;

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

/// A part of a uniform's default.
#[derive(Clone, Copy)]
struct Given<'a> {
    value: &'a Value,
    span: &'a Span,
}

/// What one item of a type is, apart from structs.
enum Item {
    Number,
    Bool,
    Color,
    /// A three.js class, with its count of numbers.
    Class(String, usize),
    /// So many numbers, for which three.js has no class.
    Flat(usize),
    Texture,
}

impl Holder<'_> {
    /// An array gets at least `longest` items, since three.js throws on one that is shorter than the shader's.
    pub fn hold(&self, ty: &Type, default: Option<&(Value, Span)>, longest: Option<usize>) -> Result<Held> {
        self.whole(ty, default.map(|(value, span)| Given { value, span }), longest.unwrap_or(0), 0)
    }

    fn whole(&self, ty: &Type, given: Option<Given>, least: usize, depth: usize) -> Result<Held> {
        if ty.length.is_none() {
            return self.one(ty, given, depth);
        }
        let blank = self.one(ty, None, depth)?;
        let width = match self.item(&ty.element) {
            Some(Item::Class(_, width) | Item::Flat(width)) => width,
            Some(Item::Color) => 3,
            _ => 1,
        };
        let items = given.map(|given| given.items(ty, width)).transpose()?.unwrap_or_default();
        let length = self.declarations.fixed_length(ty).unwrap_or(items.len().max(SPARE_LENGTH)).max(least);
        let written = |(value, given)| Ok(self.one(ty, Some(Given { value, ..given }), depth)?.initial);
        let mut codes = items.iter().zip(given.into_iter().cycle()).map(written).collect::<Result<Vec<_>>>()?;
        let Some(rest) = length.checked_sub(codes.len()) else {
            return Err(given.expect("there are items").misfit(ty).into());
        };
        let blanks = Code::around(format!("Array.from({{ length: {rest} }}, "), thunk(blank.initial), ")");
        let initial = if codes.is_empty() {
            blanks
        } else {
            codes.extend((rest > 0).then(|| Code::around("...", blanks, "")));
            Code::Array(codes)
        };
        Ok(match self.item(&ty.element) {
            Some(Item::Flat(_)) => Held { initial: Code::around("", initial, ".flat()"), ..blank },
            Some(Item::Texture) => Held { ty: format!("({})[]", blank.ty), shorthand: "", initial },
            _ => Held { ty: format!("{}[]", blank.ty), shorthand: "", initial },
        })
    }

    fn one(&self, ty: &Type, given: Option<Given>, depth: usize) -> Result<Held> {
        if let Some(fields) = self.declarations.fields(&ty.element) {
            return self.structure(ty, fields, given, depth);
        }
        let fits = |number: &f64| match ty.element.trim_end_matches(['2', '3', '4']) {
            "int" | "ivec" => number.fract() == 0.0,
            "uint" | "uvec" => number.fract() == 0.0 && *number >= 0.0,
            _ => true,
        };
        let numbers = |count: usize| match given {
            None => Ok(vec![Code::raw(0); count]),
            Some(given) => {
                let numbers = numbers(given.value).filter(|numbers| numbers.len() == count && numbers.iter().all(fits));
                numbers.ok_or_else(|| given.misfit(ty)).map(|numbers| numbers.into_iter().map(number).collect())
            }
        };
        let arguments = |numbers: Vec<Code>| numbers.iter().map(|code| code.write(0)).collect::<Vec<_>>().join(", ");
        let color = match given.map(|given| given.value) {
            Some(Value::Bare(Setting::Text(text))) if is_color(text) => Some(format!("new Color('{text}')")),
            _ => None,
        };
        let (ty, shorthand, initial) = match (self.item(&ty.element), color) {
            (Some(Item::Number), _) => ("number".into(), "", numbers(1)?.remove(0)),
            (Some(Item::Bool), _) => ("boolean".into(), "", Code::raw(numbers(1)?[0] != Code::raw(0))),
            (Some(Item::Color), color) => {
                let made = color.map_or_else(|| numbers(3).map(|rgb| format!("new Color({})", arguments(rgb))), Ok)?;
                ("Color".into(), " | string | number | readonly number[]", Code::Raw(made))
            }
            (Some(Item::Class(class, count)), color) => {
                let made = match color.filter(|_| count == 3) {
                    Some(color) => format!("new {class}(...{color}.toArray())"),
                    None if class.starts_with("Vector") => format!("new {class}({})", arguments(numbers(count)?)),
                    None => format!("new {class}().fromArray([{}])", arguments(numbers(count)?)),
                };
                (class, " | readonly number[]", Code::Raw(made))
            }
            (Some(Item::Flat(count)), _) => ("number[]".into(), "", Code::Array(numbers(count)?)),
            // A module loads no files, so a texture's default is for scenes alone.
            (Some(Item::Texture), _) => ("Texture | null".into(), "", Code::raw("null")),
            // A struct that the user's GLSL declares.
            (None, _) => ("unknown".into(), "", given.map_or(Code::raw("null"), |given| untyped(given.value))),
        };
        Ok(Held { ty, shorthand, initial })
    }

    fn structure(&self, ty: &Type, fields: &[(String, Type)], given: Option<Given>, depth: usize) -> Result<Held> {
        if depth >= limits::STRUCT_DEPTH {
            let message = format!("structs nest deeper than the limit of {}", limits::STRUCT_DEPTH);
            return Err(Diagnostic::new(diagnostic::Code::Limit, message).at(ty.span.clone()).into());
        }
        let table = given.map(|given| match given.value {
            Value::Table(table) if table.keys().all(|key| fields.iter().any(|(name, _)| **key == *name)) => Ok(table),
            _ => Err(given.misfit(ty)),
        });
        let table = table.transpose()?;
        let (mut types, mut values) = (Vec::new(), Vec::new());
        for (name, ty) in fields {
            let value = table.and_then(|table| table.get(name.as_str()));
            let held = self.whole(ty, given.zip(value).map(|(given, value)| Given { value, ..given }), 0, depth + 1)?;
            types.push(format!("{name}: {}", held.ty));
            values.push((name, held.initial));
        }
        Ok(Held { ty: format!("{{ {} }}", types.join("; ")), shorthand: "", initial: Code::object(values) })
    }

    fn item(&self, element: &str) -> Option<Item> {
        let size = |digit: u8| usize::from(digit - b'0');
        Some(match element.as_bytes() {
            b"float" | b"int" | b"uint" => Item::Number,
            b"bool" => Item::Bool,
            b"color" => Item::Color,
            [b'v', b'e', b'c', n @ b'2'..=b'4'] => Item::Class(format!("Vector{}", size(*n)), size(*n)),
            [b'i' | b'u' | b'b', b'v', b'e', b'c', n @ b'2'..=b'4'] if self.revision >= INTEGER_VECTORS => {
                Item::Class(format!("Vector{}", size(*n)), size(*n))
            }
            [b'i' | b'u' | b'b', b'v', b'e', b'c', n @ b'2'..=b'4'] => Item::Flat(size(*n)),
            b"mat3" | b"mat3x3" => Item::Class("Matrix3".into(), 9),
            b"mat4" | b"mat4x4" => Item::Class("Matrix4".into(), 16),
            b"mat2" => Item::Flat(4),
            [b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
                Item::Flat(size(*columns) * size(*rows))
            }
            _ if element.trim_start_matches(['i', 'u']).starts_with("sampler") => Item::Texture,
            _ => return None,
        })
    }
}

impl Given<'_> {
    /// The items of an array's value, where a flat list has `width` numbers for each.
    fn items(&self, ty: &Type, width: usize) -> Result<Vec<Value>, Diagnostic> {
        let Value::List(values) = self.value else { return Err(self.misfit(ty)) };
        let is_flat =
            width > 1 && values.iter().all(|value| !matches!(value.value, Value::List(_)) && numbers(value).is_some());
        Ok(if is_flat {
            values.chunks(width).map(|item| Value::List(item.to_vec())).collect()
        } else {
            values.iter().map(|value| value.value.clone()).collect()
        })
    }

    fn misfit(&self, ty: &Type) -> Diagnostic {
        Diagnostic::new(diagnostic::Code::Config, format!("this default does not fit the type `{ty}`"))
            .at(self.span.clone())
            .help("write a number, a colour as \"#ff8000\", one flat list for a vector, a matrix or an array, or a table for a struct")
    }
}

/// A function that makes a new value on each call.
pub fn thunk(value: Code) -> Code {
    if let Code::Object(_) = value { Code::around("() => (", value, ")") } else { Code::around("() => ", value, "") }
}

fn untyped(value: &Value) -> Code {
    match value {
        Value::Bare(Setting::Text(text)) if is_color(text) => Code::raw(format!("new Color('{text}')")),
        Value::Bare(_) => numbers(value).map_or(Code::raw("null"), |numbers| number(numbers[0])),
        Value::List(values) => Code::Array(values.iter().map(|value| untyped(value)).collect()),
        Value::Table(table) => Code::object(table.iter().map(|(key, value)| (key, untyped(value)))),
    }
}

fn numbers(value: &Value) -> Option<Vec<f64>> {
    match value {
        Value::Bare(Setting::Bool(flag)) => Some(vec![f64::from(*flag)]),
        Value::Bare(Setting::Int(number)) => Some(vec![*number as f64]),
        Value::Bare(Setting::Float(number)) => Some(vec![*number]),
        Value::List(values) => {
            Some(values.iter().map(|item: &At<Value>| numbers(item)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

fn number(value: f64) -> Code {
    Code::raw(format!("{value:?}").trim_end_matches(".0").replace("inf", "Infinity"))
}

fn is_color(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|hex| matches!(hex.len(), 3 | 6) && hex.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
