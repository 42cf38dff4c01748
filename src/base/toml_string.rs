//! How a TOML string's value lies in its spelling: for tracing the value, and for changing it.

use std::ops::Range;
use std::sync::Arc;

use toml::de::{DeTable, DeValue};

use crate::base::source::{Source, Span};
use crate::base::traced::Traced;

/// Bytes of a source, and the text that takes their place.
pub type Splice = (Range<usize>, String);

/// Pairs the value of a TOML string with its spelling, which has quotes and may have escapes.
pub fn trace(value: &str, span: &Span) -> Traced {
    let spelling = span.text();
    let quotes = quotes_of(spelling).len();
    let mut at = quotes + usize::from(quotes == 3 && spelling[3..].starts_with('\n'));
    let (mut traced, mut rest) = (Traced::default(), value);
    let has_escapes = spelling.starts_with('"');
    while !rest.is_empty() {
        let escape = if has_escapes { spelling[at..].find('\\') } else { None };
        let plain = escape.unwrap_or(rest.len()).min(rest.len());
        traced.push_span(&span.slice(at..at + plain));
        (at, rest) = (at + plain, &rest[plain..]);
        let Some(character) = rest.chars().next() else { break };
        let length = match spelling.as_bytes()[at + 1] {
            b'x' => 4,
            b'u' => 6,
            b'U' => 10,
            b' ' | b'\t' | b'\n' => {
                at = spelling.len() - spelling[at + 1..].trim_ascii_start().len();
                continue;
            }
            _ => 2,
        };
        traced.push_for(&rest[..character.len_utf8()], &span.slice(at..at + length));
        (at, rest) = (at + length, &rest[character.len_utf8()..]);
    }
    traced
}

/// Escapes those of a file's edits that lie inside its strings, if it is TOML. Both lists are in order.
pub fn escape_edits(source: &Arc<Source>, plain: Vec<Splice>) -> Vec<Splice> {
    let Ok(table) = DeTable::parse(&source.text) else { return plain };
    let mut strings = Vec::new();
    for value in table.get_ref().values() {
        collect_strings(value, &mut strings);
    }
    strings.sort_by_key(|(range, _)| range.start);

    let (mut escaped, mut plain) = (Vec::new(), plain.into_iter().peekable());
    for (range, value) in strings {
        let span = source.span(range);
        let inside = content(&span).range;
        while let Some(outside) = plain.next_if(|(range, _)| range.start < inside.start) {
            escaped.push(outside);
        }
        let within: Vec<_> = std::iter::from_fn(|| plain.next_if(|(range, _)| range.end <= inside.end)).collect();
        if !within.is_empty() {
            escaped.extend(edit_string(value, &span, &within));
        }
    }
    escaped.extend(plain);
    escaped
}

/// A string without its quotes. A bare key has none.
pub fn content(string: &Span) -> Span {
    let quotes = quotes_of(string.text()).len();
    string.slice(quotes..string.range.len().saturating_sub(quotes))
}

/// A string with this value, in the quotes of `model` if those can hold it.
pub fn spelt_like(model: &str, value: &str) -> String {
    let quotes = quotes_of(model);
    let alike = format!("{quotes}{}{quotes}", escape(value, quotes));
    if has_value(&alike, value) { alike } else { format!("\"{}\"", escape(value, "\"")) }
}

/// A text with edits made in it. They are in order, and count from `offset`.
pub fn spliced(text: &str, offset: usize, edits: &[Splice]) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, new) in edits {
        result.push_str(&text[copied..(range.start - offset).max(copied)]);
        result.push_str(new);
        copied = copied.max(range.end - offset);
    }
    result + &text[copied..]
}

fn collect_strings<'a>(value: &'a toml::Spanned<DeValue>, strings: &mut Vec<(Range<usize>, &'a str)>) {
    match value.get_ref() {
        DeValue::String(text) => strings.push((value.span(), text)),
        DeValue::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        DeValue::Table(table) => table.values().for_each(|item| collect_strings(item, strings)),
        _ => {}
    }
}

/// The least change to a string's spelling that makes these edits in its value.
fn edit_string(value: &str, span: &Span, plain: &[Splice]) -> Vec<Splice> {
    let traced = trace(value, span);
    let offsets: Vec<_> = value.char_indices().map(|(offset, _)| offset).collect();
    let in_value = |position: usize| {
        let is_before = |&offset: &usize| traced.origin(offset..offset + 1).is_some_and(|at| at.range.start < position);
        offsets.get(offsets.partition_point(is_before)).copied().unwrap_or(value.len())
    };
    let moved: Vec<_> = plain.iter().map(|(at, text)| (in_value(at.start)..in_value(at.end), text.clone())).collect();
    let wanted = spliced(value, 0, &moved);
    let gives_wanted = |edits: &[Splice]| has_value(&spliced(span.text(), span.range.start, edits), &wanted);

    let quotes = quotes_of(span.text());
    let mut edits: Vec<_> = plain.iter().map(|(range, text)| (range.clone(), escape(text, quotes))).collect();
    if gives_wanted(&edits) {
        return edits;
    }
    let Range { start, end } = span.range;
    if quotes == "'" {
        // Three quotes hold line ends and single quotes.
        edits.insert(0, (start..start + 1, "'''".into()));
        edits.push((end - 1..end, "'''".into()));
        if gives_wanted(&edits) {
            return edits;
        }
    }
    let whole = match wanted.contains('\n') {
        true => format!("\"\"\"\n{}\"\"\"", escape(&wanted, "\"\"\"")),
        false => format!("\"{}\"", escape(&wanted, "\"")),
    };
    vec![(start..end, whole)]
}

fn quotes_of(spelling: &str) -> &'static str {
    ["'''", "\"\"\"", "'", "\""].into_iter().find(|quotes| spelling.starts_with(quotes)).unwrap_or("")
}

/// Text for the inside of these quotes. Single quotes have no escapes, and so cannot hold every text.
fn escape(text: &str, quotes: &str) -> String {
    if !quotes.starts_with('"') {
        return text.to_owned();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\t' if quotes.len() == 3 => escaped.push(character),
            '\n' | '\t' | '\r' | '\\' | '"' => escaped.extend(character.escape_default()),
            _ if character.is_control() => escaped.push_str(&format!("\\u{:04X}", u32::from(character))),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn has_value(spelling: &str, value: &str) -> bool {
    DeValue::parse(spelling).is_ok_and(|read| read.get_ref().as_str() == Some(value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::config::{self, At, Table};
    use crate::base::diagnostic::{Fix, TextEdit};
    use crate::base::source::Owner;

    const SPELLINGS: [&str; 4] =
        [r#"'a\b z'"#, r#""a\n\t\u00e9\\\"\U0001F600 z""#, "'''\na\n\\ 木z'''", "\"\"\"\na \\\n  \n b z\"\"\"\""];

    fn read(saved: &str) -> Traced {
        let source = Source::new("patch.toml", saved, Owner::User);
        let value = &config::parse::<Table<At<String>>>(&source).unwrap()["key"];
        let traced = trace(value, &value.span(&source));
        assert_eq!(&*traced, value.as_str());
        traced
    }

    #[test]
    fn every_spelling_of_a_string_is_traced() {
        for spelling in SPELLINGS {
            let saved = format!("key = {spelling}");
            let traced = read(&saved);
            let z = traced.find('z').unwrap();
            assert_eq!(traced.origin(z..z + 1).unwrap().range.start, saved.find('z').unwrap());
        }
    }

    #[test]
    fn any_text_goes_into_any_string_and_the_rest_of_the_file_stays() {
        let pieces = ["x", " ", "\n", "\t", "'", "'''", "\"", "\"\"\"", "\\", "#", "é", "\u{1}"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (bom, line_end) = (random.choice(["", "\u{feff}"]).unwrap(), random.choice(["\n", "\r\n"]).unwrap());
            let (head, tail) = (format!("{bom}# 木 '{line_end}key = "), format!(" # \"{line_end}other = 'o'"));
            let saved = format!("{head}{}{tail}", random.choice(SPELLINGS).unwrap().replace('\n', line_end));
            let value = read(&saved);
            let (at, old) = random.choice(value.char_indices().collect::<Vec<_>>()).unwrap();
            let end = at + old.len_utf8();
            let new: String = (0..random.usize(..4)).map(|_| random.choice(pieces).unwrap()).collect();
            let (fix, span) = (Fix::safe("write it"), value.origin(at..end).unwrap());
            let (fix, gone) = match random.u8(..3) {
                0 => (fix.insert_before(span, &new), at..at),
                1 => (fix.insert_after(span, &new), end..end),
                _ => (fix.replace(span, &new), at..end),
            };
            let fixed = TextEdit::apply(&fix.edits(), &saved);
            assert_eq!(&*read(&fixed), spliced(&value, 0, &[(gone, new)]), "{saved:?} became {fixed:?}");
            assert!(fixed.starts_with(&head) && fixed.ends_with(&tail), "{fixed:?}");
            assert_eq!(fixed.matches('\n').count(), fixed.matches(line_end).count(), "{fixed:?}");
        }
    }
}
