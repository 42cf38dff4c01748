//! The built-in variables and constants.

use std::sync::{Arc, LazyLock};

use super::{Availability, BuiltinVariable as Variable, Dialect, ES100, ES300, EVERYWHERE};
use crate::base::stage::Stage;
use crate::glsl::tree::{Global, Interpolation, Storage, TokenRange};
use crate::glsl::types::{Field, Precision, Scalar, Struct, Type};
use crate::glsl::webgl::{self, Extension};

pub(in crate::glsl) enum Predeclared {
    Variable(Arc<Global>),
    Constant(i32),
}

/// The built-in variable or constant of this name. The error says why a shader lacks one that others have.
pub(in crate::glsl) fn predeclared(name: &str, dialect: Dialect) -> Result<&'static Predeclared, Option<String>> {
    let forms = || TABLE.iter().filter(|(own, ..)| *own == name);
    forms()
        .find(|(_, availability, _)| availability.allows(dialect))
        .map(|(.., predeclared)| predeclared)
        .ok_or_else(|| Availability::explain(forms().map(|(_, availability, _)| *availability), name, dialect))
}

pub(in crate::glsl) fn predeclared_names(dialect: Dialect) -> impl Iterator<Item = &'static str> {
    TABLE.iter().filter(move |(_, availability, _)| availability.allows(dialect)).map(|(name, ..)| *name)
}

impl Variable {
    pub(in crate::glsl) fn is_output(self, stage: Stage) -> bool {
        match self {
            Self::Position | Self::PointSize | Self::FragColor | Self::FragData | Self::FragDepth => true,
            Self::ClipDistance | Self::CullDistance => stage == Stage::Vertex,
            _ => false,
        }
    }
}

impl Global {
    /// Whether it is a built-in array that a shader may declare again, to give it a size.
    pub(in crate::glsl) fn is_resizable(&self) -> bool {
        matches!(self.storage, Storage::Builtin(Variable::ClipDistance | Variable::CullDistance))
    }
}

static TABLE: LazyLock<Vec<(&str, Availability, Predeclared)>> = LazyLock::new(|| {
    let vec = |size| Type::Vector(Scalar::Float, size);
    let array = |element, length| Type::Array(Arc::new(element), length);
    let precision = Some(Precision::High);
    let field = |name: &str| Field {
        name: name.into(),
        ty: Type::FLOAT,
        precision,
        row_major: false,
        span: TokenRange::default(),
    };
    let depth_range = Struct::new(0, "gl_DepthRangeParameters".into(), ["near", "far", "diff"].map(field).into());
    let clipping = ES300.with(Extension::ClipCullDistance);
    let variables = [
        ("gl_Position", EVERYWHERE.vertex(), Variable::Position, vec(4)),
        ("gl_PointSize", EVERYWHERE.vertex(), Variable::PointSize, Type::FLOAT),
        ("gl_VertexID", ES300.vertex(), Variable::VertexId, Type::INT),
        ("gl_InstanceID", ES300.vertex(), Variable::InstanceId, Type::INT),
        ("gl_FragCoord", EVERYWHERE.fragment(), Variable::FragCoord, vec(4)),
        ("gl_FrontFacing", EVERYWHERE.fragment(), Variable::FrontFacing, Type::BOOL),
        ("gl_PointCoord", EVERYWHERE.fragment(), Variable::PointCoord, vec(2)),
        ("gl_FragColor", ES100.fragment(), Variable::FragColor, vec(4)),
        ("gl_FragData", ES100.fragment(), Variable::FragData, array(vec(4), webgl::DRAW_BUFFERS)),
        ("gl_FragDepth", ES300.fragment(), Variable::FragDepth, Type::FLOAT),
        ("gl_FragDepthEXT", ES100.fragment().with(Extension::FragDepth), Variable::FragDepth, Type::FLOAT),
        ("gl_DepthRange", EVERYWHERE, Variable::DepthRange, Type::Struct(Arc::new(depth_range))),
        ("gl_DrawID", EVERYWHERE.vertex().with(Extension::MultiDraw), Variable::DrawId, Type::INT),
        ("gl_ViewID_OVR", ES300.with(Extension::Multiview), Variable::ViewId, Type::UINT),
        ("gl_ClipDistance", clipping, Variable::ClipDistance, array(Type::FLOAT, webgl::CLIP_DISTANCES)),
        ("gl_CullDistance", clipping, Variable::CullDistance, array(Type::FLOAT, webgl::CLIP_DISTANCES)),
    ];
    let constants = [
        ("gl_MaxVertexAttribs", EVERYWHERE, webgl::VERTEX_ATTRIBUTES as i32),
        ("gl_MaxVertexUniformVectors", EVERYWHERE, webgl::UNIFORM_VECTORS as i32),
        ("gl_MaxFragmentUniformVectors", EVERYWHERE, webgl::UNIFORM_VECTORS as i32),
        ("gl_MaxVertexTextureImageUnits", EVERYWHERE, webgl::TEXTURE_UNITS as i32),
        ("gl_MaxTextureImageUnits", EVERYWHERE, webgl::TEXTURE_UNITS as i32),
        ("gl_MaxCombinedTextureImageUnits", EVERYWHERE, 2 * webgl::TEXTURE_UNITS as i32),
        ("gl_MaxDrawBuffers", EVERYWHERE, webgl::DRAW_BUFFERS as i32),
        ("gl_MaxVaryingVectors", ES100, webgl::VARYING_VECTORS as i32),
        ("gl_MaxVertexOutputVectors", ES300, webgl::VARYING_VECTORS as i32 + 1),
        ("gl_MaxFragmentInputVectors", ES300, webgl::VARYING_VECTORS as i32 + 1),
        ("gl_MinProgramTexelOffset", ES300, *webgl::TEXEL_OFFSETS.start()),
        ("gl_MaxProgramTexelOffset", ES300, *webgl::TEXEL_OFFSETS.end()),
        ("gl_MaxClipDistances", clipping, webgl::CLIP_DISTANCES as i32),
        ("gl_MaxCullDistances", clipping, webgl::CLIP_DISTANCES as i32),
        ("gl_MaxCombinedClipAndCullDistances", clipping, 2 * webgl::CLIP_DISTANCES as i32),
    ];
    let variables = variables.map(|(name, availability, variable, ty)| {
        let global = Global {
            name: name.into(),
            ty,
            storage: Storage::Builtin(variable),
            precision,
            interpolation: Interpolation::Smooth,
            location: None,
            initializer: None,
            span: TokenRange::default(),
        };
        (name, availability, Predeclared::Variable(Arc::new(global)))
    });
    let constants = constants.map(|(name, availability, value)| (name, availability, Predeclared::Constant(value)));
    variables.into_iter().chain(constants).collect()
});
