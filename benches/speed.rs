//! Times whole processes of the release build on three.js r188. `docs/performance.md` has the figures.
//!
//! It needs what `tests/run` installs. An argument chooses the benchmarks whose name has it.

#[allow(dead_code, reason = "the benchmarks need only a part of it")]
#[path = "../tests/it/support/mod.rs"]
mod support;

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;
use support::editor::Editor;
use support::{Folder, node, repository, three};
use wait4::Wait4;

const ROUNDS: usize = 9;

const WAVE: &str = "[uniforms]\ntime = 'float'\n\n[[edit]]\nstage = 'vertex'\nchunk = 'begin_vertex'\n\
                    after = 'transformed += 0.1 * normal * sin( 8.0 * position.y + time );'\n";

const EFFECT: &str = "uniform float time;\nvoid vertex( inout Vertex v ) {\n\
                      v.position += 0.1 * v.normal * sin( 8.0 * v.position.y + time );\n}\n";

const SCENE: &str = "[scenes.ball]\nlights = [{ type = 'directional', position = [1, 1, 1] }]\n\
                     meshes = [{ material = 'it', geometry = { type = 'sphere', args = [1, 32, 16] } }]\n";

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let benchmarks: [(&str, fn()); 6] = [
        ("check", check),
        ("watch", watch),
        ("keystroke", keystroke),
        ("proof", proof),
        ("render", render),
        ("glslang", beside_glslang),
    ];
    println!("{:44}{:>10}{:>10}{:>10}", format!("medians of {ROUNDS}"), "wall ms", "CPU ms", "MB");
    benchmarks.into_iter().filter(|(name, _)| name.contains(&wanted)).for_each(|(_, benchmark)| benchmark());
}

fn check() {
    let folder = standard("map = true\ndirLights = 1", "");
    compare(&mut [("check, one variant", &mut || cost(&mut folder.command(["check"])))]);
}

fn watch() {
    let folder = standard("map = true\ndirLights = 1", "");
    let mut watcher = folder.command(["build", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(watcher.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut until = |start: &str| lines.find(|line| line.starts_with(start)).unwrap();
    let mut edits = 1..;
    let mut rebuild = || {
        until("watching");
        let started = Instant::now();
        folder.write("wave.toml", WAVE.replace("8.0", &format!("{}.5", edits.next().unwrap())));
        until("built");
        vec![started.elapsed().as_secs_f64() * 1e3]
    };
    compare(&mut [("watch, from saving a patch to the rebuild", &mut rebuild)]);
    watcher.kill().and_then(|()| watcher.wait()).unwrap();
}

/// Each key makes or mends a slip, in a material that has no `variants`, while the last key's proof may be running.
fn keystroke() {
    let folder = Folder::with(&[("wave.toml", WAVE), ("wave.graft.glsl", EFFECT), ("node_modules/.keep", "")]);
    folder
        .write("shadergraft.toml", "library = 'three'\nmaterials.it = { base = 'standard', patches = ['wave.toml'] }");
    std::os::unix::fs::symlink(three(188), folder.join("node_modules/three")).unwrap();
    for (kind, file, text) in [("a patch", "wave.toml", WAVE), ("an effect", "wave.graft.glsl", EFFECT)] {
        let editor = RefCell::new(Editor::start(&folder));
        editor.borrow_mut().show(file, text).errors(file, &[]);
        let keys = Cell::new(0);
        let timed = |typed: &str, wait: &dyn Fn(&mut Editor)| {
            keys.set(keys.get() + 1);
            let text = text.replace("8.0", &format!("{}.5 * {typed}", keys.get()));
            std::thread::sleep(Duration::from_millis(keys.get() % 4 * 100));
            let started = Instant::now();
            wait(editor.borrow_mut().show(file, &text));
            vec![started.elapsed().as_secs_f64() * 1e3]
        };
        compare(&mut [
            (&format!("lsp, {kind}: from a key to its error"), &mut || {
                timed("slip", &|editor| drop(editor.errors(file, &["undeclared"])))
            }),
            (&format!("lsp, {kind}: from a key to no error"), &mut || {
                timed("time", &|editor| drop(editor.errors(file, &[])))
            }),
            (&format!("lsp, {kind}: from a key to completions"), &mut || {
                timed("ti‸", &|editor| drop(editor.ask("completion")))
            }),
        ]);
    }
}

fn proof() {
    let project = |material: &str| {
        let project = format!("library = {:?}\nmaterials.it = {{ {material} }}", three(188));
        Folder::with(&[("shadergraft.toml", &project), ("wave.toml", WAVE), ("wave.graft.glsl", EFFECT)])
    };
    let patch = project("base = 'standard', patches = ['wave.toml']");
    let effect = project("base = 'standard', patches = ['wave.graft.glsl']");
    let everywhere = project("patches = ['wave.graft.glsl']");
    let mut fixture = patch.command(["check", "--sweep", "--library", &three(188)]);
    fixture.arg(repository("fixtures/spot-reveal"));
    compare(&mut [
        ("proof of a patch on standard", &mut || cost(&mut patch.command(["check"]))),
        ("proof of an effect on standard", &mut || cost(&mut effect.command(["check"]))),
        ("proof of an effect on every base", &mut || cost(&mut everywhere.command(["check"]))),
        ("proof of fixtures/spot-reveal", &mut || cost(&mut fixture)),
    ]);
}

fn render() {
    let folder = standard("", SCENE);
    let with_cache = |cache: &Folder| cost(folder.command(["render"]).env("MESA_SHADER_CACHE_DIR", cache.path()));
    let warm = Folder::with(&[]);
    with_cache(&warm);
    let chromium = || node("benches/chromium.mjs", &json!({ "three": three(188) })).as_f64().unwrap();
    compare(&mut [
        ("render, warm shader cache", &mut || with_cache(&warm)),
        ("render, cold shader cache", &mut || with_cache(&Folder::with(&[]))),
        ("Chromium starts and draws the same", &mut || vec![chromium()]),
    ]);
}

fn beside_glslang() {
    let switches = ["map", "normalMap", "fog", "instancing", "vertexColors", "shadows", "environment"];
    let switches = switches.map(|switch| format!("{switch} = [false, true]\n")).concat();
    let usual = standard(&format!("{switches}spotLights = [0, 2]\ndirLights = 1"), "");
    let tenfold = standard(&format!("{switches}spotLights = [0, 1, 2, 3]\ndirLights = [0, 1, 2, 3, 4]"), "");

    usual.run(["build", "--target", "glsl"]).succeeds();
    let files: Vec<_> = std::fs::read_dir(usual.join("dist/it")).unwrap().map(|file| file.unwrap().path()).collect();
    // glslang takes three.js's `average` for a function of its own, and refuses it.
    let average = regex::Regex::new(r"\baverage\b").unwrap();
    for file in &files {
        std::fs::write(file, &*average.replace_all(&std::fs::read_to_string(file).unwrap(), "mean")).unwrap();
    }
    let whole_job = |folder: &Folder| cost(&mut folder.command(["check", "--target", "glsl,wgsl,spirv"]));
    compare(&mut [
        ("256 programs as files: glslang's verdict", &mut || cost(Command::new("glslangValidator").args(&files))),
        ("256 programs as files: our verdict", &mut || cost(usual.command(["check", "--target", "glsl"]).args(&files))),
        ("256 variants: assemble, check, translate", &mut || whole_job(&usual)),
        ("2,560 variants: assemble, check, translate", &mut || whole_job(&tenfold)),
    ]);
}

/// A project with a patched MeshStandardMaterial.
fn standard(variants: &str, more: &str) -> Folder {
    let material = "[materials.it]\nbase = 'standard'\npatches = ['wave.toml']\ncastShadow = false";
    let project = format!("library = {:?}\n{material}\n[materials.it.variants]\n{variants}\n{more}", three(188));
    Folder::with(&[("shadergraft.toml", &project), ("wave.toml", WAVE)])
}

/// The figures of one run, in the order of the columns.
type Measure<'a> = &'a mut dyn FnMut() -> Vec<f64>;

/// Takes turns among the rows, so that a change in the machine's load falls on all alike.
fn compare(rows: &mut [(&str, Measure)]) {
    let rounds: Vec<Vec<_>> = (0..ROUNDS).map(|_| rows.iter_mut().map(|(_, measure)| measure()).collect()).collect();
    for (row, (name, _)) in rows.iter().enumerate() {
        let median = |column: usize| {
            let mut figures: Vec<_> = rounds.iter().map(|round| round[row][column]).collect();
            figures.sort_by(f64::total_cmp);
            format!("{:10.0}", figures[ROUNDS / 2])
        };
        println!("{name:44}{}", (0..rounds[0][row].len()).map(median).collect::<String>());
    }
}

fn cost(command: &mut Command) -> Vec<f64> {
    let started = Instant::now();
    let ended = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap().wait4().unwrap();
    assert!(ended.status.success(), "{command:?}");
    let cpu = ended.rusage.utime + ended.rusage.stime;
    vec![started.elapsed().as_secs_f64() * 1e3, cpu.as_secs_f64() * 1e3, ended.rusage.maxrss as f64 / 1e6]
}
