//! `shadergraft lsp`, and the grammars of the VS Code extension.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::editor::{CURSOR, Editor};
use crate::support::{Folder, edit, node, project, three};

const EFFECT: &str = "#include \"./lib/wave.glsl\"\nuniform float gain = 2.0;\n\
                      void surface( inout Surface s ) {\n\ts.color.rgb *= gain * wave( 1.0 );\n}\n";
const WAVE: &str = "// 🌊\nfloat wave( float x ) { return sin( x ); }\n";

fn after(glsl: &str) -> String {
    format!(
        "[uniforms]\ntint = 'color'\n{}",
        edit("fragment", "chunk = 'color_fragment'", &format!("after = \"{glsl}\""))
    )
}

/// A phong on three.js, with the patch `0.toml`.
fn on_three() -> Folder {
    let folder = project(&[&after("")], "variants = { dirLights = 1 }");
    folder.write("shadergraft.toml", format!("library = {:?}\n{}", three(188), folder.read("shadergraft.toml")));
    folder
}

#[track_caller]
fn assert_offers(editor: &mut Editor, wanted: &[&str], unwanted: &[&str]) {
    let items = editor.ask("completion");
    let labels: Vec<_> = items.as_array().into_iter().flatten().map(|item| item["label"].as_str().unwrap()).collect();
    let wrong: Vec<_> = wanted.iter().filter(|name| !labels.contains(name)).collect();
    assert!(wrong.is_empty(), "{wrong:?} are not among {labels:?}");
    assert!(!unwanted.iter().any(|name| labels.contains(name)), "one of {unwanted:?} is among {labels:?}");
}

#[track_caller]
fn assert_says(answer: Value, words: &[&str]) {
    assert!(words.iter().all(|word| answer.to_string().contains(word)), "{words:?} are not all in {answer:#}");
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn errors_follow_the_unsaved_text_and_fixes_edit_it() {
    let folder = project(&[&after("slip;")], "variants = {}");
    let mut editor = Editor::start(&folder);
    editor.show("0.toml", &after("")).errors("0.toml", &[]);

    let text = format!("\u{feff}{}", after("/* 🌊 \\u00e9 */ float x = 1;").replace('\n', "\r\n"));
    let errors = editor.show("0.toml", &text).errors("0.toml", &["type-mismatch"]);
    let document = json!({ "uri": editor.uri("0.toml") });
    let asked = json!({ "textDocument": document, "range": errors[0]["range"], "context": { "diagnostics": [] } });
    let edits = &editor.request("textDocument/codeAction", asked)[0]["edit"]["changes"][editor.uri("0.toml")];
    assert_eq!(*edits, json!([{ "range": range(5, 35, 36), "newText": "1.0" }]));

    // Closed, it is as it was saved.
    editor.show("shadergraft.toml", &folder.read("shadergraft.toml"));
    editor.notify("textDocument/didClose", json!({ "textDocument": document }));
    assert_eq!(editor.errors("0.toml", &["undeclared"])[0]["range"], range(5, 9, 13));
}

#[test]
fn the_proof_follows_the_quick_answer() {
    let folder = project(&[&after("")], "");
    let mut editor = Editor::start(&folder);
    editor.show("0.toml", &after("\\n#ifdef USE_FOG\\nslip;\\n#endif\\n"));
    assert_eq!(editor.published("0.toml"), [] as [Value; 0]);
    assert_says(editor.errors("0.toml", &["undeclared"]).into(), &["slip", "fog"]);
}

#[test]
fn each_kind_of_file_is_checked_and_others_are_left_alone() {
    let own = "materials.own = { vertex = '../own.vert', fragment = '../own.frag', variants = {} }";
    let vertex = "void main() { gl_Position = vec4( position, 1.0 ); }";
    let folder = Folder::with(&[
        ("app/shadergraft.toml", own),
        ("own.vert", vertex),
        ("own.frag", "void main() { gl_FragColor = vec4( 1.0 ); }"),
        ("sky.vert", "varying vec3 v; void main() { v = vec3( 1.0 ); gl_Position = v.xyzz; }"),
        ("glow.graft.glsl", EFFECT),
        ("lib/wave.glsl", WAVE),
    ]);
    let mut editor = Editor::start(&folder);
    let cases: [(&str, &str, &[&str]); 8] = [
        ("own.vert", vertex, &[]),
        ("lone.vert", vertex, &["undeclared"]),
        ("sky.frag", "varying lowp vec2 v; void main() { gl_FragColor = v.xyxy; }", &["link"]),
        ("lib/wave.glsl", &WAVE.replace("sin( x )", "y"), &["undeclared"]),
        ("new.graft.glsl", "void surface( inout Surface s ) { s.color = 1.0; }", &["type-mismatch"]),
        ("lone.toml", &after("diffuseColor.r *= shininess * slip;"), &["undeclared"]),
        ("app/shadergraft.toml", &own.replace("variants", "variant"), &["config"]),
        ("Cargo.toml", "[package]\nname = ", &[]),
    ];
    for (file, text, codes) in cases {
        editor.show(file, text);
        let published = editor.published(file);
        assert!(published.iter().map(|found| &found["code"]).eq(codes), "{file}: {published:#?}");
    }
}

#[test]
fn names_are_those_of_the_place_in_three() {
    let folder = on_three();
    let mut editor = Editor::start(&folder);
    let (wanted, unwanted) =
        (["diffuseColor", "tint", "mine", "dFdx", "viewMatrix"], ["outgoingLight", "transformed", "gone"]);
    assert_offers(editor.show("0.toml", &after("float mine; { float gone; }\\n‸")), &wanted, &unwanted);
    assert_offers(editor.show("0.toml", &after("directionalLights[ 0 ].‸")), &["direction"], &["diffuseColor"]);
    assert_offers(editor.show("0.toml", &after("reflectedLight.directDiffuse.r‸")), &["rgb", "z"], &["w"]);
    assert_offers(editor.show("0.toml", &after("#include <‸")), &["fog_fragment"], &["diffuseColor"]);

    // The cursor's string is open, and the tables around it are half written.
    let broken = format!("[[edit]]\nstage =\n{}[[edit]]\nchunk = 'x", after("‸").replace("‸\"", "‸"));
    assert_offers(editor.show("0.toml", &broken), &["diffuseColor", "tint"], &[]);

    assert_says(
        editor.show("0.toml", &after("vNor‸mal;")).ask("hover"),
        &["vec3", "normal_pars_fragment", "FLAT_SHADED"],
    );
    assert_says(
        editor.show("0.toml", &after("").replace("color_f", "color_‸f")).ask("hover"),
        &["diffuseColor", "vColor"],
    );
    let help = editor.show("0.toml", &after("mix( tint, vec3( pow2( 1.0 ), ‸")).ask("signatureHelp");
    assert_eq!(help["activeParameter"], 1);
    assert_says(help, &["genType mix("]);
    assert_says(editor.show("0.toml", &after("texture2D( ‸")).ask("signatureHelp"), &["sampler2D"]);
}

#[test]
fn a_parameter_is_offered_and_explained() {
    let folder = on_three();
    let mut editor = Editor::start(&folder);
    let patch = |glsl: &str| format!("[params]\ngain = 1.5\nwind = [0.25, 4.0]\n{}", after(glsl));
    assert_offers(editor.show("0.toml", &patch("diffuseColor.r = ${‸")), &["gain", "wind"], &["diffuseColor"]);
    assert_says(editor.show("0.toml", &patch("vec2( ${ wi‸nd } );")).ask("hover"), &["0.25, 4.0"]);
    assert_offers(editor.show("0.toml", &patch("diffuseColor.r = ${gain} * ‸")), &["diffuseColor"], &["gain"]);
}

#[test]
fn a_definition_is_where_its_name_was_written() {
    let folder = on_three();
    folder.write("lib/wave.glsl", WAVE);
    let mut editor = Editor::start(&folder);
    let found = editor.show("0.toml", &after("ra‸nd( vUv );")).ask("definition");
    let (uri, start) = (found[0]["uri"].as_str().unwrap(), &found[0]["range"]["start"]);
    assert!(uri.ends_with("/src/renderers/shaders/ShaderChunk/common.glsl.js"), "{uri}");
    let common =
        std::fs::read_to_string(format!("{}/src/renderers/shaders/ShaderChunk/common.glsl.js", three(188))).unwrap();
    let line = common.lines().nth(start["line"].as_u64().unwrap() as usize).unwrap();
    assert!(line[start["character"].as_u64().unwrap() as usize..].starts_with("rand("), "{line}");

    let cases = [
        ("0.toml", after("ti‸nt;"), "0.toml", range(1, 0, 4)),
        ("0.toml", after("float ‸own;"), "0.toml", range(5, 15, 18)),
        ("glow.graft.glsl", EFFECT.replace("wave(", "‸wave("), "lib/wave.glsl", range(1, 6, 10)),
        ("glow.graft.glsl", EFFECT.replace("lib/", "lib/‸"), "lib/wave.glsl", range(0, 0, 0)),
    ];
    for (file, text, target, range) in cases {
        assert_eq!(editor.show(file, &text).ask("definition"), json!([{ "uri": editor.uri(target), "range": range }]));
    }
}

#[test]
fn an_effect_sees_its_slots_and_nothing_of_the_library() {
    let folder = Folder::with(&[
        ("shadergraft.toml", "materials.it = { base = 'basic', patches = ['glow.glsl'] }"),
        ("glow.glsl", "broken from the start"),
        ("lib/wave.glsl", WAVE),
        ("node_modules/noise/simplex.glsl", ""),
    ]);
    let mut editor = Editor::start(&folder);
    let typed = |text: &str| EFFECT.replace("s.color.rgb *=", text);
    assert_offers(editor.show("glow.glsl", &typed("s.‸\n")), &["roughness", "uv"], &["attenuation", "gain"]);
    assert_offers(editor.show("glow.glsl", &typed("‸\n")), &["s", "gain", "wave", "cameraPosition"], &["diffuseColor"]);
    assert_offers(editor.show("glow.glsl", &format!("{EFFECT}‸")), &["finish", "Pixel"], &["s"]);
    assert_offers(editor.show("glow.glsl", "#include \"‸"), &["lib", "noise"], &["glow.glsl"]);
    assert_offers(editor.show("glow.glsl", "#include \"noise/‸\""), &["simplex.glsl"], &["lib"]);
    assert_offers(editor.show("glow.glsl", "#pragma needs( ‸ )"), &["map"], &["gain"]);
    assert_says(editor.show("glow.glsl", &typed("s.dep‸th;")).ask("hover"), &["float depth", "Read only"]);
}

#[test]
fn a_file_that_an_effect_includes_sees_the_slots_too() {
    let folder = Folder::with(&[("glow.graft.glsl", "#include \"./tint.glsl\"\n"), ("tint.glsl", "")]);
    let mut editor = Editor::start(&folder);
    assert_offers(editor.show("tint.glsl", "void tint( inout Surface s ) { s.‸ }"), &["roughness"], &["kind"]);
    assert_offers(editor.show("tint.glsl", "float half() { return .‸ }"), &[], &["roughness"]);
}

#[test]
fn nothing_is_offered_in_a_comment_in_a_number_or_after_an_operator() {
    let folder = project(&[&after("")], "variants = {}");
    let mut editor = Editor::start(&folder);
    for glsl in ["float x = 1.‸", "float x = 15‸", "// the ‸", "/* the ‸ */"] {
        assert_offers(editor.show("0.toml", &after(glsl)), &[], &["diffuseColor", "x", "abs"]);
    }
    let closed = after("").replace("'color_fragment'", "\"color_fragment\"‸");
    let typed = [
        (after("tint.‸"), true),
        (after("#include <‸"), true),
        (after("tint /‸"), false),
        (after("tint.r <‸"), false),
        (closed, false),
    ];
    for (text, is_offered) in typed {
        let items = editor.show("0.toml", &text).trigger(text.split(CURSOR).next().unwrap().chars().last().unwrap());
        assert_eq!(items.get(0).is_some(), is_offered, "{text}");
    }
}

#[test]
fn a_files_own_include_guard_is_no_condition() {
    let guarded = format!("#ifndef WAVE\n#define WAVE\n{WAVE}#endif\n");
    let folder = Folder::with(&[("lib/wave.glsl", &guarded)]);
    let hover = Editor::start(&folder).show("a.graft.glsl", &EFFECT.replace("wave(", "‸wave(")).ask("hover");
    assert!(hover["contents"]["value"].as_str().unwrap().ends_with("`wave.glsl`, on line 4"), "{hover}");
}

#[test]
fn a_project_file_that_cannot_be_read_is_told_of_though_it_is_not_open() {
    let folder = Folder::with(&[("shadergraft.toml", "materials.it = { bass = 'basic', patches = ['fx/glow.glsl'] }")]);
    Editor::start(&folder).show("fx/glow.glsl", EFFECT).errors("shadergraft.toml", &["config"]);
}

#[test]
fn a_project_file_is_completed_while_it_is_broken() {
    let folder = on_three();
    let mut editor = Editor::start(&folder);
    let saved = folder.read("shadergraft.toml");
    editor.show("shadergraft.toml", &saved);
    let cases = [
        ("dirLights = 1 }", "‸", "instancing"),
        ("dirLights = 1 }", "side = ‸", "\"BackSide\""),
        ("'phong'", "'‸", "toon"),
        ("variants =", "‸\nvariants =", "castShadow"),
        ("0.toml", "‸", "0.toml"),
        ("[materials.it]", "targets = ['‸\n[materials.it]", "spirv"),
    ];
    for (old, new, wanted) in cases {
        assert_offers(editor.show("shadergraft.toml", &saved.replace(old, new)), &[wanted], &[]);
    }
}

#[test]
fn no_text_and_no_cursor_fails_a_request() {
    let folder = project(&[&after("")], "variants = {}");
    let mut editor = Editor::start(&folder);
    let patch =
        after("struct S { vec3[ 2 ] a; } s; /* 木 */ s.a[ 0 ].x = mix( tint.r, 1.0, 0.5 );\\n#include <fog_fragment>");
    let files =
        [("0.toml", patch.as_str()), ("a.graft.glsl", EFFECT), ("shadergraft.toml", &folder.read("shadergraft.toml"))];
    let slips: Vec<_> = "\"'\\\n.,;()[]{}#=é".chars().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for (file, text) in files.iter().cycle().take(150) {
        let mut text: Vec<_> = text.chars().collect();
        let at = random.usize(..text.len());
        text.drain(at..text.len().min(at + random.usize(..30)));
        text.insert(random.usize(..=text.len()), random.choice(&slips).copied().unwrap());
        text.insert(random.usize(..=text.len()), CURSOR);
        editor.show(file, &String::from_iter(text));
        for method in ["completion", "hover", "definition", "signatureHelp"] {
            editor.ask(method);
        }
    }
    editor.show("shadergraft.toml", files[2].1).show("0.toml", &after("slip;")).errors("0.toml", &["undeclared"]);
}

#[test]
fn the_server_outlives_bad_messages_and_ends_as_the_protocol_says() {
    let folder = project(&[&after("")], "");
    let mut editor = Editor::start(&folder);
    editor.input.as_mut().unwrap().write_all(b"Content-Length: 3\r\n\r\n{,}").unwrap();
    editor.notify("textDocument/didOpen", json!({ "textDocument": 1 }));
    let mut refusal = |method| editor.exchange(method, json!({})).response_result.unwrap_err().code;
    assert_eq!([refusal("textDocument/hover"), refusal("no/such")], [-32602, -32601]);
    editor.show("0.toml", &after("")).request("shutdown", Value::Null);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.hang_up(), Some(0));

    assert_eq!(Editor::start(&folder).show("0.toml", &after("")).hang_up(), Some(1));
}

#[test]
fn vs_code_highlights_glsl_in_the_strings_of_an_edit_alone() {
    let text = "[other]\nafter = 'mat2'\n[[edit]]\nstage = 'vertex'\nafter = '''\nvec3 a = ${wind}; // one'''\n\
                before = \"// two\\ndiscard; /* three\"\n# four\n[[edit]]\nend = 'uniform'\n[more]\nend = 'mat3'";
    let scopes = node("tests/browser/grammar.mjs", &json!({ "text": text }));
    let expected = [
        ("mat2", "string.toml"),
        ("vertex", "string.toml"),
        ("vec3", "storage.type.glsl"),
        ("${wind}", "variable.parameter.glsl"),
        ("// one", "comment.line.double-slash.glsl"),
        ("discard", "keyword.control.glsl"),
        ("# four", "comment.toml"),
        ("uniform", "storage.modifier.glsl"),
        ("mat3", "string.toml"),
    ];
    for (token, scope) in expected {
        assert_eq!(scopes[token], scope, "{token}: {scopes:#}");
    }
}
