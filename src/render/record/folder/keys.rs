//! Reads a table of properties, and refuses the keys that nothing asked for.

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::library::folder::Folder;
use crate::render::scene::{Color, Properties, Property};

/// Each getter takes the value that a missing key has.
pub struct Keys<'a> {
    properties: &'a Properties,
    known: Vec<&'a str>,
}

impl<'a> Keys<'a> {
    pub fn new(properties: &'a Properties) -> Self {
        Keys { properties, known: Vec::new() }
    }

    pub fn get(&mut self, key: &'a str) -> Option<&'a Property> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        self.properties.get(key)
    }

    pub fn flag(&mut self, key: &'a str, default: bool) -> Result<bool> {
        self.get(key).map_or(Ok(default), Property::flag)
    }

    pub fn number(&mut self, key: &'a str, default: f64) -> Result<f64> {
        self.get(key).map_or(Ok(default), Property::number)
    }

    pub fn pair(&mut self, key: &'a str, default: [f64; 2]) -> Result<[f64; 2]> {
        self.get(key).map_or(Ok(default), Property::numbers)
    }

    /// A colour in linear light.
    pub fn color(&mut self, key: &'a str, default: Color) -> Result<[f64; 3]> {
        Ok(self.get(key).map_or(Ok(default), Property::color)?.linear())
    }

    /// The meaning of a constant. The first choice is the default.
    pub fn choice<T: Copy>(&mut self, key: &'a str, choices: &[(&str, T)]) -> Result<T> {
        self.get(key).map_or(Ok(choices[0].1), |property| property.choice(choices))
    }

    /// Fails at the first key that was never asked for. `owner` is what has the properties.
    pub fn finish(self, owner: &str, folder: &Folder) -> Result<()> {
        let Some((key, property)) = self.properties.iter().find(|(key, _)| !self.known.contains(&key.as_str())) else {
            return Ok(());
        };
        let message = format!("`{key}` is not a property of {owner} in {}", folder.name);
        let fault = Diagnostic::new(Code::Config, message).at(property.key.clone());
        Err(folder.help_with(fault, key, self.known.iter().copied()).into())
    }
}
