//! Files as people save them give the result of a clean file, and slips in them are named and placed.

use serde_json::{Value, json};

use crate::support::{Folder, three};

const PROJECT: &str = "chunks = 'own'
[materials.it]
base = 'basic'
patches = ['patch.toml']
variants = {}
[materials.own]
vertex = 'own.vert'
fragment = 'own.frag'
variants = {}
";

const PATCH: &str = r#"[[edit]]
stage = 'vertex'
chunk = 'begin_vertex'
after = '''
#define TWICE( x ) \
  ( 2.0 * x )
  transformed += TWICE( A );
#include <lift>
'''
[[edit]]
stage = 'fragment'
text = """vec4 diffuseColor =
  vec4( diffuse, opacity );"""
after = """\
  diffuseColor.r\t*= B;
"""
[[edit]]
stage = 'fragment'
function = 'main'
end = { file = 'end.glsl' }
"#;

/// The capital letters that stand alone are slips, which [`mended`] replaces.
const FILES: [(&str, &str); 6] = [
    ("shadergraft.toml", PROJECT),
    ("patch.toml", PATCH),
    ("end.glsl", "gl_FragColor.a = 1.0;\n  gl_FragColor.g = C;\n"),
    ("own/lift.glsl", "#ifndef FLAT\n  transformed.y += D;\n#endif\n"),
    ("own.vert", "#include <common>\nvoid main() {\n  gl_Position = vec4( position, E );\n}\n"),
    ("own.frag", "void main() {\n  gl_FragColor = vec4( F );\n}\n"),
];

const SLIPS: [(&str, u32, u32); 6] = [
    ("end.glsl", 2, 20),
    ("own/lift.glsl", 2, 20),
    ("own.frag", 2, 24),
    ("own.vert", 3, 33),
    ("patch.toml", 7, 25),
    ("patch.toml", 15, 22),
];

type Save = fn(&str) -> String;

/// Ways to save a file that change neither its meaning nor its lines and columns.
const SAVINGS: [(&str, Save); 4] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("BOM", |text| format!("\u{feff}{text}")),
    ("no final newline", |text| text.trim_end().to_owned()),
    ("all three", |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))),
];

#[test]
fn line_ends_and_byte_order_marks_change_no_output() {
    for library in ["builtin", &three(160)] {
        let build = |save: Save| {
            let folder = project("", |text| save(&mended(text)));
            folder.run(["build", "--library", library]).succeeds();
            // A file's last line end reaches the GLSL, as a blank line.
            let joined = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace('\n', "");
            let files = folder.snapshot("dist").into_iter().filter(|(name, _)| !name.ends_with(".js"));
            files.map(|(name, bytes)| (name, joined(bytes))).collect::<Vec<_>>()
        };
        let clean = build(str::to_owned);
        for (name, save) in SAVINGS {
            assert!(build(save) == clean, "{name} on {library}");
        }
    }
}

#[test]
fn tabs_comments_and_odd_paths_change_no_program() {
    let build = |place: &str, save: Save| {
        let folder = project(place, |text| save(&mended(text)));
        folder.run(["build", &format!("./{place}"), "--target", "wgsl,spirv"]).succeeds();
        folder.snapshot(&format!("{place}dist"))
    };
    assert!(
        build("着色器 für mich/", |text| text.replace("  ", "\t").replace(";\n", "; // 注释：“木”\n"))
            == build("", str::to_owned)
    );
}

#[test]
fn a_slip_has_the_same_line_and_column_however_its_file_is_saved() {
    let expected = |place: &str| SLIPS.map(|(file, line, column)| json!([format!("{place}{file}"), line, column]));
    // A tab, like a letter of any width, is one column.
    let others: [(&str, Save); 3] = [
        ("clean", str::to_owned),
        ("tabs", |text| text.replace("\n  ", "\n\t\t")),
        ("Chinese", |text| text.replace("  transformed.y +=", "/*木箱*/normal.y;   ").replace("]]\n", "]] # 木\n")),
    ];
    for (name, save) in SAVINGS.into_iter().chain(others) {
        let found = project("é 木/", save).run(["check", "é 木", "--format", "json"]).exits(1).diagnostics();
        assert_eq!(found.iter().map(position).collect::<Vec<_>>(), expected("é 木/"), "{name}");
    }
}

#[test]
fn a_pasted_character_is_named() {
    let cases = [
        ("patch.toml", "stage = 'vertex'", "stage\u{a0}= 'vertex'", "no-break", (2, 6)),
        ("patch.toml", "'begin_vertex'", "“begin_vertex”", "curly quote", (3, 9)),
        ("patch.toml", "'begin_vertex'", "'begin_vertex\u{a0}'", "no-break", (3, 9)),
        ("patch.toml", "diffuse, opacity", "diffuse,\u{a0}opacity", "no-break", (12, 8)),
        ("patch.toml", "transformed +=", "transformed\u{a0}+=", "no-break", (7, 14)),
        ("patch.toml", "#include <lift>", "#include\u{a0}<lift>", "no-break", (8, 2)),
        ("end.glsl", "a = 1.0;", "a = 1.0；", "full-width", (1, 21)),
        ("own.frag", "void main", "void\u{a0}main", "no-break", (1, 5)),
        ("own.frag", "void main", "void\u{200b} main", "invisible", (1, 5)),
        ("own.vert", "position,", "position’,", "curly quote", (3, 31)),
    ];
    for (file, typed, pasted, cause, (line, column)) in cases {
        let folder = project("", mended);
        folder.write(file, folder.read(file).replacen(typed, pasted, 1));
        let found = folder.run(["check", "--format", "json"]).exits(1).diagnostics().remove(0);
        assert!(format!("{} {}", found["message"], found["help"]).contains(cause), "{pasted}: {found:#}");
        assert_eq!(position(&found), json!([file, line, column]), "{pasted}");
    }
}

#[test]
fn a_file_that_is_not_utf_8_is_refused_at_its_first_wrong_byte() {
    for (file, text) in FILES {
        let latin_1 = [b"\r\n  \xe9".as_slice(), text.as_bytes()].concat();
        let utf_16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (bytes, line, column) in [(latin_1, 2, 3), (utf_16, 1, 1)] {
            let folder = project("", mended);
            folder.write(file, bytes);
            let found = folder.run(["check", "--format", "json"]).exits(1).diagnostics().remove(0);
            assert_eq!(found["message"], format!("`{file}` is not UTF-8 text"));
            assert_eq!(position(&found), json!([file, line, column]));
        }
    }
}

fn project(place: &str, save: impl Fn(&str) -> String) -> Folder {
    let folder = Folder::with(&[]);
    FILES.iter().for_each(|(name, text)| folder.write(&format!("{place}{name}"), save(text)));
    folder
}

fn mended(text: &str) -> String {
    regex::Regex::new(r"\b[A-F]\b").unwrap().replace_all(text, "1.0").into_owned()
}

fn position(diagnostic: &Value) -> Value {
    json!([diagnostic["file"], diagnostic["line"], diagnostic["column"]])
}
