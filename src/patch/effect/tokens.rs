//! An effect's live tokens: from its file, includes and parameters to a list, and from a list back to text.

use std::ops::Range;
use std::sync::Arc;

use super::faults::diagnose;
use super::pragmas;
use super::slots::predefinitions;
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::base::source::{Owner, Source, Span};
use crate::base::suggest::nearest;
use crate::base::traced::Traced;
use crate::base::variant::Setting;
use crate::glsl::{self, ExpandedToken, LexemeKind, Name, lex, outline};
use crate::patch::include::Includer;

/// Stands in front of the tokens of one of our pragmas, which pass through the preprocessor as code.
pub const PRAGMA: &str = "SG_PRAGMA";

const HEADER: &str = "#version 300 es\n";

#[derive(Clone, Debug)]
pub struct Token {
    pub text: Name,
    pub is_word: bool,
    /// Where it is written, or for one from a macro, where the macro is used.
    pub span: Span,
    /// For one from a macro, where it stands in the macro's body.
    pub in_macro: Option<Span>,
    gap: Gap,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Gap {
    None,
    Space,
    Line,
}

/// A parameter of the material, which the effect sees as a macro.
pub struct Parameter<'a> {
    pub name: &'a str,
    pub items: &'a [Setting],
    pub span: Span,
}

pub struct Read {
    pub tokens: Vec<Token>,
    /// The parameters that the text mentions.
    pub parameters: Vec<String>,
}

impl Token {
    pub fn is(&self, spelling: &str) -> bool {
        self.text == spelling
    }

    /// A token of ours, for which this one takes the blame.
    pub fn standing_in(&self, text: &str) -> Token {
        let is_word = text.starts_with(|first: char| first.is_ascii_alphabetic());
        Token { text: Name::new(text), is_word, span: self.span.clone(), in_macro: None, gap: Gap::Space }
    }

    pub fn respelled(&self, text: &str) -> Token {
        Token { text: Name::new(text), ..self.clone() }
    }
}

pub fn read(source: &Arc<Source>, parameters: &[Parameter], files: &Files) -> Result<Read> {
    let included = Includer::new(files).expand_what_exists(Traced::from(&source.whole()))?;
    let predefined = Source::new("<predefined>", &format!("{HEADER}{}", predefinitions()), Owner::Generated);
    let mut text = Traced::from(&predefined.whole());
    let mut mentioned = Vec::new();
    for parameter in parameters {
        if lex(&included.text).any(|token| included.text[token.range] == *parameter.name) {
            text.push_for(&definition(parameter, &included.text)?, &parameter.span);
            mentioned.push(parameter.name.to_owned());
        }
    }
    let mut refused = included.missing;
    push_with_our_directives(&mut text, &included.text, &mut refused);

    let expanded = glsl::expand_macros(&text).map_err(|problems| {
        let diagnostics = problems.iter().map(|problem| {
            let diagnostic = diagnose(problem, &text);
            let refusal = refused.iter().find(|refusal| refusal.span == diagnostic.span);
            refusal.cloned().unwrap_or_else(|| explain_parameter(diagnostic, parameters))
        });
        Error { diagnostics: diagnostics.collect() }
    })?;
    Ok(Read { tokens: trace(&expanded, &text), parameters: mentioned })
}

fn definition(parameter: &Parameter, code: &str) -> Result<String> {
    // `SOFTNESS = 1` in the project must not turn a float of the effect into an int.
    let has_float_default = outline::directives(code).any(|directive| {
        let mut words = directive.rest.split_whitespace();
        directive.name == "define" && words.next() == Some(parameter.name) && words.any(|word| word.contains('.'))
    });
    let mut items = Vec::new();
    for item in parameter.items {
        items.push(match *item {
            Setting::Bool(is_on) => u8::from(is_on).to_string(),
            Setting::Int(number) if has_float_default => Setting::Float(number as f64).to_string(),
            Setting::Float(number) if !number.is_finite() => {
                let message = format!("GLSL has no way to write `{number}`, the value of `{}`", parameter.name);
                return Err(Diagnostic::new(Code::Config, message).at(parameter.span.clone()).into());
            }
            _ => item.to_string().replace('\n', " "),
        });
    }
    Ok(format!("#define {} {}\n", parameter.name, items.join(", ")))
}

/// A `#define` that meets a parameter of its name was meant as a default.
fn explain_parameter(mut diagnostic: Diagnostic, parameters: &[Parameter]) -> Diagnostic {
    let is_named = |parameter: &&Parameter| diagnostic.labels.iter().any(|(span, _)| *span == parameter.span);
    if diagnostic.code == Code::Redefinition
        && let Some(Parameter { name, .. }) = parameters.iter().find(is_named)
    {
        diagnostic.help = vec![format!("to let `params` set it, put `#ifndef {name}` and `#endif` around it")];
    }
    diagnostic
}

/// Copies `code`, rewriting the directives that the preprocessor would skip or refuse. One that an effect cannot
/// have becomes an `#error`, which counts only where it is live, and whose meaning goes to `refused`.
fn push_with_our_directives(text: &mut Traced, code: &Traced, refused: &mut Vec<Diagnostic>) {
    let mut copied = 0;
    for directive in outline::directives(code) {
        let rest = directive.range.end - directive.rest.len()..directive.range.end;
        let first_word = lex(directive.rest).next().map_or("", |token| &directive.rest[token.range]);
        let span = code.origin(directive.range.clone()).expect("a directive is not empty");
        let is_ours = directive.name == "pragma" && is_meant_as_ours(first_word);
        // Libraries ask for the extensions of WebGL 1, which GLSL ES 3.00 has built in.
        let is_needless = directive.name == "extension" && !directive.rest.ends_with("require")
            || directive.name == "version" && directive.rest.split_whitespace().eq(["300", "es"]);
        let is_chunk = directive.name == "include" && directive.rest.starts_with('<');
        if !is_ours && !is_needless && !is_chunk {
            continue;
        }
        text.push_part(code, copied..directive.range.start);
        copied = directive.range.end;
        if is_ours {
            text.push_for(&format!("{PRAGMA} "), &span);
            text.push_part(code, rest);
            text.push_for(&format!(" {PRAGMA}"), &span);
        } else if is_chunk {
            text.push_for("#error", &span);
            let fault = Diagnostic::new(Code::UnknownChunk, "an effect cannot include the library's chunks");
            refused.push(fault.at(span).help("include a file with `#include \"./name.glsl\"`, or write a TOML patch"));
        }
    }
    text.push_part(code, copied..code.len());
}

/// GLSL skips a pragma that it does not know, so a slip in the name of one of ours would go unseen.
fn is_meant_as_ours(pragma: &str) -> bool {
    pragmas::NAMES.contains(&pragma) || nearest(pragma, pragmas::NAMES).is_some()
}

fn trace(expanded: &[ExpandedToken], text: &Traced) -> Vec<Token> {
    let origin = |bytes: &Range<usize>| text.origin(bytes.clone()).expect("a token is not empty");
    let mut tokens = Vec::with_capacity(expanded.len());
    let mut previous = None::<&ExpandedToken>;
    for token in expanded {
        let between = previous.and_then(|previous| text.get(previous.used.end..token.used.start));
        let gap = if previous.is_some_and(|previous| previous.spelled.end == token.spelled.start) {
            Gap::None
        } else if between.is_some_and(|between| between.contains('\n')) {
            Gap::Line
        } else {
            Gap::Space
        };
        tokens.push(Token {
            text: token.spelling.clone(),
            is_word: token.kind == LexemeKind::Word,
            span: origin(&token.used),
            in_macro: (token.used != token.spelled).then(|| origin(&token.spelled)),
            gap,
        });
        previous = Some(token);
    }
    tokens
}

/// Appends tokens as a line or more of their own, laid out as they were written.
pub fn print(text: &mut Traced, tokens: &[Token]) {
    let mut depth = 0_usize;
    let mut previous = None::<&Token>;
    for token in tokens {
        if token.is("}") {
            depth = depth.saturating_sub(1);
        }
        if let Some(previous) = previous {
            let gap = match token.gap {
                Gap::Line => format!("\n{}", "\t".repeat(depth.min(8))),
                // Its neighbour may have been taken out.
                Gap::None if previous.is_word && token.is_word => " ".into(),
                Gap::None => String::new(),
                Gap::Space => " ".into(),
            };
            text.push_for(&gap, &between(&previous.span, &token.span));
        }
        if token.span.text() == token.text {
            text.push_span(&token.span);
        } else {
            text.push_for(&token.text, &token.span);
        }
        depth += usize::from(token.is("{"));
        previous = Some(token);
    }
    if let Some(Token { span, .. }) = previous {
        text.push_for("\n", &span.slice(span.range.len()..span.range.len()));
    }
}

/// What joins two tokens in their file, so that an expression has one origin.
fn between(first: &Span, second: &Span) -> Span {
    if Arc::ptr_eq(&first.source, &second.source) && first.range.end <= second.range.start {
        first.source.span(first.range.end..second.range.start)
    } else {
        second.slice(0..0)
    }
}

/// From the first token to the last, as far as they are in one file.
pub fn covering(tokens: &[Token]) -> Span {
    let mut span = tokens[0].span.clone();
    for token in tokens.iter().filter(|token| Arc::ptr_eq(&token.span.source, &tokens[0].span.source)) {
        span.range.end = span.range.end.max(token.span.range.end);
    }
    span
}

/// Splits at the commas that no bracket holds.
pub fn split_at_commas(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += nesting(token);
        depth == 0 && token.is(",")
    })
}

/// 1 for a bracket that opens, and -1 for one that closes.
pub fn nesting(token: &Token) -> i32 {
    match token.text.as_str() {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}
