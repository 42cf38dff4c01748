//! Turns a fault into a diagnostic. One that shows in the library's text is laid at the door of whatever
//! causes it, which is found by leaving things out until the fault goes away.

use std::sync::Arc;

use super::fault::Fault;
use super::trial::{Finding, Origin};
use super::{Checker, Program};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::base::source::Span;
use crate::check::help;
use crate::glsl::lex;
use crate::glsl::outline::Outline;
use crate::graft::Graft;
use crate::library::Catalog;
use crate::patch::{Content, Edit, Group, Patches};

/// One cause may break many of the library's lines. The first stands for them all.
pub fn diagnose_all(findings: &[Finding], graft: &Graft, checker: &Checker) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::<(Diagnostic, usize)>::new();
    for finding in findings {
        let Some(diagnostic) = diagnose(finding, graft, checker) else { continue };
        let has_same_cause = |first: &Diagnostic| (first.code, &first.span) == (diagnostic.code, &diagnostic.span);
        match diagnostics.iter_mut().find(|(first, _)| !finding.fault.span.is_users() && has_same_cause(first)) {
            Some((_, others)) => *others += 1,
            None => diagnostics.push((diagnostic, 0)),
        }
    }
    let with_count = |(first, others): (Diagnostic, usize)| match others {
        0 => first,
        _ => first.note(format!("it causes {others} more of this kind in the library's code")),
    };
    diagnostics.into_iter().map(with_count).collect()
}

pub fn diagnose(finding: &Finding, graft: &Graft, checker: &Checker) -> Option<Diagnostic> {
    let Finding { fault, variant, setup, .. } = finding;
    let (problem, stage) = (&fault.problem, fault.problem.place.stage);
    let mut diagnostic = Diagnostic::new(problem.code, &problem.message).at(fault.span.clone());
    (diagnostic.cause, diagnostic.labels) = (problem.cause(), fault.labels.clone());
    if finding.is_stock && !diagnostic.is_error() {
        return None;
    } else if finding.is_stock && finding.rank.origin == Origin::Swept {
        diagnostic.message = format!("this variant fails with no patch too: {}", diagnostic.message);
        (diagnostic.code, diagnostic.severity) = (Code::LibraryFault, Severity::Note);
    } else {
        if !fault.span.is_users() {
            let (span, label) = Search { finding, graft, checker }.cause();
            let shown = if diagnostic.is_error() { "the compiler stops here" } else { "it shows here" };
            diagnostic = diagnostic.at(span.clone()).label(span, label).label(fault.span.clone(), shown);
        }
        let program = Program::assemble(graft, variant, setup).ok()?;
        diagnostic = help::problem(diagnostic, problem, &program, checker);
    }
    Some(graft.present(diagnostic, Some(stage), Some(variant)))
}

struct Search<'a> {
    finding: &'a Finding,
    graft: &'a Graft,
    checker: &'a Checker<'a>,
}

impl Search<'_> {
    fn cause(&self) -> (Span, &'static str) {
        let caused = || self.edit().or_else(|| self.define()).or_else(|| self.own_chunk());
        let found = if self.finding.is_stock { None } else { caused() };
        found.or_else(|| self.include()).unwrap_or_else(|| {
            let label = if self.finding.is_stock { "this fails with no patch too" } else { "in this material" };
            (self.graft.material.span.clone(), label)
        })
    }

    /// The edit from which on the fault is there.
    fn edit(&self) -> Option<(Span, &'static str)> {
        let edits: Vec<_> = self.graft.edits().collect();
        let patches = &self.graft.material.patches;
        let is_cured_by = |kept: usize| {
            let patches = patches.keeping(|edit| edits[..kept].iter().any(|earlier| earlier.span == edit.span));
            self.is_cured(&self.graft.catalog, patches)
        };
        let (mut cured, mut faulty) = (0, edits.len());
        if edits.is_empty() || !is_cured_by(0) {
            return None;
        }
        while faulty - cured > 1 {
            let middle = cured.midpoint(faulty);
            *(if is_cured_by(middle) { &mut cured } else { &mut faulty }) = middle;
        }
        let declared =
            declaration_behind(&self.finding.fault, edits[cured]).map(|span| (span, "this declaration causes it"));
        declared.or(Some((edits[cured].headline(), "this edit causes it")))
    }

    fn define(&self) -> Option<(Span, &'static str)> {
        let patches = &self.graft.material.patches;
        let cures = |name: &String| {
            let mut patches = patches.clone();
            patches.declarations.defines.shift_remove(name);
            self.is_cured(&self.graft.catalog, patches)
        };
        let (_, define) = patches.declarations.defines.iter().find(|(name, _)| cures(name))?;
        Some((define.name.clone(), "this define causes it"))
    }

    fn own_chunk(&self) -> Option<(Span, &'static str)> {
        let Catalog { library, own } = &self.graft.catalog;
        let cures = |name: &String| {
            let own =
                Arc::new(own.iter().filter(|(other, _)| *other != name).map(|(k, v)| (k.clone(), v.clone())).collect());
            self.is_cured(&Catalog { library: library.clone(), own }, self.graft.material.patches.clone())
        };
        let (_, chunk) = own.iter().find(|(name, _)| library.chunk(name).is_some() && cures(name))?;
        Some((chunk.code.first_line(), "this override causes it"))
    }

    /// The user's `#include` that brings the library's line in.
    fn include(&self) -> Option<(Span, &'static str)> {
        let fault = &self.finding.fault;
        let mut open = Vec::new();
        for segment in &self.graft.documents[fault.problem.place.stage].segments {
            match &segment.content {
                Content::Open(Group::Include(include)) => {
                    let indent = include.line.len() - include.line.trim_start().len();
                    open.push(include.line.origin(indent..include.line.len()).filter(Span::is_users));
                    if Arc::ptr_eq(&include.chunk.code.source, &fault.span.source) {
                        return open.into_iter().flatten().next_back().map(|line| (line, "in this chunk"));
                    }
                }
                Content::Open(_) => open.push(None),
                Content::Close => drop(open.pop()),
                Content::Text(_) => {}
            }
        }
        None
    }

    fn is_cured(&self, catalog: &Catalog, patches: Patches) -> bool {
        let (Finding { fault, variant, setup, .. }, subject) = (self.finding, &self.graft.subject);
        let material = Arc::new(self.graft.material.with_patches(patches));
        let graft = Graft::new(catalog, &material, &subject.kind, subject.pass);
        let keys = |graft: Graft| match self.finding.rank.origin {
            #[cfg(feature = "render")]
            Origin::Drawn => self.checker.keys_of(&graft, variant, setup),
            _ => self.checker.fault_keys(&graft, variant, setup),
        };
        graft.is_ok_and(|graft| !keys(graft).contains(&fault.key))
    }
}

/// Where the edit declares a name that the failing line of the library uses.
fn declaration_behind(fault: &Fault, edit: &Edit) -> Option<Span> {
    let line = fault.span.text();
    edit.actions.iter().filter(|_| fault.problem.code != Code::Undeclared).find_map(|(_, glsl)| {
        let outline = Outline::of(&glsl.text);
        let declaration = lex(line).find_map(|token| outline.find(&line[token.range]).next())?;
        glsl.text.origin(declaration.range.clone())
    })
}
