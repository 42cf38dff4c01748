//! The properties that every material has, whatever its program: sides, blending and depth.

use wgpu::BlendFactor::{Dst, One, OneMinusSrc, OneMinusSrcAlpha, SrcAlpha, Zero};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites, CompareFunction, Face, FrontFace};

use super::keys::Keys;
use crate::base::diagnostic::Result;
use crate::base::variant::Setting;
use crate::render::frame::State;

const SIDES: [&str; 3] = ["FrontSide", "BackSide", "DoubleSide"];

const DEPTH_TESTS: [(&str, CompareFunction); 8] = [
    ("LessEqualDepth", CompareFunction::LessEqual),
    ("LessDepth", CompareFunction::Less),
    ("EqualDepth", CompareFunction::Equal),
    ("NotEqualDepth", CompareFunction::NotEqual),
    ("GreaterEqualDepth", CompareFunction::GreaterEqual),
    ("GreaterDepth", CompareFunction::Greater),
    ("AlwaysDepth", CompareFunction::Always),
    ("NeverDepth", CompareFunction::Never),
];

#[derive(Clone, Copy, PartialEq)]
enum Blending {
    Normal,
    None,
    Additive,
    Subtractive,
    Multiply,
}

const BLENDINGS: [(&str, Blending); 5] = [
    ("NormalBlending", Blending::Normal),
    ("NoBlending", Blending::None),
    ("AdditiveBlending", Blending::Additive),
    ("SubtractiveBlending", Blending::Subtractive),
    ("MultiplyBlending", Blending::Multiply),
];

pub struct MaterialState {
    pub visible: bool,
    pub transparent: bool,
    /// Whether the program's alpha is of any use.
    keeps_alpha: bool,
    premultiplied: bool,
    side: &'static str,
    /// All but the culling, which [`MaterialState::for_draw`] adds.
    common: State,
}

impl MaterialState {
    pub fn read(keys: &mut Keys) -> Result<MaterialState> {
        let transparent = keys.flag("transparent", false)?;
        let premultiplied = keys.flag("premultipliedAlpha", false)?;
        let blending = keys.choice("blending", &BLENDINGS)?;
        if let (Blending::Subtractive | Blending::Multiply, false, Some(given)) =
            (blending, premultiplied, keys.get("blending"))
        {
            return Err(given.expected("another kind, unless `premultipliedAlpha` is `true`"));
        }
        let keeps_alpha = transparent || blending != Blending::Normal;
        let (depth_test, comparison) = (keys.flag("depthTest", true)?, keys.choice("depthFunc", &DEPTH_TESTS)?);
        let offset = f64::from(keys.flag("polygonOffset", false)?);
        let common = State {
            blend: if keeps_alpha { blend_state(blending, premultiplied) } else { None },
            color_mask: if keys.flag("colorWrite", true)? { ColorWrites::ALL } else { ColorWrites::empty() },
            depth_test: if depth_test { comparison } else { CompareFunction::Always },
            depth_write: keys.flag("depthWrite", true)? && depth_test,
            polygon_offset: wgpu::DepthBiasState {
                slope_scale: (offset * keys.number("polygonOffsetFactor", 0.0)?) as f32,
                constant: (offset * keys.number("polygonOffsetUnits", 0.0)?) as i32,
                clamp: 0.0,
            },
            ..State::default()
        };
        let side = keys.choice("side", &SIDES.map(|side| (side, side)))?;
        Ok(MaterialState {
            visible: keys.flag("visible", true)?,
            transparent,
            keeps_alpha,
            premultiplied,
            side,
            common,
        })
    }

    /// The features that have to agree with this state.
    pub fn features(&self) -> [(String, Setting); 3] {
        [
            ("side".into(), Setting::Text(self.side.into())),
            ("transparent".into(), Setting::Bool(self.keeps_alpha)),
            ("premultipliedAlpha".into(), Setting::Bool(self.premultiplied)),
        ]
    }

    /// `only` is the side of a program that draws just one. A mirrored mesh has its windings reversed.
    pub fn for_draw(&self, only: Option<&str>, mirrored: bool) -> State {
        let back = only.map_or(self.side == "BackSide", |side| side == "back");
        let both = only.is_none() && self.side == "DoubleSide";
        // As in three.js, back faces are drawn as front faces of the other winding, which `gl_FrontFacing` shows.
        let front = if back == mirrored { FrontFace::Ccw } else { FrontFace::Cw };
        State { cull: (!both).then_some(Face::Back), front, ..self.common.clone() }
    }
}

fn blend_state(blending: Blending, premultiplied: bool) -> Option<BlendState> {
    let source = if premultiplied { One } else { SrcAlpha };
    let (color, alpha) = match blending {
        Blending::None => return None,
        Blending::Normal => ([source, OneMinusSrcAlpha], [One, OneMinusSrcAlpha]),
        Blending::Additive => ([source, One], [One, One]),
        Blending::Subtractive => ([Zero, OneMinusSrc], [Zero, One]),
        Blending::Multiply => ([Dst, OneMinusSrcAlpha], [Zero, One]),
    };
    let sum = |[src_factor, dst_factor]: [BlendFactor; 2]| BlendComponent {
        src_factor,
        dst_factor,
        operation: BlendOperation::Add,
    };
    Some(BlendState { color: sum(color), alpha: sum(alpha) })
}
