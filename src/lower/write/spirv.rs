//! The `spirv` target: SPIR-V 1.0 for Vulkan, to be drawn exactly as the WGSL is.

use naga::back::spv::{Options, WriterFlags, write_vec};

use crate::base::stage::Stage;
use crate::glsl::Problem;
use crate::lower::{BOUNDS_CHECKS, Lowered};

/// Writes a stage that is present.
pub(crate) fn write(lowered: &Lowered, stage: Stage) -> Result<Vec<u32>, Vec<Problem>> {
    let module = lowered.for_webgpu(stage)?;
    let options = Options {
        lang_version: (1, 0),
        // Vulkan draws a point list only with a point size.
        flags: WriterFlags::FORCE_POINT_SIZE | WriterFlags::CLAMP_FRAG_DEPTH,
        bounds_check_policies: BOUNDS_CHECKS,
        // A driver may assume that a loop ends, and drop one that does not.
        force_loop_bounding: true,
        ..Options::default()
    };
    write_vec(&module.ir, &module.info, &options, None).map_err(|error| lowered.refusal(stage, None, "SPIR-V", &error))
}
