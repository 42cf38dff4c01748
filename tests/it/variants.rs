//! Many variants, materials and libraries in one run.

use serde_json::Value;

use crate::proof::{check, errors, guarded};
use crate::support::{Folder, edit, project, three};

#[test]
fn several_libraries_end_on_a_table() {
    let folder = project(
        &[&edit("fragment", "chunk = 'opaque_fragment'", "before = ''")],
        "variants = {}\n[materials.plain]\nbase = ['basic', 'lambert']\nvariants = {}",
    );
    let run =
        folder.run(["check", "--library", "builtin", "--library", &three(126), "--library", &three(188)]).exits(1);
    let rows: Vec<_> = run
        .stdout
        .trim()
        .lines()
        .map(|row| row.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>())
        .collect();
    assert_eq!(
        rows,
        [
            ["material", "builtin", "three 0.126.1", "three 0.188.0"],
            ["it", "ok", "1 error", "ok"],
            ["plain", "ok", "ok", "ok"]
        ]
    );
}

#[test]
fn a_broken_material_does_not_stop_the_others() {
    let folder = project(&["not toml"], "[materials.other]\nbase = 'phong'\npatches = ['other.toml']\nvariants = {}");
    folder.write("other.toml", guarded("1"));
    let report = check(&folder, &[]);
    assert_eq!(errors(&report).iter().map(|found| &found["material"]).collect::<Vec<_>>(), ["it", "other"]);
}

/// Sharing and threads change nothing: a variant among others gives the bytes and faults that it gives alone.
#[test]
fn a_variant_among_others_is_the_same_as_alone() {
    let mut random = fastrand::Rng::with_seed(11);
    let features = [
        ("map", "true"),
        ("fog", "true"),
        ("instancing", "true"),
        ("flatShading", "true"),
        ("spotLights", "2"),
        ("dirLights", "1"),
    ];
    let table = |values: &dyn Fn(usize) -> String| {
        let keys = features.iter().enumerate().map(|(index, (name, _))| format!("{name} = {}", values(index)));
        format!("castShadow = false\nvariants = {{ {} }}", keys.collect::<Vec<_>>().join(", "))
    };
    let off = |index: usize| if features[index].1 == "true" { "false" } else { "0" };
    let every = table(&|index| format!("[{}, {}]", off(index), features[index].1));
    let good = "[uniforms]\nt = 'float'\n".to_owned()
        + &edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed *= t;'");
    let bad = guarded("defined( USE_FOG ) && NUM_SPOT_LIGHTS > 0")
        + &guarded("defined( USE_MAP )").replace("broken()", "float x = 1");
    let run = |folder: &Folder, command: &str, library: &str, threads: &str| {
        let mut command =
            folder.command([command, "--format", "json", "--target", "glsl,wgsl,spirv", "--library", library]);
        crate::support::Run::of(command.env("RAYON_NUM_THREADS", threads))
    };
    for library in ["builtin".to_owned(), three(188)] {
        let together = project(&[&good], &every);
        run(&together, "build", &library, "4").succeeds();
        let programs = |folder: &Folder| {
            serde_json::from_str::<Value>(&folder.read("dist/manifest.json")).unwrap()["programs"].clone()
        };
        for _ in 0..3 {
            let bits = random.usize(..1 << features.len());
            let alone = project(
                &[&good],
                &table(&|index| if bits >> index & 1 == 1 { features[index].1 } else { off(index) }.into()),
            );
            run(&alone, "build", &library, "1").succeeds();
            let program = &programs(&alone)[0];
            assert!(programs(&together).as_array().unwrap().contains(program), "{program}");
            for path in
                program["files"].as_object().unwrap().values().flat_map(|files| files.as_object().unwrap().values())
            {
                let read = |folder: &Folder| std::fs::read(folder.join("dist").join(path.as_str().unwrap())).unwrap();
                assert!(read(&alone) == read(&together), "{path}");
            }
        }

        let found = run(&project(&[&bad], &every), "check", &library, "4").exits(1).diagnostics();
        assert_eq!(found.len(), 2);
        for diagnostic in found {
            let alone = project(&[&bad], &table(&|index| diagnostic["variant"][features[index].0].to_string()));
            assert_eq!(run(&alone, "check", &library, "1").diagnostics(), [diagnostic]);
        }
    }
}
