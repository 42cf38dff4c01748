//! What `fix` writes and prints, and what it leaves alone.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::fix;
use crate::support::{Folder, edit, project};

fn dims(by: &str) -> String {
    edit("fragment", "chunk = 'color_fragment'", &format!("after = \"/* 暗 */\\tdiffuseColor /= {by};\""))
}

fn listing(patch: &str) -> Folder {
    Folder::with(&[(
        "shadergraft.toml",
        &format!("materials.it = {{ base = 'phong', patches = ['{patch}'], variants = {{}} }}"),
    )])
}

#[test]
fn json_has_the_edits_as_they_go_into_the_file() {
    let found = project(&[&dims("2")], "variants = {}").run(["check", "--format", "json"]).diagnostics();
    let change = json!({ "file": "0.toml", "line": 4, "column": 35, "endLine": 4, "endColumn": 36, "text": "2.0" });
    assert_eq!(found[0]["fixes"], json!([{ "title": "write `2.0`", "safe": true, "edits": [change] }]));
    assert_eq!([&found[0]["column"], &found[0]["endColumn"]], [32, 34]);
}

#[test]
fn a_dry_run_prints_the_diff_and_nothing_else() {
    let folder = project(&[&dims("2")], "variants = {}");
    let run = folder.run(["fix", "--dry-run"]).succeeds();
    let [old, new] = ["2", "2.0"].map(|by| dims(by).lines().last().unwrap().to_owned());
    let context = " [[edit]]\n stage = 'fragment'\n chunk = 'color_fragment'\n";
    assert_eq!(run.stdout, format!("--- 0.toml\n+++ 0.toml\n@@ -1,4 +1,4 @@\n{context}-{old}\n+{new}\n"));
    assert!(run.stderr.starts_with("would fix 0.toml:4: write `2.0`\n"), "{}", run.stderr);
    assert_eq!(folder.read("0.toml"), dims("2"));
    folder.run(["fix", "--dry-run", "--format", "json"]).exits(2);
}

#[test]
fn a_package_is_never_edited_not_even_through_a_link() {
    for path in ["node_modules/fx/dim.toml", "link.toml"] {
        let folder = listing(path);
        folder.write("node_modules/fx/dim.toml", dims("2"));
        symlink("node_modules/fx/dim.toml", folder.join("link.toml")).unwrap();
        fix(&folder, &[], 1);
        assert_eq!(folder.read("node_modules/fx/dim.toml"), dims("2"));
    }
}

#[test]
fn a_link_and_a_files_permissions_stay() {
    let folder = listing("link.toml");
    folder.write("shared/dim.toml", dims("2"));
    symlink("shared/dim.toml", folder.join("link.toml")).unwrap();
    fs::set_permissions(folder.join("link.toml"), PermissionsExt::from_mode(0o664)).unwrap();
    fix(&folder, &[], 0);
    assert_eq!(folder.read("shared/dim.toml"), dims("2.0"));
    assert!(folder.join("link.toml").is_symlink());
    assert_eq!(fs::metadata(folder.join("link.toml")).unwrap().permissions().mode() & 0o777, 0o664);
}

#[test]
fn if_one_file_cannot_be_written_none_is() {
    let folder = project(&[&dims("2"), &dims("3")], "variants = {}");
    fs::set_permissions(folder.join("1.toml"), PermissionsExt::from_mode(0o444)).unwrap();
    let before = folder.snapshot(".");
    assert!(folder.run(["fix"]).exits(2).stderr.contains("cannot write `1.toml`: it is read-only"));
    assert_eq!(folder.snapshot("."), before);
}

#[test]
fn past_the_limit_it_keeps_what_it_has_and_says_so() {
    // A directive that fails hides the rest of its file, so each of these takes a check.
    let shader = format!("{}void main() {{}}\n", "#defnie A\n".repeat(300));
    let folder = Folder::with(&[("a.vert", &shader)]);
    let run = folder.run(["fix", "a.vert", "--target", "glsl"]).exits(1);
    assert!(run.stderr.contains("stopped at the limit of 256 checks"), "{}", run.stderr);
    fix(&folder, &["a.vert", "--target", "glsl"], 0);
    assert_eq!(folder.read("a.vert"), shader.replace("defnie", "define"));
}
