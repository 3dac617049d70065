//! `os` and `sync` are the ground floor: they use no other module of this crate.

use std::fs;

#[test]
fn the_ground_floor_imports_nothing_above_it() {
    // Cargo runs a test in its package's folder.
    for folder in ["src/os", "src/sync"] {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let text = fs::read_to_string(&path).unwrap();
            for used in text.split("crate::").skip(1) {
                let line = used.lines().next().unwrap();
                let is_on_the_ground = ["os::", "sync::"].iter().any(|it| line.starts_with(it));
                assert!(is_on_the_ground, "{} uses crate::{line}", path.display());
            }
        }
    }
}
