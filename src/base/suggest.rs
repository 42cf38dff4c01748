//! Finds the known name that a misspelt one most likely meant, and the plain character behind a pasted one.

/// The candidate nearest to `name`, if one is near enough to be worth suggesting.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wanted = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name)
        .map(|candidate| (likeness(&wanted, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, candidate)| candidate)
}

/// A line of help that offers the candidate nearest to `name`, or names a pasted character in it.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    pasted(name).or_else(|| nearest(name, candidates).map(|nearest| format!("did you mean `{nearest}`?")))
}

/// Names in backticks, as a sentence lists them: "`a`, `b` and `c`".
pub fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

/// What a character is that comes from pasting and passes for another, or for none, and what to do with it.
pub fn lookalike(character: char) -> Option<(String, String)> {
    let replace = |plain: char| format!("replace it with `{plain}`");
    let (what, fix) = match character {
        ' ' | '\t' | '\n' => return None,
        '\u{a0}' | '\u{202f}' => ("a no-break space".into(), "replace it with a plain space".into()),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character".into(), "delete it".into())
        }
        '‘' | '’' => (format!("a curly quote `{character}`"), replace('\'')),
        '“' | '”' => (format!("a curly quote `{character}`"), replace('"')),
        '‐'..='―' | '−' => (format!("a dash `{character}`"), replace('-')),
        '×' => ("`×`".into(), replace('*')),
        '！'..='～' => {
            (format!("a full-width `{character}`"), replace(char::from((character as u32 - 0xfee0) as u8)))
        }
        _ if character.is_whitespace() => ("an unusual space".into(), "replace it with a plain space".into()),
        _ if character.is_control() => ("a control character".into(), "delete it".into()),
        _ => return None,
    };
    Some((format!("{what} (U+{:04X})", u32::from(character)), fix))
}

/// A line of help that names the first [`lookalike`] in `text`.
pub fn pasted(text: &str) -> Option<String> {
    text.chars().find_map(lookalike).map(|(what, fix)| format!("there is {what} here: {fix}"))
}

fn likeness(a: &str, b: &str) -> f64 {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if long.len() > 4 * short.len() {
        return 0.0;
    }
    let edits = strsim::normalized_damerau_levenshtein(a, b);
    // A name that grew or lost a part is many edits away, and still a good guess.
    if short.len() >= 4 && long.contains(short) { edits.max(0.6 + edits / 10.0) } else { edits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_near_names_only() {
        let known = ["map_fragment", "color_fragment", "castShadow", "geometryNormal"];
        assert_eq!(nearest("map_fragmnet", known), Some("map_fragment"));
        assert_eq!(nearest("cast_shadow", known), Some("castShadow"));
        assert_eq!(nearest("geometry", known), Some("geometryNormal"));
        assert_eq!(nearest("banana", known), None);
    }
}
