use super::*;

const TREE: [(&str, &str); 5] = [
    ("app/src/a.glsl", "a"),
    ("app/src.txt", "b"),
    ("app/node_modules/near/index.glsl", "c"),
    ("node_modules/near/index.glsl", "d"),
    ("node_modules/@scope/far/index.glsl", "e"),
];

fn on_disk() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in TREE {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}

#[test]
fn the_disk_memory_and_an_overlay_answer_alike() {
    let (root, empty) = (on_disk(), tempfile::tempdir().unwrap());
    let overlay = Overlay::new(Arc::new(Disk));
    for (path, text) in TREE {
        overlay.set(&empty.path().join(path), text);
    }
    let systems = [
        (Files::default(), root.path()),
        (Files::from(Memory::from_iter(TREE)), Path::new("")),
        (Files::new(Arc::new(overlay)), empty.path()),
    ];
    for (files, root) in systems {
        let (at, real) = (|path: &str| root.join(path), |path: &str| files.real_path(root).join(path));
        assert_eq!(files.text(&at("app/src/../src/./a.glsl"), Owner::User).unwrap().text, "a");
        assert!(files.text(&at("app/src"), Owner::User).is_err() && files.list(&at("app/src.txt")).is_err());
        assert!(files.is_folder(&at("app/src")) && files.is_file(&at("app/src.txt")) && !files.has(&at("app/sr")));
        let listed = ["app/node_modules", "app/src", "app/src.txt"].map(at);
        assert_eq!(files.list(&at("app")).unwrap(), BTreeSet::from(listed));
        assert_eq!(files.real_path(&at("app/src/../new/file")), real("app/new/file"));
        assert_eq!(files.find_package("near", &at("app/src")), Some(real("app/node_modules/near")));
        assert_eq!(files.find_package("@scope/far", &at("app/src")), Some(real("node_modules/@scope/far")));
        assert_eq!(files.find_package("no-such-package", &at("app/src")), None);
        assert!(files.inputs().contains(&real("app/src/a.glsl")) && !files.inputs().contains(&real("app/src.txt")));
        assert!(!files.has_changed());
    }
}

#[test]
fn every_kind_of_answer_is_seen_to_change() {
    type Ask = fn(&Files);
    let questions: [(Ask, &str); 4] = [
        (|files| drop(files.bytes(Path::new("app/src/a.glsl"))), "app/src/a.glsl"),
        (|files| drop(files.bytes(Path::new("missing"))), "missing"),
        (|files| drop(files.list(Path::new("app/src"))), "app/src/b.glsl"),
        (|files| drop(files.find_package("near", Path::new("app/src"))), "app/src/node_modules/near/index.glsl"),
    ];
    for (ask, path) in questions {
        let overlay = Arc::new(Overlay::new(Arc::new(Memory::from_iter(TREE))));
        let files = Files::new(overlay.clone());
        ask(&files);
        overlay.set(Path::new("app/src/.a.glsl.swp"), "");
        assert!(!files.has_changed(), "{path}");
        overlay.set(Path::new(path), "new");
        assert!(files.has_changed(), "{path}");
        overlay.unset(Path::new(path));
        assert!(!files.has_changed(), "{path}");
    }
}

#[cfg(unix)]
#[test]
fn an_unsaved_text_is_found_through_a_link() {
    let root = on_disk();
    std::os::unix::fs::symlink("app/src", root.path().join("linked")).unwrap();
    let overlay = Overlay::new(Arc::new(Disk));
    overlay.set(&root.path().join("linked/a.glsl"), "unsaved");
    assert_eq!(overlay.read(&root.path().join("app/src/a.glsl"), 99).unwrap(), b"unsaved");
}
