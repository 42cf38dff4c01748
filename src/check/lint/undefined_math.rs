//! `undefined-math`: the base of `pow`, or the argument of `sqrt`, `log`, `asin` or `acos`, reaches outside the range
//! in which the function is defined.
//!
//! The result is then NaN on most GPUs: a black pixel, which a bloom spreads over the screen. Clamp the argument. Only
//! a value that is known to get there is reported, such as a sine, or a dot product of unit vectors, which rounding
//! takes just past ±1.

use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use crate::base::diagnostic::{Cause, Code, Diagnostic, Fix};
use crate::glsl::flow::{Interval, NodeId, Op};
use crate::glsl::{Builtin, Global};

/// An excess below this is the error of the analysis's own arithmetic.
const NOISE: f64 = 1e-9;
/// An excess below this comes from rounding alone.
const HAIR: f64 = 1e-3;

#[derive(Clone, Copy, PartialEq)]
enum Domain {
    FromZero,
    AboveZero,
    UpToOne,
}

pub(super) fn check(analysis: &Analysis) -> Vec<Diagnostic> {
    let flow = &analysis.flow;
    let (mut warnings, mut reported) = (Vec::new(), FxHashSet::default());
    for (call, node) in flow.nodes() {
        let Op::Builtin(builtin, _) = node.op else { continue };
        let Some((name, domain)) = restricted(builtin) else { continue };
        if !analysis.live[call] || !analysis.is_own(call) || reported.contains(&flow.offset(call)) {
            continue;
        }
        let argument = flow.data(call)[0];
        let outlier = flow.range(argument, call, &usual_range).and_then(|range| domain.outlier(range));
        if let Some(outlier) = outlier
            && !flow.is_tested_after(argument, call)
        {
            reported.insert(flow.offset(call));
            warnings.extend(warning(analysis, call, name, domain, outlier));
        }
    }
    warnings
}

fn restricted(builtin: Builtin) -> Option<(&'static str, Domain)> {
    Some(match builtin {
        Builtin::Pow => ("pow", Domain::FromZero),
        Builtin::Sqrt => ("sqrt", Domain::FromZero),
        Builtin::InverseSqrt => ("inversesqrt", Domain::AboveZero),
        Builtin::Log => ("log", Domain::AboveZero),
        Builtin::Log2 => ("log2", Domain::AboveZero),
        Builtin::Asin => ("asin", Domain::UpToOne),
        Builtin::Acos => ("acos", Domain::UpToOne),
        _ => return None,
    })
}

/// What an input's name says of its values.
fn usual_range(input: &Global) -> Interval {
    if matches!(&*input.name, "uv" | "vUv" | "gl_PointCoord") {
        return Interval::reaching(0.0, 1.0);
    }
    // The angle of a cone or of a view need never turn far enough to make its cosine negative.
    let name = input.name.to_lowercase();
    if ["angle", "theta", "fov", "latitude", "zenith"].iter().any(|word| name.contains(word)) {
        return Interval::within(0.0, std::f64::consts::FRAC_PI_2);
    }
    Interval::ANY
}

impl Domain {
    /// A value of the range that is outside, and that the argument surely takes.
    fn outlier(self, range: Interval) -> Option<f64> {
        let (least, most) = if self == Domain::UpToOne { (-1.0, 1.0) } else { (0.0, f64::INFINITY) };
        // A range with two ends that are not reached may be a guess, as from an input's name.
        let is_all_below = range.high <= least && range.low.is_infinite();
        let is_only_zero = self == Domain::AboveZero && range == Interval::reaching(0.0, 0.0);
        if range.is_reached && range.low < least - NOISE {
            Some(range.low)
        } else if range.is_reached && range.high > most + NOISE {
            Some(range.high)
        } else if is_all_below || is_only_zero {
            Some(range.high.min(range.low.max(least - 1.0)))
        } else {
            (range.low > most + NOISE && range.high.is_infinite()).then_some(range.low)
        }
    }

    /// The text in front of an argument and behind it that keeps it inside.
    fn clamp(self) -> (&'static str, &'static str) {
        match self {
            Domain::FromZero => ("max( ", ", 0.0 )"),
            Domain::AboveZero => ("max( ", ", 1e-6 )"),
            Domain::UpToOne => ("clamp( ", ", -1.0, 1.0 )"),
        }
    }
}

fn warning(analysis: &Analysis, call: NodeId, name: &str, domain: Domain, outlier: f64) -> Option<Diagnostic> {
    let flow = &analysis.flow;
    let edge = if domain == Domain::UpToOne { outlier.signum() } else { 0.0 };
    let is_by_rounding = outlier != edge && (outlier - edge).abs() < HAIR;
    let extent = match domain {
        Domain::UpToOne if is_by_rounding => "just past ±1",
        Domain::UpToOne => "past ±1",
        _ if is_by_rounding => "just below 0",
        _ if outlier == 0.0 => "to 0",
        _ => "below 0",
    };
    let role = if name == "pow" { "base" } else { "argument" };
    let message = format!("the {role} of `{name}` goes {extent}, where the result is undefined");
    let span = analysis.own(call)?;
    let is_spelt_out = span.text().starts_with(name);
    let mut warning = Diagnostic::new(Code::UndefinedMath, message).at(span).caused_by(Cause::Text);
    if is_by_rounding {
        warning = warning.note("rounding can take the dot product of two unit vectors just past ±1");
    }

    let (before, after) = domain.clamp();
    let site = flow.site(call);
    let argument = &site.function.expressions[site.expression?.kind.operands().next()?];
    let written = analysis.program.own_ends(&flow.shader.place(site.function, argument.span));
    let is_square = name == "pow" && flow.constant(flow.data(call)[1]) == Some(2.0);
    if is_square && !is_by_rounding {
        warning = warning.help("multiply the base by itself, or write `abs( … )` around it");
    } else {
        warning = warning.help(format!("write `{before}…{after}` around the {role}"));
    }
    let (Some([first, last]), true) = (written, is_spelt_out) else { return Some(warning) };
    let (before, after) = if is_square && !is_by_rounding { ("abs( ", " )") } else { (before, after) };
    // A clamp changes nothing but the values that are undefined, and by rounding those are next to its bound.
    let title = format!("write `{before}…{after}`");
    let fix = if is_by_rounding { Fix::safe(title) } else { Fix::guess(title) };
    Some(warning.fix(fix.insert_before(first, before).insert_after(last, after)))
}
