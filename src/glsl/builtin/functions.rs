//! The signatures of the built-in functions, written as the specification writes them.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::Builtin::{self, *};
use super::{Availability, Dialect, ES100, ES300, EVERYWHERE, textures};
use crate::glsl::parse::{Word, word};
use crate::glsl::token::Id;
use crate::glsl::tree::Version;
use crate::glsl::types::Scalar::{Bool, Float, Int, Uint};
use crate::glsl::types::Type;
use crate::glsl::webgl::Extension;

/// The built-in functions of one name.
#[derive(Default)]
pub(in crate::glsl) struct Family {
    name: String,
    forms: Vec<Form>,
    overloads: OnceLock<Vec<Overload>>,
}

/// A signature with placeholders for types.
pub(super) struct Form {
    pub builtin: Builtin,
    pub availability: Availability,
    pub text: String,
}

pub(in crate::glsl) struct Overload {
    pub builtin: Builtin,
    pub availability: Availability,
    pub parameters: Vec<Type>,
    pub result: Type,
}

static FAMILIES: LazyLock<FxHashMap<Id, Family>> = LazyLock::new(|| {
    let plain = PLAIN.iter().map(|&(builtin, availability, text)| Form { builtin, availability, text: text.into() });
    let mut families = FxHashMap::<Id, Family>::default();
    for form in plain.chain(textures::forms()) {
        let name = form.text.split([' ', '(']).nth(1).unwrap_or_default();
        let family = families.entry(Id::of(name)).or_default();
        name.clone_into(&mut family.name);
        family.forms.push(form);
    }
    families
});

/// The functions of this name in any version, stage or extension.
pub(in crate::glsl) fn family(name: Id) -> Option<&'static Family> {
    FAMILIES.get(&name)
}

pub(in crate::glsl) fn function_names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    FAMILIES.values().filter(move |family| family.exists(dialect)).map(|family| family.name.as_str())
}

impl Family {
    pub fn overloads(&self) -> &[Overload] {
        self.overloads.get_or_init(|| self.forms.iter().flat_map(Form::overloads).collect())
    }

    pub fn exists(&self, dialect: Dialect) -> bool {
        self.signatures(dialect).next().is_some()
    }

    pub fn signatures(&self, dialect: Dialect) -> impl Iterator<Item = &str> {
        self.forms.iter().filter(move |form| form.availability.allows(dialect)).map(|form| form.text.as_str())
    }

    pub fn explain_absence(&self, dialect: Dialect) -> Option<String> {
        Availability::explain(self.forms.iter().map(|form| form.availability), &self.name, dialect)
    }
}

impl Form {
    /// `genType` and its like have one to four components, `N` and `M` run from 2 to 4, and the `g` of `gsampler2D`
    /// is nothing, `i` or `u`.
    fn overloads(&self) -> Vec<Overload> {
        let (result, rest) = self.text.split_once(' ').unwrap_or_default();
        let (_, parameters) = rest.split_once('(').unwrap_or_default();
        let parameters: Vec<_> = parameters.split(", ").filter_map(|parameter| parameter.rsplit(' ').nth(1)).collect();
        let has = |placeholder: &str| parameters.iter().any(|ty| ty.contains(placeholder));
        let sizes = if has("gen") { 1..=4 } else { 2..=if has("N") { 4 } else { 2 } };
        let mut overloads = Vec::new();
        for prefix in &["", "i", "u"][..if has("gsampler") { 3 } else { 1 }] {
            for (n, m) in sizes.clone().flat_map(|n| (2..=if has("M") { 4 } else { 2 }).map(move |m| (n, m))) {
                let fill = |ty: &str| filled(ty, n, m, prefix);
                let parameters = parameters.iter().map(|ty| fill(ty)).collect();
                let Self { builtin, availability, .. } = *self;
                overloads.push(Overload { builtin, availability, parameters, result: fill(result) });
            }
        }
        overloads
    }
}

fn filled(ty: &str, n: u8, m: u8, prefix: &str) -> Type {
    let name = match ty {
        "genType" => return Type::vector(Float, n),
        "genIType" => return Type::vector(Int, n),
        "genUType" => return Type::vector(Uint, n),
        "genBType" => return Type::vector(Bool, n),
        _ => ty.strip_prefix('g').map_or_else(|| ty.to_owned(), |rest| format!("{prefix}{rest}")),
    };
    match word(Id::of(&name.replace('N', &n.to_string()).replace('M', &m.to_string())), Version::Es300) {
        Some(Word::Type(ty)) => ty.clone(),
        _ => unreachable!("`{ty}` in a built-in signature is no type"),
    }
}

const DERIVATIVES: Availability = ES100.fragment().with(Extension::Derivatives);

const PLAIN: &[(Builtin, Availability, &str)] = &[
    (Radians, EVERYWHERE, "genType radians(genType degrees)"),
    (Degrees, EVERYWHERE, "genType degrees(genType radians)"),
    (Sin, EVERYWHERE, "genType sin(genType angle)"),
    (Cos, EVERYWHERE, "genType cos(genType angle)"),
    (Tan, EVERYWHERE, "genType tan(genType angle)"),
    (Asin, EVERYWHERE, "genType asin(genType x)"),
    (Acos, EVERYWHERE, "genType acos(genType x)"),
    (Atan, EVERYWHERE, "genType atan(genType y_over_x)"),
    (Atan2, EVERYWHERE, "genType atan(genType y, genType x)"),
    (Sinh, ES300, "genType sinh(genType x)"),
    (Cosh, ES300, "genType cosh(genType x)"),
    (Tanh, ES300, "genType tanh(genType x)"),
    (Asinh, ES300, "genType asinh(genType x)"),
    (Acosh, ES300, "genType acosh(genType x)"),
    (Atanh, ES300, "genType atanh(genType x)"),
    (Pow, EVERYWHERE, "genType pow(genType x, genType y)"),
    (Exp, EVERYWHERE, "genType exp(genType x)"),
    (Log, EVERYWHERE, "genType log(genType x)"),
    (Exp2, EVERYWHERE, "genType exp2(genType x)"),
    (Log2, EVERYWHERE, "genType log2(genType x)"),
    (Sqrt, EVERYWHERE, "genType sqrt(genType x)"),
    (InverseSqrt, EVERYWHERE, "genType inversesqrt(genType x)"),
    (Abs, EVERYWHERE, "genType abs(genType x)"),
    (Abs, ES300, "genIType abs(genIType x)"),
    (Sign, EVERYWHERE, "genType sign(genType x)"),
    (Sign, ES300, "genIType sign(genIType x)"),
    (Floor, EVERYWHERE, "genType floor(genType x)"),
    (Ceil, EVERYWHERE, "genType ceil(genType x)"),
    (Fract, EVERYWHERE, "genType fract(genType x)"),
    (Trunc, ES300, "genType trunc(genType x)"),
    (Round, ES300, "genType round(genType x)"),
    (RoundEven, ES300, "genType roundEven(genType x)"),
    (Mod, EVERYWHERE, "genType mod(genType x, genType y)"),
    (Mod, EVERYWHERE, "genType mod(genType x, float y)"),
    (Modf, ES300, "genType modf(genType x, out genType whole)"),
    (Min, EVERYWHERE, "genType min(genType x, genType y)"),
    (Min, EVERYWHERE, "genType min(genType x, float y)"),
    (Min, ES300, "genIType min(genIType x, genIType y)"),
    (Min, ES300, "genIType min(genIType x, int y)"),
    (Min, ES300, "genUType min(genUType x, genUType y)"),
    (Min, ES300, "genUType min(genUType x, uint y)"),
    (Max, EVERYWHERE, "genType max(genType x, genType y)"),
    (Max, EVERYWHERE, "genType max(genType x, float y)"),
    (Max, ES300, "genIType max(genIType x, genIType y)"),
    (Max, ES300, "genIType max(genIType x, int y)"),
    (Max, ES300, "genUType max(genUType x, genUType y)"),
    (Max, ES300, "genUType max(genUType x, uint y)"),
    (Clamp, EVERYWHERE, "genType clamp(genType x, genType minVal, genType maxVal)"),
    (Clamp, EVERYWHERE, "genType clamp(genType x, float minVal, float maxVal)"),
    (Clamp, ES300, "genIType clamp(genIType x, genIType minVal, genIType maxVal)"),
    (Clamp, ES300, "genIType clamp(genIType x, int minVal, int maxVal)"),
    (Clamp, ES300, "genUType clamp(genUType x, genUType minVal, genUType maxVal)"),
    (Clamp, ES300, "genUType clamp(genUType x, uint minVal, uint maxVal)"),
    (Mix, EVERYWHERE, "genType mix(genType x, genType y, genType a)"),
    (Mix, EVERYWHERE, "genType mix(genType x, genType y, float a)"),
    (MixSelect, ES300, "genType mix(genType x, genType y, genBType a)"),
    (Step, EVERYWHERE, "genType step(genType edge, genType x)"),
    (Step, EVERYWHERE, "genType step(float edge, genType x)"),
    (SmoothStep, EVERYWHERE, "genType smoothstep(genType edge0, genType edge1, genType x)"),
    (SmoothStep, EVERYWHERE, "genType smoothstep(float edge0, float edge1, genType x)"),
    (IsNan, ES300, "genBType isnan(genType x)"),
    (IsInf, ES300, "genBType isinf(genType x)"),
    (FloatBitsToInt, ES300, "genIType floatBitsToInt(genType value)"),
    (FloatBitsToUint, ES300, "genUType floatBitsToUint(genType value)"),
    (IntBitsToFloat, ES300, "genType intBitsToFloat(genIType value)"),
    (UintBitsToFloat, ES300, "genType uintBitsToFloat(genUType value)"),
    (PackSnorm2x16, ES300, "uint packSnorm2x16(vec2 v)"),
    (UnpackSnorm2x16, ES300, "vec2 unpackSnorm2x16(uint p)"),
    (PackUnorm2x16, ES300, "uint packUnorm2x16(vec2 v)"),
    (UnpackUnorm2x16, ES300, "vec2 unpackUnorm2x16(uint p)"),
    (PackHalf2x16, ES300, "uint packHalf2x16(vec2 v)"),
    (UnpackHalf2x16, ES300, "vec2 unpackHalf2x16(uint p)"),
    (Length, EVERYWHERE, "float length(genType x)"),
    (Distance, EVERYWHERE, "float distance(genType p0, genType p1)"),
    (Dot, EVERYWHERE, "float dot(genType x, genType y)"),
    (Cross, EVERYWHERE, "vec3 cross(vec3 x, vec3 y)"),
    (Normalize, EVERYWHERE, "genType normalize(genType x)"),
    (FaceForward, EVERYWHERE, "genType faceforward(genType normal, genType incident, genType reference)"),
    (Reflect, EVERYWHERE, "genType reflect(genType incident, genType normal)"),
    (Refract, EVERYWHERE, "genType refract(genType incident, genType normal, float eta)"),
    (MatrixCompMult, ES100, "matN matrixCompMult(matN x, matN y)"),
    (MatrixCompMult, ES300, "matNxM matrixCompMult(matNxM x, matNxM y)"),
    (OuterProduct, ES300, "matNxM outerProduct(vecM column, vecN row)"),
    (Transpose, ES300, "matMxN transpose(matNxM m)"),
    (Determinant, ES300, "float determinant(matN m)"),
    (Inverse, ES300, "matN inverse(matN m)"),
    (LessThan, EVERYWHERE, "bvecN lessThan(vecN x, vecN y)"),
    (LessThan, EVERYWHERE, "bvecN lessThan(ivecN x, ivecN y)"),
    (LessThan, ES300, "bvecN lessThan(uvecN x, uvecN y)"),
    (LessThanEqual, EVERYWHERE, "bvecN lessThanEqual(vecN x, vecN y)"),
    (LessThanEqual, EVERYWHERE, "bvecN lessThanEqual(ivecN x, ivecN y)"),
    (LessThanEqual, ES300, "bvecN lessThanEqual(uvecN x, uvecN y)"),
    (GreaterThan, EVERYWHERE, "bvecN greaterThan(vecN x, vecN y)"),
    (GreaterThan, EVERYWHERE, "bvecN greaterThan(ivecN x, ivecN y)"),
    (GreaterThan, ES300, "bvecN greaterThan(uvecN x, uvecN y)"),
    (GreaterThanEqual, EVERYWHERE, "bvecN greaterThanEqual(vecN x, vecN y)"),
    (GreaterThanEqual, EVERYWHERE, "bvecN greaterThanEqual(ivecN x, ivecN y)"),
    (GreaterThanEqual, ES300, "bvecN greaterThanEqual(uvecN x, uvecN y)"),
    (Equal, EVERYWHERE, "bvecN equal(vecN x, vecN y)"),
    (Equal, EVERYWHERE, "bvecN equal(ivecN x, ivecN y)"),
    (Equal, ES300, "bvecN equal(uvecN x, uvecN y)"),
    (Equal, EVERYWHERE, "bvecN equal(bvecN x, bvecN y)"),
    (NotEqual, EVERYWHERE, "bvecN notEqual(vecN x, vecN y)"),
    (NotEqual, EVERYWHERE, "bvecN notEqual(ivecN x, ivecN y)"),
    (NotEqual, ES300, "bvecN notEqual(uvecN x, uvecN y)"),
    (NotEqual, EVERYWHERE, "bvecN notEqual(bvecN x, bvecN y)"),
    (Any, EVERYWHERE, "bool any(bvecN x)"),
    (All, EVERYWHERE, "bool all(bvecN x)"),
    (Not, EVERYWHERE, "bvecN not(bvecN x)"),
    (Dfdx, ES300.fragment(), "genType dFdx(genType p)"),
    (Dfdx, DERIVATIVES, "genType dFdx(genType p)"),
    (Dfdy, ES300.fragment(), "genType dFdy(genType p)"),
    (Dfdy, DERIVATIVES, "genType dFdy(genType p)"),
    (Fwidth, ES300.fragment(), "genType fwidth(genType p)"),
    (Fwidth, DERIVATIVES, "genType fwidth(genType p)"),
];
