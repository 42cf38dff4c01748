//! One edit of a patch: its place, its actions and its filters.

use std::mem::discriminant;
use std::sync::Arc;

use regex::Regex;

use super::file::{EditFile, GlslFile};
use super::include::Includer;
use super::params::Params;
use super::versions::Versions;
use crate::base::config::{At, Either, List};
use crate::base::diagnostic::{Code, Diagnostic, Fix, Result};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::Stage;
use crate::base::toml_table::WrittenTable;
use crate::base::traced::Traced;
use crate::base::variant::Setting;
use crate::glsl::lex;
use crate::library::{Kind, Pass, base_includes};

#[derive(Clone, Debug)]
pub struct Edit {
    /// The `[[edit]]` line.
    pub span: Span,
    pub stages: Vec<Stage>,
    pub place: Place,
    pub count: Count,
    pub nth: Option<(usize, Span)>,
    /// In the order in which their GLSL comes to stand.
    pub actions: Vec<(Action, Glsl)>,
    pub versions: Option<Versions>,
    pub bases: Vec<(String, Span)>,
    pub shadow: bool,
}

/// Up to three steps, each searched for inside the one before. A step lists alternatives, or is empty.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub chunk: Vec<Needle>,
    pub function: Vec<Needle>,
    pub pattern: Vec<Needle>,
}

/// One thing to search for, as the patch spells it.
#[derive(Clone, Debug)]
pub struct Needle {
    pub kind: NeedleKind,
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum NeedleKind {
    Chunk,
    Function,
    Text,
    Regex(Regex),
}

/// How many times a place must be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Exactly(usize),
    OneOrMore,
}

/// In the order in which their GLSL comes to stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Before,
    Replace,
    Start,
    End,
    After,
}

/// The code of an action, and the value that gave it.
#[derive(Clone, Debug)]
pub struct Glsl {
    pub text: Traced,
    pub span: Span,
}

impl Edit {
    /// An edit with no filters, whose place must be found once. It needs an action, from [`Edit::with`].
    pub fn new(span: Span, stage: Stage, place: Place) -> Edit {
        let (stages, count) = (vec![stage], Count::Exactly(1));
        Edit {
            span,
            stages,
            place,
            count,
            nth: None,
            actions: Vec::new(),
            versions: None,
            bases: Vec::new(),
            shadow: true,
        }
    }

    /// Adds an action. Its GLSL is blamed on where it was written, and an empty one on the edit.
    pub fn with(mut self, action: Action, text: Traced) -> Edit {
        let span = text.origin(0..text.len()).unwrap_or(self.span.clone());
        self.actions.push((action, Glsl { text, span }));
        self.actions.sort_by_key(|(action, _)| *action);
        self
    }

    pub(super) fn read(
        file: &At<EditFile>,
        source: &Arc<Source>,
        params: &Params,
        includer: &mut Includer,
    ) -> Result<Edit> {
        let span = file.span(source).first_line();
        let place = Place::read(file, source, params)?;
        let written = [
            (Action::Before, &file.before),
            (Action::Replace, &file.replace),
            (Action::Start, &file.start),
            (Action::End, &file.end),
            (Action::After, &file.after),
        ];
        let mut actions = Vec::new();
        for (action, glsl) in written {
            let Some(glsl) = glsl else { continue };
            if matches!(action, Action::Start | Action::End) {
                if place.function.is_empty() || !place.pattern.is_empty() {
                    let message = "`start` and `end` need a `function` as the place";
                    return Err(fault(message, glsl.span(source)).help("elsewhere, use `before` or `after`").into());
                } else if file.replace.is_some() {
                    return Err(fault("a function that is replaced has no body to add to", glsl.span(source)).into());
                }
            }
            actions.push((action, Glsl::read(glsl, source, params, includer)?));
        }
        if place.steps().next().is_none() {
            return Err(fault("this edit has no place", span)
                .help("add `chunk`, `text`, `regex` or `function`")
                .into());
        } else if actions.is_empty() {
            let help = "add `replace`, `before`, `after`, `start` or `end`";
            return Err(fault("this edit has no action", span).help(help).into());
        }
        let count = match file.count.as_ref().map(|count| (&count.value, count.span(source))) {
            None => Count::Exactly(1),
            Some((Setting::Int(count @ 1..), _)) => Count::Exactly(*count as usize),
            Some((Setting::Text(text), _)) if text == "all" => Count::OneOrMore,
            Some((_, span)) => return Err(fault("`count` is a whole number from 1, or \"all\"", span).into()),
        };
        let nth = file.nth.as_ref().map(|nth| (nth.value, nth.span(source)));
        match (&nth, count) {
            (Some((0, span)), _) => return Err(fault("`nth` counts from 1", span.clone()).into()),
            (Some((nth, span)), Count::Exactly(count)) if *nth > count => {
                let fault =
                    fault(&format!("`nth` is {nth}, but the place must be found {}", times(count)), span.clone());
                let table = WrittenTable::root(source).and_then(|root| root.into_item("edit", file.range.start));
                let fix = table.and_then(|table| table.fix_key("count", "\"all\"")).map(Fix::into_guess);
                return Err(fault
                    .help("say how many there are with `count`, or add `count = \"all\"`")
                    .fixes(fix)
                    .into());
            }
            _ => {}
        }
        let bases = file.bases.iter().flat_map(|bases| bases.iter());
        Ok(Edit {
            span,
            stages: Stage::ALL.into_iter().filter(|stage| file.stage.iter().any(|s| s.value == *stage)).collect(),
            place,
            count,
            nth,
            actions,
            versions: file.versions.as_ref().map(|versions| versions.value.clone()),
            bases: bases.map(|base| (base.to_string(), base.span(source))).collect(),
            shadow: file.shadow.unwrap_or(true),
        })
    }

    /// The line to show when the edit as a whole is at fault: the start of its most drastic action.
    pub fn headline(&self) -> Span {
        let replace = self.actions.iter().find(|(action, _)| *action == Action::Replace);
        replace.unwrap_or(&self.actions[0]).1.span.first_line()
    }

    /// The edit as it is written. One that an effect stands for has no table.
    pub fn table(&self) -> Option<WrittenTable> {
        WrittenTable::root(&self.span.source)?.into_item("edit", self.span.range.start)
    }

    /// Whether the edit's filters let it into a program.
    pub fn applies(&self, kind: &Kind, pass: Pass, revision: Option<u32>) -> bool {
        let program = pass.shadow_program().or(kind.base());
        let names = |base: &str| program.is_some_and(|program| base_includes(base, program));
        (self.shadow || pass == Pass::Color)
            && self.versions.as_ref().is_none_or(|versions| versions.contains(revision))
            && (self.bases.is_empty() || self.bases.iter().any(|(base, _)| names(base)))
    }
}

/// Makes a needle's kind and text out of what is written at a span.
type Reader<'a> = &'a dyn Fn(&str, &Span) -> Result<(NeedleKind, String)>;

impl Place {
    /// The place that these needles give, each in the step of its kind. Several of one kind are alternatives.
    pub fn of(needles: impl IntoIterator<Item = Needle>) -> Place {
        let mut place = Place::default();
        for needle in needles {
            match needle.kind {
                NeedleKind::Chunk => place.chunk.push(needle),
                NeedleKind::Function => place.function.push(needle),
                NeedleKind::Text | NeedleKind::Regex(_) => place.pattern.push(needle),
            }
        }
        place
    }

    fn read(file: &EditFile, source: &Arc<Source>, params: &Params) -> Result<Place> {
        if let (Some(_), Some(regex)) = (&file.text, &file.regex) {
            return Err(fault("an edit has a `text` or a `regex`, not both", regex[0].span(source)).into());
        }
        let needles = |list: &Option<List<String>>, read: Reader| {
            let needle = |item: &At<String>| {
                let span = item.span(source);
                if item.trim().is_empty() {
                    return Err(fault("a place cannot be empty", span).into());
                }
                read(item, &span).map(|(kind, text)| Needle { kind, text, span })
            };
            list.iter().flat_map(|list| list.iter()).map(needle).collect::<Result<Vec<_>>>()
        };
        let texts = needles(&file.text, &|text, span| Ok((NeedleKind::Text, params.string(text, span)?.to_string())))?;
        let regexes = needles(&file.regex, &|text, span| Ok((NeedleKind::Regex(compile(text, span)?), text.into())))?;
        Ok(Place {
            chunk: needles(&file.chunk, &|name, _| Ok((NeedleKind::Chunk, name.into())))?,
            function: needles(&file.function, &|name, _| Ok((NeedleKind::Function, name.into())))?,
            pattern: [texts, regexes].concat(),
        })
    }

    /// Whether its last step searches for the same as a needle, among its alternatives.
    pub fn names(&self, needle: &Needle) -> bool {
        let is_alike = |other: &Needle| {
            let [ours, theirs] = [needle, other].map(|needle| lex(&needle.text).map(|token| &needle.text[token.range]));
            discriminant(&needle.kind) == discriminant(&other.kind) && ours.eq(theirs)
        };
        self.steps().next_back().is_some_and(|step| step.iter().any(is_alike))
    }

    /// The steps that the edit gives, the outermost first.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &[Needle]> {
        [&self.chunk, &self.function, &self.pattern].into_iter().map(Vec::as_slice).filter(|step| !step.is_empty())
    }
}

impl Needle {
    pub fn new(kind: NeedleKind, text: impl Into<String>, span: &Span) -> Needle {
        Needle { kind, text: text.into(), span: span.clone() }
    }

    /// The needle in words, such as "chunk `map_fragment`".
    pub fn describe(&self) -> String {
        let noun = match self.kind {
            NeedleKind::Chunk => "chunk",
            NeedleKind::Function => "function",
            NeedleKind::Text => "text",
            NeedleKind::Regex(_) => "regex",
        };
        let text = self.text.split_whitespace().collect::<Vec<_>>().join(" ");
        match text.char_indices().nth(60) {
            Some((cut, _)) => format!("{noun} `{}...`", &text[..cut]),
            None => format!("{noun} `{text}`"),
        }
    }
}

impl Action {
    /// The key in a patch file.
    pub fn key(self) -> &'static str {
        match self {
            Action::Before => "before",
            Action::Replace => "replace",
            Action::Start => "start",
            Action::End => "end",
            Action::After => "after",
        }
    }
}

impl Glsl {
    fn read(value: &GlslFile, source: &Arc<Source>, params: &Params, includer: &mut Includer) -> Result<Glsl> {
        let span = value.span(source);
        let text = match &value.value {
            Either::Short(text) => params.string(text, &span)?,
            Either::Table(named) => {
                let file = includer.files.text(&source.sibling(&named.file.value), Owner::User);
                params.substitute(&Traced::from(&file.map_err(|error| error.at(&span))?.whole()))?
            }
        };
        Ok(Glsl { text: includer.expand(text)?, span })
    }
}

/// "once", "twice" or "3 times".
pub fn times(count: usize) -> String {
    match count {
        1 => "once".into(),
        2 => "twice".into(),
        _ => format!("{count} times"),
    }
}

fn compile(pattern: &str, span: &Span) -> Result<Regex> {
    Regex::new(pattern).map_err(|error| {
        let report = error.to_string();
        let cause = report.rsplit("error: ").next().unwrap_or(&report);
        let (code, message) = match error {
            regex::Error::CompiledTooBig(most) => {
                (Code::Limit, format!("this regex compiles to more than the limit of {} MiB", most >> 20))
            }
            _ => (Code::Config, format!("this regex is not valid: {cause}")),
        };
        Diagnostic::new(code, message).at(span.clone()).into()
    })
}

fn fault(message: &str, span: Span) -> Diagnostic {
    Diagnostic::new(Code::Config, message).at(span)
}
