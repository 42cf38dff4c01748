//! Turns the strings of a patch file into traced text, with `${name}` replaced.

use std::sync::{Arc, LazyLock};

use regex::Regex;
use serde::Deserialize;

use crate::base::config::{At, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::base::toml_string;
use crate::base::traced::Traced;
use crate::base::variant::Setting;
use crate::glsl::lex;

/// A parameter's value. A list stands for its items with commas between, as in `vec3( ${wind} )`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a boolean, a number, a string or a list of them")]
pub enum ParamValue {
    One(Setting),
    Many(Vec<Setting>),
}

/// The parameters of one patch, as GLSL.
pub struct Params(indexmap::IndexMap<String, String>);

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{ *([A-Za-z_][0-9A-Za-z_-]*) *\}").unwrap());

impl Params {
    /// `own` is the patch's table, and `overrides` the material's.
    pub fn new(
        own: (&Table<At<ParamValue>>, &Arc<Source>),
        overrides: (&Table<At<ParamValue>>, &Arc<Source>),
    ) -> Result<Params> {
        let mut params = indexmap::IndexMap::new();
        for (name, default) in own.0 {
            let (value, source) = overrides.0.get(name).map_or((default, own.1), |value| (value, overrides.1));
            // `speed = 3` in the project must not turn a float of the patch into an int.
            let is_float = default.items().iter().any(|item| matches!(item, Setting::Float(_)));
            let spell = |item: &Setting| match *item {
                Setting::Int(number) if is_float => Ok(Setting::Float(number as f64).to_string()),
                Setting::Float(number) if !number.is_finite() => {
                    Err(format!("GLSL has no way to write `{number}`, the value of `{name}`"))
                }
                _ => Ok(item.to_string()),
            };
            let items = value.items().iter().map(spell).collect::<Result<Vec<_>, _>>();
            let items = items.map_err(|message| Diagnostic::new(Code::Config, message).at(value.span(source)))?;
            params.insert(name.to_string(), items.join(", "));
        }
        Ok(Params(params))
    }

    /// A TOML string at `span`, whose value is `text`.
    pub fn string(&self, text: &str, span: &Span) -> Result<Traced> {
        self.substitute(&toml_string::trace(text, span))
    }

    pub fn substitute(&self, text: &Traced) -> Result<Traced> {
        let (mut result, mut copied) = (Traced::default(), 0);
        let mut tokens = lex(text).peekable();
        for found in REFERENCE.captures_iter(text) {
            let (range, name) = (found.get_match().range(), &found[1]);
            let origin = text.origin(range.clone()).expect("a match is not empty");
            let Some(value) = self.0.get(name) else {
                while tokens.next_if(|token| token.range.end <= range.start).is_some() {}
                if tokens.peek().is_none_or(|token| !token.range.contains(&range.start)) {
                    continue; // In a comment, it is only text.
                }
                let fault = Diagnostic::new(Code::Config, format!("this patch has no parameter `{name}`")).at(origin);
                let fault = fault.did_you_mean(name, self.0.keys().map(String::as_str));
                return Err(fault.or_help(format!("give it a value under `[params]`, as in `{name} = 1.0`")).into());
            };
            result.push_part(text, copied..range.start);
            // `a-${b}` must not become a decrement when `b` is negative.
            let gap = if result.ends_with('-') && value.starts_with('-') { " " } else { "" };
            result.push_for(&format!("{gap}{value}"), &origin);
            copied = range.end;
            if result.len() > limits::TEXT_SIZE {
                let message = format!("parameters make this larger than the limit of {} MiB", limits::TEXT_SIZE >> 20);
                return Err(Diagnostic::new(Code::Limit, message).at(origin).into());
            }
        }
        result.push_part(text, copied..text.len());
        Ok(result)
    }
}

impl ParamValue {
    pub(super) fn items(&self) -> &[Setting] {
        match self {
            ParamValue::One(item) => std::slice::from_ref(item),
            ParamValue::Many(items) => items,
        }
    }
}
