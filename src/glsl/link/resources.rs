//! Whether a program's attributes, varyings, uniforms and samplers fit the GPU.

use rustc_hash::FxHashSet;

use super::Side;
use crate::base::diagnostic::Code;
use crate::glsl::builtin::BuiltinVariable;
use crate::glsl::problem::{Detail, Problem};
use crate::glsl::tree::{Declared, Global, Shader, Storage, Version};
use crate::glsl::types::Type;
use crate::glsl::webgl;

pub(super) fn check(vertex: &Side, fragment: &Side) -> Vec<Problem> {
    let mut problems = Vec::from_iter(attribute_locations(vertex).or_else(|| attributes(vertex)));
    problems.extend(varyings(vertex, fragment));
    problems.extend([vertex, fragment].into_iter().flat_map(uniforms).flatten());
    problems
}

fn stored<'a>(side: &Side<'a>, storage: Storage) -> impl Iterator<Item = &'a Declared<Global>> + use<'a> {
    side.shader.globals.iter().filter(move |global| global.storage == storage)
}

/// The first of `globals` with which their sizes add up to more than `most`, of those that are `active`.
fn exceeds<'a>(
    side: &Side<'a>,
    globals: impl Iterator<Item = &'a Declared<Global>>,
    size: impl Fn(&Type) -> u64,
    most: u32,
    (unit, only_reached): (&'static str, bool),
) -> Option<Problem> {
    let mut sizes: Vec<_> = globals.map(|global| (global, size(&global.ty))).collect();
    let total = |sizes: &[(_, u64)]| sizes.iter().map(|(_, size)| size).sum::<u64>();
    if only_reached && total(&sizes) > most.into() {
        let reached = reached(side.shader);
        sizes.retain(|(global, _)| reached.contains(&global.name.as_str()));
    }
    let mut so_far = 0;
    let (global, _) = sizes.iter().find(|(_, size)| {
        so_far += size;
        so_far > most.into()
    })?;
    let message = format!("the {} shader needs {} {unit}, and there are {most}", side.shader.stage, total(&sizes));
    let takers = sizes.iter().map(|(global, size)| (global.name.to_string(), *size, side.declaration(global)));
    let detail = Detail::Exhausted { resource: unit, takers: takers.filter(|(_, size, _)| *size > 0).collect() };
    Some(Problem { detail, ..Problem::new(Code::Link, side.declaration(global), message) })
}

/// The globals that `main` uses, itself or through its calls.
pub(super) fn reached(shader: &Shader) -> FxHashSet<&str> {
    let initializers = shader.globals.iter().flat_map(|global| &global.initializer);
    let in_initializers = initializers.flat_map(|initializer| &initializer.accesses);
    let in_functions = shader.reached_functions().into_iter().flat_map(|function| &function.accesses);
    in_initializers.chain(in_functions).map(|access| access.global.name.as_str()).collect()
}

/// The sum of `size` over the scalars, vectors, matrices and samplers in a type.
pub(super) fn sum(ty: &Type, size: fn(&Type) -> u64) -> u64 {
    match ty {
        Type::Array(element, length) => sum(element, size) * u64::from(*length),
        Type::Struct(definition) => definition.fields.iter().map(|field| sum(&field.ty, size)).sum(),
        other => size(other),
    }
}

fn vectors(ty: &Type) -> u64 {
    sum(ty, |leaf| match leaf {
        Type::Matrix { columns, .. } => u64::from(*columns),
        other => u64::from(!other.has_sampler()),
    })
}

/// In GLSL ES 3.00 an attribute takes a location even if nothing reads it.
fn attributes(vertex: &Side) -> Option<Problem> {
    let counting = ("attribute locations", vertex.shader.version == Version::Es100);
    exceeds(vertex, stored(vertex, Storage::Input), vectors, webgl::VERTEX_ATTRIBUTES, counting)
}

fn attribute_locations(vertex: &Side) -> Option<Problem> {
    let mut taken = [None; webgl::VERTEX_ATTRIBUTES as usize];
    for (attribute, first) in
        stored(vertex, Storage::Input).filter_map(|global| Some((global, global.location? as usize)))
    {
        let problem = |message: String| Problem::new(Code::Link, vertex.declaration(attribute), message);
        let Some(slots) = taken.get_mut(first..first + vectors(&attribute.ty) as usize) else {
            return Some(problem(format!("`{}` runs past the last attribute location", attribute.name)));
        };
        if let Some(other) = slots.iter_mut().find_map(|slot| slot.replace(attribute)) {
            let mut problem = problem(format!("`{}` has the same location as `{}`", attribute.name, other.name));
            problem.label(vertex.declaration(other), "declared here");
            return Some(problem);
        }
    }
    None
}

fn uniforms(side: &Side) -> [Option<Problem>; 4] {
    let samplers = |ty: &Type| sum(ty, |leaf| leaf.has_sampler().into());
    let blocks = || side.shader.globals.iter().filter(|global| matches!(global.storage, Storage::Block { .. }));
    let too_large =
        blocks().find(|block| std140(block.ty.element(), false).0 > webgl::UNIFORM_BLOCK_BYTES).map(|block| {
            let message =
                format!("this uniform block takes more than the {} bytes that one may", webgl::UNIFORM_BLOCK_BYTES);
            Problem::new(Code::Link, side.declaration(block), message)
        });
    [
        exceeds(side, stored(side, Storage::Uniform), vectors, webgl::UNIFORM_VECTORS, ("uniform vectors", true)),
        exceeds(side, stored(side, Storage::Uniform), samplers, webgl::TEXTURE_UNITS, ("texture units", true)),
        exceeds(side, blocks(), |ty| ty.length().unwrap_or(1).into(), webgl::UNIFORM_BLOCKS, ("uniform blocks", false)),
        too_large,
    ]
}

/// The size and the alignment of a type in a uniform block.
fn std140(ty: &Type, row_major: bool) -> (u64, u64) {
    match *ty {
        Type::Array(ref element, length) => (std140(element, row_major).0.next_multiple_of(16) * u64::from(length), 16),
        Type::Matrix { columns, rows } => (16 * u64::from(if row_major { rows } else { columns }), 16),
        Type::Struct(ref definition) => {
            let sizes = definition.fields.iter().map(|field| std140(&field.ty, row_major || field.row_major));
            (
                sizes
                    .fold(0, |end: u64, (size, alignment)| end.next_multiple_of(alignment) + size)
                    .next_multiple_of(16),
                16,
            )
        }
        _ => (4 * ty.components(), 4 * ty.components().next_power_of_two()),
    }
}

/// Packs the varyings into rows of four components, by the method in the appendix of GLSL ES 1.00.
fn varyings(vertex: &Side, fragment: &Side) -> Option<Problem> {
    let read = || stored(fragment, Storage::Input).filter(|input| fragment.uses(input));
    // Chromium counts these too.
    let builtins = [BuiltinVariable::FragCoord, BuiltinVariable::PointCoord, BuiltinVariable::FrontFacing]
        .map(|variable| fragment.builtin(variable))
        .into_iter()
        .chain([vertex.builtin(BuiltinVariable::PointSize)]);
    let mut pieces = Vec::new();
    for ty in read().map(|input| &input.ty).chain(builtins.flatten().map(|builtin| &builtin.ty)) {
        match ty {
            Type::Struct(definition) => pieces.extend(definition.fields.iter().map(|field| footprint(&field.ty))),
            other => pieces.push(footprint(other)),
        }
    }
    pieces.sort_unstable_by(|a, b| b.cmp(a));
    let mut grid = [[false; 4]; webgl::VARYING_VECTORS as usize];
    if pieces.into_iter().all(|(width, rows)| place(&mut grid, width, rows).is_some()) {
        return None;
    }
    let last = read().last()?;
    let message = format!("the varyings do not fit in the {} vectors that there are", webgl::VARYING_VECTORS);
    let mut problem = Problem::new(Code::Link, fragment.declaration(last), message);
    let output = vertex.shader.global(&last.name).map(|output| vertex.declaration(output));
    let takers = read().map(|input| (input.name.to_string(), vectors(&input.ty), fragment.declaration(input)));
    problem.detail = Detail::Exhausted { resource: "varying vectors", takers: takers.collect() };
    problem.labels.extend(output.map(|place| (place, "declared here in the vertex shader".to_owned())));
    Some(problem)
}

/// The columns and the rows that a varying takes.
pub(super) fn footprint(ty: &Type) -> (usize, usize) {
    let width = match *ty.element() {
        Type::Matrix { columns: 2, rows: 2 } => 4,
        Type::Matrix { rows, .. } => rows.into(),
        ref other => other.components() as usize,
    };
    (width, vectors(ty) as usize)
}

/// Wide varyings go as high as they can, at the left; pairs then as low as they can, at the right; and a single
/// column goes in the shortest free run that holds it.
fn place(grid: &mut [[bool; 4]], width: usize, rows: usize) -> Option<()> {
    let run = |row: usize, column: usize| {
        grid[row..].iter().take_while(|cells| !cells[column..column + width].contains(&true)).count()
    };
    let fits = |&(row, column): &(usize, usize)| run(row, column) >= rows;
    let (row, column) = if width == 1 {
        let cells = (0..4).flat_map(|column| (0..grid.len()).map(move |row| (row, column)));
        cells
            .filter(|&(row, column)| row == 0 || grid[row - 1][column])
            .filter(fits)
            .min_by_key(|&(row, column)| run(row, column))?
    } else {
        // Only a `vec2` also fits in the right half.
        let right_rows = if width == 2 { grid.len() } else { 0 };
        let right = (0..right_rows).rev().map(|row| (row, 2));
        (0..grid.len()).map(|row| (row, 0)).chain(right).find(fits)?
    };
    grid[row..row + rows].iter_mut().for_each(|cells| cells[column..column + width].fill(true));
    Some(())
}
