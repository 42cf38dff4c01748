//! `textDocument/completion`.

use indexmap::IndexMap;
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionTextEdit, Documentation, TextEdit};

use super::explain::markdown;
use super::focus::{Cursor, Focus};
use super::schema;
use super::scope::Scope;
use super::surroundings::Surroundings;
use super::symbols::{Role, Symbol};
use crate::base::files::is_hidden;
use crate::base::variant::Setting;
use crate::driver::stage_of;
use crate::glsl::Type;
use crate::glsl::vocabulary::TermKind;
use crate::patch::effect::Slot;

/// A request `is_triggered` if the editor sends it unasked, after a character that may start a field, a path or a string.
/// The same character may be an operator or end a string, and a list would then be in the way.
pub fn complete(cursor: &Cursor, is_triggered: bool) -> Option<Vec<CompletionItem>> {
    let is_unquoted = cursor.token.as_ref().is_some_and(|token| !token.is_key && token.quotes.is_empty());
    let string = |value: &str| if is_unquoted { format!("\"{value}\"") } else { value.to_owned() };
    if is_triggered && is_unquoted {
        return None;
    }
    let mut items = Vec::new();
    match &cursor.focus {
        Focus::Name => {
            let surroundings = Surroundings::of(cursor)?;
            let scope = Scope::new(&surroundings);
            if scope.can_start_name() && (scope.follows_dot() || !is_triggered) {
                items = names(&scope);
            }
        }
        Focus::Chunk => items.extend(cursor.catalog()?.chunks().map(|chunk| item(&chunk.name, Kind::MODULE))),
        Focus::Param => {
            for (name, value) in cursor.params() {
                items.push(CompletionItem { detail: Some(value), ..item(&name, Kind::CONSTANT) });
            }
        }
        Focus::Base => {
            items.extend(cursor.catalog()?.library.programs().keys().map(|base| item(base, Kind::ENUM_MEMBER)))
        }
        Focus::Path => items = paths(cursor),
        Focus::VariantKey => {
            for feature in cursor.features() {
                let detail = Some(format!("{} by default", feature.default));
                items.push(CompletionItem { detail, ..item(&feature.name, Kind::PROPERTY) });
            }
        }
        Focus::VariantValue(key) => {
            let feature = cursor.features().into_iter().find(|feature| feature.name == *key)?;
            for value in feature.values.iter().chain([&feature.default]) {
                let label = if let Setting::Text(text) = value { string(text) } else { value.to_string() };
                items.push(item(&label, Kind::ENUM_MEMBER));
            }
        }
        Focus::Toml => {
            for (name, description) in schema::choices(cursor) {
                let choice = match &cursor.token {
                    Some(token) if token.is_key => item(name, Kind::PROPERTY),
                    _ => item(&string(name), Kind::ENUM_MEMBER),
                };
                items.push(documented(choice, description.map(String::from)));
            }
        }
    }
    Some(items)
}

fn names(scope: &Scope) -> Vec<CompletionItem> {
    if scope.follows_dot() {
        return members(scope).unwrap_or_default();
    }
    let mut items = IndexMap::new();
    for term in &scope.builtins {
        let kind = match term.kind {
            TermKind::Function => Kind::FUNCTION,
            TermKind::Variable => Kind::VARIABLE,
            TermKind::Keyword => Kind::KEYWORD,
        };
        let builtin = CompletionItem { detail: term.declarations.first().cloned(), ..item(&term.name, kind) };
        items.insert(term.name.as_str(), ranked(builtin, 3));
    }
    // A nearer declaration takes the place of one that it hides.
    for symbol in scope.visible() {
        let is_half_typed = symbol.range.start == scope.surroundings.at;
        if !is_half_typed && symbol.name != "main" && !scope.surroundings.is_private(symbol.name) {
            items.insert(symbol.name, of_symbol(scope, symbol));
        }
    }
    if scope.surroundings.is_effect && scope.is_outside_functions() {
        for slot in Slot::ALL {
            items.entry(slot.function()).or_insert_with(|| of_slot(slot, scope.before.last() == Some(&"void")));
        }
    }
    items.into_values().collect()
}

/// What may follow the dot in front of the cursor.
fn members(scope: &Scope) -> Option<Vec<CompletionItem>> {
    let owner = scope.type_before_dot()?;
    if owner.is_array {
        return Some(vec![item("length", Kind::METHOD)]);
    }
    let mut items = IndexMap::new();
    if let Some(Type::Vector(_, size)) = Type::named(owner.name) {
        for letters in ["xyzw", "rgba"] {
            for last in 0..usize::from(size) {
                items.extend([&letters[last..=last], &letters[..=last]].map(|name| (name, item(name, Kind::FIELD))));
            }
        }
    }
    items.extend(scope.fields(owner.name).map(|field| (field.name, of_symbol(scope, field))));
    Some(items.into_values().collect())
}

fn of_symbol(scope: &Scope, symbol: &Symbol) -> CompletionItem {
    let kind = match symbol.role {
        Role::Macro => Kind::CONSTANT,
        Role::Function => Kind::FUNCTION,
        Role::Struct => Kind::STRUCT,
        Role::Field(_) => Kind::FIELD,
        Role::Variable => Kind::VARIABLE,
    };
    let guards = scope.guards(symbol);
    let rank = if guards.is_some() { 2 } else { u8::from(symbol.depth == 0) };
    let documentation = scope.slot_doc(symbol).or(guards.map(|guards| format!("Only under {guards}")));
    let plain = CompletionItem { detail: Some(symbol.declaration.clone()), ..item(symbol.name, kind) };
    ranked(documented(plain, documentation), rank)
}

/// The whole function of a slot that the effect does not have yet.
fn of_slot(slot: Slot, has_result: bool) -> CompletionItem {
    let signature = slot.signature();
    let head = if has_result { signature.trim_start_matches("void ") } else { &signature };
    let insert_text = Some(format!("{head} {{\n}}"));
    let plain = CompletionItem { detail: Some(signature), insert_text, ..item(slot.function(), Kind::SNIPPET) };
    ranked(documented(plain, Some(format!("This slot runs {}", slot.doc()))), 0)
}

/// The next part of a path: in the folder beside the file, in a package, or the name of a package.
fn paths(cursor: &Cursor) -> Vec<CompletionItem> {
    let (source, files) = (&cursor.document.source, cursor.workspace.session.files.fork());
    let typed = &source.text[cursor.range.start..cursor.offset];
    let folder = &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)];
    let mut folders = vec![source.sibling(folder)];
    if !typed.starts_with(['.', '/']) {
        folders.extend(source.path.ancestors().skip(1).map(|above| above.join("node_modules").join(folder)));
    }
    let range = cursor.document.range_of(&(cursor.range.start + folder.len()..cursor.offset));
    let mut items = IndexMap::new();
    for path in folders.iter().flat_map(|folder| files.list(folder).unwrap_or_default()) {
        let Some(name) = path.file_name().and_then(|name| name.to_str()) else { continue };
        let is_ours = name.ends_with(".glsl")
            || stage_of(&path).is_some()
            || (name.ends_with(".toml") && cursor.document.is_toml());
        let kind = if files.is_folder(&path) { Kind::FOLDER } else { Kind::FILE };
        if (is_ours || kind == Kind::FOLDER) && !is_hidden(&path) && name != "node_modules" && path != source.path {
            let text_edit = Some(CompletionTextEdit::Edit(TextEdit::new(range, name.to_owned())));
            items.insert(name.to_owned(), CompletionItem { text_edit, ..item(name, kind) });
        }
    }
    items.into_values().collect()
}

fn item(label: &str, kind: Kind) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), ..CompletionItem::default() }
}

fn documented(item: CompletionItem, text: Option<String>) -> CompletionItem {
    CompletionItem { documentation: text.map(|text| Documentation::MarkupContent(markdown(text))), ..item }
}

/// Locals come first, then globals, then what only some variants have, then the language's own.
fn ranked(item: CompletionItem, rank: u8) -> CompletionItem {
    CompletionItem { sort_text: Some(format!("{rank}{}", item.label)), ..item }
}
