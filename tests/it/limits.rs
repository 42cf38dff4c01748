//! Input past each limit gets a `limit` error in 4 GB of address space, and input just within it passes.

use std::collections::BTreeMap;
use std::process::Command;

use regex::Regex;

use crate::support::{Folder, Run, repository, three};

const HEADER: &str = "#version 300 es\nprecision highp float;\nuniform float u;\nuniform int k;\nout vec4 color;\n";
const MATERIAL: &str = "[materials.it]\nbase = 'basic'\npatches = ['patch.toml']\nvariants = {}\n";

#[test]
fn the_manual_lists_every_limit_with_its_value() {
    let page = std::fs::read_to_string(repository("docs/reference/limits.md")).unwrap();
    let row = Regex::new(r"(?m)\| ([\d,]+)( MiB| s)? \| `([A-Z_]+)` \|$").unwrap();
    let listed = row.captures_iter(&page).map(|row| {
        let shift = if row.get(2).is_some_and(|unit| unit.as_str() == " MiB") { 20 } else { 0 };
        (row[3].to_owned(), row[1].replace(',', "").parse::<usize>().unwrap() << shift)
    });
    assert_eq!(listed.collect::<BTreeMap<_, _>>(), limits());
}

#[test]
fn deep_or_long_glsl_is_refused() {
    let deep =
        |open: &str, middle: &str, close: &str| format!("{}{middle}{}", open.repeat(20_000), close.repeat(20_000));
    let bodies = [
        format!("x = {};", deep("(((", "u", ")))")),
        format!("x = {};", deep("sin(", "u", ")")),
        format!("x = {};", deep("- ", "u", "")),
        format!("x = {};", deep("", "u", " + u")),
        format!("x = {};", deep("", "1.0", " + 1.0")),
        format!("x = {};", deep("true ? u : ", "u", "")),
        format!("x = {}.x;", deep("", "vec2(u)", ".yx")),
        deep("x = ", "u;", ""),
        deep("{", "", "}"),
        deep("if (true) ", ";", ""),
        deep("if (true) {} else ", ";", ""),
        format!("float[]({}u);", "u, ".repeat(limit("STATEMENT_TOKENS"))),
        "float a[2000000000];".to_owned(),
    ];
    bodies.iter().for_each(|body| is_refused(&shader("", body), &["check", "it.frag"]));
}

#[test]
fn too_many_macros_or_declarations_are_refused() {
    let doubling = each(60, |n| format!("#define M{} M{n} M{n}\n", n + 1));
    let parameters = each(limit("MACRO_PARAMETERS"), |n| format!("p{n}, "));
    let cases = [
        (format!("#define M0 ;\n{doubling}"), "M60"),
        (format!("#define M0\n{doubling}"), "M60"),
        (each(limit("MACRO_DEPTH") + 1, |n| format!("#define M{n} M{}\n", n + 1)), "M0"),
        (format!("#if {}1\n#endif", "!".repeat(100_000)), ""),
        (format!("#define F({parameters} last)"), ""),
        (each(limit("OVERLOADS") + 1, |n| format!("void f(float a[{}]) {{}}\n", n + 1)), ""),
        (format!("void f0() {{}}\n{}", each(1000, |n| format!("void f{}() {{ f{n}(); }}\n", n + 1))), "f1000();"),
        (format!("struct S0 {{ int a; }};{}", each(60, |n| format!("struct S{} {{ S{n} a, b; }};", n + 1))), ""),
        (format!("struct S {{ {} }};", each(limit("STRUCT_FIELDS") + 1, |n| format!("int a{n};"))), ""),
        ("uniform vec4 a[1000000];".to_owned(), "x = a[k].x;"),
        ("uniform sampler2D maps[1000];".to_owned(), "x = texture(maps[0], vec2(u)).x;"),
    ];
    cases.iter().for_each(|(globals, body)| is_refused(&shader(globals, body), &["check", "it.frag"]));
}

#[test]
fn the_deepest_glsl_that_is_allowed_fits_the_stack() {
    let macros = each(limit("MACRO_DEPTH") - 1, |n| format!("#define M{} M{n}\n", n + 1));
    let calls = each(250, |n| format!("float f{}() {{ return f{n}(); }}\n", n + 1));
    let body = [
        format!("x += M{};", limit("MACRO_DEPTH") - 1),
        format!("x += 1.0{};", " + 1.0".repeat(limit("EXPRESSION_DEPTH") - 8)),
        format!("x += {}u{};", "sin(".repeat(240), ")".repeat(240)),
        format!("{} x += f250(); {}", "{".repeat(240), "}".repeat(240)),
    ];
    let folder = shader(&format!("#define M0 u\n{macros}float f0() {{ return u; }}\n{calls}"), &body.join("\n"));
    run(&folder, &["check", "it.frag", "--target", "wgsl,spirv,glsl-desktop"]).succeeds();
}

#[test]
fn patches_that_nest_or_grow_without_end_are_refused() {
    let edit = |place: &str, glsl: &str| format!("[[edit]]\nstage = 'vertex'\n{place}\nreplace = '''\n{glsl}'''\n");
    let at_chunk = |glsl: &str| edit("chunk = 'begin_vertex'", glsl);
    let unrolled = "#pragma unroll_loop_start\nfor ( int i = 0; i < 999999; i ++ ) { ; }\n#pragma unroll_loop_end\n";
    let patches = [
        format!("params.a = {}", "[".repeat(100_000)),
        format!("params.a = {}", "{ a = ".repeat(100_000)),
        format!("{}a = 1", "a.".repeat(100_000)),
        format!("params.a = '{}'\n{}", " ".repeat(1 << 20), at_chunk(&"${a}".repeat(10_000))),
        "requires = ['deep0.toml']".to_owned(),
        at_chunk("#include <deep0>"),
        at_chunk("#include <wide0>"),
        at_chunk(unrolled),
        at_chunk(&format!("/*{}*/", " ".repeat(1 << 20))) + &edit(r"regex = '(/\* +\*/)'", &"$1".repeat(10_000)),
        at_chunk(&"q ".repeat(10_000)) + &edit("text = 'q'\ncount = 'all'", &" ".repeat(1 << 20)),
        at_chunk("q") + &edit("text = 'q'\ncount = 'all'", "q q").repeat(60),
        at_chunk("").repeat(limit("EDITS") + 1),
        format!("[uniforms]\n{}", each(limit("DECLARATIONS") + 1, |n| format!("u{n} = 'float'\n"))),
        edit(r"regex = '(\w{1000}){1000}'", ""),
        " ".repeat(limit("TEXT_SIZE") + 1),
    ];
    let folder = Folder::with(&[("shadergraft.toml", &format!("chunks = 'own'\n{MATERIAL}")), ("own/wide40.glsl", "")]);
    for n in 0..=limit("INCLUDE_DEPTH") {
        folder.write(&format!("deep{n}.toml"), format!("requires = ['deep{}.toml']", n + 1));
        folder.write(&format!("own/deep{n}.glsl"), format!("#include <deep{}>", n + 1));
    }
    (0..40).for_each(|n| folder.write(&format!("own/wide{n}.glsl"), format!("#include <wide{}>\n", n + 1).repeat(2)));
    for patch in patches {
        folder.write("patch.toml", patch);
        is_refused(&folder, &["check"]);
    }
}

#[test]
fn projects_that_ask_for_too_much_are_refused() {
    let defines = each(40, |n| format!("D{n} = [false, true]\n"));
    let scene = |keys: &str| format!("[[scenes.it.meshes]]\nmaterial = 'it'\n{keys}");
    let plane = |keys: &str| scene(&format!("geometry.type = 'plane'\n{keys}"));
    let cases = [
        ("check", format!("[materials.it.variants.defines]\n{defines}")),
        ("check", "variants.pointLights = 1000000".to_owned()),
        ("render", plane("[scenes.it]\nsize = [100000, 100000]")),
        ("render", plane("geometry.args = [1, 1, 100000, 100000]")),
        ("render", plane("properties.map = 'wide.png'")),
        ("render", scene("geometry = 'huge.glb'")),
        ("render", plane(&"[[scenes.it.lights]]\ntype = 'point'\n".repeat(limit("SCENE_LIGHTS") + 1))),
    ];
    let folder = Folder::with(&[]);
    image::GrayImage::new(limit("IMAGE_SIDE") as u32 + 1, 1).save(folder.join("wide.png")).unwrap();
    std::fs::File::create(folder.join("huge.glb")).unwrap().set_len(8 << 30).unwrap();
    for (command, keys) in cases {
        folder.write("shadergraft.toml", format!("[materials.it]\nbase = 'phong'\n{keys}"));
        is_refused(&folder, &[command]);
    }
    folder.write("shadergraft.toml", "chunks = 'own'");
    folder.write(&format!("own/{}it.glsl", "in/".repeat(limit("FOLDER_DEPTH") + 1)), "");
    is_refused(&folder, &["check"]);
}

#[test]
fn a_long_loop_is_refused_before_three_js_unrolls_it() {
    let project = format!("library = '{}'\nmaterials.it = {{ vertex = 'it.vert', fragment = 'it.frag' }}", three(188));
    let unrolled = "#pragma unroll_loop_start\nfor ( int i = 0; i < 2000000000; i ++ ) { ; }\n#pragma unroll_loop_end";
    let fragment = format!("void main() {{\n{unrolled}\n}}");
    let folder = Folder::with(&[("shadergraft.toml", &project), ("it.vert", "void main() {}"), ("it.frag", &fragment)]);
    let diagnostics = run(&folder, &["build"]).exits(1).diagnostics();
    assert_eq!((diagnostics.len(), &diagnostics[0]["line"]), (1, &3.into()), "{diagnostics:?}");
}

#[test]
fn javascript_that_takes_too_much_is_stopped() {
    let folder = Folder::with(&[("shadergraft.toml", "library = './js'"), ("js/package.json", r#"{"version":"1"}"#)]);
    for script in ["for (const kept = []; ; ) kept.push(new ArrayBuffer(1 << 26));", "(function f() { f(); })();"] {
        folder.write("js/build/three.module.js", script);
        is_refused(&folder, &["check"]);
    }
}

#[track_caller]
fn is_refused(folder: &Folder, arguments: &[&str]) {
    let run = run(folder, arguments);
    let input = ["it.frag", "patch.toml", "shadergraft.toml"].into_iter().find(|name| folder.join(name).exists());
    let input: String = folder.read(input.unwrap()).replace(HEADER, "").chars().take(200).collect();
    assert_eq!(run.status, Some(1), "on this:\n{input}\n{}", run.stderr);
    assert_eq!(run.diagnostics()[0]["code"], "limit", "on this:\n{input}\n{}", run.diagnostics()[0]["message"]);
}

fn run(folder: &Folder, arguments: &[&str]) -> Run {
    // macOS cannot limit a process's address space.
    let limit = if cfg!(target_os = "linux") { "ulimit -v 4000000 && " } else { "" };
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"{limit}exec "$0" "$@" --format json"#), env!("CARGO_BIN_EXE_shadergraft")]);
    Run::of(shell.args(arguments).current_dir(folder.path()))
}

fn shader(globals: &str, body: &str) -> Folder {
    let text = format!("{HEADER}{globals}\nvoid main() {{\nfloat x = u;\n{body}\ncolor = vec4(x);\n}}\n");
    Folder::with(&[("it.frag", &text)])
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn limit(name: &str) -> usize {
    limits()[name]
}

/// The constants of `src/base/limits.rs`, which the crate keeps to itself.
fn limits() -> BTreeMap<String, usize> {
    let constant = Regex::new(r"pub const (\w+):.* = (?:.*from_secs\()?([\d_]+)(?: << (\d+))?\)?;").unwrap();
    let lines = include_str!("../../src/base/limits.rs").lines().filter(|line| line.starts_with("pub const"));
    let value = |line| {
        let parts = constant.captures(line).unwrap_or_else(|| panic!("cannot read `{line}`"));
        let number = |index| parts.get(index).map_or(0, |text| text.as_str().replace('_', "").parse().unwrap());
        (parts[1].to_owned(), number(2) << number(3))
    };
    lines.map(value).collect()
}
