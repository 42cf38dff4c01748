//! What a slot's function reaches: functions by its calls, variables by its accesses, and the rest by name.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::items::ItemKind;
use super::tokens::covering;
use super::variables::Variable;
use super::whole::Whole;
use crate::base::source::Span;
use crate::glsl::{Declared, Function};

#[derive(Debug, Default)]
pub struct Reach {
    /// Indices of top-level declarations.
    pub items: BTreeSet<usize>,
    /// Indices of the effect's variables, each with a place where it is used.
    pub variables: BTreeMap<usize, Span>,
    /// By the id of the signature, each after one that calls it.
    pub functions: IndexMap<u64, Reached>,
}

#[derive(Debug)]
pub struct Reached {
    pub function: Declared<Function>,
    pub item: usize,
    /// All of its definition.
    pub span: Span,
    /// The function that leads here, and its call. The slot's own has none.
    pub caller: Option<(u64, Span)>,
}

impl Reach {
    pub fn of(start: &Declared<Function>, whole: &Whole, variables: &[Variable]) -> Reach {
        let mut reach = Reach::default();
        reach.follow_calls(start, whole);

        let by_name: FxHashMap<_, _> =
            variables.iter().enumerate().map(|(index, it)| (it.name.as_str(), index)).collect();
        for Reached { function, .. } in reach.functions.values() {
            for access in &function.accesses {
                if let Some(&index) = by_name.get(access.global.name.as_str()) {
                    reach.variables.entry(index).or_insert_with(|| whole.span(function, access.span));
                }
            }
        }
        reach.follow_names(whole, variables, &by_name);
        reach
    }

    /// The function whose definition holds `span`.
    pub fn function_at(&self, span: &Span) -> Option<&Reached> {
        let holds = |whole: &Span| whole.source.path == span.source.path && whole.range.contains(&span.range.start);
        self.functions.values().find(|reached| holds(&reached.span))
    }

    /// The calls that lead from the slot to the function that holds `span`, the outermost first.
    pub fn calls_to(&self, span: &Span) -> Vec<Span> {
        let mut calls = Vec::new();
        let mut reached = self.function_at(span);
        while let Some((caller, call)) = reached.and_then(|reached| reached.caller.as_ref()) {
            calls.insert(0, call.clone());
            reached = self.functions.get(caller);
        }
        calls
    }

    fn follow_calls(&mut self, start: &Declared<Function>, whole: &Whole) {
        let reached = |function: &Declared<Function>, caller| {
            let item = whole.item_of(function, function.span).expect("nothing calls `main`");
            Reached { function: function.clone(), item, span: covering(&whole.items[item].tokens), caller }
        };
        self.functions.insert(start.signature.id, reached(start, None));
        let mut next = 0;
        while let Some((&id, Reached { function, .. })) = self.functions.get_index(next) {
            let function = function.clone();
            for (signature, call) in &function.calls {
                let callee = || reached(whole.shader.definition(signature), Some((id, whole.span(&function, *call))));
                self.functions.entry(signature.id).or_insert_with(callee);
            }
            next += 1;
        }
    }

    /// Structs and constants leave no trace in the tree, and a prototype none at all.
    fn follow_names(&mut self, whole: &Whole, variables: &[Variable], variable_named: &FxHashMap<&str, usize>) {
        let mut declaring = FxHashMap::<&str, Vec<usize>>::default();
        for (index, item) in whole.items.iter().enumerate() {
            if matches!(item.kind, ItemKind::Definition | ItemKind::Prototype) {
                for name in &item.names {
                    declaring.entry(name).or_default().push(index);
                }
            }
        }
        let mut pending: Vec<usize> = self.functions.values().map(|reached| reached.item).collect();
        let mut new_variables: Vec<usize> = self.variables.keys().copied().collect();
        loop {
            for index in new_variables.drain(..) {
                pending
                    .extend(declaring.remove(variables[index].ty.element().to_string().as_str()).unwrap_or_default());
            }
            let Some(index) = pending.pop() else { return };
            if !self.items.insert(index) {
                continue;
            }
            let item = &whole.items[index];
            for word in item.words() {
                pending.extend(declaring.remove(word.text.as_str()).unwrap_or_default());
                // A constant may be the length of a uniform array.
                if matches!(item.kind, ItemKind::Definition)
                    && item.tokens[0].is("const")
                    && let Some(&variable) = variable_named.get(word.text.as_str())
                {
                    self.variables.entry(variable).or_insert(word.span.clone());
                    new_variables.push(variable);
                }
            }
        }
    }
}
