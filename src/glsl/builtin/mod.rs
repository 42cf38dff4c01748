//! The functions and variables that the language provides.

mod functions;
mod textures;
mod variables;

pub(super) use self::functions::{Family, Overload, family, function_names};
pub(super) use self::variables::{Predeclared, predeclared, predeclared_names};
use super::tree::Version;
use super::webgl::{Extension, Extensions, WebGl};
use crate::base::stage::Stage;

/// What a shader is compiled as.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    pub stage: Stage,
    pub version: Version,
    pub webgl: WebGl,
    pub extensions: Extensions,
}

/// The shaders that have a built-in.
#[derive(Clone, Copy)]
pub(super) struct Availability {
    version: Option<Version>,
    stage: Option<Stage>,
    extension: Option<Extension>,
}

const EVERYWHERE: Availability = Availability { version: None, stage: None, extension: None };
const ES100: Availability = Availability { version: Some(Version::Es100), ..EVERYWHERE };
const ES300: Availability = Availability { version: Some(Version::Es300), ..EVERYWHERE };

impl Availability {
    const fn vertex(self) -> Self {
        Self { stage: Some(Stage::Vertex), ..self }
    }

    const fn fragment(self) -> Self {
        Self { stage: Some(Stage::Fragment), ..self }
    }

    const fn with(self, extension: Extension) -> Self {
        Self { extension: Some(extension), ..self }
    }

    pub fn allows(self, dialect: Dialect) -> bool {
        self.could_allow(dialect) && self.extension.is_none_or(|extension| dialect.extensions.has(extension))
    }

    /// Whether it would be allowed with every extension turned on.
    pub fn could_allow(self, dialect: Dialect) -> bool {
        self.in_version(dialect.version) && self.stage.is_none_or(|stage| stage == dialect.stage)
    }

    fn in_version(self, version: Version) -> bool {
        self.version.is_none_or(|own| own == version)
    }

    /// Why a shader lacks the built-in `name`, going by whichever of its forms comes nearest to being allowed.
    pub fn explain(forms: impl Iterator<Item = Self>, name: &str, dialect: Dialect) -> Option<String> {
        let form = forms.max_by_key(|form| (form.in_version(dialect.version), form.could_allow(dialect)))?;
        Some(match form {
            Self { version: Some(version), .. } if version != dialect.version => {
                format!("`{name}` belongs to {version}, and this shader is {}", dialect.version)
            }
            Self { stage: Some(stage), .. } if stage != dialect.stage => {
                format!("`{name}` exists only in the {stage} shader")
            }
            _ => {
                let extension = form.extension?;
                let switch = extension.name(dialect.version)?;
                if dialect.webgl.macros(dialect.version).any(|known| known == switch) {
                    format!("`{name}` needs `#extension {switch} : enable`")
                } else if dialect.webgl.withholds(extension) {
                    format!("`{name}` needs `{switch}`, which nothing has turned on in this context")
                } else {
                    format!("`{name}` needs `{switch}`, which WebGL 2 has dropped: write GLSL ES 3.00")
                }
            }
        })
    }
}

/// A built-in function. The names of GLSL ES 1.00 and its extensions map to those of 3.00.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Radians,
    Degrees,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    /// `atan(y, x)`.
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Pow,
    Exp,
    Log,
    Exp2,
    Log2,
    Sqrt,
    InverseSqrt,
    Abs,
    Sign,
    Floor,
    Trunc,
    Round,
    RoundEven,
    Ceil,
    Fract,
    Mod,
    /// Its second argument is an l-value: the only `out` parameter of any built-in.
    Modf,
    Min,
    Max,
    Clamp,
    Mix,
    /// `mix` with booleans for weights.
    MixSelect,
    Step,
    SmoothStep,
    IsNan,
    IsInf,
    FloatBitsToInt,
    FloatBitsToUint,
    IntBitsToFloat,
    UintBitsToFloat,
    PackSnorm2x16,
    UnpackSnorm2x16,
    PackUnorm2x16,
    UnpackUnorm2x16,
    PackHalf2x16,
    UnpackHalf2x16,
    Length,
    Distance,
    Dot,
    Cross,
    Normalize,
    FaceForward,
    Reflect,
    Refract,
    MatrixCompMult,
    OuterProduct,
    Transpose,
    Determinant,
    Inverse,
    LessThan,
    LessThanEqual,
    GreaterThan,
    GreaterThanEqual,
    Equal,
    NotEqual,
    Any,
    All,
    Not,
    Dfdx,
    Dfdy,
    Fwidth,
    /// `textureSize(sampler, lod)`.
    TextureSize,
    Texture(Lookup),
}

/// A texture lookup. Its arguments are the sampler, the coordinate, what `level` needs, the offset where there is
/// one, and last the bias where [`Level::Implicit`] is given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Lookup {
    pub level: Level,
    /// The coordinate is divided by its last component.
    pub projected: bool,
    /// The offset is constant and in range.
    pub offset: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Implicit,
    /// One `float`.
    Lod,
    /// Two derivatives.
    Grad,
    /// `texelFetch`: one `int`, after a coordinate in texels.
    Fetch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum BuiltinVariable {
    Position,
    PointSize,
    VertexId,
    InstanceId,
    FragCoord,
    FrontFacing,
    PointCoord,
    FragColor,
    /// An array of `vec4`.
    FragData,
    /// Also `gl_FragDepthEXT`.
    FragDepth,
    /// A struct of `near`, `far` and `diff`.
    DepthRange,
    /// `gl_DrawID` of `GL_ANGLE_multi_draw`, an `int`.
    DrawId,
    /// `gl_ViewID_OVR` of `GL_OVR_multiview2`, a `uint`.
    ViewId,
    /// An array of `float`, from `GL_ANGLE_clip_cull_distance`. Unless the shader declares it again with a size, its
    /// type has the greatest size and every index into it is constant.
    ClipDistance,
    /// As `ClipDistance`.
    CullDistance,
}
