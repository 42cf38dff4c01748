//! Reads the statements that declare uniforms, attributes and varyings, which have words that GLSL ES 3.00 lacks.
//!
//! Each becomes code that the compiler can check in one stage. Attributes and varyings become plain globals. A
//! default, a `min`, a `max` and a `step` become constants, so that the compiler checks them and works them out.

use super::items::is_precision;
use super::tokens::{Token, covering, nesting, split_at_commas};
use crate::base::diagnostic::{Code, Diagnostic, Fix, Result};
use crate::base::suggest::listed;

const LAYOUT_KEYS: [&str; 4] = ["color", "min", "max", "step"];

pub struct Interface {
    pub qualifier: Qualifier,
    pub names: Vec<Token>,
    /// The word `color` of its `layout`.
    pub color: Option<Token>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Qualifier {
    Uniform,
    Attribute,
    Varying { flat: bool },
}

/// The constant that holds something of a uniform. `unmask` turns its name back into the uniform's.
pub fn constant_name(uniform: &str, key: &str) -> String {
    let number = LAYOUT_KEYS.iter().position(|known| *known == key).unwrap_or(0);
    format!("fx000000_{number}{uniform}")
}

/// What the words in front of a type say.
#[derive(Default)]
struct Head<'a> {
    storage: Option<&'a Token>,
    interpolation: Option<&'a Token>,
    /// Each key of `layout`, with the tokens of its value.
    layout: Vec<(&'a Token, &'a [Token])>,
}

/// The declaration and the code to check in its place, or `None` for any other statement.
pub fn read(statement: &[Token]) -> Result<Option<(Interface, Vec<Token>)>> {
    let (head, rest) = read_head(statement)?;
    let Some(storage) = head.storage else {
        return match head.layout.first() {
            Some((key, _)) => Err(fault("`layout` describes a uniform, and this is none", key).into()),
            None => Ok(None),
        };
    };
    let qualifier = match storage.text.as_str() {
        "uniform" => Qualifier::Uniform,
        "attribute" => Qualifier::Attribute,
        "varying" => Qualifier::Varying { flat: head.interpolation.is_some_and(|word| word.is("flat")) },
        word => {
            let fault = fault(&format!("an effect has both stages, so `{word}` does not say what this is"), storage);
            let fix = |word: &str| Fix::guess(format!("write `{word}`")).replace(storage.span.clone(), word);
            let help = "write `varying` for a value that the vertex stage hands on, or `attribute` for the geometry's";
            return Err(fault.help(help).fix(fix("varying")).fix(fix("attribute")).into());
        }
    };
    if let Some((key, _)) = head.layout.first().filter(|_| qualifier != Qualifier::Uniform) {
        return Err(fault("`layout` describes a uniform, and this is none", key).into());
    }
    if let Some(word) = head.interpolation.filter(|_| !matches!(qualifier, Qualifier::Varying { .. })) {
        return Err(fault(&format!("only a varying can be `{}`", word.text), word).into());
    }
    if let Some(open) = rest.iter().take(3).find(|token| token.is("{")) {
        let fault = fault("an effect has no uniform blocks, and no struct inside a declaration", open);
        return Err(fault.help("define a struct on its own, and declare a uniform of it").into());
    }

    let (ty, declarators) = rest.split_at(type_length(rest));
    let mut code = Vec::new();
    let mut names = Vec::new();
    let Some((end, declarators)) = declarators.split_last().filter(|(end, _)| end.is(";")) else {
        // The compiler says what is missing.
        let code = [&[storage.standing_in("uniform")], rest].concat();
        return Ok(Some((Interface { qualifier, names, color: None }, code)));
    };
    for declarator in split_at_commas(declarators) {
        let equals = declarator.iter().position(|token| token.is("="));
        let variable = &declarator[..equals.unwrap_or(declarator.len())];
        let Some(name) = variable.first() else { return Err(fault("this declaration lacks a name", end).into()) };
        names.push(name.clone());
        if qualifier == Qualifier::Uniform {
            push_uniform(&mut code, (storage, &head), ty, declarator, end);
        } else if let Some(equals) = equals {
            let fault =
                fault(&format!("only a uniform has a default, and `{}` is none", name.text), &declarator[equals]);
            return Err(fault.into());
        } else {
            code.extend(ty.iter().chain(variable).chain([end]).cloned());
        }
    }
    let color = head.layout.iter().find(|(key, _)| key.is("color")).map(|(key, _)| (*key).clone());
    Ok(Some((Interface { qualifier, names, color }, code)))
}

fn push_uniform(
    code: &mut Vec<Token>,
    (storage, head): (&Token, &Head),
    ty: &[Token],
    declarator: &[Token],
    end: &Token,
) {
    let name = &declarator[0];
    let equals = declarator.iter().position(|token| token.is("="));
    let mut variable = declarator[..equals.unwrap_or(declarator.len())].to_vec();
    if equals.is_some() {
        let constant = name.respelled(&constant_name(&name.text, "default"));
        code.push(storage.standing_in("const"));
        code.extend(ty.iter().chain([&constant]).chain(&declarator[1..]).chain([end]).cloned());
        // `sizes[]` takes its length from the default.
        if variable.len() == 3 && variable[1].is("[") {
            let length = [constant.text.as_str(), ".", "length", "(", ")"].map(|text| name.standing_in(text));
            variable.splice(2..2, length);
        }
    }
    code.push(storage.standing_in("uniform"));
    code.extend(ty.iter().chain(&variable).chain([end]).cloned());
    for (key, value) in head.layout.iter().filter(|(key, _)| !key.is("color")) {
        let constant = constant_name(&name.text, &key.text);
        code.extend(["const", "float", &constant, "=", "float", "("].map(|text| key.standing_in(text)));
        code.extend_from_slice(value);
        code.extend([")", ";"].map(|text| key.standing_in(text)));
    }
}

fn read_head(mut rest: &[Token]) -> Result<(Head<'_>, &[Token])> {
    let mut head = Head::default();
    while let [word, after @ ..] = rest {
        rest = match word.text.as_str() {
            "uniform" | "attribute" | "varying" | "in" | "out" if head.storage.is_none() => {
                head.storage = Some(word);
                after
            }
            "flat" | "smooth" if head.interpolation.is_none() => {
                head.interpolation = Some(word);
                after
            }
            "layout" => {
                let Some(length) = bracketed_length(after).filter(|_| after[0].is("(")) else {
                    return Err(fault("`layout` takes a list in parentheses", word).into());
                };
                for entry in split_at_commas(&after[1..length - 1]) {
                    head.add_layout(entry, word)?;
                }
                &after[length..]
            }
            _ => break,
        };
    }
    Ok((head, rest))
}

impl<'a> Head<'a> {
    fn add_layout(&mut self, entry: &'a [Token], layout: &Token) -> Result<()> {
        let example = "write it as `layout( color )` or `layout( min = 0.0, max = 1.0, step = 0.01 )`";
        let Some((key, rest)) = entry.split_first() else {
            return Err(fault("this `layout` has an empty entry", layout).help(example).into());
        };
        if !LAYOUT_KEYS.contains(&key.text.as_str()) {
            let fault = fault(&format!("a uniform has no `layout` key `{}`", key.text), key);
            let fault = fault.did_you_mean(&key.text, LAYOUT_KEYS);
            return Err(fault.or_help(format!("the keys are {}", listed(LAYOUT_KEYS))).into());
        }
        if self.layout.iter().any(|(earlier, _)| earlier.text == key.text) {
            return Err(fault(&format!("this `layout` has `{}` twice", key.text), key).into());
        }
        match rest {
            [] if key.is("color") => self.layout.push((key, rest)),
            [equals, value @ ..] if equals.is("=") && !value.is_empty() && !key.is("color") => {
                self.layout.push((key, value));
            }
            _ => {
                let message =
                    format!("`{}` {}", key.text, if key.is("color") { "takes no value" } else { "needs a value" });
                return Err(Diagnostic::new(Code::Syntax, message).at(covering(entry)).help(example).into());
            }
        }
        Ok(())
    }
}

/// The tokens of a precision, a type's name and its brackets.
fn type_length(tokens: &[Token]) -> usize {
    let name_end = tokens.len().min(1 + usize::from(tokens.first().is_some_and(is_precision)));
    let after = &tokens[name_end..];
    let is_array = after.first().is_some_and(|open| open.is("["));
    name_end + if is_array { bracketed_length(after).unwrap_or(0) } else { 0 }
}

/// The tokens from the bracket that starts these to the one that closes it.
fn bracketed_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += nesting(token);
        depth <= 0
    })?;
    (close > 0).then_some(close + 1)
}

fn fault(message: &str, token: &Token) -> Diagnostic {
    Diagnostic::new(Code::Syntax, message).at(token.span.clone())
}
