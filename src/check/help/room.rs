//! What takes the room, when a program needs more of something than a GPU has.

use crate::check::program::Program;
use crate::glsl::Place;
use crate::patch::effect::unmask;

/// How many names a line shows.
const SHOWN: usize = 12;

/// `takers` has each declaration's name, share and place.
pub fn explain(resource: &str, takers: &[(String, u64, Place)], program: &Program) -> Vec<String> {
    // The varyings behind the fields that an effect reads are its own doing.
    let is_ours = |(name, _, place): &&(String, u64, Place)| program.origin(place).is_users() || unmask(name) != *name;
    let (ours, theirs): (Vec<_>, Vec<_>) = takers.iter().partition(is_ours);
    let library = format!("{} takes", program.graft.catalog.library.name());
    let mut help = Vec::new();
    for (who, mut takers) in [(library.as_str(), theirs), ("your code takes", ours)] {
        takers.sort_by_key(|(_, share, _)| std::cmp::Reverse(*share));
        let total: u64 = takers.iter().map(|(_, share, _)| share).sum();
        let mut names: Vec<_> = (takers.iter().take(SHOWN))
            .map(|(name, share, _)| if *share == 1 { format!("`{name}`") } else { format!("`{name}` ({share})") })
            .collect();
        if takers.len() > SHOWN {
            names.push(format!("and {} more", takers.len() - SHOWN));
        }
        if total > 0 {
            help.push(format!("{who} {total}: {}", names.join(", ")));
        }
    }
    if resource == "attribute locations" {
        help.push("a `float` takes a whole location, as a `vec4` does: pack small attributes into vectors".into());
    }
    help
}
