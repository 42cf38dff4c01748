//! A stage as WGSL for another program to hold: its types, variables and functions, without `main`.

use std::sync::LazyLock;

use naga::back::wgsl::{WriterFlags, write_string};
use regex::Regex;

use super::loads;
use crate::base::stage::Stage;
use crate::glsl::Problem;
use crate::lower::{Lowered, Platform};

/// Every name at the top level starts with `prefix`, so that none meets one of the host's. The functions named in
/// `supplied` are left for the host to define.
pub(crate) fn write(
    lowered: &Lowered,
    stage: Stage,
    prefix: &str,
    supplied: &[String],
) -> Result<String, Vec<Problem>> {
    static WRITERS_OWN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\b)_?naga_").unwrap());

    let module = lowered.module(stage, Platform::Hosted)?;
    let mut ir = loads::inline(&module);
    ir.entry_points.clear();
    let mut functions: Vec<_> = ir.functions.drain().collect();
    functions.pop().expect("`main` is the last function");
    for (_, function, span) in functions {
        ir.functions.append(function, span);
    }
    add_prefix(&mut ir, prefix);

    let written = write_string(&ir, &module.info, WriterFlags::empty());
    let mut text = written.map_err(|error| lowered.refusal(stage, None, "WGSL", &error))?;
    for name in supplied {
        if let Some(start) = text.find(&format!("fn {name}(")) {
            let length = text[start..].find("\n}\n").expect("a function ends") + "\n}\n".len();
            text.replace_range(start..start + length, "");
        }
    }
    let text = WRITERS_OWN.replace_all(&text, format!("{prefix}naga_"));
    let lines = text.lines().map(str::trim_start).filter(|line| !line.is_empty());
    Ok(lines.flat_map(|line| [line, "\n"]).collect())
}

fn add_prefix(ir: &mut naga::Module, prefix: &str) {
    let rename = |name: &mut Option<String>| {
        if let Some(name) = name
            && !name.starts_with(prefix)
        {
            name.insert_str(0, prefix);
        }
    };
    ir.functions.iter_mut().for_each(|(_, function)| rename(&mut function.name));
    ir.constants.iter_mut().for_each(|(_, constant)| rename(&mut constant.name));
    ir.global_variables.iter_mut().for_each(|(_, variable)| rename(&mut variable.name));
    let types: Vec<_> = ir.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect();
    for (handle, ty) in types {
        let mut renamed = ty.clone();
        rename(&mut renamed.name);
        if renamed != ty && ir.types.get(&renamed).is_none() {
            ir.types.replace(handle, renamed);
        }
    }
}
