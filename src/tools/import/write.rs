//! Writes a patch file as a person would lay it out.

use std::fmt::{self, Display, Formatter};

use regex::Regex;

use super::tables::Tables;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::base::variant::{Setting, Settings};
use crate::patch::{Action, Count, Edit, Needle, NeedleKind, Place};

pub struct PatchText<'a> {
    pub description: &'a str,
    pub needs: &'a [&'a String],
    pub defines: &'a Settings,
    pub tables: &'a Tables,
    pub edits: &'a [Draft],
}

/// A line of `[uniforms]`, `[attributes]` or `[varyings]`.
pub struct Entry {
    pub name: String,
    pub ty: String,
    /// The keys besides `type`, with their values in TOML.
    pub fields: Vec<(&'static str, String)>,
    pub comment: Option<String>,
}

/// An `[[edit]]` as it will be written.
pub struct Draft {
    pub stage: Stage,
    pub spot: Spot,
    /// Which of how many occurrences, where there are several.
    pub nth: Option<(usize, usize)>,
    pub actions: Vec<(Action, String)>,
}

/// The keys that give an edit's place.
#[derive(Clone, Default, PartialEq)]
pub struct Spot {
    pub chunk: Option<String>,
    pub function: Option<String>,
    pub text: Option<String>,
    /// `^` or `$`.
    pub regex: Option<&'static str>,
}

impl Entry {
    pub fn new(name: &str, ty: String) -> Entry {
        Entry { name: name.to_owned(), ty, fields: Vec::new(), comment: None }
    }
}

impl Draft {
    /// The edit that the written form stands for. All of it is blamed on `origin`.
    pub fn to_edit(&self, origin: &Span) -> Edit {
        let Spot { chunk, function, text, regex } = &self.spot;
        let mut needles = Vec::new();
        for (kind, value) in [(NeedleKind::Chunk, chunk), (NeedleKind::Function, function), (NeedleKind::Text, text)] {
            needles.extend(value.as_ref().map(|value| Needle::new(kind, value, origin)));
        }
        if let Some(edge) = regex {
            let kind = NeedleKind::Regex(Regex::new(edge).expect("`^` and `$` are valid"));
            needles.push(Needle::new(kind, *edge, origin));
        }
        let mut edit = Edit::new(origin.clone(), self.stage, Place::of(needles));
        if let Some((nth, count)) = self.nth {
            (edit.nth, edit.count) = (Some((nth, origin.clone())), Count::Exactly(count));
        }
        for (action, glsl) in &self.actions {
            edit = edit.with(*action, Traced::standing_for(&self.with_line_ends(*action, glsl), origin));
        }
        edit
    }

    /// GLSL gets lines of its own at a chunk or a function. At a regex or a directive it has to bring them.
    fn with_line_ends(&self, action: Action, glsl: &str) -> String {
        let last_line = self.spot.text.as_ref().and_then(|text| text.lines().next_back());
        let follows_directive =
            action == Action::After && last_line.is_some_and(|line| line.trim_start().starts_with('#'));
        let joins_directive = follows_directive && !glsl.starts_with('#') && !glsl.ends_with([';', '}']);
        let lead = if joins_directive || self.spot.regex == Some("$") { "\n" } else { "" };
        let trail = if self.spot.regex.is_some() { "\n" } else { "" };
        [lead, glsl, trail].concat()
    }
}

impl Display for PatchText<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "description = {}", string(self.description))?;
        if !self.needs.is_empty() {
            let needs: Vec<_> = self.needs.iter().map(|need| format!("{} = true", key(need))).collect();
            writeln!(f, "needs = {{ {} }}", needs.join(", "))?;
        }
        if !self.defines.is_empty() {
            writeln!(f, "\n[defines]")?;
        }
        for (name, value) in self.defines {
            let value = if let Setting::Text(text) = value { string(text) } else { value.to_string() };
            writeln!(f, "{} = {value}", key(name))?;
        }
        let Tables { uniforms, attributes, varyings, .. } = self.tables;
        for (table, entries) in [("uniforms", uniforms), ("attributes", attributes), ("varyings", varyings)] {
            if !entries.is_empty() {
                writeln!(f, "\n[{table}]")?;
            }
            for entry in entries {
                entry.fmt(f)?;
            }
        }
        self.edits.iter().try_for_each(|edit| write!(f, "\n{edit}"))
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if let Some(comment) = &self.comment {
            writeln!(f, "# {comment}")?;
        }
        let (name, ty) = (key(&self.name), string(&self.ty));
        if self.fields.is_empty() {
            return writeln!(f, "{name} = {ty}");
        }
        write!(f, "{name} = {{ type = {ty}")?;
        for (key, value) in &self.fields {
            write!(f, ", {key} = {value}")?;
        }
        writeln!(f, " }}")
    }
}

impl Display for Draft {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Spot { chunk, function, text, regex } = &self.spot;
        writeln!(f, "[[edit]]\nstage = \"{}\"", self.stage)?;
        for (key, value) in [("chunk", chunk), ("function", function), ("text", text)] {
            if let Some(value) = value {
                writeln!(f, "{key} = {}", string(value))?;
            }
        }
        if let Some(regex) = regex {
            writeln!(f, "regex = '{regex}' # The {} of the shader.", if *regex == "^" { "top" } else { "end" })?;
        }
        if let Some((nth, count)) = self.nth {
            writeln!(f, "count = {count}\nnth = {nth}")?;
        }
        for (action, glsl) in &self.actions {
            writeln!(f, "{} = {}", action.key(), string(&self.with_line_ends(*action, glsl)))?;
        }
        Ok(())
    }
}

pub fn key(name: &str) -> String {
    let is_bare = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.to_owned() } else { serde_json::Value::from(name).to_string() }
}

/// Several lines go between `'''`, where nothing needs an escape.
fn string(text: &str) -> String {
    let is_literal = !text.contains("'''") && !text.contains(|c: char| c.is_control() && !"\n\t".contains(c));
    if text.contains('\n') && is_literal {
        format!("'''\n{}\n'''", text.trim_end_matches('\n'))
    } else {
        toml::Value::from(text).to_string()
    }
}
