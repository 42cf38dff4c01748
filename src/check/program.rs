//! One variant's shaders, and the way from their text back to what was written.

use super::Texts;
use crate::base::diagnostic::{Fix, Result};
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

    /// A fix in the user's files, if each of its places is spelt there as the compiler saw it.
    pub fn trace_fix(&self, fix: &Fix<Place>) -> Option<Fix> {
        fix.traced(|Place { stage, range }, side| {
            let shader = &self.shaders[*stage];
            let start = shader.in_body(range.start)?;
            shader.body.written(start..start + range.len(), side)
        })
    }
}
