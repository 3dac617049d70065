//! The rules for the file itself.

use crate::SUBJECT;
use std::process::Command;
use std::{env, fs};

fn assert_succeeds(command: &mut Command) {
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    assert!(
        output.status.success(),
        "{command:?} failed:\n{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
}

#[test]
fn is_at_most_287_lines() {
    let lines = fs::read_to_string(SUBJECT).unwrap().lines().count();
    assert!(lines <= 287, "{SUBJECT} has {lines} lines");
}

#[test]
fn is_as_rustfmt_leaves_it() {
    assert_succeeds(Command::new("rustfmt").args(["--edition=2024", "--check", SUBJECT]));
}

#[test]
fn is_a_safe_program_for_bare_rustc() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder
        .path()
        .join("pocket")
        .with_extension(env::consts::EXE_EXTENSION);
    let flags = ["--forbid=unsafe_code", "--crate-name=pocket", SUBJECT, "-o"];
    assert_succeeds(Command::new("rustc").args(flags).arg(&program));
    crate::or_hang(crate::NEVER_ENDS, || {
        assert_succeeds(&mut Command::new(program));
    });
}
