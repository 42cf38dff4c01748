//! `low-precision`: arithmetic at `mediump` or `lowp` with a constant that 16 bits cannot hold well.
//!
//! Desktop GPUs work at 32 bits whatever a shader says, and phones do not. There a float over 2^14 moves in steps of
//! 16, so the usual hash, `fract( sin( x ) * 43758.5453 )`, is 0 everywhere. Make one operand `highp`.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::glsl::flow::{NodeId, Op, Site};
use crate::glsl::{BinaryOp, Builtin, Declared, Expr, ExprKind, Function, Precision, Scalar, Shader, Type};

/// The least of the limits of [`most`].
const MOST_FLOAT: f32 = 16384.0;

pub(super) fn check(analysis: &Analysis) -> Vec<Diagnostic> {
    let flow = &analysis.flow;
    let (mut warnings, mut reported) = (Vec::new(), FxHashSet::default());
    for (operation, _) in flow.nodes().filter(|&(id, node)| is_arithmetic(node.op) && analysis.live[id]) {
        let data = flow.data(operation);
        for (index, &scalar) in data.iter().enumerate() {
            // Each of these operations has two operands, with as many scalars in one as in the other.
            let side = 2 * index / data.len();
            if let Some(value) = flow.constant(scalar).filter(|value| value.abs() > MOST_FLOAT)
                && analysis.is_own(operation)
                && let Some(warning) = warning(analysis, operation, side, value)
                && reported.insert(warning.identity())
            {
                warnings.push(warning);
            }
        }
    }
    warnings
}

/// A bound or a comparison works with a large constant too.
fn is_arithmetic(op: Op) -> bool {
    use BinaryOp::{Add, Divide, Multiply, Remainder, Subtract};
    matches!(
        op,
        Op::Binary(Add | Subtract | Multiply | Divide | Remainder) | Op::Builtin(Builtin::Dot | Builtin::Mod, _)
    )
}

/// The greatest size that 16 bits hold well.
fn most(scalar: Scalar) -> f32 {
    match scalar {
        Scalar::Int => i16::MAX.into(),
        Scalar::Uint => u16::MAX.into(),
        _ => MOST_FLOAT,
    }
}

/// `side` is the operand that has the constant `value`.
fn warning(analysis: &Analysis, operation: NodeId, side: usize, value: f32) -> Option<Diagnostic> {
    let shader = analysis.flow.shader;
    let Site { function, expression, .. } = analysis.flow.site(operation);
    let expression = expression.filter(|it| !matches!(it.kind, ExprKind::Local(_) | ExprKind::Global(_)))?;
    let (scalar, precision) = (expression.ty.scalar()?, of_operands(shader, function, expression)?);
    if precision == Precision::High || value.abs() <= most(scalar) {
        return None;
    }
    let constant = &function.expressions[expression.kind.operands().nth(side)?];
    let span = analysis.program.own(&shader.place(function, constant.span))?;
    let message = format!("this constant is too large for arithmetic at `{precision}`, which has 16 bits on phones");
    let default = if scalar == Scalar::Float { "float" } else { "int" };
    let help = format!("declare an operand `highp`, or set `precision highp {default};`");
    Some(Diagnostic::new(Code::LowPrecision, message).at(span).help(help).caused_by(Cause::Text))
}

/// An operation has the highest precision among its operands. A literal has none.
fn of_operands(shader: &Shader, function: &Declared<Function>, operation: &Expr) -> Option<Precision> {
    let operands = operation.kind.operands().map(|operand| &function.expressions[operand]);
    operands.filter_map(|operand| precision(shader, function, operand)).max()
}

fn precision(shader: &Shader, function: &Declared<Function>, expression: &Expr) -> Option<Precision> {
    let of = |operand| precision(shader, function, &function.expressions[operand]);
    match expression.kind {
        ExprKind::Local(local) => function.locals[local.0 as usize].precision,
        // GLSL ES 1.00 promises only `mediump`, and nobody can declare it otherwise.
        ExprKind::Global(ref global) if global.name == "gl_FragCoord" => Some(Precision::High),
        ExprKind::Global(ref global) => global.precision,
        ExprKind::Field(base, field) => match &function.expressions[base].ty {
            Type::Struct(definition) => definition.fields[field as usize].precision,
            _ => None,
        },
        ExprKind::Index(base, _) | ExprKind::Assign { target: base, .. } | ExprKind::Sequence(_, base) => of(base),
        ExprKind::Select { accept, reject, .. } => of(accept).max(of(reject)),
        ExprKind::Call(ref signature, _) => shader.definition(signature).precision,
        // A sampler that nobody qualified is `lowp`, which says nothing of what its author wants.
        ExprKind::Builtin(Builtin::Texture(_) | Builtin::TextureSize, _) => Some(Precision::High),
        ExprKind::Builtin(builtin, _) if works_on_bits(builtin) => Some(Precision::High),
        _ => of_operands(shader, function, expression),
    }
}

fn works_on_bits(builtin: Builtin) -> bool {
    use Builtin::*;
    matches!(builtin, FloatBitsToInt | FloatBitsToUint | IntBitsToFloat | UintBitsToFloat)
        || matches!(builtin, PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 | UnpackSnorm2x16 | UnpackUnorm2x16)
}
