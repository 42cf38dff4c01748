//! The `wgsl` target.

use std::error::Error;

use naga::back::wgsl::{WriterFlags, write_string};
use naga::{Block, Statement};

use super::loads;
use crate::base::stage::Stage;
use crate::glsl::Problem;
use crate::lower::Lowered;

/// WebGL lets a shader sample and take derivatives under any condition. naga's writer drops this directive.
const PRELUDE: &str = "diagnostic(off, derivative_uniformity);\n\n";

/// How deep Chromium lets statements nest. It counts a statement and its block as two.
const STATEMENT_DEPTH: usize = 127;

/// Writes a stage that is present.
pub(crate) fn write(lowered: &Lowered, stage: Stage) -> Result<String, Vec<Problem>> {
    let module = lowered.for_webgpu(stage)?;
    let refuse = |span, reason: &dyn Error| lowered.refusal(stage, span, "WGSL", reason);
    let functions = &module.ir.functions;
    if let Some((function, _)) = functions.iter().find(|(_, function)| depth(&function.body) > STATEMENT_DEPTH) {
        let reason = Box::<dyn Error>::from("its statements nest more deeply than WGSL allows");
        return Err(refuse(Some(functions.get_span(function)), &*reason));
    }
    let text = write_string(&loads::inline(module), &module.info, WriterFlags::empty());
    let mut text = text.map_err(|error| refuse(None, &error))?;
    if stage == Stage::Fragment {
        text.insert_str(0, PRELUDE);
    }
    Ok(text)
}

fn depth(block: &Block) -> usize {
    let inner = block.iter().map(|statement| match statement {
        Statement::If { accept, reject, .. } => 1 + depth(accept).max(depth(reject)),
        Statement::Loop { body, continuing, .. } => 1 + depth(body).max(1 + depth(continuing)),
        Statement::Switch { cases, .. } => 2 + cases.iter().map(|case| depth(&case.body)).max().unwrap_or(0),
        _ => 1,
    });
    1 + inner.max().unwrap_or(0)
}
