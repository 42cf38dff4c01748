//! The integer expression of an `#if`, an `#elif` or a `#line`, parsed.
//!
//! The tokens are the reader's own. The preprocessor parses a line after it has expanded its macros, the outline
//! parses it as written, and the proof parses it with operands that stand for several values.

use super::lex;
use crate::base::limits;

/// A tree, held with each operator after its operands, so that no length of a line deepens the call stack.
#[derive(Clone, Debug)]
pub struct Condition<T> {
    steps: Vec<Node<T, ()>>,
}

/// One node of a condition, with a `V` for each node below it.
#[derive(Clone, Copy, Debug)]
pub enum Node<T, V> {
    /// A number, or a name.
    Operand(T),
    /// The name after `defined`.
    Defined(T),
    Unary(Unary, V),
    /// The token is the operator's.
    Binary(Binary, T, V, V),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    Greater,
    LessOrEqual,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// Why tokens are no condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Malformed {
    /// The token at this index, or the end of the line, stands where `what` should.
    Expected { what: &'static str, at: usize },
    /// The token at this index is nested past [`limits::MACRO_DEPTH`].
    TooDeep { at: usize },
}

impl<T: Copy> Condition<T> {
    /// Parses all of `tokens`. One that is spelt as a name or a number is an operand.
    pub fn parse<'s>(tokens: &[T], spell: impl Fn(T) -> &'s str) -> Result<Self, Malformed> {
        let (condition, length) = Self::parse_front(tokens, spell)?;
        if length < tokens.len() {
            return Err(Malformed::Expected { what: "an operator or the end of the condition", at: length });
        }
        Ok(condition)
    }

    /// Parses the expression that `tokens` start with, and says how many it took.
    pub fn parse_front<'s>(tokens: &[T], spell: impl Fn(T) -> &'s str) -> Result<(Self, usize), Malformed> {
        let mut parser = Parser { tokens, spell, at: 0, depth: 0, steps: Vec::with_capacity(tokens.len()) };
        parser.binary(0)?;
        Ok((Condition { steps: parser.steps }, parser.at))
    }

    /// Works out a value for each node, from the leaves up and from left to right.
    pub fn fold<V>(&self, mut visit: impl FnMut(Node<T, V>) -> V) -> V {
        const WHOLE: &str = "each operator follows its operands";
        // The last value is held apart, so that a condition of one operand allocates nothing.
        let (mut waiting, mut last) = (Vec::new(), None);
        for step in &self.steps {
            let node = match *step {
                Node::Operand(token) => Node::Operand(token),
                Node::Defined(name) => Node::Defined(name),
                Node::Unary(operator, ()) => Node::Unary(operator, last.take().expect(WHOLE)),
                Node::Binary(operator, token, (), ()) => {
                    Node::Binary(operator, token, waiting.pop().expect(WHOLE), last.take().expect(WHOLE))
                }
            };
            waiting.extend(last.replace(visit(node)));
        }
        last.expect(WHOLE)
    }
}

impl<'a> Condition<&'a str> {
    /// The condition of a directive as it is written, such as that of `ifndef` and `A`. `None` for a directive that
    /// has none, and for one that parses only once its macros are expanded.
    pub fn of_directive(name: &str, rest: &'a str) -> Option<Self> {
        let tokens: Vec<_> = lex(rest).map(|token| &rest[token.range]).filter(|token| *token != "\\").collect();
        let steps = match (name, tokens.as_slice()) {
            ("if" | "elif", _) => return Self::parse(&tokens, |token| token).ok(),
            ("ifdef", &[name]) => vec![Node::Defined(name)],
            ("ifndef", &[name]) => vec![Node::Defined(name), Node::Unary(Unary::Not, ())],
            _ => return None,
        };
        Some(Condition { steps })
    }

    /// The macros that it names, in order, with repeats.
    pub fn macros(&self) -> impl Iterator<Item = &'a str> {
        self.steps.iter().filter_map(|step| match *step {
            Node::Operand(name) | Node::Defined(name) if !name.starts_with(|c: char| c.is_ascii_digit()) => Some(name),
            _ => None,
        })
    }

    /// Those of them that follow `defined`.
    pub fn tested(&self) -> impl Iterator<Item = &'a str> {
        self.steps.iter().filter_map(|step| match *step {
            Node::Defined(name) => Some(name),
            _ => None,
        })
    }

    /// Whether it holds, given which macros are defined. `None` if that rests on something unknown: a macro for
    /// which `is_defined` gives `None`, or a macro's value.
    pub fn holds(&self, is_defined: impl Fn(&str) -> Option<bool>) -> Option<bool> {
        let value = self.fold(|node: Node<&str, Option<i32>>| match node {
            Node::Operand(token) => integer(token),
            Node::Defined(name) => is_defined(name).map(i32::from),
            Node::Unary(operator, operand) => Some(operator.apply(operand?)),
            Node::Binary(operator, _, Some(left), Some(right)) => operator.apply(left, right),
            Node::Binary(operator, _, left, right) => operator.decided_by(left.or(right)?),
        });
        value.map(|value| value != 0)
    }
}

/// The value of an integer literal in a condition, if it is one and fits.
pub fn integer(spelling: &str) -> Option<i32> {
    let value = super::token::integer_value(spelling.strip_suffix(['u', 'U']).unwrap_or(spelling))?;
    Some(u32::try_from(value).ok()? as i32)
}

impl Unary {
    pub fn apply(self, operand: i32) -> i32 {
        match self {
            Unary::Plus => operand,
            Unary::Minus => operand.wrapping_neg(),
            Unary::Complement => !operand,
            Unary::Not => i32::from(operand == 0),
        }
    }
}

impl Binary {
    /// `None` where it has no value, as for a division by zero.
    pub fn apply(self, left: i32, right: i32) -> Option<i32> {
        Some(match self {
            Binary::Or => i32::from(left != 0 || right != 0),
            Binary::And => i32::from(left != 0 && right != 0),
            Binary::BitOr => left | right,
            Binary::BitXor => left ^ right,
            Binary::BitAnd => left & right,
            Binary::Equal => i32::from(left == right),
            Binary::NotEqual => i32::from(left != right),
            Binary::Less => i32::from(left < right),
            Binary::Greater => i32::from(left > right),
            Binary::LessOrEqual => i32::from(left <= right),
            Binary::GreaterOrEqual => i32::from(left >= right),
            Binary::ShiftLeft => left.checked_shl(right as u32)?,
            // Chromium shifts zeros in.
            Binary::ShiftRight => (left as u32).checked_shr(right as u32)? as i32,
            Binary::Add => left.wrapping_add(right),
            Binary::Subtract => left.wrapping_sub(right),
            Binary::Multiply => left.wrapping_mul(right),
            Binary::Divide | Binary::Remainder if right == 0 => return None,
            Binary::Divide => left.saturating_div(right),
            Binary::Remainder => left.wrapping_rem(right),
        })
    }

    /// The result, if one operand settles it. What `&&` or `||` then skips may name undefined macros, or divide
    /// by zero.
    pub fn decided_by(self, operand: i32) -> Option<i32> {
        match self {
            Binary::Or if operand != 0 => Some(1),
            Binary::And if operand == 0 => Some(0),
            _ => None,
        }
    }

    /// The operator with this spelling, and how tightly it binds.
    fn spelt(spelling: &str) -> Option<(Binary, u8)> {
        Some(match spelling {
            "||" => (Binary::Or, 1),
            "&&" => (Binary::And, 2),
            "|" => (Binary::BitOr, 3),
            "^" => (Binary::BitXor, 4),
            "&" => (Binary::BitAnd, 5),
            "==" => (Binary::Equal, 6),
            "!=" => (Binary::NotEqual, 6),
            "<" => (Binary::Less, 7),
            ">" => (Binary::Greater, 7),
            "<=" => (Binary::LessOrEqual, 7),
            ">=" => (Binary::GreaterOrEqual, 7),
            "<<" => (Binary::ShiftLeft, 8),
            ">>" => (Binary::ShiftRight, 8),
            "+" => (Binary::Add, 9),
            "-" => (Binary::Subtract, 9),
            "*" => (Binary::Multiply, 10),
            "/" => (Binary::Divide, 10),
            "%" => (Binary::Remainder, 10),
            _ => return None,
        })
    }
}

struct Parser<'t, T, F> {
    tokens: &'t [T],
    spell: F,
    at: usize,
    depth: usize,
    steps: Vec<Node<T, ()>>,
}

impl<'s, T: Copy, F: Fn(T) -> &'s str> Parser<'_, T, F> {
    /// Reads the operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Result<(), Malformed> {
        self.unary()?;
        while let Some((operator, precedence)) = Binary::spelt(self.peek()) {
            if precedence <= floor {
                break;
            }
            let token = self.take();
            self.binary(precedence)?;
            self.steps.push(Node::Binary(operator, token, (), ()));
        }
        Ok(())
    }

    fn unary(&mut self) -> Result<(), Malformed> {
        if self.depth == limits::MACRO_DEPTH && self.at < self.tokens.len() {
            return Err(Malformed::TooDeep { at: self.at });
        }
        self.depth += 1;
        match self.peek() {
            "+" => self.prefixed(Unary::Plus)?,
            "-" => self.prefixed(Unary::Minus)?,
            "~" => self.prefixed(Unary::Complement)?,
            "!" => self.prefixed(Unary::Not)?,
            "(" => {
                self.take();
                self.binary(0)?;
                self.close()?;
            }
            "defined" => self.defined()?,
            spelling if spelling.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') => {
                let operand = self.take();
                self.steps.push(Node::Operand(operand));
            }
            _ => return Err(self.expected("an integer")),
        }
        self.depth -= 1;
        Ok(())
    }

    fn prefixed(&mut self, operator: Unary) -> Result<(), Malformed> {
        self.take();
        self.unary()?;
        self.steps.push(Node::Unary(operator, ()));
        Ok(())
    }

    fn defined(&mut self) -> Result<(), Malformed> {
        self.take();
        let has_parentheses = self.peek() == "(";
        self.at += usize::from(has_parentheses);
        if !self.peek().starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') {
            return Err(self.expected("the name of a macro"));
        }
        let name = self.take();
        self.steps.push(Node::Defined(name));
        if has_parentheses { self.close() } else { Ok(()) }
    }

    fn close(&mut self) -> Result<(), Malformed> {
        if self.peek() != ")" {
            return Err(self.expected("`)`"));
        }
        self.take();
        Ok(())
    }

    /// Empty at the end of the line.
    fn peek(&self) -> &'s str {
        self.tokens.get(self.at).map_or("", |&token| (self.spell)(token))
    }

    fn take(&mut self) -> T {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    fn expected(&self, what: &'static str) -> Malformed {
        Malformed::Expected { what, at: self.at }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str, defined: &[&str]) -> Option<bool> {
        Condition::of_directive("if", text)?.holds(|name| Some(defined.contains(&name)))
    }

    #[test]
    fn and_binds_tighter_than_or() {
        let text = "defined( A ) || defined B && defined( C )";
        assert_eq!(holds(text, &["A"]), Some(true));
        assert_eq!(holds(text, &["B"]), Some(false));
        assert_eq!(holds(text, &["B", "C"]), Some(true));
        assert_eq!(holds("( defined( A ) || defined B ) && defined( C )", &["A"]), Some(false));
    }

    #[test]
    fn a_value_is_unknown_unless_the_other_side_decides() {
        assert_eq!(holds("N > 0 && defined( A )", &["A"]), None);
        assert_eq!(holds("N > 0 && defined( A )", &[]), Some(false));
        assert_eq!(holds("1 + 2 * 3 == 7 && 8 - 4 - 2 == 2", &[]), Some(true));
    }

    #[test]
    fn it_lists_the_macros_that_it_names() {
        let condition = Condition::of_directive("elif", "! defined( A ) && N > 2").unwrap();
        assert_eq!(condition.macros().collect::<Vec<_>>(), ["A", "N"]);
        assert_eq!(Condition::of_directive("ifndef", "A").unwrap().holds(|_| Some(false)), Some(true));
    }

    #[test]
    fn nesting_is_limited_and_length_is_not() {
        let deep = vec!["("; limits::MACRO_DEPTH + 1];
        let parsed = crate::base::threads::run(|| Condition::parse(&deep, |token| token).map(drop));
        assert_eq!(parsed, Err(Malformed::TooDeep { at: limits::MACRO_DEPTH }));
        assert_eq!(holds(&format!("{}0 == 100000", "1 + ".repeat(100_000)), &[]), Some(true));
    }
}
