//! The rules that concern a shader as a whole.

use crate::base::diagnostic::{Code, Fix};
use crate::base::limits;
use crate::base::stage::Stage;
use crate::glsl::builtin::BuiltinVariable;
use crate::glsl::problem::{Detail, Place, Problem};
use crate::glsl::tree::{Declared, Function, Shader, Storage, Version};
use crate::glsl::webgl;

pub(super) fn check(shader: &Shader) -> Vec<Problem> {
    let mut problems = calls(shader);
    if !shader.functions.iter().any(|function| function.signature.name == "main") {
        let end = Place::covering(shader.stage, shader.positions.last().cloned().into_iter());
        problems.push(Problem::new(
            Code::Undeclared,
            end,
            format!("the {} shader has no `main` function", shader.stage),
        ));
    }
    problems.extend(private_size(shader));
    problems.extend(late_size(shader));
    problems.extend(super::endless::check(shader));
    match (shader.stage, shader.version) {
        (Stage::Fragment, Version::Es100) => problems.extend(two_kinds_of_output(shader)),
        (Stage::Fragment, Version::Es300) => problems.extend(output_locations(shader)),
        (Stage::Vertex, _) => {}
    }
    problems
}

/// Every function that is called must be defined, and calls must come to an end soon enough.
fn calls(shader: &Shader) -> Vec<Problem> {
    let mut problems = Vec::new();
    // The length of the longest chain of calls from each function: 0 before it is visited, and `OPEN` during that.
    const OPEN: u32 = u32::MAX;
    let mut depths = vec![0; shader.functions.len()];
    let mut path: Vec<(usize, usize, u32)> = Vec::new();
    for root in 0..depths.len() {
        if depths[root] == 0 {
            path.push((root, 0, 1));
        }
        while let Some((caller, next, depth)) = path.pop() {
            let function = &shader.functions[caller];
            depths[caller] = OPEN;
            let Some((signature, span)) = function.calls.get(next) else {
                depths[caller] = depth;
                continue;
            };
            let problem = |code, message: String| Problem::new(code, shader.place(function, *span), message);
            match shader.definitions.get(&signature.id).map(|&callee| (callee, depths[callee])) {
                Some((callee, 0)) => path.extend([(caller, next, depth), (callee, 0, 1)]),
                Some((_, OPEN)) => {
                    let message =
                        format!("this call makes `{}` call itself, and GLSL has no recursion", signature.name);
                    problems.push(problem(Code::Syntax, message));
                    return problems;
                }
                Some((_, below)) => path.push((caller, next + 1, depth.max(below + 1))),
                None => {
                    let message = format!("`{}` has a prototype, but is never defined", signature.name);
                    if problems.len() < limits::SHADER_PROBLEMS
                        && problems.iter().all(|earlier: &Problem| earlier.message != message)
                    {
                        let detail = Detail::Undeclared { name: signature.name.to_string() };
                        problems.push(Problem { detail, ..problem(Code::Undeclared, message) });
                    }
                    path.push((caller, next + 1, depth));
                }
            }
        }
    }
    if let Some((function, _)) = shader.functions.iter().zip(depths).find(|(_, depth)| *depth > webgl::DEPTH) {
        let message = format!("calls from here are nested more than the {} deep that WebGL allows", webgl::DEPTH);
        problems.push(Problem::new(Code::Limit, shader.place(function, function.span), message));
    }
    problems
}

fn private_size(shader: &Shader) -> Option<Problem> {
    let mut total = 0;
    let mut overflows = |components: u64| {
        total += components;
        total > webgl::TOTAL_PRIVATE_COMPONENTS
    };
    let mut globals =
        shader.globals.iter().filter(|global| matches!(global.storage, Storage::Private | Storage::Const));
    let global =
        globals.find(|global| overflows(global.ty.components())).map(|global| shader.place(global, global.span));
    let local = |function: &Declared<Function>| {
        function
            .locals
            .iter()
            .find(|local| overflows(local.ty.components()))
            .map(|local| shader.place(function, local.span))
    };
    let place = global.or_else(|| shader.functions.iter().find_map(local))?;
    Some(Problem::new(
        Code::Limit,
        place,
        "with this one, the shader's variables take more than the 16 MiB that WebGL allows",
    ))
}

/// A built-in array must be given its size before it is used.
fn late_size(shader: &Shader) -> Option<Problem> {
    shader.globals.iter().filter(|global| matches!(global.storage, Storage::Builtin(_))).find_map(|global| {
        let (_, used) = shader
            .accesses()
            .find(|(access, _)| access.global.name == global.name && access.global.span != global.span)?;
        let message = format!("`{}` must be declared with its size before it is used", global.name);
        let mut problem = Problem::new(Code::Redefinition, shader.place(global, global.span), message);
        problem.label(used, "used here");
        Some(problem)
    })
}

fn two_kinds_of_output(shader: &Shader) -> Option<Problem> {
    let data = shader.first_use(|global| global.storage == Storage::Builtin(BuiltinVariable::FragData))?;
    let color = shader.first_use(|global| global.storage == Storage::Builtin(BuiltinVariable::FragColor))?;
    let mut problem = Problem::new(Code::Syntax, data, "a shader cannot use both `gl_FragData` and `gl_FragColor`");
    problem.fix(Fix::writing("gl_FragData[ 0 ]", std::slice::from_ref(&color)));
    problem.label(color, "`gl_FragColor` is used here").help("write `gl_FragData[ 0 ]` for `gl_FragColor`");
    Some(problem)
}

fn output_locations(shader: &Shader) -> Option<Problem> {
    let outputs = || shader.globals.iter().filter(|global| global.storage == Storage::Output);
    let mut taken = [None; webgl::DRAW_BUFFERS as usize];
    for output in outputs() {
        let problem = |code, message: String| Problem::new(code, shader.place(output, output.span), message);
        if output.location.is_none() && outputs().nth(1).is_some() {
            let message = format!("`{}` needs a location, because the shader has more than one output", output.name);
            let mut problem = problem(Code::Syntax, message);
            let other = outputs().find(|other| other.name != output.name)?;
            problem
                .label(shader.place(other, other.span), "another output")
                .help("give each its own `layout( location = N )`");
            return Some(problem);
        }
        let first = output.location.unwrap_or(0) as usize;
        let Some(slots) = taken.get_mut(first..first + output.ty.length().unwrap_or(1) as usize) else {
            return Some(problem(Code::Limit, format!("outputs have locations below {}", webgl::DRAW_BUFFERS)));
        };
        if let Some(other) = slots.iter_mut().find_map(|slot| slot.replace(output)) {
            let mut problem =
                problem(Code::Redefinition, format!("`{}` has the same location as `{}`", output.name, other.name));
            problem.label(shader.place(other, other.span), "declared here");
            return Some(problem);
        }
    }
    None
}
