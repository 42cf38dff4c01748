//! Finds the known name that a misspelt one most likely meant, and the plain character behind a pasted one.

use crate::base::diagnostic::Fix;
use crate::base::source::Span;

/// What a name that does not exist may have been meant as.
#[derive(Clone, Debug)]
pub struct Guess {
    pub name: String,
    /// The nearest, and any that are as few slips away.
    spellings: Vec<String>,
    /// Whether there is one spelling, and no more than a slip or two of the fingers lies between.
    is_sure: bool,
}

impl Guess {
    pub fn new<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<Guess> {
        const MOST_RIVALS: usize = 3;
        let candidates: std::collections::BTreeSet<_> = candidates.into_iter().filter(|other| *other != name).collect();
        let mut spellings = vec![nearest(name, candidates.iter().copied())?];
        let Some(least) = slips(name, spellings[0]) else {
            return Some(Guess { name: name.to_owned(), spellings: vec![spellings[0].to_owned()], is_sure: false });
        };
        let best = spellings[0];
        let is_rival = |other: &&str| *other != best && slips(name, other).is_some_and(|slips| slips <= least);
        spellings.extend(candidates.into_iter().filter(is_rival).take(MOST_RIVALS));
        // `noise3` is another function than `noise2`, and no slip.
        let has_same_digits = name.matches(|c: char| c.is_ascii_digit()).eq(best.matches(|c: char| c.is_ascii_digit()));
        let is_sure = spellings.len() == 1 && has_same_digits && !are_siblings(name, best);
        Some(Guess { name: name.to_owned(), spellings: spellings.into_iter().map(String::from).collect(), is_sure })
    }

    pub fn sure(name: &str, spelling: &str) -> Guess {
        Guess { name: name.to_owned(), spellings: vec![spelling.to_owned()], is_sure: true }
    }

    /// The same guess, for a name that is a part of what is written.
    pub fn respelt(self, whole: impl Fn(&str) -> String) -> Guess {
        Guess { spellings: self.spellings.iter().map(|spelling| whole(spelling)).collect(), ..self }
    }

    pub fn help(&self) -> String {
        pasted(&self.name).unwrap_or_else(|| format!("did you mean `{}`?", self.spellings.join("` or `")))
    }

    /// One fix for each spelling, which puts it at all of these places.
    pub fn fixes<Place: Clone>(&self, places: &[Place]) -> Vec<Fix<Place>> {
        self.spellings.iter().map(|spelling| Fix::writing(spelling, places).safe_if(self.is_sure)).collect()
    }
}

/// Whether two names differ as those of a pair do: `colorA` and `colorB`, `scale_x` and `scale_y`, `minY` and `maxY`.
fn are_siblings(name: &str, other: &str) -> bool {
    let start = name.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
    let (front, ours, theirs) = (&name.as_bytes()[..start], &name.as_bytes()[start..], &other.as_bytes()[start..]);
    let end = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
    match [&ours[..ours.len() - end], &theirs[..theirs.len() - end]] {
        [b"in", b"ax"] | [b"ax", b"in"] | [b"IN", b"AX"] | [b"AX", b"IN"] => true,
        [[one], [another]] if one.eq_ignore_ascii_case(another) => false,
        [[letter], [_]] | [[letter], []] if letter.is_ascii_uppercase() => {
            !front.last().is_some_and(u8::is_ascii_uppercase)
        }
        [[_], [_]] => end == 0 && front.ends_with(b"_"),
        _ => false,
    }
}

/// The keystrokes between two names, whatever their case and underscores, if they are few for the length.
fn slips(name: &str, other: &str) -> Option<usize> {
    let [name, other] = [name, other].map(|name| name.to_lowercase().replace(['_', '-'], ""));
    let most = (name.len().max(other.len()) / 4).min(2);
    if name.len().abs_diff(other.len()) > most {
        return None;
    }
    Some(strsim::damerau_levenshtein(&name, &other)).filter(|slips| *slips <= most)
}

/// The candidate nearest to `name`, if one is near enough to be worth suggesting.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name)
        .map(|candidate| (likeness(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// A line of help that offers the candidate nearest to `name`, or names a pasted character in it.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    pasted(name).or_else(|| Some(Guess::new(name, candidates)?.help()))
}

/// Names in backticks, as a sentence lists them: "`a`, `b` and `c`".
pub fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// A character that comes from pasting and passes for another, or for none.
pub struct Lookalike {
    /// Such as "a no-break space (U+00A0)".
    pub what: String,
    /// The character that it passes for, or nothing.
    pub plain: String,
}

impl Lookalike {
    pub fn of(character: char) -> Option<Lookalike> {
        let (what, plain) = match character {
            ' ' | '\t' | '\n' => return None,
            '\u{a0}' | '\u{202f}' => ("a no-break space".into(), Some(' ')),
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character".into(), None),
            '‘' | '’' => (format!("a curly quote `{character}`"), Some('\'')),
            '“' | '”' => (format!("a curly quote `{character}`"), Some('"')),
            '‐'..='―' | '−' => (format!("a dash `{character}`"), Some('-')),
            '×' => ("`×`".into(), Some('*')),
            '！'..='～' => {
                (format!("a full-width `{character}`"), Some(char::from((character as u32 - 0xfee0) as u8)))
            }
            _ if character.is_whitespace() => ("an unusual space".into(), Some(' ')),
            _ if character.is_control() => ("a control character".into(), None),
            _ => return None,
        };
        Some(Lookalike { what: format!("{what} (U+{:04X})", u32::from(character)), plain: plain.into_iter().collect() })
    }

    pub fn remedy(&self) -> String {
        match self.plain.as_str() {
            "" => "delete it".into(),
            " " => "replace it with a plain space".into(),
            plain => format!("replace it with `{plain}`"),
        }
    }
}

/// A line of help that names the first [`Lookalike`] in `text`.
pub fn pasted(text: &str) -> Option<String> {
    text.chars().find_map(Lookalike::of).map(|found| format!("there is {} here: {}", found.what, found.remedy()))
}

/// The fix for each [`Lookalike`] in a span.
pub fn retyped(span: &Span) -> Fix {
    let mut fix = Fix::safe("retype the pasted characters");
    for (at, character) in span.text().char_indices() {
        if let Some(found) = Lookalike::of(character) {
            fix = fix.replace(span.slice(at..at + character.len_utf8()), found.plain);
        }
    }
    fix
}

fn likeness(a: &str, b: &str) -> f64 {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if long.len() > 4 * short.len() {
        return 0.0;
    }
    let edits = strsim::normalized_damerau_levenshtein(a, b);
    // A name that grew or lost a part is many edits away, and still a good guess.
    if short.len() >= 4 && long.contains(short) { edits.max(0.6 + edits / 10.0) } else { edits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_near_names_only() {
        let known = ["map_fragment", "color_fragment", "castShadow", "geometryNormal"];
        assert_eq!(nearest("map_fragmnet", known), Some("map_fragment"));
        assert_eq!(nearest("cast_shadow", known), Some("castShadow"));
        assert_eq!(nearest("geometry", known), Some("geometryNormal"));
        assert_eq!(nearest("banana", known), None);
    }

    #[test]
    fn only_the_sole_slip_is_sure() {
        let known = ["diffuseColor", "diffuse", "tintA", "tintB", "noise2", "vUv", "mix", "castShadow"];
        let guess = |name| Guess::new(name, known).unwrap();
        for name in ["difuseColor", "diffuseColour", "vUV", "cast_shadow"] {
            assert!(guess(name).is_sure, "{name}");
        }
        for name in ["tintC", "noise3", "mux", "diffuseColorOfMine"] {
            assert!(!guess(name).is_sure, "{name}");
        }
        for (name, sibling) in
            [("colorB", "colorA"), ("colorB", "color"), ("size_y", "size_x"), ("maxHeight", "minHeight")]
        {
            assert!(!Guess::new(name, [sibling]).unwrap().is_sure, "{name}");
        }
        assert_eq!(guess("tintC").help(), "did you mean `tintA` or `tintB`?");
    }
}
