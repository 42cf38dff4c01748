//! What kind of thing is under the cursor, going by the text of its file alone.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use regex::Regex;

use super::document::Document;
use super::index::{Owners, is_project_file};
use super::toml_tokens::{self, Token};
use super::workspace::{STAND_IN, Workspace};
use crate::library::{Catalog, Feature, Kind, Pass, Subject};
use crate::project::Project;

/// The keys of an edit whose strings are GLSL to put in.
const ACTIONS: [&str; 5] = ["replace", "before", "after", "start", "end"];

pub struct Cursor<'a> {
    pub workspace: &'a Workspace,
    pub document: &'a Document,
    pub offset: usize,
    pub focus: Focus,
    /// The name, key or path that the cursor is in. It may be empty.
    pub range: Range<usize>,
    /// The key or value that it is in, if the file is TOML.
    pub token: Option<Token>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Focus {
    /// A name in GLSL.
    Name,
    Chunk,
    /// The name in `${ }`.
    Param,
    /// The path of a file or folder.
    Path,
    /// One of the library's programs.
    Base,
    VariantKey,
    /// The value of this variant key.
    VariantValue(String),
    /// Any other key or value, of which the schema may know.
    Toml,
}

impl<'a> Cursor<'a> {
    /// `None` in a TOML comment, and in a TOML file that is not ours.
    pub fn new(workspace: &'a Workspace, document: &'a Document, offset: usize) -> Option<Cursor<'a>> {
        let text = &document.source.text;
        if !document.is_toml() {
            let (focus, range) = in_glsl(text, 0..text.len(), offset, false);
            return Some(Cursor { workspace, document, offset, focus, range, token: None });
        }
        if workspace.owners(document) == Owners::Nothing {
            return None;
        }
        let tokens = toml_tokens::scan(text, Some(offset));
        let token = tokens.into_iter().find(|token| (token.range.start..=token.range.end).contains(&offset))?;
        let path: Vec<_> = token.path.iter().map(String::as_str).collect();
        let is_string = !token.is_key && !token.quotes.is_empty();
        let mut range = token.range.clone();
        let focus = match path[..] {
            ["edit", action] if is_string && ACTIONS.contains(&action) => {
                let focus;
                (focus, range) = in_glsl(text, range, offset, token.quotes.starts_with('"'));
                if text[..range.start].trim_end_matches(' ').ends_with("${") { Focus::Param } else { focus }
            }
            ["edit", "chunk"] if is_string => Focus::Chunk,
            ["edit", "bases"] | ["materials", _, "base"] if is_string => Focus::Base,
            ["requires" | "chunks"] | ["edit", _, "file"] | ["materials", _, "patches" | "vertex" | "fragment"]
                if is_string =>
            {
                Focus::Path
            }
            ["needs"] | ["materials", _, "variants" | "needs"] if token.is_key => Focus::VariantKey,
            ["needs", key] | ["materials", _, "variants" | "needs", key] if !token.is_key => {
                Focus::VariantValue(key.into())
            }
            _ => Focus::Toml,
        };
        Some(Cursor { workspace, document, offset, focus, range, token: Some(token) })
    }

    pub fn text(&self) -> &str {
        &self.document.source.text[self.range.clone()]
    }

    /// The first project that reads this file, as it was when it could last be read, and the materials that do.
    pub fn project(&self) -> Option<(Project, Vec<String>)> {
        match self.workspace.owners(self.document) {
            Owners::Projects(projects) => {
                let (path, mut materials) = projects.into_iter().next()?;
                let project = self.workspace.index().project(&path)?.clone();
                if materials.is_empty() {
                    materials = project.material_names().map(String::from).collect();
                }
                Some((Project { files: project.files.fork(), ..project }, materials))
            }
            Owners::LonePatch(path) => {
                let base = toml_tokens::value_at(&self.document.source.text, &["edit", "bases"]).unwrap_or("standard");
                Some((self.workspace.stand_in_project(&path, base).ok()?, vec![STAND_IN.to_owned()]))
            }
            Owners::ShaderFiles(_) | Owners::Nothing => None,
        }
    }

    /// The chunks that this file sees. With no project, those of the three.js that is installed, or else ours.
    pub fn catalog(&self) -> Option<Catalog> {
        let session = &self.workspace.session;
        if let Some(catalog) = self.project().and_then(|(project, _)| session.catalog(&project, None).ok()) {
            return Some(catalog);
        }
        let folder = self.document.path().parent()?;
        let library =
            ["three", "builtin"].iter().find_map(|name| session.library(name.as_ref(), folder, folder).ok())?;
        Some(Catalog { library, own: Arc::default() })
    }

    /// The variant keys of the material that the cursor is in. Elsewhere, those of the base that has the most.
    pub fn features(&self) -> Vec<Feature> {
        let Some(catalog) = self.catalog() else { return Vec::new() };
        let text = &self.document.source.text;
        let material = self.token.as_ref().and_then(|token| token.path.get(1)).map_or("", String::as_str);
        let kind = match toml_tokens::value_at(text, &["materials", material, "base"]) {
            Some(base) => Kind::Base(base.to_owned()),
            None if toml_tokens::value_at(text, &["materials", material, "vertex"]).is_some() => {
                Kind::Own { lights: true, fog: true, raw: false }
            }
            None => {
                let programs = catalog.library.programs();
                let richest = ["physical", "standard"].into_iter().find(|base| programs.contains_key(*base));
                Kind::Base(richest.or(programs.keys().next().map(String::as_str)).unwrap_or_default().to_owned())
            }
        };
        let subject = Subject { kind, pass: Pass::Color, defines: Default::default(), words: Vec::new() };
        catalog.library.features(&subject).unwrap_or_default()
    }

    /// The name of each of this patch's `[params]`, with its value as the patch gives it.
    pub fn params(&self) -> IndexMap<String, String> {
        let text = &self.document.source.text;
        let mut params = IndexMap::new();
        for token in toml_tokens::scan(text, None).into_iter().filter(|token| !token.is_key) {
            if let [table, name] = &token.path[..]
                && table == "params"
            {
                // A float or a list is several tokens.
                params.entry(name.clone()).or_insert(token.range.clone()).end = token.range.end;
            }
        }
        params.into_iter().map(|(name, value)| (name, text[value].to_owned())).collect()
    }

    pub fn is_in_project_file(&self) -> bool {
        is_project_file(self.document.path())
    }
}

/// The focus in the GLSL that fills `code`. In a TOML string that `has_escapes`, `\n` ends a line too.
fn in_glsl(text: &str, code: Range<usize>, offset: usize, has_escapes: bool) -> (Focus, Range<usize>) {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        let path = r#"(?:include\s*\\?"|pragma\s+glslify:.*require\(\s*['"]?)(?<path>[^"'\\)]*)"#;
        Regex::new(&format!(r"#\s*(?:include\s*<(?<chunk>[\w./]*)|{path}|(?<needs>pragma\s+needs\s*\([^)]*))\z"))
            .unwrap()
    });
    let is_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (before, after) = (&text[code.start..offset], &text[offset..code.end]);
    let mut start = code.start + before.trim_end_matches(is_word).len();
    if has_escapes && start < offset && text[..start].ends_with('\\') {
        start += 1;
    }
    let word = start..code.end - after.trim_start_matches(is_word).len();

    let Some(found) = DIRECTIVE.captures(before.rsplit('\n').next().unwrap_or_default()) else {
        return (Focus::Name, word);
    };
    if let Some(path) = found.name("path") {
        let rest = after.find(['"', '\'', '\\', ')', '\n']).unwrap_or(after.len());
        return (Focus::Path, offset - path.len()..offset + rest);
    }
    (if found.name("chunk").is_some() { Focus::Chunk } else { Focus::VariantKey }, word)
}
