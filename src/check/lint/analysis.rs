//! One stage of a valid program as the rules see it: its data flow, and who wrote what.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::base::diagnostic::Fix;
use crate::base::source::Span;
use crate::check::Program;
use crate::glsl::flow::{Flow, NodeId, PerNode, Slot};
use crate::glsl::outline::Outline;
use crate::glsl::{BuiltinVariable, Declared, Function, Place, Scalar, Shader, Storage, Type};

pub(super) struct Analysis<'a> {
    pub flow: Flow<'a>,
    pub program: &'a Program<'a>,
    /// What reaches an output.
    pub live: PerNode<bool>,
    /// Whether the code at each offset asked about is the user's. A vector has a node for each component.
    owners: RefCell<FxHashMap<u32, bool>>,
}

impl<'a> Analysis<'a> {
    /// `None` for a shader that is too large to follow.
    pub fn of(shader: &'a Shader, program: &'a Program<'a>) -> Option<Self> {
        let flow = Flow::of(shader)?;
        Some(Analysis { live: flow.live(), flow, program, owners: RefCell::default() })
    }

    /// Where the user wrote the code that makes a node.
    pub fn own(&self, node: NodeId) -> Option<Span> {
        if self.is_own(node) { self.program.own(&self.flow.place(node)) } else { None }
    }

    pub fn is_own(&self, node: NodeId) -> bool {
        let start = self.flow.offset(node);
        let first_byte = Place { stage: self.flow.shader.stage, range: start as usize..start as usize + 1 };
        *self.owners.borrow_mut().entry(start).or_insert_with(|| self.program.own(&first_byte).is_some())
    }

    pub fn origin(&self, node: NodeId) -> Span {
        self.program.origin(&self.flow.place(node))
    }

    /// Where the user declares a variable.
    pub fn own_declaration(&self, slot: Slot) -> Option<Span> {
        self.program.own(&self.flow.declaration(slot)?)
    }

    /// The name in the definition of a function of the user's.
    pub fn own_name(&self, function: &Declared<Function>) -> Option<Span> {
        self.program.own(&self.flow.shader.place(function, function.span))
    }

    /// The brace that ends a function of the user's.
    pub fn own_end(&self, function: &Declared<Function>) -> Option<Span> {
        let Place { stage, range } = self.flow.shader.place(function, function.span);
        let end = Outline::of(&self.program.shaders[stage].text).function_bytes(range.start)?.end;
        self.program.own(&Place { stage, range: end - 1..end }).filter(|brace| brace.text() == "}")
    }

    /// Whether an input of one of these names reaches an output.
    pub fn uses(&self, names: &[&str]) -> bool {
        let is_named = |node| self.flow.input(node).is_some_and(|(global, _)| names.contains(&&*global.name));
        self.flow.nodes().any(|(node, _)| self.live[node] && is_named(node))
    }

    /// Whether these are own sources that read the picture so far, by the name that a composer gives it. Such a pass
    /// draws into a linear target, from targets that have no mipmaps.
    pub fn is_pass_of_a_composer(&self) -> bool {
        let has = |name: &str| self.flow.shader.global(name).is_some_and(|global| global.ty.has_sampler());
        self.program.graft.base().is_none() && ["tDiffuse", "tColor", "inputBuffer"].into_iter().any(has)
    }

    /// What a built-in output holds in the end. Nothing, if the shader never names it.
    pub fn output(&self, variable: BuiltinVariable) -> Vec<NodeId> {
        let is_it = |slot| self.flow.variable(slot).global().is_some_and(|it| it.storage == Storage::Builtin(variable));
        self.flow.outputs.iter().filter(|&&(slot, _)| is_it(slot)).map(|&(_, value)| value).collect()
    }
}

impl Program<'_> {
    /// A place's origin, if a warning may point there.
    pub(super) fn own(&self, place: &Place) -> Option<Span> {
        let shader = &self.shaders[place.stage];
        let start = shader.in_body(place.range.start).filter(|&start| shader.body.is_users(start))?;
        shader.body.origin(start..start + place.range.len()).filter(is_own)
    }

    /// Where the user wrote the first and the last byte of a place, so that a fix can put text around it.
    pub(super) fn own_ends(&self, Place { stage, range }: &Place) -> Option<[Span; 2]> {
        let byte = |at: usize| self.own(&Place { stage: *stage, range: at..at + 1 });
        let [first, last] = [byte(range.start)?, byte(range.end.checked_sub(1)?)?];
        (first.source.path == last.source.path && first.range.start < last.range.end).then_some([first, last])
    }
}

/// Whether a text is the user's to mend. A package's is not, though errors point into it.
pub(super) fn is_own(span: &Span) -> bool {
    span.is_users() && !span.source.is_in_package()
}

/// A guess that puts a statement ahead of the brace that ends a function.
pub(super) fn ending_in(statement: &str, end: Span) -> Fix {
    let text = if end.column() == 1 { format!("\t{statement}\n") } else { format!("{statement} ") };
    Fix::guess(format!("end the function in `{statement}`")).insert_before(end, text)
}

/// Zero as GLSL spells it, for a scalar, a vector or a matrix.
pub(super) fn zero(ty: &Type) -> Option<String> {
    let scalar = match ty {
        Type::Scalar(_) | Type::Vector(..) | Type::Matrix { .. } => ty.scalar()?,
        _ => return None,
    };
    let scalar = match scalar {
        Scalar::Float => "0.0",
        Scalar::Int => "0",
        Scalar::Uint => "0u",
        Scalar::Bool => "false",
    };
    Some(if matches!(ty, Type::Scalar(_)) { scalar.into() } else { format!("{ty}( {scalar} )") })
}
