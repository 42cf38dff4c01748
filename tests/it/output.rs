//! A build loses nothing: not the last good output, and not a file that it did not make.

use std::process::Stdio;

use crate::support::{Folder, Run, files_under};

fn material(name: &str) -> String {
    format!("[materials.{name}]\nbase = 'basic'\npatches = ['patch.toml']\n")
}

fn patch(glsl: &str) -> String {
    format!("[[edit]]\nstage = 'vertex'\nchunk = 'begin_vertex'\nafter = '{glsl}'\n")
}

/// A project with the materials `one` and `two`, which has been built.
fn built() -> Folder {
    let project = material("one") + &material("two");
    let folder = Folder::with(&[("shadergraft.toml", &project), ("patch.toml", &patch("transformed.x += 1.0;"))]);
    folder.run(["build"]).succeeds();
    folder
}

#[test]
fn a_build_in_which_one_material_fails_changes_nothing() {
    let folder = built();
    let good = folder.snapshot("dist");
    folder.write("patch.toml", patch("transformed.x += 2.0;"));
    folder.write("shadergraft.toml", material("one") + "[materials.new]\nbase = 'nothing'");
    folder.run(["build"]).exits(1);
    assert!(folder.snapshot("dist") == good);

    folder.run(["build", "--out", "fresh"]).exits(1);
    assert!(!folder.join("fresh").exists());
}

#[test]
fn a_killed_build_leaves_the_last_one_whole_and_the_next_tidies_up() {
    let folder = built();
    let (good, project) = (folder.snapshot("dist"), folder.read("shadergraft.toml"));
    let defines: String = (0..10).map(|n| format!("D{n} = [false, true]\n")).collect();
    folder.write("shadergraft.toml", format!("{project}[materials.two.variants.defines]\n{defines}"));

    // It has 1,024 programs to write, and is killed once it has begun.
    let mut build = folder.command(["build"]).stderr(Stdio::null()).spawn().unwrap();
    while files_under(&folder.join("dist")).len() < good.len() + 10 {
        assert_eq!(build.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    build.kill().unwrap();
    build.wait().unwrap();
    let mut left = folder.snapshot("dist");
    left.retain(|name, _| !name.starts_with('.'));
    assert!(left == good);

    folder.write("shadergraft.toml", project);
    folder.run(["build"]).succeeds();
    assert!(folder.snapshot("dist") == good);
}

#[test]
fn only_the_files_of_an_earlier_build_are_removed() {
    let folder = built();
    let mut expected = folder.snapshot("dist");
    expected.retain(|name, _| !name.starts_with("two/") && !name.ends_with(".spv"));
    for name in ["notes.txt", "one/mine.spv", "two/mine.vert"] {
        folder.write(&format!("dist/{name}"), "mine");
        expected.insert(name.to_owned(), b"mine".to_vec());
    }
    folder.write("shadergraft.toml", material("one"));
    folder.run(["build", "--target", "glsl,wgsl"]).succeeds();
    assert!(folder.snapshot("dist").keys().eq(expected.keys()));
}

#[test]
fn a_file_that_no_build_made_is_overwritten_only_by_force() {
    for name in ["manifest.json", "one/basic.vert"] {
        let folder = built();
        folder.write(&format!("public/{name}"), r#"{ "name": "mine" }"#);
        let mine = folder.snapshot("public");
        assert!(folder.run(["build", "--out", "public"]).exits(1).stderr.contains(name));
        assert!(folder.snapshot("public") == mine);
        folder.run(["build", "--out", "public", "--force"]).succeeds();
        assert!(folder.snapshot("public") == folder.snapshot("dist"));
    }
}

#[test]
fn an_edited_manifest_removes_nothing_outside_the_output_folder() {
    let folder = built();
    folder.write("kept.txt", "mine");
    for path in ["../kept.txt", "two/../../kept.txt", folder.join("kept.txt").to_str().unwrap()] {
        let manifest = folder.read("dist/manifest.json");
        assert!(manifest.contains("\"two/basic.vert\""));
        folder.write("dist/manifest.json", manifest.replace("\"two/basic.vert\"", &format!("{path:?}")));
        folder.run(["build"]).succeeds();
        assert_eq!(folder.read("kept.txt"), "mine");
    }
}

#[test]
fn no_name_leaves_the_output_folder() {
    let folder = Folder::with(&[]);
    let absolute = folder.join("absolute").display().to_string();
    let names = ["..", "../up", r"..\up", ".", "", "a/b", "renders", &absolute, &"long".repeat(100)];
    let entry = |name| {
        format!(
            "[materials.'{name}']\nbase = 'basic'\n\
             [scenes.'{name}']\nsize = [4, 4]\nmeshes = [{{ material = '{name}', geometry.type = 'box' }}]\n"
        )
    };
    folder.write("a/b/shadergraft.toml", names.map(entry).concat());
    for command in ["build", "render", "build"] {
        folder.run([command, "a/b"]).succeeds();
    }
    let written = folder.snapshot("a/b/dist");
    assert_eq!(files_under(folder.path()).len(), written.len() + 1);
    for ending in [".vert", ".png"] {
        assert_eq!(written.keys().filter(|name| name.ends_with(ending)).count(), names.len());
    }
}

#[test]
fn a_material_with_the_name_of_a_file_is_refused_before_anything_moves() {
    let folder = built();
    folder.write("shadergraft.toml", material("one") + &material("'Manifest.json'"));
    assert!(folder.run(["build", "--out", "fresh"]).exits(1).stderr.contains("rename that material"));
    assert!(!folder.join("fresh").exists());
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let folder = built();
    let closed = || std::io::pipe().unwrap().1;
    let commands =
        ["check --format json", "expand --material one --stage vertex", "diff", "chunks", "completions zsh", "--help"];
    for command in commands {
        let run = Run::of(folder.command(command.split(' ')).stdout(closed())).succeeds();
        assert!(!run.stderr.contains("error"), "{command}: {}", run.stderr);
    }
    folder.write("patch.toml", patch("slip"));
    Run::of(folder.command(["check"]).stdout(closed()).stderr(closed())).exits(1);
}

#[test]
fn projects_that_share_an_output_folder_are_refused() {
    let folder = built();
    let good = folder.snapshot("dist");
    folder.write("sub/other.toml", "out = '../dist'\n[materials.three]\nbase = 'basic'");
    let run = folder.run(["build", ".", "sub/other.toml"]).exits(2);
    assert!(run.stderr.contains("cannot hold several projects"), "{}", run.stderr);
    assert!(folder.snapshot("dist") == good);
}

#[test]
fn a_build_that_was_checked_out_with_crlf_is_not_stale() {
    let folder = built();
    folder.write("dist/manifest.json", folder.read("dist/manifest.json").replace('\n', "\r\n"));
    folder.run(["build", "--verify"]).succeeds();
}

#[test]
fn an_input_is_never_written_or_removed() {
    let vertex = "attribute vec3 p; void main() { gl_Position = vec4( p, 1.0 ); }\n";
    let own = "out = '.'\nmaterials.sky = { vertex = 'sky/own.vert', fragment = 'a.frag' }";
    let folder = Folder::with(&[
        ("sky/sky.vert", vertex),
        ("sky/own.vert", vertex),
        ("a.frag", "void main() {}"),
        ("shadergraft.toml", own),
        ("other.toml", "out = '.'\nmaterials.sky.base = 'basic'"),
        ("sky/basic.vert", vertex),
    ]);
    let before = folder.snapshot("");
    let commands = [
        "build sky/sky.vert --out .",
        "build sky/sky.vert --out sky/.. --force",
        "build --force",
        "build other.toml sky/basic.vert --force --target glsl",
    ];
    for command in commands {
        let run = folder.run(command.split(' ')).exits(1);
        assert!(run.stderr.contains("are inputs of this build: `sky/"), "{command}: {}", run.stderr);
        let after = folder.snapshot("");
        assert!(before.iter().all(|(name, bytes)| after[name] == *bytes), "{command}");
    }

    // What one build made may be the input of the next, which would otherwise remove it as outdated.
    folder.run(["build", "dist/basic/basic.vert", "--target", "wgsl"]).succeeds();
    assert_eq!(folder.read("dist/basic/basic.vert"), vertex);
}

#[test]
fn builds_into_one_folder_take_turns() {
    let folder = built();
    let good = folder.snapshot("dist");
    for _ in 0..5 {
        std::fs::remove_dir_all(folder.join("dist")).unwrap();
        std::thread::scope(|scope| {
            for _ in 0..3 {
                scope.spawn(|| folder.run(["build"]).succeeds());
            }
        });
        assert!(folder.snapshot("dist") == good);
    }
}

#[test]
fn paths_that_were_written_on_windows_work() {
    let project = "out = 'src\\made'\n[materials.one]\nbase = 'basic'\npatches = ['fx\\patch.toml']";
    let folder = Folder::with(&[("shadergraft.toml", project), ("fx/patch.toml", &patch("transformed.x += 1.0;"))]);
    folder.run(["build"]).succeeds();
    assert!(folder.read("src/made/one/basic.vert").contains("x += 1.0"));
}

#[test]
fn a_shader_file_is_known_by_each_usual_ending() {
    let vertex = "varying lowp float v; void main() { v = 1.0; gl_Position = vec4( 1.0 ); }";
    let fragment = "varying lowp vec2 v; void main() { gl_FragColor = v.xyxy; }";
    for names in [["a.VERT", "a.Frag"], ["a.vsh", "a.fsh"], ["a.vs", "a.fs"]] {
        let folder = Folder::with(&[(names[0], vertex), (names[1], fragment)]);
        assert!(folder.run(["check", names[0], names[1]]).exits(1).stderr.contains("error[link]"));
    }
    let folder = Folder::with(&[("a.vert", "slip"), ("a.vsh", vertex), ("a.shader", vertex)]);
    assert!(folder.run(["check", "a.vert", "a.vsh"]).exits(1).stderr.contains("a.vert:1"));
    assert!(folder.run(["check", "a.shader"]).exits(2).stderr.contains("`.vert` or `.frag`"));
}

/// `nohup` and a script's `&` leave a signal ignored. That one stays ignored, and the others wait.
#[cfg(unix)]
#[test]
fn a_signal_during_the_renames_waits_for_their_end() {
    let defines: String = (0..9).map(|n| format!("D{n} = [false, true]\n")).collect();
    let project = format!("targets = ['glsl']\n{}[materials.one.variants.defines]\n{defines}", material("one"));
    let folder = Folder::with(&[("shadergraft.toml", &project), ("patch.toml", &patch("transformed.x += 1.0;"))]);
    folder.run(["build"]).succeeds();
    let first = folder.snapshot("dist/one").into_keys().find(|name| name.ends_with(".vert")).unwrap();

    for (signal, glsl) in [("TERM", "transformed.x += 2.0;"), ("HUP", "transformed.x += 3.0;")] {
        folder.write("patch.toml", patch(glsl));
        let nohup = "$SIG{$_} = 'DEFAULT' for qw(INT TERM); $SIG{HUP} = 'IGNORE'; exec @ARGV";
        let mut build = std::process::Command::new("perl");
        build.args(["-e", nohup, env!("CARGO_BIN_EXE_shadergraft"), "build"]).current_dir(folder.join(""));
        let mut build = build.stderr(Stdio::null()).spawn().unwrap();
        let script = format!("read go; kill -{signal} {}", build.id());
        let mut killer = std::process::Command::new("sh").args(["-c", &script]).stdin(Stdio::piped()).spawn().unwrap();
        while !folder.read(&format!("dist/one/{first}")).contains(glsl) {
            assert!(build.try_wait().unwrap().is_none_or(|status| status.success()));
        }
        killer.wait().unwrap();
        assert!(build.wait().unwrap().success() || signal == "TERM");
        folder.run(["build", "--verify"]).succeeds();
    }
}
