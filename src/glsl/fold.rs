//! Computes constant expressions. Where the language leaves a result undefined, it is the one that Chromium gives.

use half::f16;

use super::builtin::Builtin;
use super::tree::{BinaryOp, UnaryOp};
use super::types::Literal::{self, Bool, Float, Int, Uint};
use super::types::{Constant, Scalar, Type};

/// A constant with its type.
pub(super) type Operand<'a> = (&'a Type, &'a [Literal]);

pub(super) fn unary(op: UnaryOp, value: &[Literal]) -> Constant {
    let apply = |&literal: &Literal| match (op, literal) {
        (UnaryOp::Negate, Float(x)) => Float(-x),
        (UnaryOp::Negate, Int(x)) => Int(x.wrapping_neg()),
        (UnaryOp::Negate, Uint(x)) => Uint(x.wrapping_neg()),
        (UnaryOp::Not, Bool(x)) => Bool(!x),
        (UnaryOp::Complement, Int(x)) => Int(!x),
        (UnaryOp::Complement, Uint(x)) => Uint(!x),
        _ => literal,
    };
    value.iter().map(apply).collect()
}

pub(super) fn binary(op: BinaryOp, (left_type, left): Operand, (right_type, right): Operand) -> Constant {
    match (op, left_type, right_type) {
        (BinaryOp::Equal, ..) => Constant::One(Bool(left == right)),
        (BinaryOp::NotEqual, ..) => Constant::One(Bool(left != right)),
        (BinaryOp::Multiply, Type::Matrix { rows, .. }, Type::Matrix { .. } | Type::Vector(..)) => {
            product(left, usize::from(*rows), right)
        }
        (BinaryOp::Multiply, Type::Vector(..), Type::Matrix { .. }) => product(left, 1, right),
        _ => (0..left.len().max(right.len())).map(|at| scalar(op, spread(left, at), spread(right, at))).collect(),
    }
}

/// A component, or the one scalar that stands for all.
fn spread(value: &[Literal], index: usize) -> Literal {
    value[index.min(value.len() - 1)]
}

fn product(left: &[Literal], rows: usize, right: &[Literal]) -> Constant {
    let cell =
        |column: &[Literal], row| column.iter().zip(left.chunks(rows)).map(|(b, a)| float(a[row]) * float(*b)).sum();
    right
        .chunks(left.len() / rows)
        .flat_map(|column| (0..rows).map(move |row: usize| Float(cell(column, row))))
        .collect()
}

fn scalar(op: BinaryOp, left: Literal, right: Literal) -> Literal {
    use BinaryOp::*;
    match (op, left, right) {
        (Less, ..) => Bool(left < right),
        (LessEqual, ..) => Bool(left <= right),
        (Greater, ..) => Bool(left > right),
        (GreaterEqual, ..) => Bool(left >= right),
        (Equal, ..) => Bool(left == right),
        (NotEqual | Xor, ..) => Bool(left != right),
        (And, Bool(a), Bool(b)) => Bool(a && b),
        (Or, Bool(a), Bool(b)) => Bool(a || b),
        (Add, Float(a), Float(b)) => Float(a + b),
        (Subtract, Float(a), Float(b)) => Float(a - b),
        (Multiply, Float(a), Float(b)) => Float(a * b),
        (Divide, Float(a), Float(b)) => Float(a / b),
        (_, Int(_), _) => Int(integer(op, left.integer(), right.integer(), i32::MAX.into()) as i32),
        _ => Uint(integer(op, left.integer(), right.integer(), u32::MAX.into()) as u32),
    }
}

fn integer(op: BinaryOp, a: i64, b: i64, greatest: i64) -> i64 {
    use BinaryOp::*;
    match op {
        Add => a + b,
        Subtract => a - b,
        Multiply => a.wrapping_mul(b),
        Divide | Remainder if b == 0 => greatest,
        Divide => (a / b).min(greatest),
        Remainder if a >= 0 && b > 0 => a % b,
        ShiftLeft if (0..32).contains(&b) => a << b,
        ShiftRight if (0..32).contains(&b) => a >> b,
        BitAnd => a & b,
        BitOr => a | b,
        BitXor => a ^ b,
        _ => 0,
    }
}

pub(super) fn construct(ty: &Type, arguments: &[Operand]) -> Constant {
    let all = arguments.iter().flat_map(|(_, value)| value.iter().copied());
    let Some(scalar) = ty.scalar() else { return all.collect() };
    let size = ty.components() as usize;
    let cells = |rows: u8| (0..size).map(move |at| (at / usize::from(rows), at % usize::from(rows)));
    match (ty, arguments) {
        (&Type::Matrix { rows, .. }, [(Type::Scalar(_), [value])]) => {
            cells(rows).map(|(column, row)| Float(if column == row { float(*value) } else { 0.0 })).collect()
        }
        (&Type::Matrix { rows, .. }, [(Type::Matrix { rows: given, .. }, values)]) => {
            let given = |column, row| values.chunks(usize::from(*given)).nth(column).and_then(|cells| cells.get(row));
            let identity = |column, row| Float(f32::from(u8::from(column == row)));
            cells(rows)
                .map(|(column, row): (usize, usize)| given(column, row).copied().unwrap_or(identity(column, row)))
                .collect()
        }
        _ => all.cycle().take(size).map(|value| convert(value, scalar)).collect(),
    }
}

fn convert(value: Literal, to: Scalar) -> Literal {
    match (to, value) {
        (Scalar::Float, _) => Float(float(value)),
        (Scalar::Int, Float(x)) => Int(x as i32),
        (Scalar::Int, _) => Int(value.integer() as i32),
        (Scalar::Uint, _) => Uint(value.integer() as u32),
        (Scalar::Bool, _) => Bool(float(value) != 0.0),
    }
}

fn float(value: Literal) -> f32 {
    if let Float(x) = value { x } else { value.integer() as f32 }
}

impl Literal {
    pub(super) fn integer(self) -> i64 {
        match self {
            Float(x) => x as i64,
            Int(x) => x.into(),
            Uint(x) => x.into(),
            Bool(x) => x.into(),
        }
    }
}

/// The value of a call, unless the function is one of those that never give a constant.
pub(super) fn call(builtin: Builtin, arguments: &[Operand], result: &Type) -> Option<Constant> {
    use Builtin::*;
    let argument = |index: usize| arguments[index.min(arguments.len() - 1)].1;
    let (a, b, c) = (argument(0), argument(1), argument(2));
    let size = result.components() as usize;
    let dot = |a: &[Literal], b: &[Literal]| a.iter().zip(b).map(|(a, b)| float(*a) * float(*b)).sum::<f32>();
    let each = |make: &dyn Fn(usize) -> f32| Some((0..size).map(|at| Float(make(at))).collect());
    let at = |value: &[Literal], index: usize| float(spread(value, index));
    let pack = |encode: fn(f32) -> u16| {
        Some(Constant::One(Uint(u32::from(encode(at(a, 1))) << 16 | u32::from(encode(at(a, 0))))))
    };
    let unpack = |decode: fn(u16) -> f32| each(&|half| decode((a[0].integer() >> (16 * half)) as u16));
    match builtin {
        Modf | Dfdx | Dfdy | Fwidth | TextureSize | Texture(_) => None,
        Length => each(&|_| dot(a, a).sqrt()),
        Distance => each(&|_| (0..a.len()).map(|i| (at(a, i) - at(b, i)).powi(2)).sum::<f32>().sqrt()),
        Dot => each(&|_| dot(a, b)),
        Cross => each(&|i| at(a, (i + 1) % 3) * at(b, (i + 2) % 3) - at(a, (i + 2) % 3) * at(b, (i + 1) % 3)),
        Normalize => each(&|i| defined(at(a, i) / dot(a, a).sqrt())),
        FaceForward => each(&|i| if dot(c, b) < 0.0 { at(a, i) } else { -at(a, i) }),
        Reflect => each(&|i| at(a, i) - 2.0 * dot(b, a) * at(b, i)),
        Refract => {
            let (eta, cosine) = (at(c, 0), dot(b, a));
            let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
            each(&|i| if k < 0.0 { 0.0 } else { eta * at(a, i) - (eta * cosine + k.sqrt()) * at(b, i) })
        }
        OuterProduct => each(&|i| at(a, i % a.len()) * at(b, i / a.len())),
        Transpose => {
            let Type::Matrix { columns, rows } = *result else { return None };
            each(&|i| at(a, i % usize::from(rows) * usize::from(columns) + i / usize::from(rows)))
        }
        Determinant => each(&|_| determinant(a)),
        Inverse => each(&|i| defined(cofactor(a, i % size.isqrt(), i / size.isqrt()) / determinant(a))),
        Any => Some(Constant::One(Bool(a.contains(&Bool(true))))),
        All => Some(Constant::One(Bool(!a.contains(&Bool(false))))),
        PackSnorm2x16 => pack(|x| (x.clamp(-1.0, 1.0) * 32767.0).round() as i16 as u16),
        PackUnorm2x16 => pack(|x| (x.clamp(0.0, 1.0) * 65535.0).round() as u16),
        PackHalf2x16 => pack(|x| f16::from_f32(x).to_bits()),
        UnpackSnorm2x16 => unpack(|bits| (f32::from(bits as i16) / 32767.0).max(-1.0)),
        UnpackUnorm2x16 => unpack(|bits| f32::from(bits) / 65535.0),
        UnpackHalf2x16 => unpack(|bits| f16::from_bits(bits).to_f32()),
        _ => (0..size).map(|i| component(builtin, spread(a, i), spread(b, i), spread(c, i))).collect(),
    }
}

/// One component of a function that treats each alike.
fn component(builtin: Builtin, a: Literal, b: Literal, c: Literal) -> Option<Literal> {
    use Builtin::*;
    let (x, y, z) = (float(a), float(b), float(c));
    let (min, max) = (|a, b| if b < a { b } else { a }, |a, b| if a < b { b } else { a });
    Some(match (builtin, a) {
        (Abs, Int(x)) => Int(x.wrapping_abs()),
        (Sign, Int(x)) => Int(x.signum()),
        (Min, _) => min(a, b),
        (Max, _) => max(a, b),
        (Clamp, _) if b > c => scalar(BinaryOp::Subtract, b, b),
        (Clamp, _) => min(max(a, b), c),
        (MixSelect, _) => [a, b][usize::from(c == Bool(true))],
        (IsNan, _) => Bool(x.is_nan()),
        (IsInf, _) => Bool(x.is_infinite()),
        (FloatBitsToInt, _) => Int(x.to_bits() as i32),
        (FloatBitsToUint, _) => Uint(x.to_bits()),
        (IntBitsToFloat | UintBitsToFloat, _) => Float(f32::from_bits(a.integer() as u32)),
        (LessThan, _) => Bool(a < b),
        (LessThanEqual, _) => Bool(a <= b),
        (GreaterThan, _) => Bool(a > b),
        (GreaterThanEqual, _) => Bool(a >= b),
        (Equal, _) => Bool(a == b),
        (NotEqual, _) => Bool(a != b),
        (Not, _) => Bool(a == Bool(false)),
        _ => Float(match builtin {
            Radians => x.to_radians(),
            Degrees => x.to_degrees(),
            Sin => x.sin(),
            Cos => x.cos(),
            Tan => x.tan(),
            Asin => defined(x.asin()),
            Acos => defined(x.acos()),
            Atan => x.atan(),
            Atan2 => x.atan2(y),
            Sinh => x.sinh(),
            Cosh => x.cosh(),
            Tanh => x.tanh(),
            Asinh => x.asinh(),
            Acosh => defined(x.acosh()),
            Atanh => defined(x.atanh()),
            Pow if x < 0.0 || x == 0.0 && y <= 0.0 => 0.0,
            Pow => x.powf(y),
            Exp => x.exp(),
            Log => defined(x.ln()),
            Exp2 => x.exp2(),
            Log2 => defined(x.log2()),
            Sqrt => defined(x.sqrt()),
            InverseSqrt => defined(x.sqrt().recip()),
            Abs => x.abs(),
            Sign => f32::from(i8::from(x > 0.0) - i8::from(x < 0.0)),
            Floor => x.floor(),
            Trunc => x.trunc(),
            Round => x.round(),
            RoundEven => x.round_ties_even(),
            Ceil => x.ceil(),
            Fract => x - x.floor(),
            Mod => x - y * (x / y).floor(),
            Mix => x * (1.0 - z) + y * z,
            Step => f32::from(u8::from(y >= x)),
            SmoothStep if x >= y => 0.0,
            SmoothStep => {
                let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            }
            MatrixCompMult => x * y,
            _ => return None,
        }),
    })
}

/// Outside its domain, a function gives zero.
fn defined(value: f32) -> f32 {
    if value.is_finite() { value } else { 0.0 }
}

fn determinant(matrix: &[Literal]) -> f32 {
    match matrix {
        [only] => float(*only),
        _ => (0..matrix.len().isqrt()).map(|row| float(matrix[row]) * cofactor(matrix, 0, row)).sum(),
    }
}

fn cofactor(matrix: &[Literal], column: usize, row: usize) -> f32 {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(&kept.map(|at| matrix[at]).collect::<Vec<_>>());
    if (column + row).is_multiple_of(2) { minor } else { -minor }
}
