//! Turns our tokens into those of glsl-lang's grammar, and refuses those that GLSL ES does not have.

use glsl_lang::lexer::Token as Grammar;

use super::Level;
use super::words::{Word, word};
use crate::base::diagnostic::{Code, Fix};
use crate::base::stage::Stage;
use crate::glsl::lexer::LexemeKind;
use crate::glsl::problem::{Advice, Problem};
use crate::glsl::token::{Text, Token, integer_value};
use crate::glsl::tree::Version;
use crate::glsl::webgl;

pub(super) fn terminals(
    text: &Text,
    version: Version,
    level: Level,
    tokens: &[Token],
) -> Result<Vec<Grammar>, Box<Problem>> {
    let piece = Terminals { text, version, level, tokens };
    let mut terminals = Vec::with_capacity(tokens.len());
    // A parameter needs no name, so there a type is known only by where it stands.
    let (mut depth, mut in_parameters, mut may_be_function) = (0, false, level == Level::Global);
    for (index, token) in tokens.iter().enumerate() {
        if token.is("(") || token.is("[") {
            let after_name = index > 0 && piece.is_name(index - 1);
            in_parameters |= may_be_function && depth == 0 && after_name && token.is("(");
            depth += 1;
            if depth > webgl::PARENTHESES {
                let message =
                    format!("parentheses are nested more than the {} deep that WebGL allows", webgl::PARENTHESES);
                return Err(Box::new(text.problem(Code::Limit, &[*token], message)));
            }
        } else if token.is(")") || token.is("]") {
            depth -= 1;
            in_parameters &= depth > 0;
        } else if token.is("=") && depth == 0 {
            may_be_function = false;
        }
        terminals.push(match (token.kind, word(token.id, version)) {
            (LexemeKind::Number, _) => piece.number(token)?,
            // The grammar would take `f(, a)`.
            _ if token.is(",") && index > 0 && tokens[index - 1].is("(") => {
                return Err(piece.refuse(token, "unexpected `,` straight after `(`", None));
            }
            // The grammar takes `invariant` only as the first qualifier, and takes this one anywhere.
            _ if token.is("invariant") && !(index == 0 && piece.is_name(1)) => Grammar::Precise,
            (_, Some(Word::Keyword(terminal) | Word::Qualifier(terminal))) => terminal.clone(),
            (_, Some(Word::Type(_))) => Grammar::TypeName(text.slice(token.spelled).into()),
            (_, Some(Word::Reserved)) => return Err(piece.reserved(token)),
            (LexemeKind::Word, None) if piece.is_type(index, in_parameters && depth == 1) => {
                Grammar::TypeName(text.slice(token.spelled).into())
            }
            (LexemeKind::Word, None) => Grammar::Identifier(text.slice(token.spelled).into()),
            _ if token.is("#") => {
                let help = "a directive needs a line of its own, and GLSL ES has no `#` or `##` operator";
                return Err(piece.refuse(token, "unexpected `#`", Some(help.to_owned().into())));
            }
            _ => return Err(Box::new(text.stray(*token))),
        });
    }
    Ok(terminals)
}

struct Terminals<'a> {
    text: &'a Text<'a>,
    version: Version,
    level: Level,
    tokens: &'a [Token],
}

impl Terminals<'_> {
    fn is_name(&self, index: usize) -> bool {
        self.tokens.get(index).is_some_and(|token| token.is_word() && word(token.id, self.version).is_none())
    }

    /// Whether a name has to be that of a struct, going by the tokens around it alone.
    ///
    /// A piece therefore parses the same way in every scope. The constructor of a struct passes for a call.
    fn is_type(&self, index: usize, in_parameters: bool) -> bool {
        let previous = index.checked_sub(1).map(|previous| &self.tokens[previous]);
        let after = |spellings: &[&str]| previous.is_some_and(|token| spellings.iter().any(|one| token.is(one)));
        let qualified = previous.is_some_and(|token| matches!(word(token.id, self.version), Some(Word::Qualifier(_))));
        if in_parameters {
            return qualified || after(&["(", ","]);
        }
        let next = self.after_brackets(index + 1);
        let before = |spelling| self.tokens.get(next).is_some_and(|token| token.is(spelling));
        if next > index + 1 && before("(") {
            return !after(&["."]);
        }
        let starts = previous.is_none() || qualified || after(&[";", "{", "}", "(", ")", ":", "else", "do"]);
        let declares_nothing = (qualified || index == 0 && self.level == Level::Global) && before(";");
        starts && self.is_name(next) || declares_nothing
    }

    /// The index after the `[...]` at `index`, or `index` where there is none.
    fn after_brackets(&self, index: usize) -> usize {
        let mut depth = 0;
        for (end, token) in self.tokens.iter().enumerate().skip(index) {
            depth += i64::from(token.is("[")) - i64::from(token.is("]"));
            if depth <= 0 || depth > i64::from(webgl::DEPTH) {
                return if depth == 0 && end > index { end + 1 } else { index };
            }
        }
        index
    }

    fn number(&self, token: &Token) -> Result<Grammar, Box<Problem>> {
        let spelling = self.text.spelling(token);
        let refuse = |why: &str, help| self.refuse(token, format!("`{spelling}` {why}"), help);
        let unsigned = spelling.strip_suffix(['u', 'U']);
        let suffixed = spelling.strip_suffix(['f', 'F']);
        let es100 = self.version == Version::Es100;
        let in_es100 = |digits: &str| {
            refuse("has a suffix, which GLSL ES 1.00 does not allow", Some(self.respelling(token, digits)))
        };
        if let Some(value) = integer_value(unsigned.unwrap_or(&spelling)) {
            return match (u32::try_from(value), unsigned) {
                (_, Some(digits)) if es100 => Err(in_es100(digits)),
                (Ok(value), Some(_)) => Ok(Grammar::UIntConstant(value)),
                (Ok(value), None) => Ok(Grammar::IntConstant(value as i32)),
                (Err(_), _) if es100 => Ok(Grammar::IntConstant(-1)),
                (Err(_), _) => Err(refuse("does not fit in 32 bits", None)),
            };
        }
        let digits = suffixed.unwrap_or(&spelling);
        match digits.parse::<f32>() {
            Ok(value) if digits.contains(['.', 'e', 'E']) => match suffixed {
                Some(digits) if es100 => Err(in_es100(digits)),
                _ => Ok(Grammar::FloatConstant(value)),
            },
            _ => {
                let digits = spelling.trim_end_matches(|c: char| c.is_ascii_alphabetic());
                let help = match (digits.parse::<f32>(), spelling.len() - digits.len()) {
                    (Ok(_), 0) => Some("an integer that starts with `0` is octal".to_owned().into()),
                    (Ok(value), 1 | 2) => Some(self.respelling(token, &format!("{value:?}"))),
                    _ => None,
                };
                Err(refuse("is not a number", help))
            }
        }
    }

    fn reserved(&self, token: &Token) -> Box<Problem> {
        let name = self.text.slice(token.spelled);
        let help = match (name, word(token.id, Version::Es300)) {
            ("attribute", _) => "write `in`",
            ("varying", _) => "write `out` in the vertex shader, and `in` in the fragment shader",
            ("double" | "half" | "fixed", _) => "write `float` for the type, and as a name choose another",
            (_, Some(Word::Keyword(_) | Word::Qualifier(_) | Word::Type(_))) => "it needs GLSL ES 3.00",
            _ => "choose another name",
        };
        let keyword = match (name, self.text.stage) {
            ("varying", Stage::Vertex) => Some("out"),
            ("attribute" | "varying", _) => Some("in"),
            ("double" | "half" | "fixed", _) => Some("float"),
            _ => None,
        };
        let fix =
            keyword.map(|keyword| Fix::writing(keyword, &[self.text.spelled_at(token)]).safe_if(keyword != "float"));
        self.refuse(token, format!("`{name}` is a reserved word in {}", self.version), Some(Advice::new(help, fix)))
    }

    fn respelling(&self, token: &Token, text: &str) -> Advice {
        let fix = Fix::writing(text, &[self.text.spelled_at(token)]);
        Advice::new(fix.title.clone(), [fix])
    }

    fn refuse(&self, token: &Token, message: impl Into<String>, advice: Option<Advice>) -> Box<Problem> {
        let mut problem = self.text.problem(Code::Syntax, &[*token], message);
        problem.advise(advice);
        Box::new(problem)
    }
}
