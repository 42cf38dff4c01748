//! The names that the language itself provides, for an editor to offer and explain.

use std::collections::BTreeMap;

use super::builtin::{self, Dialect, Predeclared};
use super::token::Id;
use super::webgl::Extensions;
use super::{Version, WebGl, parse};
use crate::base::stage::Stage;

const KEYWORDS: &str = "attribute break const continue discard do else false flat for highp if in inout lowp mediump out \
                        precision return struct true uniform varying void while";

pub struct Term {
    pub name: String,
    pub kind: TermKind,
    /// A function's signatures as the specification writes them, or a variable's type and name.
    pub declarations: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TermKind {
    Function,
    Variable,
    /// Also a type.
    Keyword,
}

/// Those of any of these stages, with every extension on.
pub fn terms(stages: &[Stage], version: Version) -> Vec<Term> {
    let mut terms = BTreeMap::new();
    let mut add = |name: &str, kind, declarations: Vec<String>| {
        terms.insert(name.to_owned(), Term { name: name.to_owned(), kind, declarations });
    };
    for keyword in KEYWORDS.split(' ') {
        add(keyword, TermKind::Keyword, Vec::new());
    }
    for (name, _) in parse::types(version) {
        add(&name, TermKind::Keyword, Vec::new());
    }
    for &stage in stages {
        let dialect = Dialect { stage, version, webgl: WebGl::default(), extensions: Extensions(u8::MAX) };
        for name in builtin::function_names(dialect) {
            let signatures = builtin::family(Id::of(name)).into_iter().flat_map(|family| family.signatures(dialect));
            add(name, TermKind::Function, signatures.map(String::from).collect());
        }
        for name in builtin::predeclared_names(dialect) {
            let declaration = match builtin::predeclared(name, dialect) {
                Ok(Predeclared::Variable(global)) => format!("{} {name}", global.ty),
                _ => format!("int {name}"),
            };
            add(name, TermKind::Variable, vec![declaration]);
        }
    }
    terms.into_values().collect()
}
