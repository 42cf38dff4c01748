//! A material's `variants` table, and the product of its lists.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::config::{List, Shape, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::base::variant::{Setting, Variant};

/// As written: each key has a value or a list, but for `defines`, which is a table of those.
pub type VariantsFile = Table<Shape<Setting, Vec<Setting>, Table<List<Setting>>>>;

/// The values of each key, under the name that [`Variant::set`] takes.
#[derive(Clone, Debug, Default)]
pub struct Variants {
    axes: IndexMap<String, Axis>,
}

#[derive(Clone, Debug)]
struct Axis {
    key: Span,
    values: Vec<Setting>,
}

impl Variants {
    pub fn new(file: &VariantsFile, source: &Arc<Source>) -> Result<Variants> {
        let mut variants = Variants::default();
        for (key, values) in file {
            let span = key.span(source);
            match (key.as_str(), values) {
                ("defines", Shape::Table(defines)) => {
                    for (name, values) in defines {
                        crate::patch::check_name(name, source)?;
                        let values = values.iter().map(|value| &value.value);
                        variants.add(format!("defines.{name}"), name.span(source), values)?;
                    }
                }
                ("defines", _) => {
                    return Err(fault("`defines` must be a table, such as `{ WIND = [false, true] }`", span));
                }
                (_, Shape::Table(_)) => return Err(fault(&format!("`{key}` takes a value or a list of values"), span)),
                (_, Shape::Bare(value)) => variants.add(key.to_string(), span, [value])?,
                (_, Shape::List(values)) => variants.add(key.to_string(), span, values)?,
            }
        }
        Ok(variants)
    }

    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    /// Every combination. The last key varies fastest.
    pub fn product(&self) -> Vec<Variant> {
        self.axes.iter().fold(vec![Variant::default()], |variants, (name, axis)| {
            let with = |variant: &Variant, value: &Setting| {
                let mut variant = variant.clone();
                variant.set(name, value.clone());
                variant
            };
            variants.iter().flat_map(|variant| axis.values.iter().map(move |value| with(variant, value))).collect()
        })
    }

    /// Where a key was written, if it is listed.
    pub fn key(&self, name: &str) -> Option<&Span> {
        self.axes.get(name).map(|axis| &axis.key)
    }

    fn add<'a>(&mut self, name: String, key: Span, values: impl IntoIterator<Item = &'a Setting>) -> Result<()> {
        let values: indexmap::IndexSet<_> = values.into_iter().cloned().collect();
        if values.is_empty() {
            return Err(fault("an empty list leaves the material with no variant", key));
        }
        let count = self.axes.values().map(|axis| axis.values.len()).product::<usize>() * values.len();
        if count > limits::VARIANTS {
            let message = format!("these lists make more than the limit of {} variants", limits::VARIANTS);
            let help = "list only the variants that you ship; `check --sweep` tries the other features";
            return Err(Diagnostic::new(Code::Limit, message).at(key).help(help).into());
        }
        self.axes.insert(name, Axis { key, values: values.into_iter().collect() });
        Ok(())
    }
}

fn fault(message: &str, span: Span) -> crate::Error {
    Diagnostic::new(Code::Config, message).at(span).into()
}
