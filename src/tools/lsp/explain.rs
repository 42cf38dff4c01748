//! `textDocument/hover` and `textDocument/definition`: what the thing under the cursor is, and where it comes from.

use lsp_types::{Hover, HoverContents, Location, MarkupContent, MarkupKind};

use super::document;
use super::focus::{Cursor, Focus};
use super::schema;
use super::scope::Scope;
use super::surroundings::Surroundings;
use super::symbols::{Role, Symbol};
use crate::base::source::{Owner, Span};
use crate::base::suggest::listed;
use crate::patch::include::locate;

pub fn hover(cursor: &Cursor) -> Option<Hover> {
    let name = cursor.text();
    let text = match cursor.focus {
        Focus::Name => describe_name(&Scope::new(&Surroundings::of(cursor)?), name)?,
        Focus::Chunk => code_block(&without_empty_lines(chunk(cursor)?.text())),
        Focus::Param => {
            format!("{}\nA parameter of this patch, which a material may set", code_block(cursor.params().get(name)?))
        }
        Focus::VariantKey => {
            let feature = cursor.features().into_iter().find(|feature| feature.name == name)?;
            let others = if feature.is_count { "any greater count".to_owned() } else { listed(&feature.values) };
            format!("`{}` by default, or {others}", feature.default)
        }
        Focus::Toml => schema::choices(cursor).into_iter().find(|(choice, _)| *choice == name)?.1?.to_owned(),
        Focus::Path | Focus::Base | Focus::VariantValue(_) => return None,
    };
    Some(Hover {
        contents: HoverContents::Markup(markdown(text)),
        range: Some(cursor.document.range_of(&cursor.range)),
    })
}

pub fn definition(cursor: &Cursor) -> Option<Vec<Location>> {
    let mut locations = Vec::new();
    match cursor.focus {
        Focus::Name => {
            let surroundings = Surroundings::of(cursor)?;
            for symbol in distinct(&Scope::new(&surroundings), cursor.text()) {
                locations.extend(surroundings.location(symbol.range.clone(), cursor));
            }
        }
        Focus::Chunk => locations.extend(cursor.workspace.location(&chunk(cursor)?.slice(0..0))),
        Focus::Base => {
            let catalog = cursor.catalog()?;
            for (_, top) in catalog.library.programs().get(cursor.text())?.iter() {
                locations.extend(cursor.workspace.location(&catalog.authored_chunk(top).slice(0..0)));
            }
        }
        Focus::Path => {
            let files = cursor.workspace.session.files.fork();
            let path = locate(cursor.text(), &["", ".glsl", "/index.glsl"], &cursor.document.source, &files)?;
            locations.push(Location::new(document::uri_of(&files.real_path(&path))?, Default::default()));
        }
        Focus::Param | Focus::VariantKey | Focus::VariantValue(_) | Focus::Toml => {}
    }
    Some(locations)
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

fn chunk(cursor: &Cursor) -> Option<Span> {
    let catalog = cursor.catalog()?;
    Some(catalog.authored_chunk(catalog.chunk(cursor.text())?))
}

fn describe_name(scope: &Scope, name: &str) -> Option<String> {
    let symbols = distinct(scope, name);
    if symbols.is_empty() {
        let term = scope.builtin(name)?;
        let is_described = !term.declarations.is_empty() && !scope.follows_dot();
        return is_described.then(|| {
            format!("{}\nBuilt into {}", code_block(&term.declarations.join("\n")), scope.surroundings.version)
        });
    }
    Some(symbols.iter().map(|symbol| describe(scope, symbol)).collect::<Vec<_>>().join("\n\n---\n\n"))
}

/// What a patch's table declares stands twice in the text, once it is used.
fn distinct<'a, 'b>(scope: &'b Scope<'a>, name: &str) -> Vec<&'b Symbol<'a>> {
    let mut symbols = Vec::<&Symbol>::new();
    for symbol in scope.declarations_at_cursor(name) {
        let is_repeat = |earlier: &&Symbol| {
            symbol.role != Role::Function && earlier.ty == symbol.ty && scope.guards(earlier).is_none()
        };
        if !symbols.iter().any(is_repeat) {
            symbols.push(symbol);
        }
    }
    symbols
}

fn describe(scope: &Scope, symbol: &Symbol) -> String {
    let mut code = symbol.declaration.clone();
    if symbol.role == Role::Struct {
        let fields: String = scope.fields(symbol.name).map(|field| format!("\t{};\n", field.declaration)).collect();
        code = format!("{code} {{\n{fields}}}");
    }
    let mut sentences = Vec::from_iter(scope.slot_doc(symbol));
    if let Some(place) = declared_in(scope.surroundings, symbol) {
        sentences.push(match scope.guards(symbol) {
            Some(guards) => format!("Declared in {place}, under {guards}"),
            None => format!("Declared in {place}"),
        });
    }
    format!("{}\n{}", code_block(&code), sentences.join("\n\n"))
}

fn declared_in(surroundings: &Surroundings, symbol: &Symbol) -> Option<String> {
    let origin = surroundings.text.origin(symbol.range.clone())?;
    let catalog = surroundings.catalog.as_ref();
    if let Some(chunk) = catalog.and_then(|catalog| catalog.chunk_at(&origin)) {
        return Some(format!("the chunk `{}`", chunk.name));
    }
    match origin.source.owner {
        Owner::Generated => Some(format!("the prefix of {}", catalog?.library.name())),
        _ => Some(format!("`{}`, on line {}", origin.source.path.file_name()?.display(), origin.line())),
    }
}

/// The fence is longer than any in the text.
fn code_block(glsl: &str) -> String {
    let longest = glsl.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}glsl\n{glsl}\n{fence}")
}

/// three.js's chunks have an empty line between any two.
fn without_empty_lines(chunk: &str) -> String {
    chunk.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
}
