//! The runtime's scripts are modules of their own, so that they can be linted and typed. An emitted module joins them.

use std::sync::LazyLock;

use regex::Regex;

/// The text of one script. Its imports are on one line each, and its names are unique among all scripts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Script(pub &'static str);

impl Script {
    /// The names that it imports from three.js.
    pub(super) fn imports(self) -> impl Iterator<Item = &'static str> {
        let lists = self.0.lines().filter_map(|line| line.strip_prefix("import { ")?.split_once(" } from 'three"));
        lists.flat_map(|(names, _)| names.split(", "))
    }

    /// The script as a part of one module, with no imports, exports or JSDoc.
    pub(super) fn body(self) -> String {
        static SURPLUS: LazyLock<Regex> = LazyLock::new(|| {
            let on_own_lines = r"^ */\*\*(?:[^*]|\*[^/])*\*/\n";
            Regex::new(&format!(r"(?m)^import .*\n|^export |^/\* global .*\n|{on_own_lines}|/\*\*.*?\*/ ")).unwrap()
        });
        static GAPS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n{3,}").unwrap());
        let text = self.0.replace("\r\n", "\n");
        GAPS.replace_all(SURPLUS.replace_all(&text, "").trim_start(), "\n\n").into_owned()
    }
}
