//! `textDocument/signatureHelp`.

use indexmap::IndexSet;
use lsp_types::{ParameterInformation, ParameterLabel, SignatureHelp, SignatureInformation};

use super::focus::{Cursor, Focus};
use super::scope::Scope;
use super::surroundings::Surroundings;
use super::symbols::Role;

pub fn help(cursor: &Cursor) -> Option<SignatureHelp> {
    if cursor.focus != Focus::Name {
        return None;
    }
    let surroundings = Surroundings::of(cursor)?;
    let scope = Scope::new(&surroundings);
    // Inside a constructor or plain parentheses, the call around them is the one that has something to say.
    let (labels, argument) = open_calls(&scope.before).into_iter().find_map(|(callee, argument)| {
        let labels = overloads(&scope, callee);
        (!labels.is_empty()).then_some((labels, argument))
    })?;
    let signatures: Vec<_> = labels.into_iter().map(signature).collect();
    let has_argument = |signature: &SignatureInformation| signature.parameters.iter().flatten().count() > argument;
    let active_signature = signatures.iter().position(has_argument).map(|index| index as u32);
    Some(SignatureHelp { signatures, active_signature, active_parameter: Some(argument as u32) })
}

/// The token in front of each open parenthesis, the innermost first, and how many commas have followed it.
fn open_calls<'a>(tokens: &[&'a str]) -> Vec<(&'a str, usize)> {
    let (mut calls, mut depth, mut commas) = (Vec::new(), 0, 0);
    for pair in tokens.windows(2).rev() {
        match pair[1] {
            ";" | "{" | "}" => break,
            ")" => depth += 1,
            "(" if depth > 0 => depth -= 1,
            "(" => calls.push((pair[0], std::mem::take(&mut commas))),
            "," if depth == 0 => commas += 1,
            _ => {}
        }
    }
    calls
}

fn overloads(scope: &Scope, callee: &str) -> IndexSet<String> {
    let mut labels = IndexSet::new();
    let mut builtin = callee;
    for symbol in scope.declarations(callee) {
        match symbol.role {
            Role::Function => drop(labels.insert(symbol.declaration.clone())),
            Role::Struct => {
                let fields: Vec<_> = scope.fields(callee).map(|field| field.declaration.as_str()).collect();
                labels.insert(format!("{callee}( {} )", fields.join(", ")));
            }
            Role::Macro if symbol.declaration.contains(&format!(" {callee}(")) => {
                labels.extend(symbol.ty.split_inclusive(')').next().map(|parameters| format!("{callee}{parameters}")));
            }
            // As in `#define texture2D texture`.
            Role::Macro => builtin = symbol.ty,
            Role::Field(_) | Role::Variable => {}
        }
    }
    let declarations = scope.builtin(builtin).into_iter().flat_map(|term| &term.declarations);
    labels.extend(declarations.filter(|label| label.contains('(')).cloned());
    labels
}

fn signature(label: String) -> SignatureInformation {
    let inside = label.split_once('(').map_or("", |(_, rest)| rest.trim_end_matches(')'));
    let written = inside.split(',').map(str::trim).filter(|parameter| !matches!(*parameter, "" | "void"));
    let parameter =
        |text: &str| ParameterInformation { label: ParameterLabel::Simple(text.to_owned()), documentation: None };
    let parameters = Some(written.map(parameter).collect());
    SignatureInformation { label, documentation: None, parameters, active_parameter: None }
}
