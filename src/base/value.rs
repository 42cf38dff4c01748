//! A value as a TOML file has it: a uniform's default, or a property in a scene.

use serde::{Deserialize, Deserializer};

use crate::base::config::{At, Shape, Table};
use crate::base::variant::Setting;

/// Any TOML value, with the place of each of its parts.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Bare(Setting),
    List(Vec<At<Value>>),
    Table(Table<At<Value>>),
}

impl Value {
    /// A number, or lists of them flattened. A bool is 0 or 1.
    pub fn numbers(&self) -> Option<Vec<f64>> {
        match self {
            Value::Bare(Setting::Bool(flag)) => Some(vec![f64::from(*flag)]),
            Value::Bare(Setting::Int(number)) => Some(vec![*number as f64]),
            Value::Bare(Setting::Float(number)) => Some(vec![*number]),
            Value::List(values) => Some(values.iter().map(|item| item.numbers()).collect::<Option<Vec<_>>>()?.concat()),
            _ => None,
        }
    }

    /// The text of a colour that is written `#rrggbb` or `#rgb`.
    pub fn color(&self) -> Option<&str> {
        let Value::Bare(Setting::Text(text)) = self else { return None };
        let digits = text.strip_prefix('#')?;
        (matches!(digits.len(), 3 | 6) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(text)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Shape::deserialize(deserializer)? {
            Shape::Bare(setting) => Value::Bare(setting),
            Shape::List(values) => Value::List(values),
            Shape::Table(table) => Value::Table(table),
        })
    }
}
