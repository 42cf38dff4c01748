//! Writes a patch file as a person would lay it out.

use std::fmt::{self, Display, Formatter};

use super::tables::Tables;
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Settings};
use crate::patch::Action;

pub struct Patch<'a> {
    pub description: String,
    pub defines: &'a Settings,
    pub tables: &'a Tables,
    pub edits: &'a [Edit],
}

/// A line of `[uniforms]`, `[attributes]` or `[varyings]`.
pub struct Entry {
    pub name: String,
    pub ty: String,
    /// The keys besides `type`, with their values in TOML.
    pub fields: Vec<(&'static str, String)>,
    pub comment: Option<String>,
}

pub struct Edit {
    pub stage: Stage,
    pub place: Place,
    /// Which of how many occurrences, where there are several.
    pub nth: Option<(usize, usize)>,
    pub actions: Vec<(Action, String)>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Place {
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

impl Display for Patch<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "description = {}", string(&self.description))?;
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
            entries.iter().try_for_each(|entry| entry.fmt(f))?;
        }
        self.edits.iter().try_for_each(|edit| write!(f, "\n{edit}"))
    }
}

impl Display for Entry {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.comment.iter().try_for_each(|comment| writeln!(f, "# {comment}"))?;
        let (name, ty) = (key(&self.name), string(&self.ty));
        if self.fields.is_empty() {
            return writeln!(f, "{name} = {ty}");
        }
        write!(f, "{name} = {{ type = {ty}")?;
        self.fields.iter().try_for_each(|(key, value)| write!(f, ", {key} = {value}"))?;
        writeln!(f, " }}")
    }
}

impl Display for Edit {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Place { chunk, function, text, regex } = &self.place;
        writeln!(f, "[[edit]]\nstage = \"{}\"", self.stage)?;
        for (key, value) in [("chunk", chunk), ("function", function), ("text", text)] {
            value.iter().try_for_each(|value| writeln!(f, "{key} = {}", string(value)))?;
        }
        if let Some(regex) = regex {
            writeln!(f, "regex = '{regex}' # The {} of the shader.", if *regex == "^" { "top" } else { "end" })?;
        }
        self.nth.iter().try_for_each(|(nth, count)| writeln!(f, "count = {count}\nnth = {nth}"))?;
        for (action, glsl) in &self.actions {
            // GLSL gets lines of its own at a chunk or a function. At a regex or a directive it has to bring them.
            let last_line = text.as_ref().and_then(|text| text.lines().next_back());
            let follows_directive = last_line.is_some_and(|line| line.trim_start().starts_with('#'));
            let lead =
                *action == Action::After && follows_directive && !glsl.starts_with('#') && !glsl.ends_with([';', '}']);
            let lead = lead || *regex == Some("$");
            let (lead, trail) = (if lead { "\n" } else { "" }, if regex.is_some() { "\n" } else { "" });
            writeln!(f, "{} = {}", action.key(), string(&[lead, glsl, trail].concat()))?;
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
