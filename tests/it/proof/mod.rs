//! The proof over every variant: what it finds, what it claims, and where it stops.

mod brute_force;
mod claims;
mod faults;

use serde_json::Value;

use crate::support::{Folder, edit};

/// An edit that adds lines, with `|` for their ends, after a chunk.
fn after(stage: &str, chunk: &str, lines: &str) -> String {
    edit(stage, &format!("chunk = '{chunk}'"), &format!("after = '''\n{}\n'''", lines.replace(" | ", "\n")))
}

/// An edit that fails just where a condition holds.
pub fn guarded(condition: &str) -> String {
    after("fragment", "color_fragment", &format!("#if {condition} | broken(); | #endif"))
}

/// A project with a material for each patch and its settings. They are named by their indices.
fn materials(materials: &[(&str, String)]) -> Folder {
    let (folder, mut project) = (Folder::with(&[]), String::new());
    for (index, (settings, patch)) in materials.iter().enumerate() {
        folder.write(&format!("{index}.toml"), patch);
        project += &format!("[materials.{index}]\npatches = ['{index}.toml']\n{settings}\n");
    }
    folder.write("shadergraft.toml", project);
    folder
}

pub fn check(folder: &Folder, flags: &[&str]) -> Value {
    folder.run([&["check", "--format", "json", "--target", "glsl"], flags].concat()).json()
}

pub fn errors(report: &Value) -> Vec<&Value> {
    report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error").collect()
}

/// The entries of one of a report's lists that are about the material with this index.
fn of<'a>(report: &'a Value, list: &str, index: usize) -> Vec<&'a Value> {
    let name = index.to_string();
    report[list].as_array().unwrap().iter().filter(|entry| entry["material"] == name).collect()
}

fn is_proved(report: &Value, index: usize) -> bool {
    let coverage = of(report, "coverage", index);
    !coverage.is_empty() && coverage.iter().all(|base| base["proved"] == true)
}
