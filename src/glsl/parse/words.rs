//! Which words each version keeps for itself, and the grammar's token for each keyword and symbol.

use std::sync::LazyLock;

use glsl_lang::lexer::Token as Grammar;
use rustc_hash::FxHashMap;

use crate::glsl::token::Id;
use crate::glsl::tree::Version;
use crate::glsl::types::{Dimension, Sampler, Scalar, Type};

#[derive(Clone)]
pub(in crate::glsl) enum Word {
    /// Also a symbol.
    Keyword(Grammar),
    Qualifier(Grammar),
    /// The grammar takes these as it takes the names of structs, which spares a second list of them.
    Type(Type),
    Reserved,
}

/// What a spelling means to a version, or `None` for a name.
#[inline]
pub(in crate::glsl) fn word(id: Id, version: Version) -> Option<&'static Word> {
    static WORDS: LazyLock<[FxHashMap<Id, Word>; 2]> = LazyLock::new(|| [Version::Es100, Version::Es300].map(words));
    WORDS[version as usize].get(&id)
}

/// The built-in types of a version by their names, without `void`.
pub(in crate::glsl) fn types(version: Version) -> Vec<(String, Type)> {
    let es300 = version == Version::Es300;
    let scalars = [Scalar::Float, Scalar::Int, Scalar::Bool, Scalar::Uint].into_iter().take(if es300 { 4 } else { 3 });
    let vectors = scalars.flat_map(|scalar| (1..=4).map(move |size| Type::vector(scalar, size)));
    let shapes = (2..=4).flat_map(|columns| (2..=4).map(move |rows| (columns, rows)));
    let squares = (2..=4).map(|size| Type::Matrix { columns: size, rows: size });
    let kinds = [(Scalar::Float, false), (Scalar::Int, false), (Scalar::Uint, false), (Scalar::Float, true)];
    let samplers = [Dimension::D2, Dimension::Cube, Dimension::D3, Dimension::D2Array]
        .into_iter()
        .take(if es300 { 4 } else { 2 })
        .flat_map(|dimension| kinds.map(|(scalar, shadow)| Sampler { dimension, scalar, shadow }))
        .filter(|sampler| es300 || sampler.scalar == Scalar::Float && !sampler.shadow)
        .filter(|sampler| !(sampler.shadow && sampler.dimension == Dimension::D3));
    let plain = vectors.chain(squares).chain(samplers.map(Type::Sampler)).map(|ty| (ty.to_string(), ty));
    let by_shape = shapes.map(|(columns, rows)| (format!("mat{columns}x{rows}"), Type::Matrix { columns, rows }));
    if es300 { plain.chain(by_shape).collect() } else { plain.collect() }
}

fn words(version: Version) -> FxHashMap<Id, Word> {
    let (reserved, keywords, qualifiers) = match version {
        Version::Es100 => (RESERVED_100, &[][..], QUALIFIERS_100),
        Version::Es300 => (RESERVED_300, KEYWORDS_300, QUALIFIERS_300),
    };
    let reserved = RESERVED.split(' ').chain(reserved.split(' ')).map(|name| (name, Word::Reserved));
    let keywords = KEYWORDS.iter().chain(keywords).map(|(name, token)| (*name, Word::Keyword(token.clone())));
    let qualifiers = QUALIFIERS.iter().chain(qualifiers).map(|(name, token)| (*name, Word::Qualifier(token.clone())));
    let types = types(version).into_iter().map(|(name, ty)| (Id::of(&name), Word::Type(ty)));
    reserved.chain(keywords).chain(qualifiers).map(|(name, word)| (Id::of(name), word)).chain(types).collect()
}

const RESERVED: &str = "asm class union enum typedef template this goto inline noinline volatile public static extern \
    external interface long short double half fixed unsigned superp input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4 \
    fvec2 fvec3 fvec4 sampler1D sampler1DShadow sampler2DRect sampler2DRectShadow sampler3DRect samplerExternalOES \
    sizeof cast namespace using image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow";

const RESERVED_100: &str = "switch default flat packed sampler3D sampler2DShadow";

const RESERVED_300: &str = "attribute varying coherent restrict readonly writeonly resource atomic_uint noperspective \
    patch sample subroutine common partition active filter image1D image2D image3D imageCube image1DArray \
    image2DArray imageBuffer iimage1D iimage2D iimage3D iimageCube iimage1DArray iimage2DArray iimageBuffer uimage1D \
    uimage2D uimage3D uimageCube uimage1DArray uimage2DArray uimageBuffer sampler1DArray sampler1DArrayShadow \
    samplerBuffer sampler2DMS sampler2DMSArray isampler1D isampler1DArray isampler2DRect isamplerBuffer isampler2DMS \
    isampler2DMSArray usampler1D usampler1DArray usampler2DRect usamplerBuffer usampler2DMS usampler2DMSArray";

const QUALIFIERS: &[(&str, Grammar)] = &[
    ("const", Grammar::Const),
    ("uniform", Grammar::Uniform),
    ("in", Grammar::In),
    ("out", Grammar::Out),
    ("inout", Grammar::InOut),
    ("lowp", Grammar::LowPrecision),
    ("mediump", Grammar::MediumPrecision),
    ("highp", Grammar::HighPrecision),
];

const QUALIFIERS_100: &[(&str, Grammar)] = &[("attribute", Grammar::Attribute), ("varying", Grammar::Varying)];

const QUALIFIERS_300: &[(&str, Grammar)] =
    &[("centroid", Grammar::Centroid), ("flat", Grammar::Flat), ("smooth", Grammar::Smooth)];

const KEYWORDS_300: &[(&str, Grammar)] =
    &[("layout", Grammar::Layout), ("switch", Grammar::Switch), ("case", Grammar::Case), ("default", Grammar::Default)];

#[rustfmt::skip]
const KEYWORDS: &[(&str, Grammar)] = &[
    ("void", Grammar::Void), ("struct", Grammar::Struct), ("precision", Grammar::Precision),
    ("invariant", Grammar::Invariant), ("true", Grammar::BoolConstant(true)), ("false", Grammar::BoolConstant(false)),
    ("if", Grammar::If), ("else", Grammar::Else), ("for", Grammar::For), ("while", Grammar::While), ("do", Grammar::Do),
    ("break", Grammar::Break), ("continue", Grammar::Continue), ("discard", Grammar::Discard),
    ("return", Grammar::Return),
    ("(", Grammar::LeftParen), (")", Grammar::RightParen), ("[", Grammar::LeftBracket), ("]", Grammar::RightBracket),
    ("{", Grammar::LeftBrace), ("}", Grammar::RightBrace), (".", Grammar::Dot), (",", Grammar::Comma),
    (":", Grammar::Colon), (";", Grammar::Semicolon), ("?", Grammar::Question),
    ("+", Grammar::Plus), ("-", Grammar::Dash), ("*", Grammar::Star), ("/", Grammar::Slash), ("%", Grammar::Percent),
    ("++", Grammar::IncOp), ("--", Grammar::DecOp), ("!", Grammar::Bang), ("~", Grammar::Tilde),
    ("<<", Grammar::LeftOp), (">>", Grammar::RightOp), ("&", Grammar::Ampersand), ("^", Grammar::Caret),
    ("|", Grammar::VerticalBar), ("&&", Grammar::AndOp), ("^^", Grammar::XorOp), ("||", Grammar::OrOp),
    ("<", Grammar::LeftAngle), (">", Grammar::RightAngle), ("<=", Grammar::LeOp), (">=", Grammar::GeOp),
    ("==", Grammar::EqOp), ("!=", Grammar::NeOp),
    ("=", Grammar::Equal), ("+=", Grammar::AddAssign), ("-=", Grammar::SubAssign), ("*=", Grammar::MulAssign),
    ("/=", Grammar::DivAssign), ("%=", Grammar::ModAssign), ("<<=", Grammar::LeftAssign),
    (">>=", Grammar::RightAssign), ("&=", Grammar::AndAssign), ("^=", Grammar::XorAssign), ("|=", Grammar::OrAssign),
];
