//! Lowers the built-in functions, texture lookups aside, and spells out those that WGSL lacks.

use naga::{BinaryOperator as Op, DerivativeAxis, Expression, MathFunction as Math, RelationalFunction};

use super::Platform;
use super::builder::Value;
use super::constant::number;
use super::function::Body;
use super::globals::Header;
use super::operator::Operand;
use super::types::shape;
use crate::glsl::{Builtin, Expr, ExprId, Scalar, Type};

impl Body<'_, '_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], call: &Expr) -> Value {
        match builtin {
            Builtin::Texture(lookup) => return self.lookup(lookup, arguments, call),
            Builtin::TextureSize => return self.texture_size(arguments, call),
            Builtin::Modf => return self.modf(arguments[0], arguments[1]),
            _ => {}
        }
        let operands: Vec<Operand> = arguments.iter().map(|&id| (self.value(id), &self.expr(id).ty)).collect();
        let mut values: Vec<Value> = operands.iter().map(|&(value, _)| value).collect();
        let (scalar, columns, size) = shape(&call.ty);
        let x = values[0];
        let fun = match builtin {
            Builtin::Radians => Math::Radians,
            Builtin::Degrees => Math::Degrees,
            Builtin::Sin => Math::Sin,
            Builtin::Cos => Math::Cos,
            Builtin::Tan => Math::Tan,
            Builtin::Asin => Math::Asin,
            Builtin::Acos => Math::Acos,
            Builtin::Atan => Math::Atan,
            Builtin::Atan2 => Math::Atan2,
            Builtin::Sinh => Math::Sinh,
            Builtin::Cosh => Math::Cosh,
            Builtin::Tanh => Math::Tanh,
            Builtin::Asinh => Math::Asinh,
            Builtin::Acosh => Math::Acosh,
            Builtin::Atanh => Math::Atanh,
            Builtin::Pow => Math::Pow,
            Builtin::Exp => Math::Exp,
            Builtin::Log => Math::Log,
            Builtin::Exp2 => Math::Exp2,
            Builtin::Log2 => Math::Log2,
            Builtin::Sqrt => Math::Sqrt,
            Builtin::InverseSqrt => Math::InverseSqrt,
            Builtin::Abs => Math::Abs,
            Builtin::Sign => Math::Sign,
            Builtin::Floor => Math::Floor,
            Builtin::Trunc => Math::Trunc,
            Builtin::Round | Builtin::RoundEven => Math::Round,
            Builtin::Ceil => Math::Ceil,
            Builtin::Fract => Math::Fract,
            Builtin::Min => Math::Min,
            Builtin::Max => Math::Max,
            Builtin::Clamp => Math::Clamp,
            Builtin::Mix => Math::Mix,
            Builtin::Step => Math::Step,
            Builtin::SmoothStep => Math::SmoothStep,
            Builtin::PackSnorm2x16 => Math::Pack2x16snorm,
            Builtin::UnpackSnorm2x16 => Math::Unpack2x16snorm,
            Builtin::PackUnorm2x16 => Math::Pack2x16unorm,
            Builtin::UnpackUnorm2x16 => Math::Unpack2x16unorm,
            Builtin::PackHalf2x16 => Math::Pack2x16float,
            Builtin::UnpackHalf2x16 => Math::Unpack2x16float,
            Builtin::Length => Math::Length,
            Builtin::Distance => Math::Distance,
            Builtin::Dot if *operands[0].1 == Type::FLOAT => return self.multiply(x, values[1]),
            Builtin::Dot => Math::Dot,
            Builtin::Cross => Math::Cross,
            Builtin::Normalize => Math::Normalize,
            Builtin::FaceForward => Math::FaceForward,
            Builtin::Reflect => Math::Reflect,
            Builtin::Refract => Math::Refract,
            Builtin::Transpose => Math::Transpose,
            Builtin::Determinant => Math::Determinant,
            Builtin::Inverse => Math::Inverse,

            Builtin::Mod => return self.modulo(operands[0], operands[1]),
            Builtin::MixSelect => return self.select(values[2], values[1], x),
            Builtin::IsNan => return self.compare_with_infinity(Op::Greater, x, size),
            Builtin::IsInf => return self.compare_with_infinity(Op::Equal, x, size),
            Builtin::FloatBitsToInt | Builtin::FloatBitsToUint | Builtin::IntBitsToFloat | Builtin::UintBitsToFloat => {
                return self.bitcast(x, scalar, size);
            }
            Builtin::MatrixCompMult => return self.componentwise(Op::Multiply, operands[0], operands[1]),
            Builtin::OuterProduct => {
                return self.matrix(columns, size, |this, column| {
                    let factor = this.swizzle(values[1], &[column as u8]);
                    this.multiply(x, factor)
                });
            }
            Builtin::LessThan => return self.binary(Op::Less, x, values[1]),
            Builtin::LessThanEqual => return self.binary(Op::LessEqual, x, values[1]),
            Builtin::GreaterThan => return self.binary(Op::Greater, x, values[1]),
            Builtin::GreaterThanEqual => return self.binary(Op::GreaterEqual, x, values[1]),
            Builtin::Equal => return self.binary(Op::Equal, x, values[1]),
            Builtin::NotEqual => return self.binary(Op::NotEqual, x, values[1]),
            Builtin::Any => return self.emit(Expression::Relational { fun: RelationalFunction::Any, argument: x }),
            Builtin::All => return self.emit(Expression::Relational { fun: RelationalFunction::All, argument: x }),
            Builtin::Not => return self.not(x),
            Builtin::Dfdx => return self.derivative(DerivativeAxis::X, x),
            Builtin::Dfdy => return self.derivative(DerivativeAxis::Y, x),
            Builtin::Fwidth => return self.derivative(DerivativeAxis::Width, x),
            Builtin::Modf | Builtin::TextureSize | Builtin::Texture(_) => unreachable!("lowered above"),
        };
        match fun {
            Math::Min | Math::Max | Math::Clamp | Math::Step | Math::SmoothStep => {
                values.iter_mut().zip(operands).for_each(|(value, operand)| *value = self.widen(operand, size));
                self.hide_crossed_edges(fun, &mut values);
            }
            Math::Normalize | Math::FaceForward | Math::Reflect | Math::Refract if size == 1 => {
                return self.along_one_axis(fun, values);
            }
            _ => {}
        }
        self.math(fun, &values)
    }

    /// WGSL refuses constant edges that are in the wrong order, which GLSL only leaves undefined.
    fn hide_crossed_edges(&mut self, fun: Math, values: &mut [Value]) {
        let (low, are_crossed): (usize, fn(&f64, &f64) -> bool) = match fun {
            Math::Clamp => (1, f64::gt),
            Math::SmoothStep => (0, f64::ge),
            _ => return,
        };
        if let Some((lows, highs)) = self.lanes(values[low]).zip(self.lanes(values[low + 1]))
            && lows.into_iter().zip(highs).any(|(low, high)| are_crossed(&number(low), &number(high)))
        {
            values[low] = self.at_run_time(values[low]);
        }
    }

    /// Applies a function that WGSL has only for vectors to scalars.
    fn along_one_axis(&mut self, fun: Math, mut values: Vec<Value>) -> Value {
        let zero = self.float(0.0);
        let vectors = if fun == Math::Refract { 2 } else { values.len() };
        for value in &mut values[..vectors] {
            *value = self.vector(Scalar::Float, 2, vec![*value, zero]);
        }
        let result = self.math(fun, &values);
        self.part(result, 0)
    }

    /// `x - y * floor(x / y)`, where WGSL's `%` truncates.
    fn modulo(&mut self, x: Operand, y: Operand) -> Value {
        let quotient = self.componentwise(Op::Divide, x, y);
        let quotient = self.math(Math::Floor, &[quotient]);
        let whole = self.multiply(y.0, quotient);
        self.subtract(x.0, whole)
    }

    fn modf(&mut self, x: ExprId, whole: ExprId) -> Value {
        let size = shape(&self.expr(x).ty).2;
        let x = self.value(x);
        let place = self.place(whole).expect("a number has data");
        let whole = self.math(Math::Trunc, &[x]);
        self.write(place, whole);
        // Subtracting alone would give NaN for an infinity.
        let (fraction, is_whole, zero) = (self.subtract(x, whole), self.binary(Op::Equal, x, whole), self.float(0.0));
        let zero = self.splat(zero, size);
        self.select(is_whole, zero, fraction)
    }

    /// Compares bits, since a compiler of WGSL may assume that no float is infinite or NaN.
    fn compare_with_infinity(&mut self, op: Op, x: Value, size: u8) -> Value {
        let bits = self.bitcast(x, Scalar::Uint, size);
        let [all_but_sign, infinity] = [u32::MAX >> 1, f32::INFINITY.to_bits()].map(|bits| {
            let bits = self.uint(bits);
            self.splat(bits, size)
        });
        let magnitude = self.binary(Op::And, bits, all_but_sign);
        self.binary(op, magnitude, infinity)
    }

    fn derivative(&mut self, axis: DerivativeAxis, expr: Value) -> Value {
        let derivative = self.emit(Expression::Derivative { axis, ctrl: naga::DerivativeControl::None, expr });
        if axis != DerivativeAxis::Y || self.globals.platform == Platform::OpenGl {
            return derivative;
        }
        // GL's y grows towards the top of the picture, and WebGPU's with the row.
        let sign =
            if self.globals.platform == Platform::Hosted { self.float(-1.0) } else { self.if_flipped(1.0, -1.0) };
        self.multiply(derivative, sign)
    }

    pub(super) fn is_flipped(&mut self) -> Value {
        let flip = self.header(Header::FlipY);
        self.convert(flip, Scalar::Float, Scalar::Bool)
    }

    pub(super) fn if_flipped(&mut self, flipped: f32, upright: f32) -> Value {
        let (flipped, upright, is_flipped) = (self.float(flipped), self.float(upright), self.is_flipped());
        self.select(is_flipped, flipped, upright)
    }
}
