//! The `glsl-desktop` target: GLSL for OpenGL 4.3, whose conventions are WebGL's own.

use naga::back::glsl::{Options, PipelineOptions, Version, Writer, WriterFlags};

use super::loads;
use crate::base::stage::Stage;
use crate::glsl::Problem;
use crate::lower::{BOUNDS_CHECKS, Lowered};

/// Writes a stage that is present.
pub(crate) fn write(lowered: &Lowered, stage: Stage) -> Result<String, Vec<Problem>> {
    let module = lowered.for_opengl(stage)?;
    let ir = loads::inline(&module);
    // OpenGL numbers buffers and textures apart, so a binding needs no group. The limit on bindings keeps each a byte.
    let bindings = ir.global_variables.iter().filter_map(|(_, global)| global.binding);
    let options = Options {
        version: Version::Desktop(430),
        writer_flags: WriterFlags::empty(),
        binding_map: bindings.map(|resource| (resource, resource.binding as u8)).collect(),
        zero_initialize_workgroup_memory: false,
    };
    let entry = &ir.entry_points[0];
    let pipeline = PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone(), multiview: None };
    let mut text = String::new();
    Writer::new(&mut text, &ir, &module.info, &options, &pipeline, BOUNDS_CHECKS)
        .and_then(|mut writer| writer.write())
        .map_err(|error| lowered.refusal(stage, None, "desktop GLSL", &error))?;
    Ok(text)
}
