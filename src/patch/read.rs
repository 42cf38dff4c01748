//! Reads a material's patches from their files, with those that they require.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::effect::{Effect, Parameter, Prefix};
use super::include::{Includer, locate};
use super::params::Params;
use super::{Declarations, Edit, ParamValue, Patch, Patches, file};
use crate::base::config::{self, At, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::{Owner, Source, Span};

/// What a project says of one material's patches.
pub struct Listing<'a> {
    pub project: &'a Arc<Source>,
    pub paths: &'a [At<PathBuf>],
    pub params: &'a Table<At<ParamValue>>,
    /// Tells the material from others that an app may stack with it. Private names are made from it.
    pub qualified_name: &'a str,
}

/// Whether a file among `patches` is an effect, and no TOML patch.
pub fn is_effect(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("glsl"))
}

impl Patches {
    pub fn read(listing: &Listing, includer: &mut Includer) -> Result<Self> {
        let mut reader = Reader::new(listing, includer);
        for path in listing.paths {
            reader.read(path, listing.project)?;
        }
        if let Some(name) = listing.params.keys().find(|name| !reader.params.contains(name)) {
            let fault = Diagnostic::new(Code::Config, format!("no patch of this material has the parameter `{name}`"));
            let known = reader.params.iter().map(String::as_str);
            return Err(fault.at(name.span(listing.project)).did_you_mean(name, known).into());
        }
        reader.patches.declarations.fit_defaults()?;
        reader.patches.require_alike_attributes()?;
        Ok(reader.patches)
    }

    /// A patch that is not in a file, and requires none.
    #[cfg(all(feature = "cli", feature = "three"))]
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        let (listing, files) =
            (Listing { project: source, paths: &[], params: &Table::default(), qualified_name: "" }, Files::default());
        let mut includer = Includer::new(&files);
        let mut reader = Reader::new(&listing, &mut includer);
        reader.add_toml(config::parse(source)?, source.clone(), source.span(0..0))?;
        Ok(reader.patches)
    }
}

struct Reader<'a, 'files> {
    listing: &'a Listing<'a>,
    includer: &'a mut Includer<'files>,
    files: &'files Files,
    patches: Patches,
    params: Vec<String>,
    /// Real paths: of every patch met, and of those whose requirements are still being read.
    seen: Vec<PathBuf>,
    open: Vec<PathBuf>,
}

impl<'a, 'files> Reader<'a, 'files> {
    fn new(listing: &'a Listing<'a>, includer: &'a mut Includer<'files>) -> Self {
        let (files, patches) = (includer.files, Patches::default());
        Reader { listing, includer, files, patches, params: Vec::new(), seen: Vec::new(), open: Vec::new() }
    }

    fn read(&mut self, written: &At<PathBuf>, from: &Arc<Source>) -> Result<()> {
        let (named, beside) = (written.span(from), from.sibling(&written.value));
        let in_package = || locate(written.to_str()?, &[""], from, self.files);
        let path = if self.files.has(&beside) { beside } else { in_package().unwrap_or(beside) };
        let source = self.files.text(&path, Owner::User).map_err(|error| error.at(&named))?;
        let identity = self.files.real_path(&path);
        if self.open.contains(&identity) {
            let message = format!("`{}` requires itself", source.path.display());
            return Err(Diagnostic::new(Code::Cycle, message).at(named).into());
        } else if self.open.len() >= limits::INCLUDE_DEPTH {
            let message = format!("patches require patches deeper than the limit of {}", limits::INCLUDE_DEPTH);
            return Err(Diagnostic::new(Code::Limit, message).at(named).into());
        } else if self.seen.contains(&identity) {
            return Ok(());
        }
        self.seen.push(identity.clone());
        if is_effect(&path) {
            self.add_effect(source, named.clone())?;
        } else {
            let file: file::PatchFile = config::parse(&source)?;
            self.open.push(identity);
            for required in &file.requires {
                self.read(required, &source)?;
            }
            self.open.pop();
            self.add_toml(file, source, named.clone())?;
        }
        self.hold_to_limits(named)
    }

    fn add_toml(&mut self, file: file::PatchFile, source: Arc<Source>, named: Span) -> Result<()> {
        self.params.extend(file.params.keys().map(ToString::to_string));
        let params = Params::new((&file.params, &source), (self.listing.params, self.listing.project))?;
        self.patches.declarations.add(&file, &source, &params)?;
        self.patches.needs.add_table(&file.needs, &source)?;
        let mut edits = Vec::new();
        for edit in &file.edit {
            edits.push(Edit::read(edit, &source, &params, self.includer)?);
        }
        self.patches.list.push(Patch { allow: file.allow, ..Patch::new(source, named, edits) });
        Ok(())
    }

    fn add_effect(&mut self, source: Arc<Source>, named: Span) -> Result<()> {
        let Listing { project, params, qualified_name, .. } = self.listing;
        let parameters =
            params.iter().map(|(name, value)| Parameter { name, items: value.items(), span: value.span(project) });
        let place = (&Prefix::of_material(qualified_name), self.patches.effects().count() + 1);
        let effect = Effect::read(source.clone(), place, &parameters.collect::<Vec<_>>(), self.files)?;
        self.params.extend(effect.parameters.iter().cloned());
        effect.declare_uniforms(&mut self.patches.declarations)?;
        for (key, value, span) in &effect.needs {
            self.patches.needs.add(key, value.clone(), span.clone())?;
        }
        self.patches.list.push(Patch { effect: Some(Arc::new(effect)), ..Patch::new(source, named, Vec::new()) });
        Ok(())
    }

    fn hold_to_limits(&self, named: Span) -> Result<()> {
        let Declarations { defines, globals } = &self.patches.declarations;
        let counts = [
            (self.patches.edits().count(), limits::EDITS, "edits"),
            (self.patches.effects().count(), limits::EFFECTS, "effects"),
            (defines.len() + globals.len(), limits::DECLARATIONS, "declarations"),
        ];
        if let Some((_, most, what)) = counts.into_iter().find(|(count, most, _)| count > most) {
            let message = format!("with this patch, the material has more than the limit of {most} {what}");
            return Err(Diagnostic::new(Code::Limit, message).at(named).into());
        }
        Ok(())
    }
}
