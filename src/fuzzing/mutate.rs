//! Changes a text by whole tokens and lines, which gets further into a compiler than changing bytes does.

use std::ops::Range;

use fastrand::Rng;

use crate::glsl::{Lexeme, LexemeKind, lex};

/// Tokens that can often stand for one another.
const KINDS: &[&str] = &[
    "float int uint bool vec2 vec3 vec4 ivec2 ivec3 uvec2 uvec4 bvec2 bvec3 mat2 mat3 mat4 mat2x3 mat4x2 float[2]",
    "sampler2D samplerCube sampler3D sampler2DShadow sampler2DArray isampler2D usampler2D samplerCubeShadow",
    "const uniform attribute varying in out inout flat centroid invariant highp mediump lowp",
    "+ - * / % << >> & | ^ ,",
    "= += -= *= /= %= <<= &=",
    "< > <= >= == != && || ^^",
    "++ -- ! ~ -",
    "x y z w xy yx xx xyz zyx rgba",
    "break continue return discard",
    "abs sign floor fract sqrt inversesqrt exp log asin normalize length dFdx fwidth isnan inverse transpose round",
    "min max mod pow step dot cross distance reflect atan lessThan equal outerProduct matrixCompMult modf",
    "mix clamp smoothstep refract faceforward",
    "texture texture2D textureProj textureLod textureGrad textureOffset texelFetch textureSize",
    "gl_Position gl_PointSize gl_FragCoord gl_FragColor gl_FragDepth gl_FrontFacing gl_PointCoord gl_VertexID",
    "define undef if ifdef ifndef elif else endif defined line pragma extension error __LINE__ __VERSION__ #",
    "replace before after start end",
    "chunk text regex function",
    "vertex fragment",
    "world surface light finish",
    "Vertex World Surface Light Pixel",
    "position normal uv pointSize instance localPosition worldPosition color emissive roughness depth direction kind",
];

const NUMBERS: &str =
    "0 1 2 3 31 32 255 65536 2147483647 (-2147483648) 0u 1u 0xFFFFFFFFu 0.0 1.0 (-1.0) 1e38 1e39 1e-45";

/// What breaks a text, or has a meaning in a place where nothing else has.
const DEBRIS: &[&str] = &[
    "(", ")", "{", "}", "[", "]", ";", "\\\n", "\n", "\r", "/*", "*/", "//", "##", "${", "$1", "'", "\"", "\u{a0}",
    "木",
];

/// `text` with one change.
pub fn mutate(text: &str, random: &mut Rng) -> String {
    let tokens: Vec<_> = lex(text).collect();
    let (Some(token), Some(other)) = (random.choice(&tokens), random.choice(&tokens)) else { return text.to_owned() };
    let (range, spelling) = (token.range.clone(), &text[token.range.clone()]);
    let line = |token: &Lexeme| line_around(text, token.range.start);
    let (range, new) = match random.u8(..12) {
        0 => (range, String::new()),
        1 => (range.start..range.start, random.choice(DEBRIS).unwrap().to_string()),
        2 => (line(token), String::new()),
        3 => (line(token).end..line(token).end, text[line(other)].to_owned()),
        4 => {
            (range, format!("({spelling} {} {})", pick(KINDS[random.usize(3..6)], random), &text[other.range.clone()]))
        }
        5 => (range, format!("{}({spelling})", pick(KINDS[[0, 9][random.usize(..2)]], random))),
        _ => {
            let kinds = KINDS.iter().filter(|kind| kind.split(' ').any(|word| word == spelling));
            // A name that is near is likely to be in scope.
            let is_near = |near: &&Lexeme| near.kind == token.kind && near.range.start.abs_diff(range.start) < 200;
            let new = match random.choice(kinds.collect::<Vec<_>>()) {
                Some(kind) => pick(kind, random),
                None if token.kind == LexemeKind::Number => pick(NUMBERS, random),
                None => &text[random.choice(tokens.iter().filter(is_near).collect::<Vec<_>>()).unwrap().range.clone()],
            };
            (range, new.to_owned())
        }
    };
    [&text[..range.start], &new, &text[range.end..]].concat()
}

fn pick<'a>(words: &'a str, random: &mut Rng) -> &'a str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    text[..at].rfind('\n').map_or(0, |end| end + 1)..text[at..].find('\n').map_or(text.len(), |end| at + end + 1)
}
