//! Runs naga's writers for the targets that are asked for.

use super::{desktop, spirv, wgsl};
use crate::glsl::Problem;
use crate::lower::Lowered;
use crate::lower::interface::Interface;
use crate::project::Target;
use crate::stage::Stage;

/// The bytes of one stage in one target.
pub type File = (Target, Stage, Vec<u8>);

/// What a program is in the targets that come from naga.
pub struct Translation {
    pub interface: Interface,
    pub files: Vec<File>,
}

/// The bytes of one stage's file for each of `targets` that comes from naga.
pub fn translate(lowered: &Lowered, stage: Stage, targets: &[Target]) -> Result<Vec<File>, Vec<Problem>> {
    let mut files = Vec::new();
    for &target in targets {
        let bytes = match target {
            Target::Wgsl => wgsl::write(lowered, stage)?.into_bytes(),
            Target::Spirv => spirv::write(lowered, stage)?.into_iter().flat_map(u32::to_le_bytes).collect(),
            Target::GlslDesktop => desktop::write(lowered, stage)?.into_bytes(),
            Target::Glsl | Target::Js => continue,
        };
        files.push((target, stage, bytes));
    }
    Ok(files)
}
