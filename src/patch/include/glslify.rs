//! `#pragma glslify: noise = require(glsl-noise/simplex/3d)`.
//!
//! A module's functions, structs, globals and macros get a suffix, and the name on the left becomes a macro for the
//! one that it exports. So a module that is required twice is there once, and a struct from it is one type.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{File, Includer, Scope, locate};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::traced::Traced;
use crate::glsl::outline::{self, Outline, Role};
use crate::glsl::{LexemeKind, lex};

type Renames = FxHashMap<String, String>;

/// Takes the suffixes of modules' names out of a message.
pub fn unmask(message: &str) -> Cow<'_, str> {
    static SUFFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"Module[0-9a-f]{8}(?-u:\b)").unwrap());
    SUFFIX.replace_all(message, "")
}

pub(super) struct Requirer<'a, 'files> {
    includer: &'a mut Includer<'files>,
    missing: &'a mut Vec<Diagnostic>,
    /// The modules being expanded, the outermost first.
    open: Vec<u32>,
}

/// A line that starts with `#pragma glslify`.
struct Pragma {
    line: Range<usize>,
    kind: PragmaKind,
}

enum PragmaKind {
    /// `alias = require(path, name = value, ...)`.
    Require {
        alias: Range<usize>,
        path: Range<usize>,
        mappings: Vec<(String, String)>,
    },
    Export(Range<usize>),
}

impl<'a, 'files> Requirer<'a, 'files> {
    pub fn new(includer: &'a mut Includer<'files>, missing: &'a mut Vec<Diagnostic>) -> Self {
        Requirer { includer, missing, open: Vec::new() }
    }

    pub fn expand(&mut self, text: &Traced) -> Result<Traced> {
        self.rewrite(text, &pragmas(text)?, &Renames::default())
    }

    /// The text with its names replaced, and with each module in place of its pragma.
    fn rewrite(&mut self, text: &Traced, pragmas: &[Pragma], renames: &Renames) -> Result<Traced> {
        let (mut result, mut copied, mut in_force) = (Traced::default(), 0, renames.clone());
        for Pragma { line, kind } in pragmas {
            push_renamed(&mut result, text, copied..line.start, &in_force);
            copied = line.end;
            let PragmaKind::Require { alias, path, mappings } = kind else { continue };
            let span = text.origin(path.clone()).expect("a pragma is not empty");
            let Some(found) = locate::locate_module(&text[path.clone()], &span.source, self.includer.files) else {
                result.push_for("#error", &span);
                self.missing.push(locate::not_found(&text[path.clone()], &span, self.includer.files));
                continue;
            };
            let file = self.includer.read(&found, &span)?;
            let renamed = |name: &str| in_force.get(name).map_or(name, String::as_str).to_owned();
            let mappings: Vec<_> = mappings.iter().map(|(name, value)| (name.clone(), renamed(value))).collect();
            let exported = self.push_module(&mut result, &file, mappings, &span)?;
            let alias_span = text.origin(alias.clone()).expect("a pragma is not empty");
            let alias = &text[alias.clone()];
            // A macro reaches a patch's other edits, and whoever a module exports the alias to. But it also takes fields.
            let is_in_patch = alias_span.source.path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
            if is_in_patch || renames.contains_key(alias) {
                result.push_for(&format!("#define {} {exported}", renamed(alias)), &alias_span);
            } else {
                in_force.insert(alias.to_owned(), exported);
            }
        }
        push_renamed(&mut result, text, copied..text.len(), &in_force);
        Ok(result)
    }

    /// Appends a module, and gives the name that its export now has.
    fn push_module(
        &mut self,
        result: &mut Traced,
        file: &File,
        mappings: Vec<(String, String)>,
        named: &Span,
    ) -> Result<String> {
        if self.open.contains(&file.id) {
            let message = format!("`{}` requires itself", file.source.path.display());
            return Err(Diagnostic::new(Code::Cycle, message).at(named.clone()).into());
        }
        self.includer.take_in(file, self.open.len() + 1, named)?;
        let id = xxh3_64_with_seed(format!("{mappings:?}").as_bytes(), file.id.into()) as u32;
        let mut scope = Scope { salt: id, open: vec![file.id], ..Scope::default() };
        self.includer.include_into(&mut scope, &Traced::from(&file.source.whole()), self.missing)?;
        let (text, pragmas) = (&scope.text, pragmas(&scope.text)?);

        let own = own_names(text, &pragmas);
        let mut renames: Renames = own.iter().map(|name| (name.to_string(), format!("{name}Module{id:08x}"))).collect();
        renames.extend(mappings);
        let export = pragmas.iter().rev().find_map(|pragma| match &pragma.kind {
            PragmaKind::Export(name) => Some(&text[name.clone()]),
            PragmaKind::Require { .. } => None,
        });
        let Some(export) = export else {
            let fault = Diagnostic::new(Code::Undeclared, format!("`{}` exports nothing", file.source.path.display()));
            let help = "end it with `#pragma glslify: export(name)`, or bring it in with `#include \"path\"`";
            return Err(fault.at(named.clone()).help(help).into());
        };

        result.push_for(&format!("#ifndef SG_MODULE_{id:08x}\n#define SG_MODULE_{id:08x}\n"), named);
        self.open.push(file.id);
        result.push(&self.rewrite(text, &pragmas, &renames)?);
        self.open.pop();
        result.push_for("\n\n#endif\n", named);
        Ok(renames.get(export).map_or(export, String::as_str).to_owned())
    }
}

/// What a module keeps to itself. As in glslify, its uniforms, attributes and varyings keep their names.
fn own_names<'a>(text: &'a str, pragmas: &[Pragma]) -> FxHashSet<&'a str> {
    let outline = Outline::of(text);
    let mut names = FxHashSet::default();
    for declaration in &outline.declarations {
        // `#ifndef N` around `#define N` invites the module's user to set it.
        let is_setting = || {
            let line_start = text[..declaration.range.start].rfind('\n').unwrap_or(0);
            let mut before = text[..line_start].split_whitespace().rev();
            before.next() == Some(declaration.name) && before.next() == Some("#ifndef")
        };
        match declaration.role {
            Role::Macro if is_setting() || declaration.name.starts_with("SG_FILE_") => {}
            Role::Macro | Role::Function | Role::Struct | Role::Global => drop(names.insert(declaration.name)),
            Role::Field | Role::Local(_) => {}
        }
    }
    for (name, _) in outline::variables(text).into_iter().flat_map(|statement| statement.names) {
        names.remove(name);
    }
    for pragma in pragmas {
        if let PragmaKind::Require { alias, .. } = &pragma.kind {
            names.insert(&text[alias.clone()]);
        }
    }
    names
}

/// Copies a part of `text`, with other names for all but fields.
fn push_renamed(result: &mut Traced, text: &Traced, part: Range<usize>, renames: &Renames) {
    let mut copied = part.start;
    if !renames.is_empty() {
        let code = &text[part.clone()];
        let outline = Outline::of(code);
        let fields = outline.declarations.iter().filter(|declaration| declaration.role == Role::Field);
        let fields: FxHashSet<_> = fields.map(|field| field.range.start).collect();
        let mut previous = "";
        for token in lex(code) {
            let word = &code[token.range.clone()];
            let is_free = token.kind == LexemeKind::Word && previous != "." && !fields.contains(&token.range.start);
            if is_free && let Some(renamed) = renames.get(word) {
                let bytes = part.start + token.range.start..part.start + token.range.end;
                result.push_part(text, copied..bytes.start);
                result.push_for(renamed, &text.origin(bytes.clone()).expect("a token is not empty"));
                copied = bytes.end;
            }
            previous = word;
        }
    }
    result.push_part(text, copied..part.end);
}

fn pragmas(text: &Traced) -> Result<Vec<Pragma>> {
    static PRAGMA: LazyLock<Regex> = LazyLock::new(|| {
        let export = r"export *\( *(?<export>[0-9A-Za-z_]+) *\)";
        let path = r#"['"]?(?<path>[^'",()\n]*[^'",()\n ])['"]?"#;
        let require = format!(r"(?<alias>[0-9A-Za-z_]+) *= *require *\( *{path} *(?<mappings>,[^\n]*)?\)");
        Regex::new(&format!(r"^#[ \t]*pragma[ \t]+glslify *:[ \t]*(?:{export}|{require}) *;?")).unwrap()
    });
    let mut pragmas = Vec::new();
    if !text.contains("glslify") {
        return Ok(pragmas);
    }
    for directive in outline::directives(text) {
        if directive.name != "pragma" || !directive.rest.starts_with("glslify") {
            continue;
        }
        let start = directive.range.start;
        let malformed = || {
            let span = text.origin(directive.range.clone()).expect("a directive is not empty");
            let help = "write `#pragma glslify: name = require(path)` or `#pragma glslify: export(name)`";
            Diagnostic::new(Code::Syntax, "this is not a pragma that glslify has").at(span).help(help)
        };
        let parts = PRAGMA.captures(&text[start..]).ok_or_else(malformed)?;
        let part = |name| parts.name(name).map(|part| start + part.start()..start + part.end());
        let kind = match (part("alias"), part("path")) {
            (Some(alias), Some(path)) => {
                let mut mappings = Vec::new();
                for mapping in part("mappings").map_or("", |bytes| &text[bytes]).split(',').skip(1) {
                    let (name, value) = mapping.split_once('=').ok_or_else(malformed)?;
                    mappings.push((name.trim().to_owned(), value.trim().to_owned()));
                }
                PragmaKind::Require { alias, path, mappings }
            }
            _ => PragmaKind::Export(part("export").ok_or_else(malformed)?),
        };
        pragmas.push(Pragma { line: start..start + parts.get_match().end(), kind });
    }
    Ok(pragmas)
}
