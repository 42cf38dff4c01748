//! Writes JavaScript expressions. The user's text gets into a module through here alone, and stays text.

use std::fmt::Write;

/// How long an object or an array may be on one line.
const LINE: usize = 80;

/// An expression, laid out when it is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    Raw(String),
    /// A string of GLSL, whose parts may be shared with other such strings.
    Glsl(String),
    Sum(Vec<Code>),
    Array(Vec<Code>),
    Object(Vec<(String, Code)>),
    /// An expression between two pieces of raw code.
    Around(String, Box<Code>, &'static str),
}

impl Code {
    pub fn raw(code: impl ToString) -> Code {
        Code::Raw(code.to_string())
    }

    /// A string, which is a template literal if it has several lines.
    pub fn text(text: &str) -> Code {
        Code::Raw(if text.contains('\n') { escape(text, '`') } else { quote(text) })
    }

    pub fn object<K: ToString>(entries: impl IntoIterator<Item = (K, Code)>) -> Code {
        Code::Object(entries.into_iter().map(|(key, value)| (key.to_string(), value)).collect())
    }

    pub fn array(items: impl IntoIterator<Item = Code>) -> Code {
        Code::Array(items.into_iter().collect())
    }

    pub fn number(value: f64) -> Code {
        Code::Raw(format!("{value:?}").trim_end_matches(".0").replace("inf", "Infinity"))
    }

    /// A function that makes a new value on each call.
    pub fn thunk(value: Code) -> Code {
        if let Code::Object(_) = value {
            Code::around("() => (", value, ")")
        } else {
            Code::around("() => ", value, "")
        }
    }

    pub fn around(before: impl ToString, inside: Code, after: &'static str) -> Code {
        Code::Around(before.to_string(), Box::new(inside), after)
    }

    /// The code, for a place that is indented by `depth` levels.
    pub fn write(&self, depth: usize) -> String {
        let (open, close, gap, items): (_, _, _, Vec<_>) = match self {
            Code::Raw(code) => return code.clone(),
            Code::Glsl(glsl) => return Code::text(glsl).write(depth),
            Code::Sum(terms) => return terms.iter().map(|term| term.write(depth)).collect::<Vec<_>>().join(" + "),
            Code::Around(before, inside, after) => return format!("{before}{}{after}", inside.write(depth)),
            Code::Array(items) => ('[', ']', "", items.iter().map(|item| item.write(depth + 1)).collect()),
            Code::Object(entries) => {
                let entry = |(name, value): &(String, Code)| format!("{}: {}", key(name), value.write(depth + 1));
                ('{', '}', if entries.is_empty() { "" } else { " " }, entries.iter().map(entry).collect())
            }
        };
        let line = items.join(", ");
        if line.len() <= LINE && !line.contains('\n') {
            return format!("{open}{gap}{line}{gap}{close}");
        }
        let indent = "  ".repeat(depth);
        let lines: String = items.iter().flat_map(|item| ["  ", &indent, item, ",\n"]).collect();
        format!("{open}\n{lines}{indent}{close}")
    }
}

/// A string literal on one line, which is also safe in a `//` comment.
pub fn quote(text: &str) -> String {
    escape(text, '\'')
}

fn key(name: &str) -> String {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    match name {
        // Written plainly, this would set the object's prototype.
        "__proto__" => format!("[{}]", quote(name)),
        _ if is_word && name.starts_with(|first: char| !first.is_ascii_digit()) => name.to_owned(),
        _ => quote(name),
    }
}

fn escape(text: &str, quote: char) -> String {
    let mut literal = String::from(quote);
    for c in text.chars() {
        match c {
            '\n' | '\t' if quote == '`' => literal.push(c),
            '\n' => literal.push_str("\\n"),
            '\t' => literal.push_str("\\t"),
            '{' if quote == '`' && literal.ends_with('$') => literal.push_str("\\{"),
            // `</script>` and `<!--` mean something to a page that has the module inline.
            '/' | '!' if literal.ends_with('<') => literal.extend(['\\', c]),
            _ if c == quote || c == '\\' => literal.extend(['\\', c]),
            _ if c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') => {
                write!(literal, "\\u{:04x}", u32::from(c)).expect("a string takes any text");
            }
            _ => literal.push(c),
        }
    }
    literal + quote.encode_utf8(&mut [0; 4])
}
