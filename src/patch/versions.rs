//! The `versions` filter of an edit.

use std::ops::RangeInclusive;

/// A range of three.js revisions, such as `>=126, <137`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Versions(RangeInclusive<u32>);

impl Versions {
    pub fn range(&self) -> &RangeInclusive<u32> {
        &self.0
    }

    /// A library other than three.js has no revision, and counts as the newest.
    pub fn contains(&self, revision: Option<u32>) -> bool {
        self.0.contains(&revision.unwrap_or(u32::MAX))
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
}
