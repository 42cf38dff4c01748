//! The types of GLSL ES, and the values that constant expressions have.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::tree::{Name, TokenRange};

/// Equal types are the same type to the language: there are no implicit conversions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Void,
    Scalar(Scalar),
    /// Two to four components.
    Vector(Scalar, u8),
    Matrix {
        columns: u8,
        rows: u8,
    },
    Sampler(Sampler),
    Struct(Arc<Struct>),
    /// At least one element, which is not itself an array.
    Array(Arc<Type>, u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Float,
    Int,
    Uint,
    Bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampler {
    pub dimension: Dimension,
    /// What a texel is made of. Never `Bool`.
    pub scalar: Scalar,
    pub shadow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dimension {
    D2,
    D3,
    Cube,
    D2Array,
}

/// A struct or the members of a uniform block.
///
/// Two definitions are two types, even with one name. A struct that both stages define is therefore unequal to
/// itself across them: compare such structs by name and fields.
#[derive(Debug)]
pub(crate) struct Struct {
    pub(super) id: u128,
    /// Empty for a struct with no name.
    pub name: Name,
    pub fields: Vec<Field>,
    /// How many scalars and samplers it holds, at any depth.
    pub(super) components: u64,
    /// 1 where no field is a struct.
    pub(super) depth: u32,
    pub(super) has_sampler: bool,
    pub(super) has_array: bool,
}

#[derive(Debug)]
pub(crate) struct Field {
    pub name: Name,
    pub ty: Type,
    pub precision: Option<Precision>,
    /// Only in a uniform block: the matrices of this member are stored a row at a time.
    pub row_major: bool,
    pub span: TokenRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Precision {
    Low,
    Medium,
    High,
}

impl Type {
    pub const FLOAT: Self = Self::Scalar(Scalar::Float);
    pub const INT: Self = Self::Scalar(Scalar::Int);
    pub const UINT: Self = Self::Scalar(Scalar::Uint);
    pub const BOOL: Self = Self::Scalar(Scalar::Bool);

    /// The scalar, vector, matrix or sampler that a keyword names.
    pub fn named(keyword: &str) -> Option<Self> {
        static BY_KEYWORD: LazyLock<FxHashMap<String, Type>> = LazyLock::new(|| {
            let mut types = Vec::new();
            for scalar in [Scalar::Float, Scalar::Int, Scalar::Uint, Scalar::Bool] {
                types.extend((1..=4).map(|size| Type::vector(scalar, size)));
            }
            for dimension in [Dimension::D2, Dimension::D3, Dimension::Cube, Dimension::D2Array] {
                let sampler = |scalar, shadow| Type::Sampler(Sampler { dimension, scalar, shadow });
                types.extend([Scalar::Float, Scalar::Int, Scalar::Uint].map(|scalar| sampler(scalar, false)));
                types.extend((dimension != Dimension::D3).then(|| sampler(Scalar::Float, true)));
            }
            types.extend((2..=4).map(|side| Type::Matrix { columns: side, rows: side }));
            let mut named: FxHashMap<_, _> = types.into_iter().map(|ty| (ty.to_string(), ty)).collect();
            for columns in 2..=4 {
                named.extend((2..=4).map(|rows| (format!("mat{columns}x{rows}"), Type::Matrix { columns, rows })));
            }
            named
        });
        BY_KEYWORD.get(keyword).cloned()
    }

    /// A vector, or a scalar where `size` is 1.
    pub const fn vector(scalar: Scalar, size: u8) -> Self {
        if size == 1 { Self::Scalar(scalar) } else { Self::Vector(scalar, size) }
    }

    /// What a scalar, a vector or a matrix is made of.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector(scalar, _) => Some(scalar),
            Self::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    /// The element of an array, or else the type itself.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array(element, _) => element,
            other => other,
        }
    }

    /// The length of an array.
    pub fn length(&self) -> Option<u32> {
        match *self {
            Self::Array(_, length) => Some(length),
            _ => None,
        }
    }

    /// How many scalars and samplers a value holds, at any depth.
    pub fn components(&self) -> u64 {
        match self {
            Self::Void => 0,
            Self::Scalar(_) | Self::Sampler(_) => 1,
            Self::Vector(_, size) => u64::from(*size),
            Self::Matrix { columns, rows } => u64::from(columns * rows),
            Self::Struct(definition) => definition.components,
            Self::Array(element, length) => element.components().saturating_mul(u64::from(*length)),
        }
    }

    /// Whether it is a sampler, or holds one at any depth.
    pub fn has_sampler(&self) -> bool {
        match self.element() {
            Self::Sampler(_) => true,
            Self::Struct(definition) => definition.has_sampler,
            _ => false,
        }
    }

    /// Whether it is an array, or holds one at any depth.
    pub fn has_array(&self) -> bool {
        match self {
            Self::Array(..) => true,
            Self::Struct(definition) => definition.has_array,
            _ => false,
        }
    }
}

impl Struct {
    pub(super) fn new(id: u128, name: Name, fields: Vec<Field>) -> Self {
        let types = || fields.iter().map(|field| &field.ty);
        let depth_of = |ty: &Type| if let Type::Struct(inner) = ty.element() { inner.depth } else { 0 };
        Self {
            id,
            name,
            components: types().map(Type::components).fold(0, u64::saturating_add),
            depth: 1 + types().map(depth_of).max().unwrap_or(0),
            has_sampler: types().any(Type::has_sampler),
            has_array: types().any(Type::has_array),
            fields,
        }
    }
}

impl PartialEq for Struct {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Struct {}

impl std::hash::Hash for Struct {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// The value of a constant expression: its scalars in order, with matrices by column and structs by field.
#[derive(Clone, Debug)]
pub(crate) enum Constant {
    One(Literal),
    Many(Arc<[Literal]>),
}

/// A float may be infinite or NaN, as `1. / 0.` is.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Literal {
    Float(f32),
    Int(i32),
    Uint(u32),
    Bool(bool),
}

impl Deref for Constant {
    type Target = [Literal];

    fn deref(&self) -> &[Literal] {
        match self {
            Self::One(literal) => std::slice::from_ref(literal),
            Self::Many(literals) => literals,
        }
    }
}

impl FromIterator<Literal> for Constant {
    fn from_iter<I: IntoIterator<Item = Literal>>(literals: I) -> Self {
        let mut literals = literals.into_iter().peekable();
        match (literals.next(), literals.peek()) {
            (Some(only), None) => Self::One(only),
            (first, _) => Self::Many(first.into_iter().chain(literals).collect()),
        }
    }
}

impl Scalar {
    /// The letter in front of `vec` or `sampler`.
    fn prefix(self) -> &'static str {
        match self {
            Self::Float => "",
            Self::Int => "i",
            Self::Uint => "u",
            Self::Bool => "b",
        }
    }
}

/// Writes the type as GLSL spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Scalar(Scalar::Float) => f.write_str("float"),
            Self::Scalar(Scalar::Int) => f.write_str("int"),
            Self::Scalar(Scalar::Uint) => f.write_str("uint"),
            Self::Scalar(Scalar::Bool) => f.write_str("bool"),
            Self::Vector(scalar, size) => write!(f, "{}vec{size}", scalar.prefix()),
            Self::Matrix { columns, rows } if columns == rows => write!(f, "mat{columns}"),
            Self::Matrix { columns, rows } => write!(f, "mat{columns}x{rows}"),
            Self::Sampler(Sampler { dimension, scalar, shadow }) => {
                let dimension = match dimension {
                    Dimension::D2 => "2D",
                    Dimension::D3 => "3D",
                    Dimension::Cube => "Cube",
                    Dimension::D2Array => "2DArray",
                };
                write!(f, "{}sampler{dimension}{}", scalar.prefix(), if *shadow { "Shadow" } else { "" })
            }
            Self::Struct(definition) if definition.name.is_empty() => f.write_str("struct"),
            Self::Struct(definition) => f.write_str(&definition.name),
            Self::Array(element, length) => write!(f, "{element}[{length}]"),
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Low => "lowp",
            Self::Medium => "mediump",
            Self::High => "highp",
        })
    }
}
