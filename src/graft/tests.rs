//! Patches applied to a library small enough to show whole results.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::base::diagnostic::Result;
use crate::base::files::Files;
use crate::base::source::{Owner, Source};
use crate::base::stage::Stages;
use crate::base::value::Value;
use crate::base::variant::Variant;
use crate::graft::Graft;
use crate::library::{Catalog, Chunk, Chunks, Feature, Kind, Library, Pass, Setup, Subject};
use crate::project::Project;

const CHUNKS: [(&str, &str); 6] = [
    ("top_vert", "void main() {\n}"),
    ("top_frag", "#include <pars>\nvoid main() {\n\t#include <outer>\n\tlast( a * b );\n}"),
    ("pars", "#ifdef A\nfloat f( float x ) { return x; }\n#else\nfloat g() { return a*b; }\n#endif"),
    ("outer", "first();\n#include <inner>\n#include <empty>"),
    ("inner", "inner( a /* times */ *\n b );"),
    ("empty", ""),
];

struct Tiny(Chunks, IndexMap<String, Stages<Chunk>>);

impl Library for Tiny {
    fn name(&self) -> &str {
        "tiny"
    }

    fn revision(&self) -> Option<u32> {
        Some(150)
    }

    fn chunks(&self) -> &Chunks {
        &self.0
    }

    fn programs(&self) -> &IndexMap<String, Stages<Chunk>> {
        &self.1
    }

    fn features(&self, _: &Subject) -> Result<Vec<Feature>> {
        Ok(Vec::new())
    }

    fn setups(&self, _: &Subject, _: &Variant) -> Result<Vec<Setup>> {
        Ok(vec![Setup::default()])
    }

    fn supplies(&self, _: &Subject, _: &str) -> Result<bool> {
        Ok(false)
    }
}

fn chunks(texts: &[(&str, &str)], owner: Owner) -> Chunks {
    let chunk = |&(name, text): &(&str, &str)| {
        (name.into(), Chunk { name: name.into(), code: Source::new(name, text, owner).whole() })
    };
    texts.iter().map(chunk).collect()
}

/// Applies patches, which are named `0.toml` and so on, to the base `physical` in a pass.
fn graft(patches: &[&str], own: &[(&str, &str)], pass: Pass) -> Result<Graft> {
    let folder = tempfile::tempdir().unwrap();
    let names: Vec<_> = (0..patches.len()).map(|index| format!("{index}.toml")).collect();
    names.iter().zip(patches).for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let project = format!("[materials.it]\nbase = \"physical\"\npatches = {names:?}");
    std::fs::write(folder.path().join("shadergraft.toml"), project).unwrap();
    let material = Arc::new(Project::read(folder.path(), &Files::default())?.material("it")?);

    let stock = chunks(&CHUNKS, Owner::Library);
    let tops = Stages { vertex: stock["top_vert"].clone(), fragment: stock["top_frag"].clone() };
    let library = Tiny(stock, ["physical", "depth"].into_iter().map(|name| (name.into(), tops.clone())).collect());
    let catalog = Catalog { library: Arc::new(library), own: Arc::new(chunks(own, Owner::User)) };
    Ok(Graft::new(&catalog, &material, &Kind::Base("physical".into()), pass)?)
}

/// A patch of edits to the fragment stage, each given as the keys of an inline table.
fn edits(edits: &[&str]) -> String {
    let tables: Vec<_> = edits.iter().map(|edit| format!("{{ stage = 'fragment', {edit} }}")).collect();
    format!("edit = [{}]\n", tables.join(",\n"))
}

/// The patched fragment stage on one line.
fn patched(list: &[&str]) -> String {
    one_line(&graft(&[&edits(list)], &[], Pass::Color).unwrap().body.fragment)
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn codes(patches: &[&str]) -> Vec<&'static str> {
    graft(patches, &[], Pass::Color).err().iter().flat_map(|error| error.codes()).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

#[test]
fn an_empty_patch_changes_nothing() {
    let body = |patches: &[&str]| graft(patches, &[], Pass::Color).unwrap().body.map(|body| body.to_string());
    assert_eq!(body(&["", "[uniforms]\nunused = 'float'"]), body(&[]));
}

#[test]
fn a_chunk_is_found_at_any_depth_and_its_glsl_gets_lines_of_its_own() {
    let patch = edits(&["chunk = ['gone', 'inner'], before = 'B // note', after = 'A'"]);
    assert_has(
        &graft(&[&patch], &[], Pass::Color).unwrap().body.fragment,
        "first();\nB // note\ninner( a /* times */ *\n b );\nA\n",
    );
    assert_has(&patched(&["chunk = 'empty', before = 'B', after = 'A'"]), "b ); B A last");
}

#[test]
fn a_replacement_may_include_the_chunk_that_it_replaces() {
    let text = patched(&[r#"chunk = 'inner', replace = "X\n#include <inner>\nY""#, "chunk = 'inner', after = 'Z'"]);
    assert_has(&text, "first(); X inner( a /* times */ * b ); Z Y last");
    assert_has(&patched(&["chunk = 'outer', replace = ''"]), "void main() { last");
}

#[test]
fn additions_keep_their_order_when_a_replacement_brings_the_place_back() {
    let wraps = [
        ("chunk = 'inner'", r"#include <inner>"),
        ("chunk = 'empty'", r"#include <empty>"),
        ("text = 'first( );'", "first();"),
        ("regex = 'first...'", "$0"),
        ("function = 'g'", "float g() { return 1.0; }"),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100 {
        let (place, again) = random.choice(wraps).unwrap();
        let list: Vec<_> = (0..7)
            .map(|index| match random.u8(..4) {
                0 => format!(r#"{place}, replace = "open\n{again}\nclose""#),
                1 => format!("{place}, before = 'before{index} '"),
                _ => format!("{place}, after = ' after{index}'"),
            })
            .collect();
        let text = patched(&list.iter().map(String::as_str).collect::<Vec<_>>());
        for action in ["before", "after"] {
            let marks: Vec<_> = text.split(' ').filter(|word| word.starts_with(action)).collect();
            assert_eq!(marks.len(), list.iter().filter(|edit| edit.contains(action)).count());
            assert!(marks.is_sorted(), "{list:?}\n{text}");
        }
    }
}

#[test]
fn each_copy_of_a_place_in_a_replacement_gets_its_own_addition() {
    let twice = r##"chunk = 'empty', replace = "#if A\n#include <empty>\n#else\n#include <empty>\n#endif""##;
    let text = patched(&["chunk = 'empty', after = 'X'", twice, "chunk = 'empty', count = 2, after = 'Y'"]);
    assert_has(&text, "#if A Y #else Y #endif X last");
}

#[test]
fn text_matches_tokens_in_every_branch() {
    let text = patched(&["text = 'a*b', count = 3, replace = 'P'"]);
    assert_has(&text, "return P ; } #endif void main() { first(); inner( P ); last( P );");
    assert_has(&patched(&["text = 'a * b', count = 'all', nth = 3, replace = 'P'"]), "* b ); last( P )");
    assert_has(&patched(&["chunk = 'outer', text = 'a * b', replace = 'P'"]), "inner( P ); last( a * b )");
    assert_has(&patched(&["function = 'g', text = 'a', replace = 'P'"]), "return P *b");
    assert_eq!(codes(&[&edits(&["text = 'las', replace = ''"])]), ["anchor-not-found"]);
    assert_eq!(codes(&[&edits(&["text = 'times', replace = ''"])]), ["anchor-not-found"]);
}

#[test]
fn directives_and_comments_at_a_text_do_not_swallow_code() {
    let patch = edits(&[
        r#"text = 'last(', before = '#define X', after = 'y, // why'"#,
        "text = '#ifdef A', before = 'float z;'",
    ]);
    let text = graft(&[&patch], &[], Pass::Color).unwrap().body.fragment;
    assert_has(&text, "#define X\nlast( y, // why\n a * b");
    assert_has(&text, "float z;\n#ifdef A");
}

#[test]
fn a_regex_lends_its_groups() {
    assert_has(&patched(&[r"regex = 'last\( (\w) \* (\w)', replace = 'swap( $2 * ${1}x $7'"]), "swap( b * ax $7 );");
    assert_has(&patched(&["chunk = 'inner', after = '// $1 $& ${unknown}'"]), "// $1 $& ${unknown}");
}

#[test]
fn a_function_takes_every_action() {
    let text = patched(&["function = 'f', before = 'B', start = 'S', end = 'E', after = 'A'"]);
    assert_has(&text, "#ifdef A B float f( float x ) { S return x; E } A #else");
    assert_has(&patched(&["function = 'g', replace = 'R'"]), "#else R #endif");
}

#[test]
fn additions_at_one_place_stand_in_the_order_applied() {
    let mut random = fastrand::Rng::with_seed(3);
    let places = ["chunk = 'inner'", "chunk = 'empty'", "chunk = 'outer'", "text = 'first();'", "function = 'main'"];
    for _ in 0..40 {
        let choices: Vec<_> = (0..8).map(|_| (random.usize(..places.len()), random.usize(..4))).collect();
        let choices: Vec<_> =
            choices.into_iter().map(|(place, action)| (place, if place == 4 { action } else { action % 2 })).collect();
        let spell = |(index, (place, action)): (usize, &(usize, usize))| {
            format!("{}, {} = 'mark{index};'", places[*place], ["before", "after", "start", "end"][*action])
        };
        let list: Vec<_> = choices.iter().enumerate().map(spell).collect();
        let text = patched(&list.iter().map(String::as_str).collect::<Vec<_>>());
        let position = |index| text.find(&format!("mark{index};")).unwrap();
        for (later, choice) in choices.iter().enumerate() {
            let mut earlier = (0..later).filter(|earlier| choices[*earlier] == *choice);
            assert!(earlier.all(|earlier| position(earlier) < position(later)), "{list:?}\n{text}");
        }
        let without_marks = text.split(' ').filter(|word| !word.starts_with("mark")).collect::<Vec<_>>().join(" ");
        assert_eq!(without_marks, patched(&[]));
    }
}

#[test]
fn a_place_must_be_found_as_often_as_the_edit_says() {
    assert_eq!(codes(&[&edits(&["text = 'a * b', replace = ''"])]), ["anchor-ambiguous"]);
    assert_eq!(codes(&[&edits(&["text = 'a * b', count = 4, replace = ''"])]), ["anchor-not-found"]);
    assert_eq!(codes(&[&edits(&["text = 'a * b', count = 'all', nth = 4, replace = ''"])]), ["anchor-not-found"]);
    assert_eq!(codes(&[&edits(&["text = 'gone', count = 'all', replace = ''"])]), ["anchor-not-found"]);
}

#[test]
fn a_place_that_another_patch_removed_or_broke_is_a_conflict() {
    let (remove, split) = (edits(&["chunk = 'outer', replace = ''"]), edits(&["text = 'first', after = '2'"]));
    assert_eq!(codes(&[&remove, &edits(&["chunk = 'inner', after = 'x'"])]), ["patch-conflict"]);
    assert_eq!(codes(&[&split, &edits(&["text = 'first()', after = 'x'"])]), ["patch-conflict"]);
    assert_eq!(codes(&["[uniforms]\nt = 'float'", "[varyings]\nt = 'float'"]), ["patch-conflict"]);
    assert!(codes(&["[uniforms]\nt = 'float'", "[uniforms]\nt = { type = 'float', default = 1.0 }"]).is_empty());
}

#[test]
fn one_lost_place_does_not_cascade() {
    let patch =
        edits(&["chunk = 'gone', after = 'mine();'", "text = 'mine()', after = 'x'", "chunk = 'lost', after = ''"]);
    assert_eq!(codes(&[&patch]), ["anchor-not-found", "anchor-not-found"]);
}

#[test]
fn only_its_own_filters_skip_an_edit() {
    let filters =
        ["versions = '<150'", "versions = '>=150'", "bases = ['standard']", "bases = 'depth'", "shadow = false"];
    let list: Vec<_> = filters
        .iter()
        .enumerate()
        .map(|(index, filter)| format!("chunk = 'inner', after = 'E{index}', {filter}"))
        .collect();
    let patch = edits(&list.iter().map(String::as_str).collect::<Vec<_>>());
    assert_has(&one_line(&graft(&[&patch], &[], Pass::Color).unwrap().body.fragment), "); E1 E2 E4 last");
    assert_has(&one_line(&graft(&[&patch], &[], Pass::Depth).unwrap().body.fragment), "); E1 E3 last");
}

#[test]
fn a_misspelt_base_is_an_error_and_another_librarys_is_not() {
    assert_eq!(codes(&[&edits(&["chunk = 'inner', after = '', bases = 'phisical'"])]), ["config"]);
    assert!(codes(&[&edits(&["chunk = 'inner', after = '', bases = 'toon'"])]).is_empty());
}

#[test]
fn a_required_patch_comes_first_and_once() {
    let needs =
        |mark: &str| format!("requires = ['./2.toml']\n{}", edits(&[&format!("chunk = 'inner', after = '{mark}'")]));
    let graft =
        graft(&[&needs("A"), &needs("B"), &edits(&["chunk = 'inner', after = 'R'"])], &[], Pass::Color).unwrap();
    assert_has(&one_line(&graft.body.fragment), "); R A B last");
    assert_eq!(codes(&["requires = ['1.toml']", "requires = ['0.toml']"]), ["cycle"]);
}

#[test]
fn parameters_print_as_glsl() {
    let patch = edits(&["chunk = 'inner', after = 'x-${a} ${b} vec2( ${c} ) ${d}'"])
        + "[params]\na = -2.0\nb = 4\nc = [1, 0.5]\nd = 1e-7";
    assert_has(&graft(&[&patch], &[], Pass::Color).unwrap().body.fragment, "x- -2.0 4 vec2( 1.0, 0.5 ) 1e-7");
    assert_eq!(codes(&[&edits(&["chunk = 'inner', after = '${speed}'"])]), ["config"]);
}

#[test]
fn names_are_declared_where_the_users_code_needs_them() {
    let tables = "[params]\nn = 2\n[structs]\nWave = { at = 'Spot' }\nSpot = { x = 'float' }\n\
                  [uniforms]\nwaves = 'Wave[${n}]'\ntint = 'color'\na = 'float'\nown = { type = 'float', declare = false }\n\
                  [attributes]\nphase = 'float'\n[varyings]\nvCell = 'ivec2'";
    let patch = edits(&["chunk = 'inner', after = 'waves tint own phase vCell'"]) + tables;
    let body = graft(&[&patch], &[], Pass::Color).unwrap().body;
    let declared = "struct Spot { float x; };\nstruct Wave { Spot at; };\nuniform Wave waves[ 2 ];\nuniform vec3 tint;\n\
                    flat varying ivec2 vCell;\n#ifdef A";
    assert!(body.fragment.starts_with(declared), "{}", &*body.fragment);
    assert!(body.vertex.starts_with("flat varying ivec2 vCell;\nvoid main"));
}

#[test]
fn a_default_must_fit_its_type() {
    let faults = |ty: &str, default: &str| {
        let uniform = format!("[uniforms]\nit = {{ type = '{ty}', default = {default} }}");
        codes(&[&uniform, "[structs]\nWave = { at = 'vec2', height = 'float' }"])
    };
    let cases = [
        ("float", "1", "[1, 2]"),
        ("int", "-3", "0.5"),
        ("uvec2", "[0, 7]", "[0, -7]"),
        ("vec3", "'#f80'", "0xff8000"),
        ("color", "0xff8000", "'orange'"),
        ("mat2x3", "[1, 2, 3, 4, 5, 6]", "[1, 2, 3, 4]"),
        ("vec2[2]", "[1, 2]", "[1, 2, 3]"),
        ("float[2]", "[1, 2]", "[1, 2, 3]"),
        ("sampler2D", "'a.png'", "0"),
        ("Wave[2]", "[{ at = [1, 2] }]", "[{ height = [1, 2] }]"),
        ("Wave", "{ height = 1 }", "{ hight = 1 }"),
    ];
    for (ty, good, bad) in cases {
        assert_eq!((faults(ty, good), faults(ty, bad)), (vec![], vec!["config"]), "{ty}");
    }
}

#[test]
fn a_colour_may_be_a_hexadecimal_number() {
    let patch = "[uniforms]\nhex = { type = 'color[2]', default = [0xff8000, 0x0000ff] }\n\
                 flat = { type = 'color[2]', default = [1, 0, 0, 0, 0, 1] }";
    let material = graft(&[patch], &[], Pass::Color).unwrap().material;
    let items: Vec<_> = (material.patches.declarations.uniforms())
        .flat_map(|(_, uniform)| match &uniform.default {
            Some((Value::List(items), _)) => items,
            other => panic!("{other:?}"),
        })
        .map(|item| item.color().map_or_else(|| format!("{:?}", item.numbers().unwrap()), String::from))
        .collect();
    assert_eq!(items, ["#ff8000", "#0000ff", "[1.0, 0.0, 0.0]", "[0.0, 0.0, 1.0]"]);
}

#[test]
fn a_field_or_parameter_of_the_same_name_needs_no_declaration() {
    let is_declared = |code: &str| {
        let patch = edits(&[&format!("chunk = 'pars', after = '{code}'")]) + "[uniforms]\ntint = 'vec3'";
        graft(&[&patch], &[], Pass::Color).unwrap().body.fragment.starts_with("uniform vec3 tint;")
    };
    assert!(!is_declared("struct S { vec3 tint; }; vec3 h( S s, vec3 tint ) { return s.tint * tint; }"));
    assert!(is_declared("vec3 h( vec3 tint ) { return tint; } vec3 h() { return tint; }"));
    assert!(is_declared("vec3 h() { vec3 tint = tint; return tint; }"));
}

#[test]
fn an_override_may_include_the_original_and_is_one_place() {
    let own = [("inner", "mine();\n#include <inner>")];
    let graft = graft(&[&edits(&["chunk = 'inner', after = 'A'"])], &own, Pass::Color).unwrap();
    assert_has(&one_line(&graft.body.fragment), "first(); mine(); inner( a /* times */ * b ); A last");
}

#[test]
fn bad_includes_are_errors() {
    let with = |own: &[(&str, &str)]| graft(&[], own, Pass::Color).err().unwrap().codes().collect::<Vec<_>>();
    assert_eq!(with(&[("inner", "#include <gone>")]), ["unknown-chunk"]);
    assert_eq!(with(&[("inner", "#include <a>"), ("a", "#include <a>\n#include <a>")]), ["cycle"]);
    let texts: Vec<_> =
        (0..40).map(|n| (format!("c{n}"), format!("#include <c{0}>\n#include <c{0}>", n + 1))).collect();
    let mut own: Vec<_> = texts.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    own.extend([("c40", ""), ("inner", "#include <c0>")]);
    assert_eq!(with(&own), ["limit"]);
}
