//! Reads qualifiers, and checks their order and where each may stand.

use glsl_lang::ast::{self, StorageQualifierData as Keyword, TypeQualifierSpecData as Spec};

use super::Checker;
use crate::base::diagnostic::Fix;
use crate::base::suggest;
use crate::glsl::tree::TokenRange;
use crate::glsl::types::Precision;

/// The kinds of qualifier, in the order in which they must be written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Layout,
    Invariant,
    Interpolation,
    Centroid,
    Const,
    Storage,
    Precision,
}

#[derive(Default)]
pub(super) struct Qualifiers<'a> {
    written: Vec<(Kind, TokenRange)>,
    /// Any but `const` and `centroid`.
    pub storage: Option<&'a Keyword>,
    pub precision: Option<Precision>,
    pub flat: bool,
    pub location: Option<(u32, TokenRange)>,
    pub views: Option<(u32, TokenRange)>,
    pub row_major: Option<(bool, TokenRange)>,
    pub std140: Option<TokenRange>,
}

impl Qualifiers<'_> {
    pub fn find(&self, kind: Kind) -> Option<TokenRange> {
        self.written.iter().find(|(own, _)| *own == kind).map(|(_, span)| *span)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.find(kind).is_some()
    }
}

/// What stands inside `layout( )`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Location,
    Views,
    Matrices,
    Std140,
}

pub(super) fn precision(qualifier: &ast::PrecisionQualifier) -> Precision {
    match qualifier.content {
        ast::PrecisionQualifierData::Low => Precision::Low,
        ast::PrecisionQualifierData::Medium => Precision::Medium,
        ast::PrecisionQualifierData::High => Precision::High,
    }
}

impl Checker<'_> {
    pub(super) fn qualifiers<'q>(&mut self, list: Option<&'q ast::TypeQualifier>) -> Qualifiers<'q> {
        let mut all = Qualifiers::default();
        for qualifier in list.iter().flat_map(|list| &list.qualifiers) {
            let kind = match &qualifier.content {
                // The parser is given `precise` for an `invariant` that is not a statement of its own.
                Spec::Invariant | Spec::Precise => Kind::Invariant,
                Spec::Interpolation(interpolation) => {
                    all.flat = interpolation.content == ast::InterpolationQualifierData::Flat;
                    Kind::Interpolation
                }
                Spec::Layout(layout) => {
                    self.layout(layout, &mut all);
                    Kind::Layout
                }
                Spec::Storage(storage) if storage.content == Keyword::Centroid => Kind::Centroid,
                Spec::Storage(storage) if storage.content == Keyword::Const => Kind::Const,
                Spec::Storage(storage) => {
                    all.storage = all.storage.or(Some(&storage.content));
                    Kind::Storage
                }
                Spec::Precision(written) => {
                    all.precision = Some(precision(written));
                    Kind::Precision
                }
            };
            let span = self.span(qualifier);
            if let Some(&(earlier, before)) = all.written.iter().find(|(earlier, _)| *earlier >= kind) {
                let relation = if earlier > kind { "must come before" } else { "cannot be combined with" };
                self.misplaced(span, format!("`{}` {relation} `{}`", self.keyword(span), self.keyword(before)));
            }
            if !all.has(kind) {
                all.written.push((kind, span));
            }
        }
        all
    }

    fn layout(&mut self, layout: &ast::LayoutQualifier, all: &mut Qualifiers) {
        if layout.ids.is_empty() {
            self.misplaced(self.span(layout), "`layout( )` cannot be empty");
        }
        for item in &layout.ids {
            let ast::LayoutQualifierSpecData::Identifier(name, value) = &item.content else { continue };
            let span = self.span(item);
            // The value is one literal: `name`, `=` and it.
            let number = match value.as_deref().map(|value| &value.content) {
                _ if span.end - span.start != 3 => None,
                Some(&ast::ExprData::IntConst(number)) => u32::try_from(number).ok(),
                Some(&ast::ExprData::UIntConst(number)) if number <= i32::MAX as u32 => Some(number),
                _ => None,
            };
            match (name.as_str(), value, number) {
                ("location", _, Some(number)) => all.location = Some((number, span)),
                ("num_views", _, Some(number)) => all.views = Some((number, span)),
                ("row_major", None, _) => all.row_major = Some((true, span)),
                ("column_major", None, _) => all.row_major = Some((false, span)),
                ("std140", None, _) => all.std140 = Some(span),
                (name @ ("location" | "num_views"), ..) => {
                    self.misplaced(span, format!("`{name}` needs an integer literal, as in `{name} = 1`"));
                }
                (name @ ("shared" | "packed" | "std430"), ..) => {
                    let fix = Fix::writing("std140", &[self.spelled_at(span)]);
                    self.misplaced(span, format!("WebGL has no `{name}` layout")).help("write `std140`").fix(fix);
                }
                (name, ..) => {
                    let known = suggest::listed(["location = N", "std140", "row_major", "column_major"]);
                    self.misplaced(span, format!("`{name}` is no layout qualifier in WebGL"))
                        .help(format!("it has {known}"));
                }
            }
        }
    }

    /// The first token of a span, as it is spelled.
    pub(super) fn keyword(&self, span: TokenRange) -> &str {
        self.parser.text.slice(self.tokens[(self.item.first_token + span.start) as usize].spelled)
    }

    /// Refuses the first qualifier that is not of these kinds, or not of these layouts. `subject` is as "a parameter".
    pub(super) fn allow_only(&mut self, all: &Qualifiers, kinds: &[Kind], layouts: &[Layout], subject: &str) {
        let in_layout = [
            (Layout::Location, all.location.map(|(_, span)| span)),
            (Layout::Views, all.views.map(|(_, span)| span)),
            (Layout::Matrices, all.row_major.map(|(_, span)| span)),
            (Layout::Std140, all.std140),
        ];
        let refused = all.written.iter().find(|(kind, _)| *kind != Kind::Layout && !kinds.contains(kind));
        let in_layout =
            || in_layout.into_iter().filter(|(layout, _)| !layouts.contains(layout)).find_map(|(_, span)| span);
        if let Some(span) = refused.map(|(_, span)| *span).or_else(in_layout) {
            self.refuse_qualifier(span, subject);
        }
    }

    pub(super) fn refuse_qualifier(&mut self, span: TokenRange, subject: &str) {
        self.misplaced(span, format!("`{}` cannot be used on {subject}", self.keyword(span)));
    }
}
