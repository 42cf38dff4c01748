//! Runs the examples of the README and of each page of the manual, in order, in a scratch folder.
//!
//! A code block whose first line is a comment that holds only a file name is written to that file. In a
//! `console` block, each `$ shadergraft` line is run, and must print the lines below it, where `...` stands
//! for any lines. `UPDATE_DOCS=1` writes what was printed into the pages instead.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::{Folder, files_under, repository, three};

fn pages() -> Vec<PathBuf> {
    let manual = files_under(&repository("docs")).into_iter();
    manual.filter(|path| path.extension().is_some_and(|it| it == "md")).chain([repository("README.md")]).collect()
}

#[test]
fn examples_print_what_the_pages_say() {
    let block = Regex::new(r"(?ms)^```(\w*)\n(.*?)^```$").unwrap();
    let file_name = Regex::new(r"\A(?:#|//) ([\w./-]+\.\w+)\n").unwrap();
    let (mut commands, mut wrong) = (0, Vec::new());
    for page in pages() {
        let (text, folder) = (std::fs::read_to_string(&page).unwrap(), newcomers_folder());
        let updated = block.replace_all(&text, |found: &regex::Captures| {
            let mut body = found[2].to_owned();
            if let Some(name) = file_name.captures(&body) {
                // Nothing may stand before `#version`, so there the name is not part of the file.
                folder.write(
                    &name[1],
                    Some(&body[name[0].len()..]).filter(|rest| rest.starts_with("#version")).unwrap_or(&body),
                );
            } else if &found[1] == "console" {
                let sessions = format!("\n{body}");
                body = sessions.split("\n$ ").skip(1).map(|session| replay(session, &folder)).collect();
                commands += 1;
            }
            format!("```{}\n{body}```", &found[1])
        });
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&page, &*updated).unwrap();
        } else if updated != text {
            wrong.push(format!(
                "{}\n{}",
                page.display(),
                similar::TextDiff::from_lines(&text, &*updated).unified_diff()
            ));
        }
    }
    assert!(commands > 0 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn links_lead_somewhere() {
    let link = Regex::new(r#"\]\(([^)#:]+)[)#]|src="([^":]+)""#).unwrap();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        for (_, [target]) in link.captures_iter(&text).map(|found| found.extract()) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}

#[test]
fn every_code_is_explained() {
    let page = std::fs::read_to_string(repository("docs/reference/codes.md")).unwrap();
    let source = std::fs::read_to_string(repository("src/base/diagnostic/code.rs")).unwrap();
    let codes: Vec<_> =
        Regex::new(r#"= "([a-z-]+)", "#).unwrap().captures_iter(&source).map(|c| c[1].to_owned()).collect();
    let missing: Vec<_> = codes.iter().filter(|code| !page.contains(&format!("\n### {code}\n"))).collect();
    assert!(codes.len() > 20 && missing.is_empty(), "{missing:?}");
}

/// A command with the output that the page gives it, or with what it really prints if that differs.
fn replay(session: &str, folder: &Folder) -> String {
    let session = format!("{}\n", session.strip_suffix('\n').unwrap_or(session));
    let (command, expected) = session.split_once('\n').unwrap();
    let arguments = command.strip_prefix("shadergraft ").unwrap_or_else(|| panic!("cannot run `{command}`"));
    let run = folder.run(arguments.split_whitespace());
    let printed = format!("{}{}", run.stderr, run.stdout).replace(&format!("{}/", folder.path().display()), "");
    let printed: String = printed.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
    let line = |line: &str| if line == "..." { "(?s:.*)".into() } else { regex::escape(line) + "\n" };
    let pattern = Regex::new(&format!(r"\A{}\z", expected.lines().map(line).collect::<String>())).unwrap();
    format!("$ {command}\n{}", if pattern.is_match(&printed) { expected } else { &printed })
}

fn newcomers_folder() -> Folder {
    let folder = Folder::with(&[("package.json", "{}")]);
    std::fs::create_dir(folder.join("node_modules")).unwrap();
    for (name, revision) in [("three", 188), ("three-r126", 126)] {
        std::os::unix::fs::symlink(three(revision), folder.join("node_modules").join(name)).unwrap();
    }
    copy(&repository("fixtures"), &folder.join("fixtures"));
    folder
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap).filter(|entry| entry.file_name() != "dist") {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            std::fs::copy(entry.path(), target).unwrap();
        }
    }
}
