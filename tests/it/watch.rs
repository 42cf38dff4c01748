//! `build --watch`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::support::{Folder, edit, project, three};

/// A running watcher, and the lines that it prints.
struct Watch(Child, Receiver<String>);

impl Watch {
    fn start(folder: &Folder) -> Watch {
        let mut child = folder.command(["build", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || stderr.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Watch(child, lines)
    }

    /// Waits for the end of a build that says this.
    fn until(&self, text: &str) {
        // The time-out only keeps a broken watcher from hanging the tests.
        let next = || self.1.recv_timeout(Duration::from_secs(120)).expect("the watcher reports");
        while !next().contains(text) {}
        while !next().starts_with("watching") {}
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn dim(factor: &str) -> String {
    edit("fragment", "chunk = 'color_fragment'", &format!("after = 'diffuseColor.rgb *= {factor};'"))
}

#[test]
fn it_survives_errors_atomic_saves_and_new_files() {
    let folder = project(&[&dim("0.5")], "");
    let watch = Watch::start(&folder);
    let save = |path: &str, text: &str| {
        folder.write("saving.tmp", text);
        std::fs::rename(folder.join("saving.tmp"), folder.join(path)).unwrap();
    };
    let built = || folder.read("dist/it/phong.frag");

    watch.until("built");
    save("0.toml", &dim("2"));
    watch.until("type-mismatch");
    assert!(built().contains("*= 0.5;"));
    save("0.toml", &edit("fragment", "chunk = 'color_fragment'", "after = { file = 'later/code.glsl' }"));
    watch.until("cannot read");
    folder.write("made/code.glsl", "diffuseColor.rgb *= 0.75;");
    std::fs::rename(folder.join("made"), folder.join("later")).unwrap();
    watch.until("changed in dist");
    assert!(built().contains("*= 0.75;"));
    save("later/code.glsl", "diffuseColor.rgb *= 0.125;");
    watch.until("changed in dist");
    assert!(built().contains("*= 0.125;"));
}

#[test]
fn it_follows_the_files_that_an_effect_includes() {
    let project = "targets = ['glsl']\nmaterials.it = { base = 'basic', patches = ['it.glsl'], variants = {} }";
    let effect = "#include \"kit/all.glsl\"\nvoid finish( inout Pixel p ) { p.color *= GAIN; }";
    let package = ("node_modules/kit/all.glsl", "#include \"gain.glsl\"");
    let folder = Folder::with(&[("shadergraft.toml", project), ("it.glsl", effect), package]);
    let watch = Watch::start(&folder);
    watch.until("cannot find the file `gain.glsl`");
    for gain in ["0.25", "0.125"] {
        folder.write("saving.tmp", format!("#define GAIN {gain}"));
        std::fs::rename(folder.join("saving.tmp"), folder.join("node_modules/kit/gain.glsl")).unwrap();
        watch.until("changed in dist");
        assert!(folder.read("dist/it/basic.frag").contains(&format!("*= {gain}")));
    }
}

#[test]
fn it_follows_a_folder_that_comes_and_goes() {
    let project = "targets = ['glsl']\nmaterials.it = { base = 'basic', patches = ['fx/deep/dim.toml'] }";
    let folder = Folder::with(&[("shadergraft.toml", project), ("fx/deep/dim.toml", &dim("0.5"))]);
    let watch = Watch::start(&folder);
    watch.until("built");
    let mut random = fastrand::Rng::with_seed(1);
    for round in 1..=60 {
        std::fs::remove_dir_all(folder.join("fx")).unwrap();
        std::thread::sleep(Duration::from_millis(random.u64(..12)));
        folder.write("fx/deep/dim.toml", dim(&format!("{round}.5")));
        while round % 10 == 0 && !folder.read("dist/it/basic.frag").contains(&format!("*= {round}.5;")) {
            watch.until("built");
        }
    }
}

#[cfg(unix)]
#[test]
fn it_follows_a_package_that_is_linked_anew() {
    let project = "library = 'three'\ntargets = ['glsl']\nmaterials.it.base = 'basic'";
    let folder = Folder::with(&[("shadergraft.toml", project), ("node_modules/.keep", "")]);
    let link = |revision| {
        std::os::unix::fs::symlink(three(revision), folder.join("node_modules/new")).unwrap();
        std::fs::rename(folder.join("node_modules/new"), folder.join("node_modules/three")).unwrap();
    };
    link(126);
    let watch = Watch::start(&folder);
    watch.until("three 0.126");
    link(160);
    watch.until("three 0.160");
}

#[test]
fn it_survives_the_loss_of_the_current_folder() {
    let folder = project(&[&dim("0.5")], "");
    let settings = folder.read("shadergraft.toml");
    let watch = Watch::start(&folder);
    watch.until("built");
    std::fs::remove_dir_all(folder.path()).unwrap();
    watch.until("error");
    folder.write("0.toml", dim("0.25"));
    folder.write("shadergraft.toml", settings);
    watch.until("built");
    assert!(folder.read("dist/it/phong.frag").contains("0.25"));
}
