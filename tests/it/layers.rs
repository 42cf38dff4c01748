//! Holds the source to `docs/architecture.md`: its layers, and its one door to files.

use regex::Regex;

use crate::support::{files_under, repository};

/// Each uses only those before it.
const LAYERS: [&str; 13] = [
    "base", "glsl", "lower", "library", "patch", "project", "graft", "check", "emit", "render", "driver", "tools",
    "cli",
];

/// The file system itself, and the code that writes, which has to look at what is really in its way.
const MAY_TOUCH_THE_DISK: [&str; 6] =
    ["base/files/system.rs", "driver/output/", "render/files.rs", "tools/fix/write.rs", "cli/init/", "cli/import.rs"];

/// A line of code that is no test and no comment, in a file below `src`.
struct Line {
    file: String,
    number: usize,
    text: String,
}

fn lines() -> Vec<Line> {
    let (root, unit_tests) = (repository("src"), Regex::new(r"(?m)^#\[cfg\(.*\btest\b.*\n(pub )?mod \w+ \{").unwrap());
    let mut lines = Vec::new();
    for path in files_under(&root).into_iter().filter(|path| path.extension().is_some_and(|ending| ending == "rs")) {
        let file = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
        let is_test = file.contains("tests") || file.starts_with("fuzzing/") || file == "project/schema.rs";
        if is_test || !file.contains('/') {
            continue;
        }
        let source = std::fs::read_to_string(&path).unwrap();
        for (index, text) in unit_tests.split(&source).next().unwrap().lines().enumerate() {
            if !text.trim_start().starts_with("//") {
                lines.push(Line { file: file.clone(), number: index + 1, text: text.to_owned() });
            }
        }
    }
    assert!(lines.len() > 10_000);
    lines
}

#[track_caller]
fn assert_none(is_wrong: impl Fn(&Line) -> bool) {
    let wrong = lines().into_iter().filter(is_wrong);
    let shown: Vec<_> = wrong.map(|line| format!("src/{}:{}: {}", line.file, line.number, line.text.trim())).collect();
    assert!(shown.is_empty(), "\n{}", shown.join("\n"));
}

#[test]
fn no_import_runs_against_the_layers() {
    let (from_root, upwards) = (Regex::new(r"\bcrate::(\w*)").unwrap(), Regex::new(r"(\bsuper::)+").unwrap());
    // A name from the crate's root could come from any layer. `Error` is the lowest one's.
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name).or((name == "Error").then_some(0));
    assert_none(|line| {
        let own = rank(line.file.split('/').next().unwrap()).expect("each folder is a layer");
        let depth = line.file.trim_end_matches("/mod.rs").matches('/').count();
        from_root.captures_iter(&line.text).any(|used| rank(&used[1]).is_none_or(|used| used > own))
            || upwards.find_iter(&line.text).any(|path| path.as_str().matches("super").count() > depth)
    });
}

#[test]
fn files_are_read_through_the_file_system() {
    let methods =
        "exists|try_exists|is_file|is_dir|is_symlink|canonicalize|metadata|symlink_metadata|read_dir|read_link";
    let touches_disk = Regex::new(&format!(r"\bfs::|\bFile::(open|options)|\.({methods})\(\)|image::open")).unwrap();
    assert_none(|line| {
        touches_disk.is_match(&line.text) && !MAY_TOUCH_THE_DISK.iter().any(|start| line.file.starts_with(start))
    });
}

#[test]
fn only_the_command_and_a_build_script_print() {
    let prints = Regex::new(r"\b(e?println|e?print|dbg)!").unwrap();
    assert_none(|line| {
        prints.is_match(&line.text) && !line.file.starts_with("cli/") && line.file != "driver/api/mod.rs"
    });
}
