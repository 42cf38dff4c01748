//! Turns a file as its author wrote it into a function that the engine can run.
//!
//! oxc parses it. Each change is a splice in the text, so that a place in a stack trace leads back to the file.

mod exports;
mod guesses;
mod jsx;
mod markup;
mod probes;
mod sites;
mod splice;
mod tree;
mod typescript;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast::ast::{BindingPattern, Expression, LogicalOperator, Program};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};
use serde::Serialize;

use self::exports::{Import, Links, top_level_names};
pub use self::markup::Markup;
use self::sites::Sites;
use self::splice::{Origins, Splices};
use self::tree::{Tree, quoted};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Owner, Source, Span};
use crate::base::suggest::pasted;

pub const SCRIPTS: [&str; 8] = ["js", "ts", "jsx", "tsx", "mjs", "mts", "cjs", "cts"];
pub const MARKUP: [&str; 4] = ["html", "htm", "vue", "svelte"];

/// What a pasted snippet may need around it: a function with no name, and a property or a method.
const SURROUNDINGS: [(&str, &str); 2] = [("(", "\n)"), ("({", "\n})")];

/// Its fields, as JSON, are the `Script` of `js/loader.js`.
#[derive(Serialize)]
pub struct Script {
    #[serde(skip)]
    pub source: Arc<Source>,
    /// A function of the object that holds the script's globals and imports.
    #[serde(skip)]
    pub code: String,
    #[serde(skip)]
    origins: Origins,
    /// The bytes that were put in front of a snippet.
    #[serde(skip)]
    shift: usize,
    #[serde(flatten)]
    links: Links,
    #[serde(flatten)]
    sites: Sites,
    /// Each name that it uses as a variable.
    variables: BTreeSet<String>,
    /// The variables and properties for which it has a default, as in `{ gain = 2 }` or `options.gain ?? 2`.
    defaulted: BTreeSet<String>,
    /// The properties and strings that it spells out, where they could be macros.
    #[serde(skip)]
    pub macros: IndexMap<String, Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The file whose hooks are wanted.
    Entry,
    Dependency,
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Script {
    pub fn read(source: &Arc<Source>, role: Role) -> Result<Script> {
        refuse_deep_nesting(source)?;
        let (allocator, extension) = (Allocator::default(), extension(&source.path));
        if MARKUP.contains(&&*extension) {
            let is_expression = |code: &str| parse(&allocator, &format!("({code})"), SourceType::ts()).is_ok();
            let markup = Markup::of(&source.text, &is_expression);
            let language =
                if markup.is_typescript { SourceType::ts().with_jsx(markup.has_jsx) } else { SourceType::jsx() };
            let program = parse(&allocator, &markup.code, language).map_err(|fault| fault.in_file(source))?;
            return Ok(Script::of(source, &program, role, &markup, 0));
        }
        let language = match &*extension {
            "ts" | "mts" | "cts" => SourceType::ts(),
            "tsx" => SourceType::tsx(),
            _ => SourceType::jsx(),
        };
        let fault = match parse(&allocator, &source.text, language) {
            Ok(program) => return Ok(Script::of(source, &program, role, &Markup::default(), 0)),
            Err(fault) => fault,
        };
        let snippet = source.text.trim_end_matches([' ', '\t', '\n', ',', ';']);
        for (before, after) in SURROUNDINGS {
            if let Ok(program) = parse(&allocator, &[before, snippet, after].concat(), language) {
                return Ok(Script::of(source, &program, role, &Markup::default(), before.len()));
            }
        }
        Err(fault.in_file(source).into())
    }

    fn of(source: &Arc<Source>, program: &Program, role: Role, markup: &Markup, shift: usize) -> Script {
        let (tree, mut splices) = (Tree::of(program), Splices::default());
        let sites = if role == Role::Entry { Sites::find(&tree) } else { Sites::default() };
        // A hashbang is a comment only at the very start.
        let mut starts = vec![program.hashbang.as_ref().map_or(0, |line| line.span.end)];
        if let Some(line) = &program.hashbang {
            splices.erase(line.span);
        }
        starts.extend(markup.starts.iter().map(|start| *start as u32));
        let blocks = share_variables(&tree, &starts, &mut splices);
        let top_of = |byte: u32| blocks.iter().copied().rfind(|start| *start <= byte).unwrap_or(0);
        probes::add(&tree, &sites, &top_of, &mut splices);
        if source.owner == Owner::User {
            guesses::add(&tree, &sites, &mut splices);
        }
        typescript::erase(&tree, program.source_type.is_typescript(), &mut splices);
        jsx::lower(&tree, &mut splices);
        let mut links = Links::take(&tree, &mut splices);
        for linked in markup.linked.iter().filter(|address| !address.contains("//")) {
            let specifier = if linked.starts_with(['.', '/']) { linked.clone() } else { format!("./{linked}") };
            links.imports.push(Import { specifier, names: Vec::new(), is_script_tag: true });
        }

        let (body, origins) = splices.apply(tree.text);
        let strict = if links.is_module { "'use strict';" } else { "" };
        let code = format!(
            "(function (scope$) {{ with (scope$) return async function (graft$) {{ {strict} try {{\n{body}\n{} }} \
             catch (fault$) {{ graft$.stop(fault$); }} }}; }})",
            "}".repeat(blocks.len() - 1)
        );
        let (variables, defaulted, macros) = Default::default();
        let mut script =
            Script { source: source.clone(), code, origins, shift, links, sites, variables, defaulted, macros };
        for (_, kind) in tree.nodes() {
            script.note_names(kind);
        }
        script
    }

    fn note_names(&mut self, kind: AstKind) {
        let word = match kind {
            AstKind::IdentifierReference(reference) => {
                self.variables.insert(reference.name.to_string());
                return;
            }
            AstKind::BindingProperty(property) if matches!(property.value, BindingPattern::AssignmentPattern(_)) => {
                self.defaulted.extend(property.key.static_name().map(String::from));
                return;
            }
            AstKind::LogicalExpression(either) if either.operator != LogicalOperator::And => {
                self.defaulted.extend(last_name(&either.left));
                return;
            }
            AstKind::BinaryExpression(test) if test.operator.is_equality() && test.right.is_undefined() => {
                self.defaulted.extend(last_name(&test.left));
                return;
            }
            AstKind::IdentifierName(name) => name.name.as_str(),
            AstKind::StringLiteral(text) => text.value.as_str(),
            _ => return,
        };
        if word.len() > 2 && !word.contains(char::is_lowercase) {
            let span = kind.span();
            self.macros.entry(word.to_owned()).or_insert(span.start as usize..span.end as usize);
        }
    }

    pub fn has_sites(&self) -> bool {
        !self.sites.sites.is_empty()
    }

    /// The last site that starts on a line or above it, so that any line of a hook chooses it.
    pub fn site_on_line(&self, line: usize) -> Result<usize> {
        let line_of = |at: u32| self.span(at as usize..at as usize).line();
        let sites = self.sites.sites.iter().enumerate().filter(|(_, site)| line_of(site.at.0) <= line);
        let (index, _) = sites.max_by_key(|(_, site)| site.at.0).ok_or_else(|| {
            Diagnostic::new(Code::Import, format!("the file has no hook on line {line}")).at(self.source.span(0..0))
        })?;
        Ok(index)
    }

    /// The place in the file of some bytes that were parsed.
    pub fn span(&self, bytes: Range<usize>) -> Span {
        self.source.span(bytes.start.saturating_sub(self.shift)..bytes.end.saturating_sub(self.shift))
    }

    /// The place in the file of a line and a column of [`Script::code`], both from 1.
    pub fn place(&self, line: usize, column: usize) -> Span {
        let lines = self.code.split_inclusive('\n').skip(1);
        let start: usize = lines.take(line.saturating_sub(2)).map(str::len).sum();
        let byte = self.origins.of(start + column.saturating_sub(1));
        self.span(byte..byte)
    }
}

/// Hands over the variables of the top level, and gives the starts of the blocks that hold them.
///
/// The scripts of one file share a scope, as a page's plain scripts do. One that declares a name again opens a block.
fn share_variables(tree: &Tree, starts: &[u32], splices: &mut Splices) -> Vec<u32> {
    let mut blocks = vec![(starts[0], Vec::new())];
    for (index, start) in starts.iter().enumerate() {
        let bytes = *start..starts.get(index + 1).copied().unwrap_or(u32::MAX);
        let statements = tree.statements(0).iter().filter(|statement| bytes.contains(&statement.span().start));
        let names: Vec<_> = statements.flat_map(top_level_names).collect();
        match blocks.last_mut() {
            Some((_, known)) if !names.iter().any(|name| known.contains(name)) => known.extend(names),
            _ => blocks.push((*start, names)),
        }
    }
    for (index, (start, names)) in blocks.iter().enumerate() {
        let getters: Vec<_> = names.iter().map(|name| format!("[{}, () => {name}]", quoted(name))).collect();
        let brace = if index == 0 { "" } else { "{" };
        splices.insert(*start, format!("{brace} graft$.share([{}]);", getters.join(", ")));
    }
    blocks.into_iter().map(|(start, _)| start).collect()
}

/// `b`, of `b` or `a.b` or `a?.b`.
fn last_name(expression: &Expression) -> Option<String> {
    let member = match expression.get_inner_expression() {
        Expression::Identifier(name) => return Some(name.name.to_string()),
        Expression::ChainExpression(chain) => chain.expression.as_member_expression(),
        other => other.as_member_expression(),
    };
    member?.static_property_name().map(String::from)
}

struct SyntaxFault {
    message: String,
    bytes: Range<usize>,
}

fn parse<'a>(allocator: &'a Allocator, code: &str, language: SourceType) -> Result<Program<'a>, SyntaxFault> {
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed =
        Parser::new(allocator, allocator.alloc_str(code), language.with_module(true)).with_options(options).parse();
    let Some(error) = parsed.errors.first() else { return Ok(parsed.program) };
    let label = error.labels.iter().flatten().next();
    let bytes = label.map_or(0..0, |label| label.offset()..label.offset() + label.len());
    Err(SyntaxFault { message: error.message.to_string(), bytes })
}

impl SyntaxFault {
    fn in_file(self, source: &Arc<Source>) -> Diagnostic {
        let span = source.span(self.bytes).first_line();
        let help = source.text.lines().nth(span.line() - 1).and_then(pasted);
        Diagnostic::new(Code::Import, format!("the script has a SyntaxError: {}", self.message))
            .at(span)
            .maybe_help(help)
    }
}

/// The parser recurses on the native stack. Brackets in strings count too, which the limit leaves room for.
fn refuse_deep_nesting(source: &Arc<Source>) -> Result<()> {
    let mut depth = 0_usize;
    for (at, byte) in source.text.bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::SCRIPT_NESTING {
            let message = format!("brackets nest deeper than the limit of {}", limits::SCRIPT_NESTING);
            return Err(Diagnostic::new(Code::Limit, message).at(source.span(at..at + 1)).into());
        }
    }
    Ok(())
}
