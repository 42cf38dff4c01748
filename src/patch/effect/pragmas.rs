//! `#pragma normals( 0.01 )` and `#pragma needs( instancing, !batching, dirLights = 2 )`.

use super::tokens::{PRAGMA, Token, covering, split_at_commas};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::suggest::Guess;
use crate::base::variant::Setting;

pub const NAMES: [&str; 2] = ["normals", "needs"];

#[derive(Default)]
pub struct Pragmas {
    pub normals: Option<(f32, Span)>,
    pub needs: Vec<(String, Setting, Span)>,
}

impl Pragmas {
    /// Reads the pragmas, and leaves only code in `tokens`.
    pub fn take_from(tokens: &mut Vec<Token>) -> Result<Pragmas> {
        let (mut pragmas, mut code) = (Pragmas::default(), Vec::with_capacity(tokens.len()));
        // A marker stands at each end of a pragma.
        for (index, run) in tokens.split(|token| token.is(PRAGMA)).enumerate() {
            match run {
                _ if index % 2 == 0 => code.extend_from_slice(run),
                [name, rest @ ..] if name.is("normals") => {
                    pragmas.normals = Some((distance(run, rest)?, covering(run)))
                }
                [name, rest @ ..] if name.is("needs") => pragmas.add_needs(run, rest)?,
                [name, ..] => return Err(misspelt(name).into()),
                [] => {}
            }
        }
        *tokens = code;
        Ok(pragmas)
    }

    fn add_needs(&mut self, pragma: &[Token], rest: &[Token]) -> Result<()> {
        let malformed = || {
            let fault = Diagnostic::new(Code::Syntax, "`#pragma needs` takes a list of features").at(covering(pragma));
            fault.help("write it as `#pragma needs( instancing, !batching, dirLights = 2 )`")
        };
        for need in split_at_commas(in_parentheses(rest).ok_or_else(malformed)?) {
            let (key, value) = match need {
                [key] => (key, Setting::Bool(true)),
                [not, key] if not.is("!") => (key, Setting::Bool(false)),
                [key, equals, value] if equals.is("=") || equals.is(">=") => {
                    let word = || Setting::Text(value.text.to_string());
                    (key, serde_json::from_str(&value.text).unwrap_or_else(|_| word()))
                }
                _ => return Err(malformed().into()),
            };
            if !key.is_word {
                return Err(malformed().into());
            }
            self.needs.push((key.text.to_string(), value, key.span.clone()));
        }
        Ok(())
    }
}

fn misspelt(name: &Token) -> Diagnostic {
    let fault = Diagnostic::new(Code::Syntax, format!("there is no `#pragma {}`", name.text)).at(name.span.clone());
    match Guess::new(&name.text, NAMES) {
        Some(guess) => fault.help(guess.help()).fixes(guess.fixes(std::slice::from_ref(&name.span))),
        None => fault,
    }
}

fn distance(pragma: &[Token], rest: &[Token]) -> Result<f32> {
    if let Some([number]) = in_parentheses(rest)
        && let Ok(distance) = number.text.trim_end_matches(['f', 'F']).parse::<f32>()
        && distance.is_normal()
    {
        return Ok(distance);
    }
    let fault = Diagnostic::new(Code::Syntax, "`#pragma normals` takes a distance above zero").at(covering(pragma));
    Err(fault.help("write it as `#pragma normals( 0.01 )`, with a number that is small beside the detail").into())
}

fn in_parentheses(tokens: &[Token]) -> Option<&[Token]> {
    match tokens {
        [open, inside @ .., close] if open.is("(") && close.is(")") => Some(inside),
        [open, inside @ .., close, end] if open.is("(") && close.is(")") && end.is(";") => Some(inside),
        _ => None,
    }
}
