//! The keys and values of TOML that may be half written, each with the path of keys that leads to it.
//!
//! The real parser gives nothing for a text with an open string, which is what an editor mostly has.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    /// The keys above a key, or those of a value. Lists add none.
    pub path: Vec<String>,
    /// Without quotes.
    pub range: Range<usize>,
    pub is_key: bool,
    /// Empty for a bare word.
    pub quotes: &'static str,
    pub is_closed: bool,
}

/// Every token. If `cursor` is between tokens, an empty one stands there, of the kind that would come next.
pub fn scan(text: &str, cursor: Option<usize>) -> Vec<Token> {
    let mut scanner = Scanner { text, ..Scanner::default() };
    while scanner.at <= text.len() {
        let rest = &text[scanner.at..];
        let follows_word = scanner.tokens.last().is_some_and(|last| last.range.end == scanner.at);
        if cursor == Some(scanner.at) && !follows_word && !rest.starts_with(is_bare) {
            let path = scanner.path();
            let range = scanner.at..scanner.at;
            scanner.tokens.push(Token { path, range, is_key: !scanner.is_in_value, quotes: "", is_closed: true });
        }
        let Some(first) = rest.chars().next() else { break };
        scanner.take(first, rest);
    }
    scanner.tokens
}

/// The text of the first value at a path.
pub fn value_at<'a>(text: &'a str, path: &[&str]) -> Option<&'a str> {
    let token = scan(text, None).into_iter().find(|token| !token.is_key && token.path == path)?;
    Some(&text[token.range])
}

/// An editor sends every TOML file. One is ours if it has an edit with a stage, or names the schema of a patch.
pub fn looks_like_patch(text: &str) -> bool {
    let names_schema = text.lines().next().is_some_and(|line| line.ends_with("shadergraft/patch.schema.json"));
    names_schema || value_at(text, &["edit", "stage"]).is_some()
}

#[derive(Default)]
struct Scanner<'a> {
    text: &'a str,
    at: usize,
    tokens: Vec<Token>,
    /// The keys of the last `[header]`.
    header: Vec<String>,
    /// The open lists and inline tables: the path of each, and whether it is a list.
    open: Vec<(Vec<String>, bool)>,
    /// The parts of the dotted key that is being read, or whose value is.
    key: Vec<String>,
    is_in_header: bool,
    is_in_value: bool,
}

impl Scanner<'_> {
    fn take(&mut self, first: char, rest: &str) {
        let mut length = first.len_utf8();
        match first {
            '#' => length = rest.find('\n').unwrap_or(rest.len()) + usize::from(!rest.contains('\n')),
            '"' | '\'' => length = self.take_string(rest),
            _ if is_bare(first) => {
                length = rest.find(|next| !is_bare(next)).unwrap_or(rest.len());
                self.push(self.at..self.at + length, "", true);
            }
            '[' if self.starts_header(rest) => {
                (self.header, self.open, self.key) = Default::default();
                (self.is_in_header, self.is_in_value) = (true, false);
            }
            '[' | '{' if self.is_in_value => {
                self.open.push((self.path(), first == '['));
                self.next_item();
            }
            ']' | '\n' if self.is_in_header => {
                self.header = std::mem::take(&mut self.key);
                self.is_in_header = false;
            }
            ']' | '}' => {
                self.open.pop();
                self.next_item();
            }
            ',' | '\n' => self.next_item(),
            '=' => self.is_in_value = true,
            _ => {}
        }
        self.at += length;
    }

    /// A bracket and a letter at the start of a line also end whatever was left open above.
    fn starts_header(&self, rest: &str) -> bool {
        let is_first_on_line = self.at == 0 || self.text[..self.at].ends_with('\n');
        let has_name = rest.strip_prefix("[[").unwrap_or(&rest[1..]).starts_with(char::is_alphabetic);
        (self.open.is_empty() && !self.is_in_value) || (is_first_on_line && has_name)
    }

    /// Gives the length with the quotes. A string on one line ends with the line, closed or not.
    fn take_string(&mut self, rest: &str) -> usize {
        let quotes =
            ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quotes| rest.starts_with(quotes)).unwrap_or_default();
        let bytes = rest.as_bytes();
        let mut end = quotes.len();
        while end < bytes.len() && !bytes[end..].starts_with(quotes.as_bytes()) {
            match bytes[end..] {
                [b'\n', ..] if quotes.len() == 1 => break,
                [b'\\', b'"' | b'\\', ..] if quotes.starts_with('"') => end += 2,
                _ => end += 1,
            }
        }
        let is_closed = bytes[end..].starts_with(quotes.as_bytes());
        self.push(self.at + quotes.len()..self.at + end, quotes, is_closed);
        if is_closed { end + quotes.len() } else { end }
    }

    fn push(&mut self, range: Range<usize>, quotes: &'static str, is_closed: bool) {
        self.tokens.push(Token {
            path: self.path(),
            range: range.clone(),
            is_key: !self.is_in_value,
            quotes,
            is_closed,
        });
        if !self.is_in_value && self.key.len() < MOST_KEYS {
            self.key.push(self.text[range].to_owned());
        }
    }

    fn next_item(&mut self) {
        self.key.clear();
        self.is_in_value = self.open.last().is_some_and(|(_, is_list)| *is_list);
    }

    fn path(&self) -> Vec<String> {
        let above = self.open.last().map_or(&self.header, |(path, _)| path);
        above.iter().chain(&self.key).take(MOST_KEYS).cloned().collect()
    }
}

/// No path that means anything is longer, and a text that is not TOML would make them as long as its lines.
const MOST_KEYS: usize = 16;

fn is_bare(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The path at `|`, with `=` behind it in a value.
    fn at_cursor(marked: &str) -> Option<String> {
        let (cursor, text) = (marked.find('|').unwrap(), marked.replace('|', ""));
        let tokens = scan(&text, Some(cursor));
        let token = tokens.iter().find(|token| (token.range.start..=token.range.end).contains(&cursor))?;
        Some(token.path.join(".") + if token.is_key { "" } else { "=" })
    }

    #[test]
    fn a_path_is_found_however_its_tables_are_written() {
        let cases = [
            ("[[edit]]\nafter = \"a \\\" |", "edit.after="),
            ("edit = [{ stage = 'x', chunk = ['a', '|'] }]", "edit.chunk="),
            ("edit = [{ stage = 'x' }, { ch| }]", "edit"),
            ("a = 'open\n[materials.\"m.n\"]\nvariants = { map = [true], | }", "materials.m.n.variants"),
            ("a = [1,\n[materials.m.var|", "materials.m"),
            ("materials.m.variants.side = |", "materials.m.variants.side="),
            ("[[edit]]\nafter = '''\n[x]\n'''\n|", "edit"),
        ];
        for (text, path) in cases {
            assert_eq!(at_cursor(text).as_deref(), Some(path), "{text}");
        }
        assert_eq!(at_cursor("a = 1 # b|"), None);
        assert_eq!(at_cursor(&format!("a = {}|", "[".repeat(100_000))).as_deref(), Some("a="));
    }
}
