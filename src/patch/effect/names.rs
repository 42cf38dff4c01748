//! The names that an effect's own are given in a shader, where they meet the library's and other effects'.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use xxhash_rust::xxh3::xxh3_64;

use super::whole::GENERATED;
use crate::base::diagnostic::Diagnostic;
use crate::patch::include;

/// three.js puts numbers in place of words such as `NUM_DIR_LIGHTS`, even inside a longer name. These break them up.
const COUNTS: [(&str, &str); 2] = [("NUM_", "NUM0x_"), ("UNION_", "UNION0x_")];

/// What stands in front of a private name.
#[derive(Clone, Debug, PartialEq)]
pub struct Prefix(String);

impl Prefix {
    /// For what the effects of one material share. `name` tells the material from any other that an app may
    /// stack with it.
    pub fn of_material(name: &str) -> Prefix {
        Prefix(format!("fx{:06x}", xxh3_64(name.as_bytes()) & 0xff_ffff))
    }

    /// For what belongs to one effect of the material, counted from 1.
    pub fn of_effect(&self, number: usize) -> Prefix {
        Prefix(format!("{}e{number}", self.0))
    }

    pub fn private(&self, name: &str) -> String {
        // GLSL reserves names with two underscores in a row.
        let gap = if name.starts_with('_') { "_0" } else { "_" };
        let name = COUNTS.iter().fold(name.to_owned(), |name, (count, broken)| name.replace(count, broken));
        format!("{}{gap}{name}", self.0)
    }

    /// For a name that we make up, which no private name can equal.
    pub fn glue(&self, name: &str) -> String {
        format!("{}_1{name}", self.0)
    }
}

/// A message with each name as the user wrote it.
pub fn unmask(message: &str) -> String {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\b)fx[0-9a-f]{6}(?:e[0-9]+)?_[0-9]?").unwrap());
    // The varying `sg_vUv` carries the field `uv`.
    static INPUT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u:\b)sg_v([A-Z])").unwrap());
    let unprefixed: Cow<str> = PREFIX.replace_all(message, "");
    let unprefixed = INPUT.replace_all(&unprefixed, |found: &regex::Captures| found[1].to_lowercase());
    let message = include::unmask(&unprefixed).into_owned();
    COUNTS.iter().fold(message, |message, (count, broken)| message.replace(broken, count))
}

/// A diagnostic about an assembled shader, with no name and no line that we made up.
pub fn unmasked(mut diagnostic: Diagnostic) -> Diagnostic {
    diagnostic.labels.retain(|(span, _)| span.source.path.as_os_str() != GENERATED);
    let labels = diagnostic.labels.iter_mut().map(|(_, text)| text);
    let texts = labels.chain(&mut diagnostic.notes).chain(&mut diagnostic.help).chain([&mut diagnostic.message]);
    let fixes = diagnostic
        .fixes
        .iter_mut()
        .flat_map(|fix| fix.changes.iter_mut().map(|change| &mut change.text).chain([&mut fix.title]));
    for text in texts.chain(fixes) {
        *text = unmask(text);
    }
    diagnostic
}
