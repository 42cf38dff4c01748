//! Runs emitted modules in the sandbox, against the text that the patch engine gives.

use std::path::Path;
use std::sync::Arc;

use rquickjs::{Function, Module};

use crate::driver::Session;
use crate::emit::esm::code::Code;
use crate::glsl::outline;
use crate::glsl::{LexemeKind, lex};
use crate::graft::Graft;
use crate::library::three::package::Package;
use crate::library::three::sandbox::Sandbox;
use crate::patch::View;
use crate::project::Project;

/// Follows a module's text, and gives what three.js would make of the includes after the module's hook.
const PROBE: &str = r"
import * as THREE from 'three';
export function probe() {
  const material = new THREE.MeshPhongMaterial();
  apply(material);
  const shader = { ...ShaderLib.phong, uniforms: {} };
  material.onBeforeCompile(shader);
  const expand = (text) => text.replace(/^[ \t]*#include +<([\w./]+)>/gm, (_, name) => expand(ShaderChunk[name]));
  return expand(shader.fragmentShader);
}";

fn sandbox(three: &Path) -> Sandbox {
    Sandbox::new(Arc::new(Package::open(three, &Default::default()).unwrap())).unwrap()
}

fn three(revision: u32) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/node_modules/three-r{revision}"))
}

/// One edit of any kind, at a place that `text` has.
fn random_edit(random: &mut fastrand::Rng, view: &View) -> String {
    let text = &*view.text;
    let tokens: Vec<_> = lex(text).collect();
    let first = random.usize(..tokens.len() - 90);
    let length = *random.choice(&[1, 2, 5, 12, 80]).unwrap();
    let mut bytes = tokens[first].range.start..tokens[first + length - 1].range.end;
    let mut ragged = bytes.start.saturating_sub(random.usize(..3))..bytes.end + random.usize(..3);
    if view.chunk_at(ragged.start) != view.chunk_at(ragged.end) {
        // An `#include` keeps its line to itself, which a cut that joins half a line to a chunk would notice.
        bytes = text[..bytes.start].rfind('\n').map_or(0, |end| end + 1)..outline::line_end(text, bytes.end);
        ragged = bytes.clone();
    }
    let quoted = |text: &str| toml::Value::from(text).to_string();
    let is_function = |pair: &&[crate::glsl::Lexeme]| {
        pair[0].kind == LexemeKind::Word
            && ["void", "float", "vec3"].contains(&&text[pair[0].range.clone()])
            && &text[pair[2].range.clone()] == "("
    };
    let (place, actions): (_, &[_]) = match random.u8(..5) {
        0 => (
            format!("chunk = {}", quoted(&random.choice(&view.includes[1..]).unwrap().0)),
            &["before", "after", "replace"],
        ),
        1 => (format!("text = {}", quoted(&text[bytes])), &["before", "after", "replace"]),
        2 => (format!("regex = {}", quoted(&regex::escape(&text[ragged]))), &["before", "after", "replace"]),
        3 => {
            let edges = ["chunk = 'meshphong_frag'", "regex = '^'", "regex = '$'"];
            (random.choice(edges).unwrap().to_owned(), &["before", "after"])
        }
        _ => {
            let function = random.choice(tokens.windows(3).filter(is_function).collect::<Vec<_>>());
            let name = function.map_or("main", |head| &text[head[1].range.clone()]);
            (format!("function = {}", quoted(name)), &["before", "after", "replace", "start", "end"])
        }
    };
    let glsl = [
        "",
        "a",
        "b = c; // `d` $' \\ </script>",
        "#if E\nf;\n#endif\n",
        "#include <common>",
        "g;\n#include <own>\nh;",
    ];
    let (action, glsl) = (random.choice(actions).unwrap(), quoted(random.choice(glsl).unwrap()));
    let count = if length < 5 || random.bool() { "count = 'all'\nnth = 1" } else { "count = 'all'" };
    format!("[[edit]]\nstage = 'fragment'\n{place}\n{count}\n{action} = {glsl}\n")
}

#[test]
fn a_module_gives_the_text_of_the_patch_engine_for_any_edits() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    std::fs::create_dir(folder.path().join("chunks")).unwrap();
    write("chunks/own.glsl", "own;\n#include <fog_fragment>");
    write("chunks/bsdfs.glsl", "#include <bsdfs>\noverridden;");
    write("shadergraft.toml", "chunks = 'chunks'\n[materials.m]\nbase = 'phong'\npatches = ['patch.toml']");
    let (session, mut random) = (Session::default(), fastrand::Rng::with_seed(6));
    let project = Project::read(folder.path(), &session.files).unwrap();

    for revision in [107, 188] {
        let (catalog, sandbox) =
            (session.catalog(&project, Some(&three(revision))).unwrap(), sandbox(&three(revision)));
        for round in 0..15 {
            let mut patch = String::new();
            let graft_of = |patch: &str| {
                write("patch.toml", patch);
                Graft::all(&catalog, &Arc::new(project.material("m").unwrap())).remove(0).map_err(crate::Error::from)
            };
            let mut graft = graft_of("").unwrap();
            for _ in 0..4 {
                let longer = patch.clone() + &random_edit(&mut random, &graft.documents.fragment.view());
                // A random cut can leave a text in which the next place is not found.
                if let Ok(edited) = graft_of(&longer) {
                    (patch, graft) = (longer, edited);
                }
            }
            let unchecked = crate::emit::esm::Module::of_grafts(vec![&graft], &|_| None).unwrap();
            let module = super::complete(unchecked).unwrap().module + PROBE;
            let spliced: String = sandbox
                .run(|ctx| {
                    let (module, done) = Module::declare(ctx.clone(), format!("m{round}"), module.clone())?.eval()?;
                    done.finish::<()>()?;
                    module.get::<_, Function>("probe")?.call(())
                })
                .unwrap_or_else(|failure| panic!("{failure:?}\n{patch}"));
            assert!(outline::same_tokens(&spliced, &graft.body.fragment), "r{revision}:\n{patch}");
        }
    }
}

#[test]
fn any_text_stays_text() {
    let (sandbox, mut random) = (sandbox(&three(107)), fastrand::Rng::with_seed(7));
    let pieces = ["`", "$", "{", "\\", "'", "\n", "\r", "\t", "\0", "\u{2028}", "<", "/script>", "!--", "漢", "u"];
    for _ in 0..300 {
        let text: String = (0..random.usize(..8)).map(|_| random.choice(pieces).unwrap()).collect();
        let literal = Code::text(&text).write(0);
        assert!(!literal.contains("</") && !literal.contains("<!") && !literal.contains('\0'), "{literal}");
        assert_eq!(sandbox.run(|ctx| ctx.eval::<String, _>(literal.clone())).unwrap(), text);
    }
}
