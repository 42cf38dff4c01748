//! WebGL's fixed-function state: switches, blending, depth, stencil, and what a clear fills in.

use wgpu::{BlendComponent, BlendFactor, BlendOperation, CompareFunction, StencilOperation};

use super::call::Call;
use crate::base::diagnostic::Result;
use crate::render::frame::{Clear, Rect, State, Target};

pub const COMPARISONS: &[(&str, CompareFunction)] = &[
    ("NEVER", CompareFunction::Never),
    ("LESS", CompareFunction::Less),
    ("EQUAL", CompareFunction::Equal),
    ("LEQUAL", CompareFunction::LessEqual),
    ("GREATER", CompareFunction::Greater),
    ("NOTEQUAL", CompareFunction::NotEqual),
    ("GEQUAL", CompareFunction::GreaterEqual),
    ("ALWAYS", CompareFunction::Always),
];

const BLEND_FACTORS: &[(&str, BlendFactor)] = &[
    ("ZERO", BlendFactor::Zero),
    ("ONE", BlendFactor::One),
    ("SRC_COLOR", BlendFactor::Src),
    ("ONE_MINUS_SRC_COLOR", BlendFactor::OneMinusSrc),
    ("SRC_ALPHA", BlendFactor::SrcAlpha),
    ("ONE_MINUS_SRC_ALPHA", BlendFactor::OneMinusSrcAlpha),
    ("DST_COLOR", BlendFactor::Dst),
    ("ONE_MINUS_DST_COLOR", BlendFactor::OneMinusDst),
    ("DST_ALPHA", BlendFactor::DstAlpha),
    ("ONE_MINUS_DST_ALPHA", BlendFactor::OneMinusDstAlpha),
    ("SRC_ALPHA_SATURATE", BlendFactor::SrcAlphaSaturated),
    ("CONSTANT_COLOR", BlendFactor::Constant),
    ("ONE_MINUS_CONSTANT_COLOR", BlendFactor::OneMinusConstant),
    ("CONSTANT_ALPHA", BlendFactor::Constant),
    ("ONE_MINUS_CONSTANT_ALPHA", BlendFactor::OneMinusConstant),
];

const BLEND_OPERATIONS: &[(&str, BlendOperation)] = &[
    ("FUNC_ADD", BlendOperation::Add),
    ("FUNC_SUBTRACT", BlendOperation::Subtract),
    ("FUNC_REVERSE_SUBTRACT", BlendOperation::ReverseSubtract),
    ("MIN", BlendOperation::Min),
    ("MAX", BlendOperation::Max),
];

const STENCIL_OPERATIONS: &[(&str, StencilOperation)] = &[
    ("KEEP", StencilOperation::Keep),
    ("ZERO", StencilOperation::Zero),
    ("REPLACE", StencilOperation::Replace),
    ("INCR", StencilOperation::IncrementClamp),
    ("DECR", StencilOperation::DecrementClamp),
    ("INCR_WRAP", StencilOperation::IncrementWrap),
    ("DECR_WRAP", StencilOperation::DecrementWrap),
    ("INVERT", StencilOperation::Invert),
];

pub struct Fixed {
    pub viewport: Rect,
    scissor: Rect,
    on: Switches,
    /// The state of a draw if every switch were on.
    full: State,
    blend: wgpu::BlendState,
    /// Whether colours are blended by the constant's alpha. WebGL does not let them also use its colour.
    blends_by_alpha: bool,
    clear_color: [f64; 4],
    clear_depth: f32,
    clear_stencil: u32,
}

#[derive(Default)]
struct Switches {
    blend: bool,
    cull: bool,
    depth: bool,
    stencil: bool,
    scissor: bool,
    polygon_offset: bool,
    alpha_to_coverage: bool,
}

impl Fixed {
    pub fn new(size: [u32; 2]) -> Fixed {
        let stencil = wgpu::StencilState { read_mask: !0, write_mask: !0, ..Default::default() };
        Fixed {
            viewport: size.into(),
            scissor: size.into(),
            on: Switches::default(),
            full: State {
                cull: Some(wgpu::Face::Back),
                depth_test: CompareFunction::Less,
                stencil,
                ..State::default()
            },
            blend: wgpu::BlendState::REPLACE,
            blends_by_alpha: false,
            clear_color: [0.0; 4],
            clear_depth: 1.0,
            clear_stencil: 0,
        }
    }

    /// Carries out a call. One that is not about this state is an error.
    pub fn call(&mut self, call: &Call) -> Result<()> {
        let Fixed { full, blend, .. } = self;
        let four = || [0, 1, 2, 3].map(|index| call.number(index));
        match call.method {
            "enable" | "disable" => *self.switch(call)? = call.method == "enable",
            "viewport" => self.viewport = call.rect(0),
            "scissor" => self.scissor = call.rect(0),
            "clearColor" => self.clear_color = four(),
            "clearDepth" => self.clear_depth = call.number(0) as f32,
            "clearStencil" => self.clear_stencil = call.whole(0),
            "cullFace" => {
                full.cull = Some(call.choose(0, &[("FRONT", wgpu::Face::Front), ("BACK", wgpu::Face::Back)])?)
            }
            "frontFace" => {
                full.front = call.choose(0, &[("CW", wgpu::FrontFace::Cw), ("CCW", wgpu::FrontFace::Ccw)])?
            }
            "colorMask" => {
                let bits = (0..4).map(|channel| u32::from(call.flag(channel)) << channel).sum();
                full.color_mask = wgpu::ColorWrites::from_bits_truncate(bits);
            }
            "depthFunc" => full.depth_test = call.choose(0, COMPARISONS)?,
            "depthMask" => full.depth_write = call.flag(0),
            "polygonOffset" => {
                full.polygon_offset.slope_scale = call.number(0) as f32;
                full.polygon_offset.constant = call.number(1).round() as i32;
            }
            "stencilMask" => full.stencil.write_mask = call.whole(0),
            "stencilFunc" => {
                full.stencil.front.compare = call.choose(0, COMPARISONS)?;
                (full.stencil_reference, full.stencil.read_mask) = (call.whole(1), call.whole(2));
            }
            "stencilOp" => {
                full.stencil.front.fail_op = call.choose(0, STENCIL_OPERATIONS)?;
                full.stencil.front.depth_fail_op = call.choose(1, STENCIL_OPERATIONS)?;
                full.stencil.front.pass_op = call.choose(2, STENCIL_OPERATIONS)?;
            }
            "blendColor" => full.blend_color = four().map(|channel| (channel as f32).to_bits()),
            // The separate forms end with the arguments for alpha, and the others use the same for both.
            "blendEquation" | "blendEquationSeparate" => {
                blend.color.operation = call.choose(0, BLEND_OPERATIONS)?;
                blend.alpha.operation = call.choose(call.arguments.len().saturating_sub(1), BLEND_OPERATIONS)?;
            }
            "blendFunc" | "blendFuncSeparate" => {
                for (part, first) in [(&mut blend.color, 0), (&mut blend.alpha, call.arguments.len().saturating_sub(2))]
                {
                    part.src_factor = call.choose(first, BLEND_FACTORS)?;
                    part.dst_factor = call.choose(first + 1, BLEND_FACTORS)?;
                }
                self.blends_by_alpha = [0, 1].iter().any(|index| call.name(*index).ends_with("CONSTANT_ALPHA"));
            }
            _ => return Err(call.refuse("")),
        }
        Ok(())
    }

    /// The state of a draw now.
    pub fn state(&self) -> State {
        let Fixed { full, on, blend, .. } = self;
        // GL ignores the factors of these operations, and wgpu wants them to be one.
        let part = |part: BlendComponent| match part.operation {
            BlendOperation::Min | BlendOperation::Max => {
                BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, ..part }
            }
            _ => part,
        };
        let stencil = wgpu::StencilState { back: full.stencil.front, ..full.stencil };
        State {
            cull: if on.cull { full.cull } else { None },
            blend: on.blend.then(|| wgpu::BlendState { color: part(blend.color), alpha: part(blend.alpha) }),
            blend_color: if self.blends_by_alpha { [full.blend_color[3]; 4] } else { full.blend_color },
            depth_test: if on.depth { full.depth_test } else { CompareFunction::Always },
            depth_write: on.depth && full.depth_write,
            polygon_offset: if on.polygon_offset { full.polygon_offset } else { Default::default() },
            stencil: if on.stencil { stencil } else { Default::default() },
            ..*full
        }
    }

    pub fn scissor(&self) -> Option<Rect> {
        self.on.scissor.then_some(self.scissor)
    }

    pub fn covers_by_alpha(&self) -> bool {
        self.on.alpha_to_coverage
    }

    /// What `gl.clear` does to a target. It obeys the masks, which three.js sets for all channels or none.
    pub fn clear(&self, call: &Call, target: Target) -> Clear {
        let asks = |buffer| (0..16).any(|bit| call.name_of(call.whole(0) & (1 << bit)) == buffer);
        let has_depth = target.depth.is_some();
        Clear {
            target,
            scissor: self.scissor(),
            color: (asks("COLOR_BUFFER_BIT") && !self.full.color_mask.is_empty()).then_some(self.clear_color),
            depth: (asks("DEPTH_BUFFER_BIT") && has_depth && self.full.depth_write).then_some(self.clear_depth),
            stencil: (asks("STENCIL_BUFFER_BIT") && has_depth && self.full.stencil.write_mask != 0)
                .then_some(self.clear_stencil),
        }
    }

    fn switch(&mut self, call: &Call) -> Result<&mut bool> {
        Ok(match call.name(0) {
            "BLEND" => &mut self.on.blend,
            "CULL_FACE" => &mut self.on.cull,
            "DEPTH_TEST" => &mut self.on.depth,
            "STENCIL_TEST" => &mut self.on.stencil,
            "SCISSOR_TEST" => &mut self.on.scissor,
            "POLYGON_OFFSET_FILL" => &mut self.on.polygon_offset,
            "SAMPLE_ALPHA_TO_COVERAGE" => &mut self.on.alpha_to_coverage,
            _ => return Err(call.refuse_argument(0)),
        })
    }
}
