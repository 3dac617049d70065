//! Whatever happens, the learner's work survives.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::TUTOR;
use crate::sandbox::{Run, SUMS, SUMS_REFERENCE, Sandbox};

const NOBODY: u32 = 65534;

fn backup(name: &str, file: &str) -> String {
    format!(".workbook/backups/{name}/{file}")
}

#[test]
fn reset_restores_the_starter_and_keeps_every_backup() {
    let book = Sandbox::new();
    let starter = book.read(SUMS);
    book.answer("1.1", "first()");
    book.write("stages/stage-01/src/mine.rs", "// my helper");
    book.tutor("reset 1")
        .exits(0)
        .says(".workbook/backups/001-reset-stage-01");
    assert_eq!(book.read(SUMS), starter);
    book.answer("1.1", "second()");
    book.tutor("reset 1").exits(0).says("002-reset-stage-01");
    book.tutor("reset 1").exits(0).omits("backups");

    assert!(
        book.read(&backup("001-reset-stage-01", SUMS))
            .contains("first()")
    );
    assert!(
        book.read(&backup("002-reset-stage-01", SUMS))
            .contains("second()")
    );
    assert_eq!(
        book.read(&backup("001-reset-stage-01", "stages/stage-01/src/mine.rs")),
        "// my helper"
    );
}

#[test]
fn skip_and_reset_of_one_exercise_leave_the_others() {
    let book = Sandbox::new();
    book.answer("1.1", "mine()");
    let before = book.read(SUMS);
    book.tutor("skip 1.2").exits(0).says("001-skip-1.2");
    assert_eq!(
        book.read(SUMS),
        before.replace("support::todo_exercise!(\"1.2\")", "0 - n")
    );
    assert_eq!(book.read(&backup("001-skip-1.2", SUMS)), before);
    book.tutor("").says("skipped 1.2");
    book.tutor("reset 1.2").exits(0);
    assert_eq!(book.read(SUMS), before);
}

#[test]
fn regions_are_matched_by_name_wherever_they_stand() {
    let book = Sandbox::new();
    let region = |name, body| format!("// BEGIN EXERCISE 1.1 {name}\n{body}\n// END EXERCISE\n");
    let (back, front) = (region("back", "b()"), region("front", "f()"));
    book.write(SUMS_REFERENCE, back.clone() + &front);
    book.write(SUMS, region("front", "own()") + &region("back", "other()"));
    book.tutor("solution 1.1")
        .says(&format!("Your front {SUMS}:2 own() The reference's front"));
    book.tutor("skip 1.1").exits(0);
    assert_eq!(book.read(SUMS), front.clone() + &back);
    book.write(SUMS, format!("{back}\n{front}").replace("b()", "\tb()\n"));
    book.tutor("").says("skipped 1.1");

    book.write(SUMS, front.clone() + &front);
    book.tutor("skip 1.1")
        .exits(2)
        .says("has no `// BEGIN EXERCISE 1.1 back`");
    book.write(SUMS, back + &front + &front);
    book.tutor("reset 1.1")
        .exits(2)
        .says(":7: this is a second");
}

#[test]
fn a_region_in_another_regions_function_is_not_filled() {
    let book = Sandbox::new();
    let function = |name, marker| {
        format!("pub fn {name}() {{\n// BEGIN EXERCISE 1.1 {marker}\n// END EXERCISE\n}}\n")
    };
    let file = |first, second| function(first, "back") + &function(second, "front");
    book.write(SUMS_REFERENCE, file("back", "front"));
    book.write(SUMS, file("front", "back"));
    book.tutor("skip 1.1")
        .exits(2)
        .says(":2: `// BEGIN EXERCISE 1.1 back` belongs in `fn back`, but is in `fn front`");
    book.write(SUMS, file("my_helper", "front"));
    book.tutor("skip 1.1").exits(0);
}

#[test]
fn a_rewritten_file_and_its_backup_keep_its_mode() {
    let book = Sandbox::new();
    fs::set_permissions(book.root.join(SUMS), PermissionsExt::from_mode(0o700)).unwrap();
    book.tutor("skip 1.1").exits(0);
    for file in [SUMS, &backup("001-skip-1.1", SUMS)] {
        assert_eq!(book.root.join(file).metadata().unwrap().mode(), 0o100700);
    }
}

#[test]
fn reset_removes_nothing_from_a_linked_folder() {
    let book = Sandbox::new();
    book.write("../elsewhere/mod.rs", "// mine");
    let link = book.root.join("stages/stage-01/src/shared");
    symlink(book.root.join("../elsewhere"), link).unwrap();
    book.tutor("reset 1").exits(0);
    assert_eq!(book.read("../elsewhere/mod.rs"), "// mine");
}

#[test]
fn a_lost_marker_is_named_and_nothing_is_changed() {
    let book = Sandbox::new();
    book.edit(SUMS, "// BEGIN EXERCISE 1.2 negate", "");
    let before = book.read(SUMS);
    book.tutor("skip 1.2")
        .exits(2)
        .says(&format!("{SUMS}:12"))
        .says("just reset 1");
    assert_eq!(book.read(SUMS), before);
    book.tutor("").exits(0);
    book.tutor("solution 1.2").exits(0).says("0 - n");
}

#[test]
fn reset_recovers_a_file_that_is_not_text_or_is_gone() {
    let book = Sandbox::new();
    let starter = book.read(SUMS);
    book.write(SUMS, b"\xff\xfeu\0");
    fs::remove_file(book.root.join("stages/stage-01/src/lib.rs")).unwrap();
    book.tutor("").exits(0);
    book.tutor("reset 1")
        .exits(0)
        .says("changed stages/stage-01/src/lib.rs");
    assert_eq!(book.read(SUMS), starter);
    let saved = fs::read(book.root.join(backup("001-reset-stage-01", SUMS))).unwrap();
    assert_eq!(saved, b"\xff\xfeu\0");
}

#[test]
fn a_windows_checkout_behaves_the_same_and_keeps_its_line_ends() {
    let book = Sandbox::new();
    let map = book.tutor("").stdout;
    book.use_windows_line_ends();
    assert_eq!(book.tutor("").stdout, map);
    book.tutor("reset 1").exits(0).omits("changed");
    let before = book.read(SUMS);
    book.tutor("skip 1.1").exits(0);
    assert_eq!(
        book.read(SUMS),
        before.replace("support::todo_exercise!(\"1.1\")", "n + n")
    );
}

/// A limit on file size kills the tutor in the middle of writing whichever file is long.
#[test]
fn a_command_killed_while_writing_loses_nothing() {
    for long_file in [SUMS, SUMS_REFERENCE] {
        let book = Sandbox::new();
        book.answer("1.1", "mine()");
        book.write(
            long_file,
            book.read(long_file) + &"// padding\n".repeat(1000),
        );
        let before = book.read(SUMS);
        let mut limited = book.command("sh");
        limited.args(["-c", "ulimit -c 0; ulimit -f 4; exec \"$0\" reset 1", TUTOR]);
        assert_eq!(
            limited.output().unwrap().status.code(),
            None,
            "a signal should end it"
        );
        assert_eq!(book.read(SUMS), before);
        book.tutor("reset 1").exits(0).omits("Waiting");
        assert!(!book.read(SUMS).contains("mine()"));
    }
}

#[test]
fn a_second_command_waits_for_the_first() {
    let book = Sandbox::new();
    book.write(".workbook/lock", "");
    let first = File::open(book.root.join(".workbook/lock")).unwrap();
    first.lock().unwrap();
    let mut command = book.command(TUTOR);
    command
        .args(["skip", "1.1"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut second = command.spawn().unwrap();
    let said = BufReader::new(second.stderr.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    assert!(said.contains("Waiting for another command"), "{said}");

    book.answer("1.2", "meanwhile()");
    first.unlock().unwrap();
    assert!(second.wait().unwrap().success());
    assert!(book.read(SUMS).contains("meanwhile()") && book.read(SUMS).contains("n + n"));
}

#[test]
fn a_read_only_folder_still_teaches_and_refuses_to_edit() {
    let book = Sandbox::new();
    book.answer("1.1", "mine()");
    let shell = |script| {
        let status = book
            .command("sh")
            .args(["-c", script, TUTOR])
            .status()
            .unwrap();
        assert!(status.success());
    };
    // Root ignores permissions, so it runs the tutor as nobody, from where nobody can reach it.
    shell("cp \"$(command -v \"$0\")\" ../tutor && chmod -R a+rX .. && chmod -R a-w .");
    let tutor = |arguments: &[&str]| {
        let mut command = book.command(book.folder.path().join("tutor"));
        if book.root.metadata().unwrap().uid() == 0 {
            command.uid(NOBODY);
        }
        Run::from(command.args(arguments).output().unwrap())
    };
    let (map, hint, reset) = (
        tutor(&[]),
        tutor(&["hint", "1.1", "--all"]),
        tutor(&["reset", "1"]),
    );
    shell("chmod -R u+w .");

    map.exits(0).says("Next: exercise 1.1");
    hint.exits(0)
        .says("third nudge")
        .says("progress was not saved");
    reset
        .exits(2)
        .says("cannot write")
        .says("Permission denied");
    assert!(book.read(SUMS).contains("mine()"));
}

#[test]
fn progress_that_cannot_be_read_is_reported_and_kept() {
    let book = Sandbox::new();
    for (contents, cause) in [("{\"form", "EOF"), ("{\"format\": 2}", "its format is 2")] {
        book.write(".workbook/progress.json", contents);
        book.tutor("").exits(0).says("progress.json").says(cause);
        book.tutor("hint 1.1")
            .exits(0)
            .says("first nudge")
            .says("not saved");
        assert_eq!(book.read(".workbook/progress.json"), contents);
    }
}
