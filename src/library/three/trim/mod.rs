//! three.js without the functions that no question calls.
//!
//! The engine compiles all that it loads, which is most of the time of a small check, and questions run about a
//! fifth of three.js. `unused.txt` names the rest. Each gives way to a stand-in of `js/host.js` that reports any use of
//! it, so a wrong entry costs a second load, in [`super::engines`], and never changes an answer.

mod outline;
mod scan;
#[cfg(test)]
mod tests;

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use self::outline::{Outline, Piece};
use super::package::Package;
use super::sandbox::Modules;
use crate::base::diagnostic::Result;

/// Each as its owner and its name. A class or a function at the top of a module has no name, and is its own owner.
static UNUSED: LazyLock<FxHashSet<(&str, &str)>> = LazyLock::new(|| {
    let mut unused = FxHashSet::default();
    for line in include_str!("unused.txt").lines().filter(|line| !line.starts_with('#')) {
        let (owner, names) = line.split_once(' ').unwrap_or((line, ""));
        unused.extend(names.split(' ').map(|name| (owner, name)));
    }
    unused
});

/// A package whose own modules are served trimmed.
pub struct Trimmed(pub Arc<Package>);

impl Modules for Trimmed {
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
        self.0.resolve(importer, specifier)
    }

    fn load(&self, name: &str) -> Result<Vec<u8>> {
        let whole = self.0.load(name)?;
        match std::str::from_utf8(&whole) {
            Ok(source) if Package::is_three(name) => Ok(trim(source, &UNUSED).into()),
            _ => Ok(whole),
        }
    }
}

fn trim(source: &str, unused: &FxHashSet<(&str, &str)>) -> String {
    let (mut trimmed, mut copied) = (String::with_capacity(source.len() / 2), 0);
    let mut outline = Outline::of(source);
    while let Some(piece) = outline.next() {
        let (cut, stand_in) = match piece {
            Piece::Comment(range) => (range, [" ", "", ""]),
            Piece::Function(function) if unused.contains(&(function.owner, function.name)) => {
                let Some(end) = outline.skip_body(&function) else { continue };
                if function.is_class {
                    (function.head.start..end, ["let ", function.owner, " = trimmedClass();"])
                } else {
                    (function.head.end..end, ["throw trimmedAway();}", "", ""])
                }
            }
            Piece::Function(_) => continue,
        };
        // A head may share its line with the end of a comment.
        let Some(kept) = source.get(copied..cut.start) else { continue };
        trimmed += kept;
        trimmed.extend(stand_in);
        copied = cut.end;
    }
    if !outline.is_finished() {
        return source.to_owned();
    }
    trimmed + &source[copied..]
}
