//! What the tests share: scratch projects, the binary, pinned three.js releases and Node.

pub mod editor;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The folder of a three.js release that `tests/package.json` pins.
pub fn three(revision: u32) -> String {
    let folder = repository(&format!("tests/node_modules/three-r{revision}"));
    assert!(folder.is_dir(), "{} is missing: run `tests/run`, which installs it", folder.display());
    folder.display().to_string()
}

/// Runs a script of the repository in Node, with `input` as JSON in the file that its first argument
/// names, and parses the JSON that it prints.
pub fn node(script: &str, input: &Value) -> Value {
    let folder = Folder::with(&[("input.json", &input.to_string())]);
    let run = Run::of(Command::new("node").arg(repository(script)).arg(folder.join("input.json")));
    run.succeeds().json()
}

/// Every file in and below a folder.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// A scratch folder, removed when dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for (path, text) in files {
            folder.write(path, text);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, path: &str) -> PathBuf {
        self.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.join(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// The bytes of every file under `path`, by its path from there.
    pub fn snapshot(&self, path: &str) -> BTreeMap<String, Vec<u8>> {
        let root = self.join(path);
        let name = |file: &Path| file.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        files_under(&root).iter().map(|file| (name(file), std::fs::read(file).unwrap())).collect()
    }

    /// shadergraft, ready to start in this folder.
    pub fn command<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_shadergraft"));
        command.args(arguments).current_dir(self.path()).env_remove("CLICOLOR_FORCE").env_remove("GITHUB_WORKSPACE");
        command
    }

    /// Runs shadergraft in this folder.
    pub fn run<A: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = A>) -> Run {
        Run::of(&mut self.command(arguments))
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}; run `tests/run`"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Run {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Run {
        self.exits(0)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{}\n{}", self.stdout, self.stderr))
    }

    /// The diagnostics of a run with `--format json`.
    #[track_caller]
    pub fn diagnostics(&self) -> Vec<Value> {
        self.json()["diagnostics"].as_array().unwrap().clone()
    }
}

/// A project whose material `it` is a phong with these patches, named `0.toml` and so on, and more settings.
pub fn project(patches: &[&str], settings: &str) -> Folder {
    let names: Vec<_> = (0..patches.len()).map(|index| format!("{index}.toml")).collect();
    let folder = Folder::with(&[(
        "shadergraft.toml",
        &format!("[materials.it]\nbase = 'phong'\npatches = {names:?}\n{settings}\n"),
    )]);
    names.iter().zip(patches).for_each(|(name, text)| folder.write(name, text));
    folder
}

/// An `[[edit]]` table.
pub fn edit(stage: &str, place: &str, action: &str) -> String {
    format!("[[edit]]\nstage = '{stage}'\n{place}\n{action}\n")
}
