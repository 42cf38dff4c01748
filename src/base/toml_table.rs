//! Finds a table of a TOML file, and says how to change it with every other byte left as it is.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::diagnostic::{Change, Fix, Side};
use crate::base::source::{Source, Span};

/// A table as it is written: under a header, in braces, or by dotted keys.
pub struct WrittenTable {
    /// The header, the braces and all between them, or the key that implies the table. Empty for the file's own.
    span: Span,
    entries: Vec<Entry>,
}

struct Entry {
    name: String,
    key: Range<usize>,
    value: Range<usize>,
    inner: Inner,
}

enum Inner {
    Nothing,
    Table(WrittenTable),
    Tables(Vec<WrittenTable>),
}

impl WrittenTable {
    /// The whole of a file, if it is TOML.
    pub fn root(source: &Arc<Source>) -> Option<WrittenTable> {
        let table = DeTable::parse(&source.text).ok()?;
        Some(WrittenTable::read(table.get_ref(), source.span(0..0)))
    }

    /// The table that a key of this one holds.
    pub fn into_table(self, key: &str) -> Option<WrittenTable> {
        match self.entries.into_iter().find(|entry| entry.name == key)?.inner {
            Inner::Table(table) => Some(table),
            _ => None,
        }
    }

    /// The one of a key's list of tables that starts at this byte.
    pub fn into_item(self, key: &str, start: usize) -> Option<WrittenTable> {
        match self.entries.into_iter().find(|entry| entry.name == key)?.inner {
            Inner::Tables(tables) => tables.into_iter().find(|table| table.span.range.start == start),
            _ => None,
        }
    }

    /// Where a key and its value are written.
    pub fn get(&self, key: &str) -> Option<(Span, Span)> {
        let entry = self.entry(key)?;
        Some((self.span.source.span(entry.key.clone()), self.span.source.span(entry.value.clone())))
    }

    /// Where the value of the key at a span is written, in this table or in any below it.
    pub fn value_of(&self, key: &Span) -> Option<Span> {
        self.entries.iter().find_map(|entry| match &entry.inner {
            _ if entry.key == key.range => Some(self.span.source.span(entry.value.clone())),
            Inner::Table(table) => table.value_of(key),
            Inner::Tables(tables) => tables.iter().find_map(|table| table.value_of(key)),
            Inner::Nothing => None,
        })
    }

    /// The safe fix that [sets](Self::set) a key.
    pub fn fix_key(&self, key: &str, value: &str) -> Option<Fix> {
        Some(Fix::safe(format!("write `{key} = {value}`")).with(self.set(key, value)?))
    }

    /// Gives a key a value, which is spelt already.
    pub fn set(&self, key: &str, value: &str) -> Option<Change> {
        if let Some(entry) = self.entry(key) {
            return self.is_assigned(entry).then(|| self.change(entry.value.clone(), value.to_owned()));
        }
        let text = &self.span.source.text;
        let Some(last) =
            self.entries.iter().filter(|entry| self.is_assigned(entry)).max_by_key(|entry| entry.key.start)
        else {
            let Range { start, end } = self.span.range;
            return match self.span.text().bytes().next() {
                Some(b'{') => Some(self.insertion(start + 1, format!(" {key} = {value} "))),
                Some(b'[') => Some(self.insertion(line_end(text, end), format!("\n{key} = {value}"))),
                _ => None,
            };
        };
        // The new entry is spelt as the last one is, with its indentation and the dotted keys in front of its own.
        static LEAD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"[ \t]*(?:(?:[A-Za-z0-9_-]+|"[^"]*"|'[^']*')[ \t]*\.[ \t]*)*$"#).expect("it is valid")
        });
        let lead = LEAD.find(&text[line_start(text, last.key.start)..last.key.start])?.as_str();
        Some(match is_in_braces(&text[last.value.end..]) {
            true => self.insertion(last.value.end, format!(", {}{key} = {value}", lead.trim_start())),
            false => self.insertion(line_end(text, last.value.end), format!("\n{lead}{key} = {value}")),
        })
    }

    /// Gives a key a value in a table that this one holds, which is made if there is none.
    pub fn set_in(self, table: &str, key: &str, value: &str) -> Option<Change> {
        if self.entry(table).is_some() {
            return self.into_table(table)?.set(key, value);
        } else if !self.span.range.is_empty() {
            return self.set(table, &format!("{{ {key} = {value} }}"));
        }
        let (text, new) = (&self.span.source.text, format!("[{table}]\n{key} = {value}\n"));
        let lists = self.entries.iter().filter_map(|entry| match &entry.inner {
            Inner::Tables(tables) if !self.is_assigned(entry) => tables.first(),
            _ => None,
        });
        Some(match lists.min_by_key(|list| list.span.range.start) {
            Some(first) => self.insertion(first.start_with_comments(), new + "\n"),
            None if text.ends_with('\n') => self.insertion(text.len(), format!("\n{new}")),
            None => self.insertion(text.len(), format!("\n\n{new}")),
        })
    }

    /// Puts another table into the list that holds this one, ahead of it. The values are spelt already.
    pub fn insert_ahead(&self, entries: &[(&str, String)]) -> Change {
        let lines: Vec<_> = entries.iter().map(|(key, value)| format!("{key} = {value}")).collect();
        match self.span.text().starts_with('{') {
            true => self.insertion(self.span.range.start, format!("{{ {} }}, ", lines.join(", "))),
            false => {
                self.insertion(self.start_with_comments(), format!("{}\n{}\n\n", self.span.text(), lines.join("\n")))
            }
        }
    }

    /// Puts a copy of this table, with one key set, behind it in its list.
    pub fn repeat_with(&self, key: &str, value: &str) -> Option<Change> {
        let (text, start) = (&self.span.source.text, self.span.range.start);
        let is_inline = self.span.text().starts_with('{');
        let end = if is_inline { self.span.range.end } else { line_end(text, self.end()) };
        let change = self.set(key, value)?;
        let copy = [&text[start..change.range().start], &change.text, &text[change.range().end..end]].concat();
        Some(self.insertion(end, if is_inline { format!(", {copy}") } else { format!("\n\n{copy}") }))
    }

    fn read(table: &DeTable, span: Span) -> WrittenTable {
        let nested = |value: &Spanned<DeValue>| {
            Some(WrittenTable::read(value.get_ref().as_table()?, span.source.span(value.span())))
        };
        let entries = table.iter().map(|(key, value)| {
            let inner = match value.get_ref() {
                DeValue::Array(items) => Inner::Tables(items.iter().filter_map(nested).collect()),
                _ => nested(value).map_or(Inner::Nothing, Inner::Table),
            };
            Entry { name: key.get_ref().to_string(), key: key.span(), value: value.span(), inner }
        });
        WrittenTable { entries: entries.collect(), span }
    }

    fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == key)
    }

    /// Whether an entry is written `key = value`, and not as a header or a part of a dotted key.
    fn is_assigned(&self, entry: &Entry) -> bool {
        self.span.source.text[entry.key.end..].trim_start_matches([' ', '\t']).starts_with('=')
    }

    /// The byte after the last value.
    fn end(&self) -> usize {
        let ends = self.entries.iter().map(|entry| match &entry.inner {
            Inner::Table(table) => table.end(),
            _ => entry.value.end,
        });
        ends.fold(self.span.range.end, usize::max)
    }

    /// The start of the header's line, or of the comments right above it, unless those head the file.
    fn start_with_comments(&self) -> usize {
        let text = &self.span.source.text;
        let header = line_start(text, self.span.range.start);
        // A directive at the end of the string above also starts with `#`, and has its closing quotes behind it.
        let is_comment =
            |line: &&str| line.trim_start().starts_with('#') && !line.contains("'''") && !line.contains("\"\"\"");
        let comments: usize = text[..header].split_inclusive('\n').rev().take_while(is_comment).map(str::len).sum();
        if comments == header { header } else { header - comments }
    }

    fn insertion(&self, at: usize, text: String) -> Change {
        self.change(at..at, text)
    }

    fn change(&self, range: Range<usize>, text: String) -> Change {
        Change { place: self.span.source.span(range), side: Side::Instead, text }
    }
}

/// Whether the text that follows a value goes on with a table in braces.
fn is_in_braces(rest: &str) -> bool {
    let mut lines = rest.lines().map(str::trim_start);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).is_some_and(|line| line.starts_with([',', '}']))
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |end| end + 1)
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::diagnostic::TextEdit;
    use crate::base::source::Owner;

    fn changed(text: &str, change: impl Fn(WrittenTable) -> Option<Change>) -> String {
        let root = WrittenTable::root(&Source::new("patch.toml", text, Owner::User)).unwrap();
        let changed = TextEdit::apply(&TextEdit::spell(&change(root)), text);
        assert!(changed.parse::<toml::Table>().is_ok(), "{changed}");
        changed
    }

    #[test]
    fn a_key_joins_its_table_however_that_is_written() {
        let cases = [
            ("[defines] # a\n  A = 1 # b\n\n[x]", "[defines] # a\n  A = 1 # b\n  B = true\n\n[x]"),
            ("[defines] # a", "[defines] # a\nB = true"),
            ("[defines]\nB = false # a", "[defines]\nB = true # a"),
            ("defines = { A = 1 }", "defines = { A = 1, B = true }"),
            ("defines = {\n  A = 1 # a\n}", "defines = {\n  A = 1, B = true # a\n}"),
            ("defines = {}", "defines = { B = true }"),
            ("'defines' . A = 1\nx = 2", "'defines' . A = 1\n'defines' . B = true\nx = 2"),
            ("edit = [{ a = 1 }]", "edit = [{ a = 1 }]\n\n[defines]\nB = true\n"),
            ("x = 1\n# a\n[[edit]]\n", "x = 1\n[defines]\nB = true\n\n# a\n[[edit]]\n"),
            ("x = '''\n#endif'''\n[[edit]]", "x = '''\n#endif'''\n[defines]\nB = true\n\n[[edit]]"),
            ("# a\n[[edit]]\n", "# a\n[defines]\nB = true\n\n[[edit]]\n"),
        ];
        for (before, after) in cases {
            assert_eq!(changed(before, |root| root.set_in("defines", "B", "true")), after);
        }
    }

    #[test]
    fn a_table_of_a_list_gets_neighbours_of_its_own_kind() {
        let header = "[[edit]]\na = 1 # b\n[edit.c]\nd = 2\n\n[[edit]]";
        assert_eq!(
            changed(header, |root| root.into_item("edit", 0)?.repeat_with("v", "3")),
            "[[edit]]\na = 1 # b\n[edit.c]\nd = 2\n\n[[edit]]\na = 1 # b\nv = 3\n[edit.c]\nd = 2\n\n[[edit]]"
        );
        let inline = "edit = [{ v = 1 }]";
        assert_eq!(
            changed(inline, |root| root.into_item("edit", 8)?.repeat_with("v", "2")),
            "edit = [{ v = 1 }, { v = 2 }]"
        );
        let ahead = |root: WrittenTable| Some(root.into_item("edit", 8)?.insert_ahead(&[("v", "0".into())]));
        assert_eq!(changed(inline, ahead), "edit = [{ v = 0 }, { v = 1 }]");
    }
}
