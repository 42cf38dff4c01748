//! Writes the values that the checker folded, and reads back those that are in the IR.

use naga::{Arena, Expression, Span, TypeInner};

use super::builder::Value;
use super::function::Body;
use super::globals::Globals;
use super::types::{self, Types};
use crate::glsl::{Expr, Literal, Scalar, Type};

/// Where the expressions of a constant go: into a function, or among those of the module.
trait Sink {
    fn types(&mut self) -> &mut Types;
    fn literal(&mut self, literal: Literal) -> Value;
    fn append(&mut self, expression: Expression) -> Value;

    fn build(&mut self, ty: &Type, literals: &[Literal]) -> Value {
        let components = match ty {
            Type::Scalar(_) => return self.literal(literals[0]),
            Type::Vector(_, size) if literals.iter().all(|&other| same(other, literals[0])) => {
                let value = self.literal(literals[0]);
                return self.append(Expression::Splat { size: types::vector_size(*size), value });
            }
            Type::Vector(..) => literals.iter().map(|&literal| self.literal(literal)).collect(),
            Type::Matrix { rows, .. } => {
                let column = Type::Vector(Scalar::Float, *rows);
                literals.chunks(usize::from(*rows)).map(|literals| self.build(&column, literals)).collect()
            }
            Type::Array(element, _) => {
                literals.chunks(element.components() as usize).map(|literals| self.build(element, literals)).collect()
            }
            Type::Struct(definition) => {
                let mut rest = literals;
                let fields = definition.fields.iter().map(|field| {
                    let own;
                    (own, rest) = rest.split_at(field.ty.components() as usize);
                    self.build(&field.ty, own)
                });
                fields.collect()
            }
            Type::Void | Type::Sampler(_) => unreachable!("`{ty}` is never constant"),
        };
        let ty = self.types().value(ty);
        self.append(Expression::Compose { ty, components })
    }
}

impl Sink for Body<'_, '_> {
    fn types(&mut self) -> &mut Types {
        &mut self.globals.types
    }

    fn literal(&mut self, literal: Literal) -> Value {
        match literal {
            Literal::Float(value) if !is_spellable(literal) => {
                let bits = self.uint(value.to_bits());
                self.bitcast(bits, Scalar::Float, 1)
            }
            _ => self.leaf(Expression::Literal(to_naga(literal))),
        }
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.emit(expression)
    }
}

impl Sink for Globals<'_> {
    fn types(&mut self) -> &mut Types {
        &mut self.types
    }

    fn literal(&mut self, literal: Literal) -> Value {
        self.append(Expression::Literal(to_naga(literal)))
    }

    fn append(&mut self, expression: Expression) -> Value {
        self.module.global_expressions.append(expression, Span::UNDEFINED)
    }
}

impl Globals<'_> {
    /// An expression of the module, if the value can be written as one.
    pub(super) fn constant(&mut self, ty: &Type, literals: &[Literal]) -> Option<Value> {
        are_spellable(literals).then(|| self.build(ty, literals))
    }
}

impl Body<'_, '_> {
    pub(super) fn constant(&mut self, ty: &Type, literals: &[Literal]) -> Value {
        if ty.scalar().is_none() && self.globals.is_too_large() { self.zero(ty) } else { self.build(ty, literals) }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Value {
        let ty = self.globals.types.value(ty);
        self.leaf(Expression::ZeroValue(ty))
    }

    /// The scalar or vector that has these components.
    pub(super) fn literals(&mut self, lanes: impl Iterator<Item = Literal>) -> Value {
        let lanes: Vec<_> = lanes.collect();
        self.build(&Type::vector(scalar_of(lanes[0]), lanes.len() as u8), &lanes)
    }

    /// The components of a scalar or a vector, if it is constant.
    pub(super) fn lanes(&self, value: Value) -> Option<Vec<Literal>> {
        let mut lanes = Vec::new();
        (self.is_constant(value) && self.flatten(&self.ir.function.expressions, value, &mut lanes)).then_some(lanes)
    }

    /// The same value, read from a variable so that no compiler of WGSL evaluates or judges it.
    pub(super) fn at_run_time(&mut self, constant: Value) -> Value {
        let ty = match self.ir.function.expressions[constant] {
            Expression::ZeroValue(ty) | Expression::Compose { ty, .. } => ty,
            Expression::Constant(handle) => self.globals.module.constants[handle].ty,
            _ => {
                let lanes = self.lanes(constant).expect("a literal or a splat of one");
                self.globals.types.vector(scalar_of(lanes[0]), lanes.len() as u8)
            }
        };
        let variable = self.variable("operand", ty, Some(constant));
        self.load(variable)
    }

    fn flatten(&self, arena: &Arena<Expression>, value: Value, lanes: &mut Vec<Literal>) -> bool {
        let module = &self.globals.module;
        match arena[value] {
            Expression::Literal(literal) => lanes.extend(from_naga(literal)),
            Expression::Constant(it) => {
                return self.flatten(&module.global_expressions, module.constants[it].init, lanes);
            }
            Expression::Splat { size, value } => return (0..size as u8).all(|_| self.flatten(arena, value, lanes)),
            Expression::Compose { ty, ref components } => {
                return matches!(self.globals.types.arena[ty].inner, TypeInner::Vector { .. })
                    && components.iter().all(|&component| self.flatten(arena, component, lanes));
            }
            _ => return false,
        }
        true
    }
}

/// The value of an index, if it is constant.
pub(super) fn index(expr: &Expr) -> Option<u32> {
    expr.constant.as_ref().map(|constant| number(constant[0]) as u32)
}

pub(super) fn number(literal: Literal) -> f64 {
    match literal {
        Literal::Float(value) => value.into(),
        Literal::Int(value) => value.into(),
        Literal::Uint(value) => value.into(),
        Literal::Bool(value) => u8::from(value).into(),
    }
}

pub(super) fn convert(literal: Literal, to: Scalar) -> Literal {
    let value = number(literal);
    match to {
        Scalar::Float => Literal::Float(value as f32),
        Scalar::Int => Literal::Int(value as i64 as i32),
        Scalar::Uint => Literal::Uint(value as i64 as u32),
        Scalar::Bool => Literal::Bool(value != 0.0),
    }
}

pub(super) fn are_spellable(literals: &[Literal]) -> bool {
    literals.iter().all(|&literal| is_spellable(literal))
}

/// WGSL has no literal for infinity or NaN, and the shortest decimal for the largest float is too large for it.
fn is_spellable(literal: Literal) -> bool {
    number(literal).abs() < f64::from(f32::MAX)
}

/// Tells `0.0` from `-0.0`.
fn same(left: Literal, right: Literal) -> bool {
    number(left).to_bits() == number(right).to_bits()
}

fn scalar_of(literal: Literal) -> Scalar {
    match literal {
        Literal::Float(_) => Scalar::Float,
        Literal::Int(_) => Scalar::Int,
        Literal::Uint(_) => Scalar::Uint,
        Literal::Bool(_) => Scalar::Bool,
    }
}

fn to_naga(literal: Literal) -> naga::Literal {
    match literal {
        Literal::Float(value) => naga::Literal::F32(value),
        Literal::Int(value) => naga::Literal::I32(value),
        Literal::Uint(value) => naga::Literal::U32(value),
        Literal::Bool(value) => naga::Literal::Bool(value),
    }
}

fn from_naga(literal: naga::Literal) -> Option<Literal> {
    match literal {
        naga::Literal::F32(value) => Some(Literal::Float(value)),
        naga::Literal::I32(value) => Some(Literal::Int(value)),
        naga::Literal::U32(value) => Some(Literal::Uint(value)),
        naga::Literal::Bool(value) => Some(Literal::Bool(value)),
        _ => None,
    }
}
