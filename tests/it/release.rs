//! What the release workflow packs.

use std::process::Command;

use regex::Regex;
use serde_json::Value;

use crate::support::{Folder, Run, repository};

const REPOSITORY: &str = "https://example.com/owner/name";

fn read(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

fn prepared(readme: &str) -> Folder {
    let folder = Folder::with(&[("README.md", readme), ("Cargo.toml", &read("Cargo.toml"))]);
    let mut command = Command::new("node");
    command.arg(repository("scripts/prepare-packages.mjs")).arg(folder.path()).args([REPOSITORY, "v1"]);
    Run::of(&mut command).succeeds();
    folder
}

#[test]
fn the_packed_readme_links_to_the_tag() {
    let folder = prepared(&read("README.md"));
    let readme = folder.read("README.md");
    let link = Regex::new(r#"\]\(([^)#]+)[)#]|src="([^"]+)""#).unwrap();
    let targets: Vec<_> = link.captures_iter(&readme).map(|found| found.extract::<1>().1[0]).collect();
    assert!(targets.len() > 10 && targets.iter().all(|target| target.starts_with("https://")), "{targets:#?}");

    let manifest: Value = toml::from_str(&folder.read("Cargo.toml")).unwrap();
    assert_eq!(manifest["package"]["repository"], REPOSITORY);
}

#[test]
fn pictures_become_raw_files_and_code_stays_as_it_is() {
    let kept = "`a[0](b)` [c](#d) [e](https://f.example)\n```\n<img src=\"g.png\">\n```\n";
    let readme = prepared(&format!("{kept}[`h`](i.md#j) ![k](./l.png)")).read("README.md");
    assert_eq!(readme, format!("{kept}[`h`]({REPOSITORY}/blob/v1/i.md#j) ![k]({REPOSITORY}/raw/v1/l.png)"));
}

#[test]
fn the_extension_has_the_crates_version() {
    let extension: Value = serde_json::from_str(&read("editors/vscode/package.json")).unwrap();
    assert_eq!(extension["version"], env!("CARGO_PKG_VERSION"));
}
