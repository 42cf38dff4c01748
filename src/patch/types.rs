//! The type of something that a patch declares.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::glsl::{self, Precision, Scalar};

/// A type as a patch has it, such as `highp vec3[4]`. Types are equal wherever they were written.
#[derive(Clone, Debug)]
pub struct Type {
    pub precision: Option<Precision>,
    pub element: Element,
    /// Present for an array.
    pub length: Option<Length>,
    pub span: Span,
}

/// A type that is not an array.
#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    /// A `vec3` that JavaScript holds as a `THREE.Color`.
    Color,
    /// A scalar, a vector, a matrix or a sampler.
    Builtin(glsl::Type),
    /// One of `[structs]`, or a struct that GLSL declares.
    Struct(String),
}

/// What stands between the brackets of an array.
#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    Number(usize),
    /// A macro or a constant expression, whose value may depend on the variant.
    Expression(String),
}

/// What a value of an element is made of, unless it is a struct.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Color,
    Texture,
    /// A scalar, a vector with one column, or a matrix.
    Numbers {
        scalar: Scalar,
        columns: usize,
        rows: usize,
    },
}

impl Type {
    /// A type that is no array, and has the default precision.
    pub fn new(element: Element, span: Span) -> Type {
        Type { precision: None, element, length: None, span }
    }

    /// The type that the compiler has given to a declaration at `span`.
    pub fn of_glsl(ty: &glsl::Type, span: Span) -> Type {
        let element = match ty.element() {
            glsl::Type::Struct(definition) => Element::Struct(definition.name.to_string()),
            builtin => Element::Builtin(builtin.clone()),
        };
        Type { precision: None, element, length: ty.length().map(|length| Length::Number(length as usize)), span }
    }

    pub fn parse(text: &str, span: Span) -> Result<Type> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"^ *(?:(lowp|mediump|highp) +)?([A-Za-z_][0-9A-Za-z_]*) *(?:\[([^\]\n]+)\])? *$").unwrap()
        });
        let Some(parts) = PATTERN.captures(text) else {
            let fault = Diagnostic::new(Code::Config, format!("`{text}` is not a type")).at(span);
            return Err(fault.help("write a type such as `float`, `sampler2D` or `vec3[4]`").into());
        };
        let precision = parts.get(1).map(|word| match word.as_str() {
            "lowp" => Precision::Low,
            "mediump" => Precision::Medium,
            _ => Precision::High,
        });
        let length = parts.get(3).map(|length| Length::parse(length.as_str()));
        Ok(Type { precision, element: Element::named(&parts[2]), length, span })
    }
}

impl Element {
    pub fn named(name: &str) -> Element {
        match glsl::Type::named(name) {
            Some(builtin) => Element::Builtin(builtin),
            None if name == "color" => Element::Color,
            None => Element::Struct(name.to_owned()),
        }
    }

    /// Its name in GLSL, which has no `color`.
    pub fn in_glsl(&self) -> String {
        if *self == Element::Color { "vec3".into() } else { self.to_string() }
    }

    pub fn item(&self) -> Option<Item> {
        let builtin = match self {
            Element::Color => return Some(Item::Color),
            Element::Struct(_) => return None,
            Element::Builtin(builtin) => builtin,
        };
        let (columns, rows) = match *builtin {
            glsl::Type::Sampler(_) => return Some(Item::Texture),
            glsl::Type::Matrix { columns, rows } => (columns, rows),
            glsl::Type::Vector(_, size) => (1, size),
            _ => (1, 1),
        };
        Some(Item::Numbers { scalar: builtin.scalar()?, columns: columns.into(), rows: rows.into() })
    }

    /// What a scalar, a vector or a matrix is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Element::Color => Some(Scalar::Float),
            Element::Builtin(builtin) => builtin.scalar(),
            Element::Struct(_) => None,
        }
    }
}

impl Length {
    pub fn parse(text: &str) -> Length {
        let text = text.trim();
        match text.parse::<usize>() {
            // GLSL reads `010` as eight.
            Ok(number) if number.to_string() == text => Length::Number(number),
            _ => Length::Expression(text.to_owned()),
        }
    }
}

impl Item {
    /// How many numbers it holds.
    pub fn width(self) -> usize {
        match self {
            Item::Color => 3,
            Item::Texture => 0,
            Item::Numbers { columns, rows, .. } => columns * rows,
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        (&self.precision, &self.element, &self.length) == (&other.precision, &other.element, &other.length)
    }
}

/// Writes the type as a patch does, without its precision.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.length {
            Some(length) => write!(f, "{}[{length}]", self.element),
            None => self.element.fmt(f),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Element::Color => f.write_str("color"),
            Element::Builtin(builtin) => builtin.fmt(f),
            Element::Struct(name) => f.write_str(name),
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Length::Number(number) => number.fmt(f),
            Length::Expression(text) => f.write_str(text),
        }
    }
}
