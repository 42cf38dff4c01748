//! A unified diff whose hunks name their chunk.

use std::fmt;

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, DiffOp, DiffTag};

use super::Listing;

const CONTEXT_LINES: usize = 3;

/// The differences between two listings. It displays with terminal colours.
pub struct FileDiff {
    /// A remark to print first.
    heading: Option<String>,
    names: [String; 2],
    hunks: Vec<Hunk>,
}

struct Hunk {
    header: String,
    lines: Vec<(char, String)>,
}

impl FileDiff {
    /// `None` if the two are the same.
    pub fn new((old_name, old): (String, &Listing), (new_name, new): (String, &Listing)) -> Option<FileDiff> {
        fn texts(listing: &Listing) -> Vec<&str> {
            listing.lines.iter().map(|line| line.text.as_str()).collect()
        }
        let changes = similar::capture_diff_slices(Algorithm::Patience, &texts(old), &texts(new));
        let groups = similar::group_diff_ops(changes, CONTEXT_LINES);
        let hunks: Vec<_> = groups.iter().map(|changes| Hunk::new(changes, old, new)).collect();
        (!hunks.is_empty()).then_some(FileDiff { heading: None, names: [old_name, new_name], hunks })
    }

    pub fn with_heading(self, heading: String) -> FileDiff {
        FileDiff { heading: Some(heading), ..self }
    }
}

impl Hunk {
    fn new(changes: &[DiffOp], old: &Listing, new: &Listing) -> Hunk {
        let (mut lines, mut chunks) = (Vec::new(), indexmap::IndexSet::new());
        for change in changes {
            let (tag, removed, added) = change.as_tag_tuple();
            if tag == DiffTag::Equal {
                lines.extend(old.lines[removed].iter().map(|line| (' ', line.text.clone())));
                continue;
            }
            let changed = old.lines[removed]
                .iter()
                .map(|line| ('-', line))
                .chain(new.lines[added].iter().map(|line| ('+', line)));
            for (sign, line) in changed {
                if !line.text.trim().is_empty() {
                    chunks.extend(line.chunk.as_deref());
                }
                lines.push((sign, line.text.clone()));
            }
        }
        let chunks: Vec<_> = chunks.into_iter().collect();
        Hunk { header: format!("{} {}", similar::udiff::UnifiedHunkHeader::new(changes), chunks.join(", ")), lines }
    }
}

impl fmt::Display for FileDiff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |style: Style, text: &str| writeln!(f, "{style}{text}{style:#}");
        for remark in self.heading.iter().flat_map(|heading| heading.lines()) {
            line(AnsiColor::Yellow.on_default().bold(), &format!("# {remark}"))?;
        }
        line(Style::new().bold(), &format!("--- {}", self.names[0]))?;
        line(Style::new().bold(), &format!("+++ {}", self.names[1]))?;
        for hunk in &self.hunks {
            line(AnsiColor::Cyan.on_default(), hunk.header.trim_end())?;
            for (sign, text) in &hunk.lines {
                let style = match sign {
                    '-' => AnsiColor::Red.on_default(),
                    '+' => AnsiColor::Green.on_default(),
                    _ => Style::new(),
                };
                line(style, &format!("{sign}{text}"))?;
            }
        }
        Ok(())
    }
}
