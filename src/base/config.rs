//! Reads TOML files into types whose values remember where they were written.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::diagnostic::{Code, Diagnostic, Fix, Result};
use crate::base::source::{Source, Span};
use crate::base::suggest::{listed, pasted, retyped};

/// Parses a whole file. With `deny_unknown_fields`, an unknown key is an error that suggests the nearest.
pub fn parse<T: DeserializeOwned>(source: &Arc<Source>) -> Result<T> {
    toml::from_str(&source.text).map_err(|error| {
        let span = source.span(error.span().unwrap_or(0..0));
        explain(error.message(), &span).at(span).into()
    })
}

/// Puts serde's words into those of a person who edits TOML. The `toml` crate keeps only the words of serde's errors,
/// so this is the one place that reads a message.
fn explain(message: &str, span: &Span) -> Diagnostic {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let unknown = [("unknown field", "key"), ("unknown variant", "value")];
    if let Some((_, noun)) = unknown.into_iter().find(|(words, _)| message.starts_with(words)) {
        let name = quoted.next().unwrap_or_default();
        let fault = Diagnostic::new(Code::Config, format!("unknown {noun} `{name}`"));
        return fault.did_you_mean(name, quoted.clone()).or_help(format!("the {noun}s here are {}", listed(quoted)));
    }
    if message.contains("recursion") {
        return Diagnostic::new(Code::Limit, "lists and tables are nested deeper than the limit of 80");
    }
    let words =
        [("missing field", "missing key"), ("type: map", "type: table"), ("sequence", "list"), ("a map", "a table")];
    let ours = words.into_iter().fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours));
    let fault = match ours.split_once("expected struct ") {
        Some((start, _)) => Diagnostic::new(Code::Config, format!("{start}expected a table")),
        None => Diagnostic::new(Code::Config, ours),
    };

    let line_start = span.source.text[..span.range.start].rfind('\n').map_or(0, |end| end + 1);
    let line = span.source.span(line_start..span.source.text.len()).first_line();
    // What follows the fault on its line may be a comment.
    let up_to_fault = span.source.span(line_start..line.range.end.min(span.range.end + 1));
    if let Some(help) = pasted(up_to_fault.text()) {
        let code = line.slice(0..line.text().find('#').unwrap_or(line.range.len()));
        // A string in plain quotes may hold such characters on purpose.
        return fault.help(help).fix(retyped(&code).safe_if(!code.text().contains(['"', '\''])));
    }
    if message.ends_with("map, expected a sequence")
        && line.text().starts_with('[')
        && let Some(close) = line.text().find(']')
    {
        let header = line.slice(0..close + 1);
        let doubled = format!("[{}]", header.text());
        let fault = fault.help(format!("there can be several of these, so write `{doubled}`"));
        return fault.fix(Fix::writing(&doubled, &[header]));
    }
    fault
}

/// A value or key, and the bytes that spell it. Compares and hashes as the value alone.
///
/// serde cannot carry the place through `untagged` or `flatten`: use [`List`] and [`Either`] there.
#[derive(Clone, Debug, Default)]
pub struct At<T> {
    pub value: T,
    pub range: Range<usize>,
}

impl<T> At<T> {
    pub fn span(&self, source: &Arc<Source>) -> Span {
        source.span(self.range.clone())
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: PartialEq> PartialEq for At<T> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl<T: Eq> Eq for At<T> {}

impl<T: std::hash::Hash> std::hash::Hash for At<T> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.value.hash(state);
    }
}

impl std::borrow::Borrow<str> for At<String> {
    fn borrow(&self) -> &str {
        &self.value
    }
}

impl<T: fmt::Display> fmt::Display for At<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.value.fmt(f)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = toml::Spanned::<T>::deserialize(deserializer)?;
        Ok(At { range: spanned.span(), value: spanned.into_inner() })
    }
}

/// A table whose keys the user chooses, in the order written. Look a key up with a `&str`.
pub type Table<T> = indexmap::IndexMap<At<String>, T>;

/// A list that is not empty. A bare value is a list of one.
#[derive(Clone, Debug)]
pub struct List<T>(pub Vec<At<T>>);

impl<T> Deref for List<T> {
    type Target = [At<T>];

    fn deref(&self) -> &[At<T>] {
        &self.0
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let At { value, range } = At::<Shape<T, Vec<At<T>>, T>>::deserialize(deserializer)?;
        match value {
            Shape::Bare(value) | Shape::Table(value) => Ok(List(vec![At { value, range }])),
            Shape::List(values) if values.is_empty() => Err(de::Error::custom("this list cannot be empty")),
            Shape::List(values) => Ok(List(values)),
        }
    }
}

/// A value with a short spelling and a long one, which is a table.
#[derive(Clone, Debug)]
pub enum Either<S, T> {
    Short(S),
    Table(T),
}

impl<'de, S: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Either<S, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Shape::<S, S, T>::deserialize(deserializer)? {
            Shape::Bare(value) | Shape::List(value) => Either::Short(value),
            Shape::Table(table) => Either::Table(table),
        })
    }
}

/// A value whose type depends on its shape. Unlike `untagged`, this keeps places and precise errors.
#[derive(Clone, Debug)]
pub enum Shape<B, L, T> {
    Bare(B),
    List(L),
    Table(T),
}

impl<'de, B: Deserialize<'de>, L: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for Shape<B, L, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor(PhantomData))
    }
}

struct ShapeVisitor<S>(PhantomData<S>);

macro_rules! visit_bare {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Self::Value, E> {
            B::deserialize(value.into_deserializer()).map(Shape::Bare)
        }
    )*};
}

impl<'de, B: Deserialize<'de>, L: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de> for ShapeVisitor<Shape<B, L, T>> {
    type Value = Shape<B, L, T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value, a list or a table")
    }

    visit_bare!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        L::deserialize(de::value::SeqAccessDeserializer::new(list)).map(Shape::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(Shape::Table)
    }
}
