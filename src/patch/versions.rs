//! The `versions` filter of an edit.

use std::fmt;
use std::ops::RangeInclusive;

/// A range of three.js revisions, such as `>=126, <137`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Versions(RangeInclusive<u32>);

impl Versions {
    pub const ALL: Versions = Versions(0..=u32::MAX);

    pub fn range(&self) -> &RangeInclusive<u32> {
        &self.0
    }

    /// A library other than three.js has no revision, and counts as the newest.
    pub fn contains(&self, revision: Option<u32>) -> bool {
        self.0.contains(&revision.unwrap_or(u32::MAX))
    }

    /// The revisions before one, and those from it on, if there are some of each.
    pub fn split_at(&self, revision: u32) -> Option<(Versions, Versions)> {
        let (first, last) = (*self.0.start(), *self.0.end());
        (first < revision && revision <= last).then(|| (Versions(first..=revision - 1), Versions(revision..=last)))
    }
}

impl fmt::Display for Versions {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (*self.0.start(), *self.0.end()) {
            (first, u32::MAX) => write!(f, ">={first}"),
            (0, last) => write!(f, "<{}", last + 1),
            (first, last) => write!(f, ">={first}, <{}", last + 1),
        }
    }
}

impl TryFrom<String> for Versions {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (mut first, mut last) = (0, u32::MAX);
        for bound in text.split(',').map(str::trim) {
            let (operator, number) = bound.split_at(bound.find(|c| !"<>=".contains(c)).unwrap_or(bound.len()));
            let number = number.trim().trim_start_matches('r').parse::<u16>().map(u32::from);
            let (low, high) = match (operator, number) {
                (">=", Ok(number)) => (number, u32::MAX),
                (">", Ok(number)) => (number + 1, u32::MAX),
                ("<=", Ok(number)) => (0, number),
                ("<", Ok(number)) => (0, number.saturating_sub(1)),
                ("" | "=" | "==", Ok(number)) => (number, number),
                _ => return Err(format!("`{bound}` is not a bound on three.js revisions, as in \">=126, <137\"")),
            };
            (first, last) = (first.max(low), last.min(high));
        }
        if first > last { Err(format!("no revision is `{text}`")) } else { Ok(Versions(first..=last)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_intersect() {
        let parse = |text: &str| Versions::try_from(text.to_owned());
        assert_eq!(parse(">=126, <137"), Ok(Versions(126..=136)));
        assert_eq!(parse("> r150"), Ok(Versions(151..=u32::MAX)));
        assert_eq!(parse("160"), Ok(Versions(160..=160)));
        assert!(parse(">=151").unwrap().contains(None) && !parse("<151").unwrap().contains(None));
        assert!(parse("0.151").is_err() && parse(">9, <3").is_err() && parse("").is_err());
    }

    #[test]
    fn the_halves_of_a_range_are_spelt_as_they_are_read() {
        let (older, newer) = Versions::ALL.split_at(151).unwrap();
        let (middle, _) = newer.split_at(157).unwrap();
        for (range, spelling) in [(&older, "<151"), (&newer, ">=151"), (&middle, ">=151, <157")] {
            assert_eq!(
                (range.to_string().as_str(), Versions::try_from(spelling.to_owned()).as_ref()),
                (spelling, Ok(range))
            );
        }
        assert!(older.split_at(151).is_none() && newer.split_at(151).is_none());
    }
}
