//! `chunks`: how a user finds the place to patch.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use super::print::{self, BOLD};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::{Stage, Stages};
use crate::base::suggest::{did_you_mean, listed};
use crate::base::variant::Variant;
use crate::check::help::history::{self, Namespace};
use crate::driver::Session;
use crate::glsl::outline::{Outline, Role};
use crate::library::{Catalog, Chunk, Kind, Pass, Subject};
use crate::patch::{Document, View};
use crate::project::{self, Project};

#[derive(clap::Args)]
pub struct Chunks {
    /// A project file or its folder. With no project, the library is `--library` or the built-in one
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// Use this library in place of the project's: builtin, three, or a folder
    #[arg(long, value_name = "LIBRARY")]
    library: Option<PathBuf>,
    /// Show this program's include tree, or with --find, search only this program
    #[arg(long, value_name = "NAME", visible_alias = "base")]
    program: Option<String>,
    /// Print this chunk
    #[arg(long, value_name = "NAME", conflicts_with_all = ["program", "find"])]
    chunk: Option<String>,
    /// Show where this name is declared, and under which conditions
    #[arg(long, value_name = "NAME")]
    find: Option<String>,
    /// List the features that a variant of --program can have
    #[arg(long, requires = "program", conflicts_with = "find")]
    features: bool,
}

impl Chunks {
    pub fn run(self, session: &Session) -> Result<ExitCode> {
        let catalog = self.catalog(session)?;
        let text = match (&self.program, &self.chunk, &self.find) {
            (_, Some(name), _) => source(&catalog, name)?,
            (program, _, Some(name)) => return find(&catalog, program.as_deref(), name),
            (Some(program), ..) if self.features => features(&catalog, program)?,
            (Some(program), ..) => tree(&catalog, program)?,
            _ => list(&catalog),
        };
        print::out(text);
        Ok(ExitCode::SUCCESS)
    }

    fn catalog(&self, session: &Session) -> Result<Catalog> {
        let here = Path::new(".");
        match self.path.as_deref().or(session.files.has(Path::new(project::FILE_NAME)).then_some(here)) {
            Some(path) => session.catalog(&Project::read(path, &session.files)?, self.library.as_deref()),
            None => {
                let name = self.library.as_deref().unwrap_or(Path::new("builtin"));
                Ok(Catalog { library: session.library(name, name, here)?, own: Arc::default() })
            }
        }
    }
}

fn list(catalog: &Catalog) -> String {
    let mut text = format!("{BOLD}programs of {}{BOLD:#}\n", catalog.library.name());
    for (name, tops) in catalog.library.programs() {
        let _ = writeln!(text, "  {name:<10} {}, {}", tops.vertex.name, tops.fragment.name);
    }
    let _ = writeln!(text, "{BOLD}chunks{BOLD:#}");
    for Chunk { name, .. } in catalog.chunks() {
        let _ = writeln!(text, "  {name}{}", ownership(catalog, name));
    }
    text
}

fn ownership(catalog: &Catalog, name: &str) -> &'static str {
    match (catalog.own.contains_key(name), catalog.library.chunks().contains_key(name)) {
        (false, _) => "",
        (true, false) => " (yours)",
        (true, true) => " (yours, over the library's)",
    }
}

fn source(catalog: &Catalog, name: &str) -> Result<String> {
    let chunk = catalog.chunk(name).ok_or_else(|| {
        let help = history::explain(Namespace::Chunk, name, catalog.library.revision());
        let help = help.or_else(|| did_you_mean(name, catalog.chunks().map(|chunk| &*chunk.name)));
        Diagnostic::new(Code::UnknownChunk, format!("{} has no chunk `{name}`", catalog.library.name()))
            .maybe_help(help)
    })?;
    Ok(format!("{}\n", catalog.authored_chunk(chunk).text().trim_matches('\n')))
}

fn tree(catalog: &Catalog, program: &str) -> Result<String> {
    let mut text = String::new();
    for (stage, view) in expand(catalog, program)?.iter() {
        let _ = writeln!(text, "{BOLD}{stage}{BOLD:#}");
        let outline = Outline::of(&view.text);
        for (index, (name, segments)) in view.includes.iter().enumerate() {
            let depth = view.includes[..=index].iter().filter(|(_, outer)| outer.contains(&segments.start)).count();
            let start = view.bytes(segments).start;
            let inside = outline.function_at(start).map(|function| format!("  in {function}()")).unwrap_or_default();
            let guards: String = outline.guards(start).map(|guard| format!("  under {guard}")).collect();
            let _ = writeln!(text, "{}{name}{}{inside}{guards}", "  ".repeat(depth), ownership(catalog, name));
        }
    }
    Ok(text)
}

fn features(catalog: &Catalog, program: &str) -> Result<String> {
    expand(catalog, program)?;
    let line = |feature: &crate::library::Feature| {
        let values: Vec<_> = feature.values.iter().map(ToString::to_string).collect();
        format!("{:<28} {}\n", feature.name, values.join(", "))
    };
    Ok(catalog.library.features(&subject(program))?.iter().map(line).collect())
}

fn find(catalog: &Catalog, program: Option<&str>, name: &str) -> Result<ExitCode> {
    let programs = catalog.library.programs().keys().map(String::as_str);
    let programs: Vec<_> = program.map_or(programs.collect(), |program| vec![program]);
    let mut places = indexmap::IndexMap::<String, Stages<Vec<&str>>>::new();
    let mut known = std::collections::BTreeSet::new();
    let mut search = |text: &str, place: &dyn Fn(usize) -> String, user: Option<(Stage, _)>| {
        let outline = Outline::of(text);
        known.extend(outline.declarations.iter().map(|found| found.name.to_owned()));
        for found in outline.find(name) {
            let at = found.range.start;
            let line = text[text[..at].rfind('\n').map_or(0, |end| end + 1)..].lines().next().unwrap_or_default();
            let mut entry = format!("{BOLD}{}{BOLD:#}\n    {}\n", place(at), line.trim().trim_end_matches([' ', '{']));
            if let Role::Local(function) = found.role {
                let _ = writeln!(entry, "    in {function}()");
            }
            entry.extend(outline.guards(at).map(|guard| format!("    under {guard}\n")));
            let users = places.entry(entry).or_default();
            user.inspect(|(stage, program)| users[*stage].push(*program));
        }
    };
    let describe = |span| {
        let chunk = catalog.chunk_at(&span).map(|chunk| &*chunk.name);
        format!("{}  {}", chunk.unwrap_or_default(), catalog.authored(&span))
    };
    let mut included = std::collections::BTreeSet::new();
    for &program in &programs {
        let views = expand(catalog, program)?;
        let setups = catalog.library.setups(&subject(program), &Variant::default()).unwrap_or_default();
        for (stage, view) in views.iter() {
            setups
                .first()
                .inspect(|setup| search(&setup.prefix[stage], &|_| "the prefix".into(), Some((stage, program))));
            let place = |at| view.text.origin(at..at + name.len()).map(describe).unwrap_or_default();
            search(&view.text, &place, Some((stage, program)));
            included.extend(view.includes.iter().map(|(name, _)| name.clone()));
        }
    }
    for chunk in catalog.chunks().filter(|chunk| program.is_none() && !included.contains(&*chunk.name)) {
        search(chunk.code.text(), &|at| describe(chunk.code.slice(at..at + name.len())), None);
    }
    if places.is_empty() {
        let scope = program.map_or(catalog.library.name().to_owned(), |program| format!("the program `{program}`"));
        let help = history::explain(Namespace::Glsl, name, catalog.library.revision());
        let help = help.or_else(|| did_you_mean(name, known.iter().map(String::as_str)));
        return Err(Diagnostic::new(Code::Undeclared, format!("{scope} does not declare `{name}`"))
            .maybe_help(help)
            .into());
    }
    for (mut entry, users) in places {
        for (stage, users) in users.iter().filter(|(_, users)| !users.is_empty()) {
            let users: indexmap::IndexSet<_> = users.iter().copied().collect();
            let _ = writeln!(entry, "    {stage} stage of {}", users.into_iter().collect::<Vec<_>>().join(", "));
        }
        print::out(entry);
    }
    Ok(ExitCode::SUCCESS)
}

/// A program's stages with their includes expanded.
fn expand(catalog: &Catalog, program: &str) -> Result<Stages<View>> {
    let programs = catalog.library.programs();
    let tops = programs.get(program).ok_or_else(|| {
        let fault = Diagnostic::new(Code::Usage, format!("{} has no program `{program}`", catalog.library.name()));
        fault.help(format!("its programs are {}", listed(programs.keys())))
    })?;
    Ok(tops.as_ref().map(|top| Document::of_program(top, catalog, &mut Vec::new()).view()))
}

fn subject(program: &str) -> Subject {
    Subject { kind: Kind::Base(program.to_owned()), pass: Pass::Color, defines: Default::default(), words: Vec::new() }
}
