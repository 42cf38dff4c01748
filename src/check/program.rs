//! One variant's shaders, and the way from their text back to what was written.

use std::ops::Range;

use super::Texts;
use crate::base::diagnostic::{Fix, Result, Side};
use crate::base::source::Span;
use crate::base::stage::Stages;
use crate::base::variant::Variant;
use crate::glsl::Place;
use crate::graft::{Assembled, Graft};
use crate::library::Setup;

/// One variant of a graft, assembled.
pub struct Program<'a> {
    pub graft: &'a Graft,
    pub variant: &'a Variant,
    pub setup: &'a Setup,
    pub shaders: Stages<Assembled>,
}

impl<'a> Program<'a> {
    pub fn assemble(graft: &'a Graft, variant: &'a Variant, setup: &'a Setup) -> Result<Self> {
        Ok(Program { graft, variant, setup, shaders: graft.assemble(setup)? })
    }

    pub fn texts(&self) -> Texts<'_> {
        Texts { stages: self.shaders.as_ref().map(|shader| Some(shader.text.as_str())), webgl: self.setup.webgl }
    }

    pub fn origin(&self, place: &Place) -> Span {
        self.graft.origin(&self.shaders[place.stage], place.range.clone())
    }

    /// A fix in the user's files, if each of its places is spelt there as the compiler saw it. One that a parameter,
    /// a count or a loop's index went into is not.
    pub fn trace_fix(&self, fix: &Fix<Place>) -> Option<Fix> {
        fix.traced(|place, side| {
            let text = &self.shaders[place.stage].text;
            let Range { start, end } = place.range;
            let range = match side {
                Side::Before => start..text.ceil_char_boundary(start + 1),
                Side::Instead => start..end,
                Side::After => text.floor_char_boundary(end.checked_sub(1)?)..end,
            };
            let origin = self.origin(&Place { stage: place.stage, range: range.clone() });
            (origin.is_users() && text.get(range) == Some(origin.text())).then_some(origin)
        })
    }
}
