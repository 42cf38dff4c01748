//! Evaluates the condition of an `#if` in all variants at once.

use super::macros::{Macros, Piece, Site, Unread};
use crate::base::limits;
use crate::check::prove::logic::{Formula, Logic};
use crate::glsl::condition::{Binary, Condition, Node, Unary, integer};

pub struct Value {
    /// Each number that it can be, and when it is. Where it fails, it may be any or none.
    cases: Vec<(i32, Formula)>,
    /// When it names an undefined macro or divides by zero, which is no fault in what `&&` or `||` skips.
    valueless: Formula,
    malformed: Formula,
    /// If it comes from a count: how far counts have to go to get past the numbers that they meet in it.
    pub reach: Option<usize>,
}

impl Value {
    pub fn holds(&self, logic: &mut Logic) -> Formula {
        logic.any(self.cases.iter().filter(|(number, _)| *number != 0).map(|(_, when)| *when))
    }

    pub fn fails(&self, logic: &mut Logic) -> Formula {
        logic.or(self.valueless, self.malformed)
    }

    fn none() -> Value {
        Value { cases: Vec::new(), valueless: Formula::FALSE, malformed: Formula::FALSE, reach: None }
    }

    fn with_truth(self, truth: Formula) -> Value {
        let cases = [(1, truth), (0, !truth)].into_iter().filter(|(_, when)| *when != Formula::FALSE).collect();
        Value { cases, ..self }
    }

    fn add_case(&mut self, number: i32, when: Formula, logic: &mut Logic) {
        match self.cases.iter_mut().find(|(other, _)| *other == number) {
            Some((_, also)) => *also = logic.or(*also, when),
            None if when != Formula::FALSE => self.cases.push((number, when)),
            None => {}
        }
    }

    /// Takes on another value for the variants in which `when` holds.
    fn add_choice(&mut self, when: Formula, other: &Value, logic: &mut Logic) {
        for &(number, case) in &other.cases {
            let case = logic.and(when, case);
            self.add_case(number, case, logic);
        }
        let (valueless, malformed) = (logic.and(when, other.valueless), logic.and(when, other.malformed));
        self.valueless = logic.or(self.valueless, valueless);
        self.malformed = logic.or(self.malformed, malformed);
        self.reach = self.reach.max(other.reach);
    }

    /// What it adds to the reach of a count that meets it.
    fn size(&self) -> usize {
        let greatest = self.cases.iter().map(|(number, _)| number.unsigned_abs() as usize).max();
        self.reach.or(greatest).unwrap_or(0)
    }
}

pub fn evaluate(pieces: &[Piece], macros: &mut Macros, site: &mut Site) -> Result<Value, Unread> {
    macros.spend(pieces.len())?;
    // A macro whose meanings are not each one operand changes how the line parses.
    if let Some(at) = pieces.iter().position(|piece| !keeps_the_shape(piece))
        && let Piece::Choice(choices) = &pieces[at]
    {
        let mut value = Value::none();
        for (when, choice) in choices {
            let whole = evaluate(&[&pieces[..at], choice, &pieces[at + 1..]].concat(), macros, site)?;
            value.add_choice(*when, &whole, site.logic);
        }
        return Ok(value);
    }
    let Ok(condition) = Condition::parse(&pieces.iter().collect::<Vec<_>>(), spelling) else {
        return Ok(Value { malformed: Formula::TRUE, ..Value::none() });
    };
    condition.fold(|node: Node<&Piece, Result<Value, Unread>>| match node {
        Node::Operand(piece) => operand(piece, macros, site),
        Node::Defined(Piece::Word(name)) => Ok(Value::none().with_truth(macros.is_defined(name, site))),
        Node::Defined(_) => Err(Unread),
        Node::Unary(operator, operand) => Ok(unary(operator, operand?, site.logic)),
        Node::Binary(operator, _, left, right) => {
            let (left, right) = (left?, right?);
            macros.spend(left.cases.len() * right.cases.len())?;
            let value = binary(operator, &left, &right, site.logic);
            if value.cases.len() > limits::PROOF_CONDITIONS { Err(Unread) } else { Ok(value) }
        }
    })
}

fn spelling<'a>(piece: &Piece<'a>) -> &'a str {
    match piece {
        Piece::Word(word) => word.text,
        Piece::Choice(_) | Piece::Unread(_) => "0",
    }
}

fn keeps_the_shape(piece: &Piece) -> bool {
    let Piece::Choice(choices) = piece else { return true };
    choices.iter().all(|(_, pieces)| pieces.iter().all(keeps_the_shape) && is_operand(pieces))
}

/// Whether pieces are one name or number, or lie in one pair of parentheses.
fn is_operand(pieces: &[Piece]) -> bool {
    if let [only] = pieces {
        return spelling(only).starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
    }
    let mut open = 0;
    let closes = |piece: &Piece| {
        open += i32::from(spelling(piece) == "(") - i32::from(spelling(piece) == ")");
        open <= 0
    };
    pieces.iter().position(closes).is_some_and(|last| last + 1 == pieces.len())
}

fn operand(piece: &Piece, macros: &mut Macros, site: &mut Site) -> Result<Value, Unread> {
    let mut value = Value::none();
    match piece {
        Piece::Word(word) if word.text == "__FILE__" => return Err(Unread),
        Piece::Unread(_) => value.malformed = Formula::TRUE,
        Piece::Word(word) if word.is_name() => value.valueless = Formula::TRUE,
        Piece::Word(word) => match integer(word.text) {
            Some(number) => (value.cases, value.reach) = (vec![(number, Formula::TRUE)], word.is_counted.then_some(0)),
            None => value.malformed = Formula::TRUE,
        },
        Piece::Choice(choices) => {
            for (when, pieces) in choices {
                let choice = evaluate(pieces, macros, site)?;
                value.add_choice(*when, &choice, site.logic);
            }
        }
    }
    Ok(value)
}

fn unary(operator: Unary, mut value: Value, logic: &mut Logic) -> Value {
    if operator == Unary::Not {
        let holds = value.holds(logic);
        return value.with_truth(!holds);
    }
    for (number, _) in &mut value.cases {
        *number = operator.apply(*number);
    }
    value
}

fn binary(operator: Binary, left: &Value, right: &Value, logic: &mut Logic) -> Value {
    let mut value = Value { malformed: logic.or(left.malformed, right.malformed), ..Value::none() };
    if let Binary::And | Binary::Or = operator {
        let (first, second) = (left.holds(logic), right.holds(logic));
        let (truth, goes_on) = match operator {
            Binary::And => (logic.and(first, second), first),
            _ => (logic.or(first, second), !first),
        };
        let fails_later = logic.and(goes_on, right.valueless);
        (value.valueless, value.reach) = (logic.or(left.valueless, fails_later), left.reach.max(right.reach));
        return value.with_truth(truth);
    }
    value.valueless = logic.or(left.valueless, right.valueless);
    if left.reach.is_some() || right.reach.is_some() {
        value.reach = Some(left.size().saturating_add(right.size()));
    }
    for &(first, when_first) in &left.cases {
        for &(second, when_second) in &right.cases {
            let when = logic.and(when_first, when_second);
            match operator.apply(first, second) {
                Some(number) => value.add_case(number, when, logic),
                None => value.valueless = logic.or(value.valueless, when),
            }
        }
    }
    // A comparison that holds for every value of a count then holds plainly.
    if let [(_, when)] = value.cases.as_mut_slice() {
        *when = Formula::TRUE;
    }
    value
}
