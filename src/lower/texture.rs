//! Lowers samplers and texture lookups.
//!
//! The samplers in a variable are numbered in order, and each is a texture and a sampler of its own: two globals, or
//! two arguments. No target can index those, so an index that is not constant becomes a switch around their use.

use naga::{Expression, ImageQuery, MathFunction, SampleLevel, SwizzleComponent};

use super::builder::Value;
use super::constant::{self, number};
use super::function::Body;
use super::std140;
use super::types::{count_samplers, shape};
use crate::base::stage::Stage;
use crate::glsl::{Dimension, Expr, ExprId, ExprKind, Level, Lookup, Sampler, Scalar, Type};

/// One GLSL sampler.
#[derive(Clone, Copy)]
pub(super) enum Unit {
    /// An index into the interface's textures.
    Uniform(usize),
    /// The argument that is its texture. The next is its sampler.
    Argument(u32),
}

/// The first sampler in the value of an expression: one of `candidates`, which `selector` picks if there are several.
pub(super) struct Samplers {
    candidates: Vec<Unit>,
    selector: Option<Value>,
}

/// The operands of a lookup, as naga wants them.
#[derive(Clone, Copy)]
struct Address {
    coordinate: Value,
    array_index: Option<Value>,
    depth_ref: Option<Value>,
    offset: Option<Value>,
}

impl Unit {
    pub fn after(self, count: u32) -> Self {
        match self {
            Self::Uniform(index) => Self::Uniform(index + count as usize),
            Self::Argument(index) => Self::Argument(index + 2 * count),
        }
    }
}

impl Body<'_, '_> {
    pub(super) fn lookup(&mut self, lookup: Lookup, arguments: &[ExprId], call: &Expr) -> Value {
        let (samplers, ty) = self.sampler_argument(arguments[0]);
        let values: Vec<Value> = arguments[1..].iter().map(|&argument| self.value(argument)).collect();
        let (levels, rest) = values[1..].split_at(match lookup.level {
            Level::Implicit => 0,
            Level::Lod | Level::Fetch => 1,
            Level::Grad => 2,
        });
        let (offset, bias) =
            if lookup.offset { (Some(self.offset(rest[0])), rest.get(1)) } else { (None, rest.first()) };
        let address = Address { offset, ..self.address(ty, lookup.projected, values[0], &self.expr(arguments[1]).ty) };

        let is_zero = |&value: &Value| self.lanes(value).is_some_and(|it| it.into_iter().all(|it| number(it) == 0.0));
        let is_plain = levels.iter().chain(bias).all(is_zero);
        let level = match (lookup.level, bias) {
            (Level::Fetch, _) => {
                return self.on_texture(samplers, call, |this, unit| this.fetch(unit, ty, address, levels[0]));
            }
            _ if ty.scalar != Scalar::Float => {
                if !is_plain || !matches!(ty.dimension, Dimension::D2 | Dimension::D2Array) {
                    let message = "WGSL can sample an integer texture only in two dimensions and at its first level";
                    return self.refuse(call, message, "use `texelFetch`, or a texture of floats");
                }
                return self.on_texture(samplers, call, |this, unit| this.nearest(unit, ty, address));
            }
            // A depth texture has one level, so a bias or gradients change nothing. To name a level says otherwise.
            (Level::Lod, _) if ty.shadow && !is_plain => {
                let message = "WGSL cannot choose the level of detail of a shadow lookup";
                return self.refuse(call, message, "give a constant zero for the level");
            }
            // The vertex stage has no derivatives to find a level with.
            (Level::Implicit, _) if self.globals.stage() == Stage::Vertex => SampleLevel::Zero,
            (Level::Implicit, Some(&bias)) if !ty.shadow => SampleLevel::Bias(bias),
            (Level::Implicit, _) => SampleLevel::Auto,
            _ if ty.shadow => SampleLevel::Zero,
            (Level::Lod, _) => SampleLevel::Exact(levels[0]),
            (Level::Grad, _) => SampleLevel::Gradient { x: levels[0], y: levels[1] },
        };
        self.on_texture(samplers, call, |this, unit| this.sample(unit, ty, address, level, None))
    }

    pub(super) fn texture_size(&mut self, arguments: &[ExprId], call: &Expr) -> Value {
        let (samplers, ty) = self.sampler_argument(arguments[0]);
        let level = Some(self.value(arguments[1]));
        self.on_texture(samplers, call, |this, unit| {
            let image = this.texture_of(unit, ty);
            let mut size = this.emit(Expression::ImageQuery { image, query: ImageQuery::Size { level } });
            if ty.dimension == Dimension::D2Array {
                let layers = this.emit(Expression::ImageQuery { image, query: ImageQuery::NumLayers });
                size = this.vector(Scalar::Uint, 3, vec![size, layers]);
            }
            this.convert(size, Scalar::Uint, Scalar::Int)
        })
    }

    /// Finds the samplers of an expression that has just been evaluated.
    pub(super) fn samplers(&mut self, id: ExprId) -> Samplers {
        let expr = self.expr(id);
        let only = |unit| Samplers { candidates: vec![unit], selector: None };
        let (mut samplers, skipped) = match expr.kind {
            ExprKind::Global(ref global) => return only(Unit::Uniform(self.globals.layout.textures[&global.name])),
            ExprKind::Local(id) => return only(Unit::Argument(self.locals[id.0 as usize].first_texture)),
            ExprKind::Sequence(_, last) => return self.samplers(last),
            ExprKind::Field(base, field) => {
                let Type::Struct(definition) = &self.expr(base).ty else { unreachable!("only a struct has fields") };
                (self.samplers(base), definition.fields[..field as usize].iter().map(|it| count_samplers(&it.ty)).sum())
            }
            ExprKind::Index(base, index) => match constant::index(self.expr(index)) {
                Some(index) => (self.samplers(base), index * count_samplers(&expr.ty)),
                None => return self.indexed_samplers(base, index),
            },
            _ => unreachable!("samplers live only in uniforms and parameters"),
        };
        samplers.candidates.iter_mut().for_each(|unit| *unit = unit.after(skipped));
        samplers
    }

    /// Calls `then` with one unit for each of `samplers`, in every way that they can be picked.
    pub(super) fn with_samplers(
        &mut self,
        samplers: &[Samplers],
        result: &Type,
        then: &mut dyn FnMut(&mut Self, &[Unit]) -> Option<Value>,
    ) -> Option<Value> {
        let Some((last, earlier)) = samplers.split_last() else { return then(self, &[]) };
        let mut pick = |this: &mut Self, index: usize| {
            let unit = last.candidates[index];
            this.with_samplers(earlier, result, &mut |this, units| then(this, &[units, &[unit]].concat()))
        };
        let selector = match last.selector {
            Some(selector) if !self.globals.is_too_large() => selector,
            _ => return pick(self, 0),
        };
        let picked = std140::has_data(result).then(|| self.temporary("picked", result));
        self.dispatch(selector, last.candidates.len(), |this, index| {
            if let Some((value, picked)) = pick(this, index).zip(picked) {
                this.store(picked, value);
            }
        });
        picked.map(|picked| self.load(picked))
    }

    pub(super) fn texture_of(&mut self, unit: Unit, ty: Sampler) -> Value {
        match unit {
            Unit::Argument(index) => self.leaf(Expression::FunctionArgument(index)),
            Unit::Uniform(index) => {
                let variable = self.globals.texture(index, ty);
                self.global(variable)
            }
        }
    }

    pub(super) fn sampler_of(&mut self, unit: Unit, ty: Sampler) -> Value {
        match unit {
            Unit::Argument(index) => self.leaf(Expression::FunctionArgument(index + 1)),
            Unit::Uniform(index) => {
                let variable = self.globals.sampler(index, ty);
                self.global(variable)
            }
        }
    }

    fn sampler_argument(&mut self, argument: ExprId) -> (Samplers, Sampler) {
        let Type::Sampler(ty) = self.expr(argument).ty else { unreachable!("a lookup starts with a sampler") };
        self.effect(argument);
        (self.samplers(argument), ty)
    }

    fn indexed_samplers(&mut self, array: ExprId, index: ExprId) -> Samplers {
        let Type::Array(ref element, length) = self.expr(array).ty else { unreachable!("only arrays hold samplers") };
        let (outer, stride) = (self.samplers(array), count_samplers(element));
        let mut selector = self.sampler_indices[&index];
        if let Some(outer) = outer.selector {
            let length = self.int(length as i32);
            let start = self.multiply(outer, length);
            selector = self.add(start, selector);
        }
        let elements = |unit: Unit| (0..length).map(move |index| unit.after(index * stride));
        Samplers { candidates: outer.candidates.into_iter().flat_map(elements).collect(), selector: Some(selector) }
    }

    fn on_texture(&mut self, samplers: Samplers, call: &Expr, then: impl Fn(&mut Self, Unit) -> Value) -> Value {
        let result = self.with_samplers(&[samplers], &call.ty, &mut |this, units| Some(then(this, units[0])));
        result.expect("a lookup has a value")
    }

    /// Spells out an offset, since naga's GLSL writer panics on one that is a splat.
    fn offset(&mut self, offset: Value) -> Value {
        let lanes = self.lanes(offset).expect("an offset is constant");
        let components = lanes.iter().map(|&lane| self.literals(std::iter::once(lane))).collect();
        self.vector(Scalar::Int, lanes.len() as u8, components)
    }

    /// Takes apart GLSL's one coordinate: the position, then the layer, then the depth, and last the divisor.
    fn address(&mut self, ty: Sampler, projected: bool, mut packed: Value, packed_ty: &Type) -> Address {
        let (scalar, _, size) = shape(packed_ty);
        if projected {
            let divisor = self.swizzle(packed, &[size - 1]);
            let divisor = self.splat(divisor, size);
            packed = self.divide(packed, divisor);
        }
        let axes = if matches!(ty.dimension, Dimension::D2 | Dimension::D2Array) { 2 } else { 3 };
        let array_index = (ty.dimension == Dimension::D2Array).then(|| {
            let mut layer = self.swizzle(packed, &[axes]);
            if scalar == Scalar::Float {
                layer = self.math(MathFunction::Round, &[layer]);
            }
            self.convert(layer, scalar, Scalar::Int)
        });
        let depth_ref = ty.shadow.then(|| self.swizzle(packed, &[axes + u8::from(array_index.is_some())]));
        Address { coordinate: self.first(packed, axes, size), array_index, depth_ref, offset: None }
    }

    fn sample(
        &mut self,
        unit: Unit,
        ty: Sampler,
        at: Address,
        level: SampleLevel,
        gather: Option<SwizzleComponent>,
    ) -> Value {
        let (image, sampler) = (self.texture_of(unit, ty), self.sampler_of(unit, ty));
        let Address { coordinate, array_index, depth_ref, offset } = at;
        self.emit(Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge: false,
        })
    }

    fn fetch(&mut self, unit: Unit, ty: Sampler, at: Address, level: Value) -> Value {
        let image = self.texture_of(unit, ty);
        let coordinate = at.offset.map_or(at.coordinate, |offset| self.add(at.coordinate, offset));
        self.emit(Expression::ImageLoad {
            image,
            coordinate,
            array_index: at.array_index,
            sample: None,
            level: Some(level),
        })
    }

    /// Samples integers, which WGSL can only gather. At the far corner of a texel, the last of the four is that texel.
    fn nearest(&mut self, unit: Unit, ty: Sampler, at: Address) -> Value {
        let image = self.texture_of(unit, ty);
        let size = self.emit(Expression::ImageQuery { image, query: ImageQuery::Size { level: None } });
        let size = self.convert(size, Scalar::Uint, Scalar::Float);
        let texel = self.multiply(at.coordinate, size);
        let (texel, one) = (self.math(MathFunction::Floor, &[texel]), self.float(1.0));
        let one = self.splat(one, 2);
        let corner = self.add(texel, one);
        let at = Address { coordinate: self.divide(corner, size), ..at };
        let channels = SwizzleComponent::XYZW.map(|channel| {
            let four = self.sample(unit, ty, at, SampleLevel::Zero, Some(channel));
            self.part(four, 3)
        });
        self.vector(ty.scalar, 4, channels.into())
    }
}
