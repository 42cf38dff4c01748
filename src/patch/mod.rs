//! Patches: reading them, and applying their edits to a stage's text.

mod apply;
mod control;
mod declarations;
mod declare;
mod document;
mod edit;
mod fault;
mod file;
mod needs;
mod order;
mod params;
mod search;
mod types;
mod values;
mod versions;

use std::path::PathBuf;
use std::sync::Arc;

pub use apply::apply;
pub use control::Control;
pub use declarations::{Declarations, Global, Uniform, check_name};
pub use declare::declare;
pub use document::{Content, Document, Group, Segment, Time, View};
pub use edit::{Action, Count, Edit, Needle, NeedleKind, Place};
pub use fault::Fault;
pub use needs::Needs;
pub use params::Value;
#[cfg(all(feature = "cli", feature = "three"))]
pub use search::find;
pub use search::{Lost, find_in_text};
pub use types::{Element, Item, Length, Type};
#[cfg(test)]
pub use {file::PatchFile, versions::Versions};

use crate::base::config::{self, At, Table};
use crate::base::diagnostic::{Allowed, Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Files, Owner, Source, Span};
use crate::base::suggest::did_you_mean;

/// The patches of one material, in the order in which they apply, with their parameters filled in.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    pub list: Vec<Patch>,
    pub declarations: Declarations,
    pub needs: Needs,
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub source: Arc<Source>,
    /// Where the project, or another patch, asks for it.
    pub named: Span,
    pub edits: Vec<Edit>,
    pub allow: Vec<Allowed>,
}

impl Patches {
    /// Reads the patches that `project` names, and those that they require.
    pub fn read(
        paths: &[At<PathBuf>],
        overrides: &Table<At<Value>>,
        project: &Arc<Source>,
        files: &Files,
    ) -> Result<Self> {
        let mut reader = Reader {
            overrides: (overrides, project),
            files,
            patches: Patches::default(),
            params: Vec::new(),
            seen: Vec::new(),
            open: Vec::new(),
        };
        for path in paths {
            reader.read(path, project)?;
        }
        if let Some(name) = overrides.keys().find(|name| !reader.params.contains(name)) {
            let fault = Diagnostic::new(Code::Config, format!("no patch of this material has the parameter `{name}`"));
            let help = did_you_mean(name, reader.params.iter().map(String::as_str));
            return Err(fault.at(name.span(project)).maybe_help(help).into());
        }
        reader.patches.declarations.fit_defaults()?;
        Ok(reader.patches)
    }

    /// A patch that is not in a file, and requires none.
    #[cfg(all(feature = "cli", feature = "three"))]
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let mut patches = Patches::default();
        let (file, named) = (config::parse(source)?, source.span(0..0));
        patches.add(file, source.clone(), named, (&Table::default(), source), &Files::default()).map(|()| patches)
    }

    /// One patch that no file holds, with these edits and as yet no declarations. `named` is where it comes from.
    pub fn of_edits(named: Span, edits: Vec<Edit>) -> Patches {
        let patch = Patch { source: named.source.clone(), named, edits, allow: Vec::new() };
        Patches { list: vec![patch], ..Patches::default() }
    }

    /// The same patches and declarations, with only some of the edits.
    pub fn keeping(&self, mut keep: impl FnMut(&Edit) -> bool) -> Patches {
        let mut patches = self.clone();
        patches.list.iter_mut().for_each(|patch| patch.edits.retain(&mut keep));
        patches
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.list.iter().flat_map(|patch| &patch.edits)
    }

    fn add(
        &mut self,
        file: file::PatchFile,
        source: Arc<Source>,
        named: Span,
        overrides: (&Table<At<Value>>, &Arc<Source>),
        files: &Files,
    ) -> Result<()> {
        let params = params::Params::new((&file.params, &source), overrides)?;
        self.declarations.add(&file, &source, &params)?;
        self.needs.add_table(&file.needs, &source)?;
        let edits = file.edit.iter().map(|edit| Edit::read(edit, &source, &params, files)).collect::<Result<_>>()?;
        self.list.push(Patch { source, named, edits, allow: file.allow });
        Ok(())
    }
}

impl Patch {
    /// Whether a span is in the patch's file, or in a GLSL file that it names.
    pub fn holds(&self, span: &Span) -> bool {
        let origins = self.edits.iter().flat_map(|edit| &edit.actions).flat_map(|(_, glsl)| glsl.text.origin(0..0));
        span.source.path == self.source.path || origins.into_iter().any(|origin| origin.source.path == span.source.path)
    }
}

struct Reader<'a> {
    overrides: (&'a Table<At<Value>>, &'a Arc<Source>),
    files: &'a Files,
    patches: Patches,
    params: Vec<String>,
    /// Canonical paths: of every patch met, and of those whose requirements are still being read.
    seen: Vec<PathBuf>,
    open: Vec<PathBuf>,
}

impl Reader<'_> {
    fn read(&mut self, path: &At<PathBuf>, from: &Arc<Source>) -> Result<()> {
        let (named, path) = (path.span(from), from.sibling(&path.value));
        let source = self.files.text(&path, Owner::User).map_err(|error| error.at(&named))?;
        let identity = path.canonicalize().unwrap_or(path);
        if self.open.contains(&identity) {
            let message = format!("`{}` requires itself", source.path.display());
            return Err(Diagnostic::new(Code::Cycle, message).at(named).into());
        } else if self.open.len() >= limits::INCLUDE_DEPTH {
            let message = format!("patches require patches deeper than the limit of {}", limits::INCLUDE_DEPTH);
            return Err(Diagnostic::new(Code::Limit, message).at(named).into());
        } else if self.seen.contains(&identity) {
            return Ok(());
        }
        let file: file::PatchFile = config::parse(&source)?;
        self.seen.push(identity.clone());
        self.open.push(identity);
        for required in &file.requires {
            self.read(required, &source)?;
        }
        self.open.pop();

        self.params.extend(file.params.keys().map(ToString::to_string));
        self.patches.add(file, source, named.clone(), self.overrides, self.files)?;
        let Declarations { defines, globals } = &self.patches.declarations;
        let counts = [
            (self.patches.edits().count(), limits::EDITS, "edits"),
            (defines.len() + globals.len(), limits::DECLARATIONS, "declarations"),
        ];
        if let Some((_, most, what)) = counts.into_iter().find(|(count, most, _)| count > most) {
            let message = format!("with this patch, the material has more than the limit of {most} {what}");
            return Err(Diagnostic::new(Code::Limit, message).at(named).into());
        }
        Ok(())
    }
}
