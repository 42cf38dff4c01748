//! Finds the functions and globals that `main` reaches.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::glsl::{
    Access, Builtin, BuiltinVariable, Declared, ExprId, ExprKind, Expressions, Function, Global, Level, Lookup, Name,
    Place, Shader, Storage,
};

/// The live part of one stage.
pub(super) struct Reach {
    pub shader: Arc<Shader>,
    /// Indices into the shader's functions. Each comes after those that it calls, so `main` is last.
    functions: Vec<usize>,
    /// How many times each declared global is mentioned.
    mentions: FxHashMap<Name, usize>,
    /// Each with its first mention, in the order of those.
    pub builtins: Vec<(Arc<Global>, Place)>,
}

impl Reach {
    pub fn new(shader: Arc<Shader>) -> Self {
        let mut reach = Self {
            shader: Arc::clone(&shader),
            functions: call_order(&shader),
            mentions: FxHashMap::default(),
            builtins: Vec::new(),
        };
        for index in 0..reach.functions.len() {
            let function = &shader.functions[reach.functions[index]];
            reach.mention(function, &function.accesses);
        }
        // An initialiser reads only earlier globals, so one pass from the end finds them all.
        for global in shader.globals.iter().rev().filter(|global| global.storage == Storage::Private) {
            if let Some(initializer) = &global.initializer
                && reach.uses(&global.name)
            {
                reach.mention(global, &initializer.accesses);
            }
        }
        reach
    }

    pub fn functions(&self) -> impl Iterator<Item = &Declared<Function>> {
        self.functions.iter().map(|&index| &self.shader.functions[index])
    }

    /// The live globals, in the order declared.
    pub fn globals(&self) -> impl Iterator<Item = &Declared<Global>> {
        self.shader.globals.iter().filter(|global| self.uses(&global.name))
    }

    pub fn uses(&self, name: &Name) -> bool {
        self.mentions.contains_key(name)
    }

    pub fn builtin(&self, variable: BuiltinVariable) -> Option<&Arc<Global>> {
        self.builtins.iter().map(|(global, _)| global).find(|global| global.storage == Storage::Builtin(variable))
    }

    /// The uniforms whose textures need no sampler, since they only go straight to `texelFetch` and `textureSize`.
    pub fn only_fetched(&self) -> FxHashSet<&Name> {
        let mut fetches = FxHashMap::<&Name, usize>::default();
        for function in self.functions().filter(|f| f.accesses.iter().any(|access| access.global.ty.has_sampler())) {
            for expr in function.expressions.iter() {
                if let ExprKind::Builtin(builtin, arguments) = &expr.kind
                    && matches!(builtin, Builtin::TextureSize | Builtin::Texture(Lookup { level: Level::Fetch, .. }))
                    && let ExprKind::Global(global) = root(&function.expressions, arguments[0])
                {
                    *fetches.entry(&global.name).or_default() += 1;
                }
            }
        }
        fetches
            .into_iter()
            .filter(|(name, count)| self.mentions.get(*name) == Some(count))
            .map(|(name, _)| name)
            .collect()
    }

    /// The elements of an output that the stage may write, in order. What is not an array has one.
    pub fn written_elements(&self, output: &Global) -> Vec<u32> {
        let is_output = |kind: &ExprKind| matches!(kind, ExprKind::Global(global) if global.name == output.name);
        let (mut is_written, mut mentions, mut elements) = (false, 0, Vec::new());
        for function in self.functions() {
            for access in function.accesses.iter().filter(|access| access.global.name == output.name) {
                is_written |= access.writes;
                mentions += 1;
            }
            for expr in function.expressions.iter() {
                if let ExprKind::Index(base, index) = expr.kind
                    && is_output(&function.expressions[base].kind)
                {
                    elements.extend(super::constant::index(&function.expressions[index]));
                }
            }
        }
        match output.ty.length() {
            _ if !is_written => Vec::new(),
            Some(_) if elements.len() == mentions => {
                elements.sort_unstable();
                elements.dedup();
                elements
            }
            length => (0..length.unwrap_or(1)).collect(),
        }
    }

    fn mention<T>(&mut self, owner: &Declared<T>, accesses: &[Access]) {
        for Access { global, span, .. } in accesses {
            match global.storage {
                Storage::Builtin(variable) if self.builtin(variable).is_some() => {}
                Storage::Builtin(_) => self.builtins.push((Arc::clone(global), self.shader.place(owner, *span))),
                _ => *self.mentions.entry(global.name.clone()).or_default() += 1,
            }
        }
    }
}

/// What a chain of indices, fields and swizzles starts from.
pub(super) fn root(expressions: &Expressions, mut id: ExprId) -> &ExprKind {
    while let ExprKind::Index(base, _) | ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) = expressions[id].kind {
        id = base;
    }
    &expressions[id].kind
}

/// Walks the calls from `main` with a stack of its own, since a chain of calls can be as long as the shader.
fn call_order(shader: &Shader) -> Vec<usize> {
    let mut unseen: FxHashMap<u64, usize> =
        shader.functions.iter().enumerate().map(|(index, function)| (function.signature.id, index)).collect();
    let mut visit = |id| unseen.remove(&id).map(|index| (index, shader.functions[index].calls.iter()));
    let mut stack = Vec::from_iter(visit(shader.main().signature.id));
    let mut order = Vec::new();
    while let Some((index, calls)) = stack.last_mut() {
        if let Some((callee, _)) = calls.next() {
            stack.extend(visit(callee.id));
        } else {
            order.push(*index);
            stack.pop();
        }
    }
    order
}
