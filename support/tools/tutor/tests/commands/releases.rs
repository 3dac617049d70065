//! Making a release, and moving to one with exercises already solved, as the book describes.

use crate::TUTOR;
use crate::sandbox::{Run, SUMS, SUMS_REFERENCE, Sandbox};

impl Sandbox {
    fn shell(&self, script: &str) -> Run {
        let mut shell = self.command("sh");
        // Under a git hook, these would point git at the real repository.
        for inherited in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
            shell.env_remove(inherited);
        }
        shell.env("GIT_CONFIG_GLOBAL", "/dev/null");
        for role in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{role}_NAME"), "test");
            shell.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        Run::from(shell.args(["-ec", script, TUTOR]).output().unwrap()).exits(0)
    }

    /// A release changes the reference, and so the starter that is generated from it.
    fn release(&self, from: &str, to: &str) {
        self.edit(SUMS_REFERENCE, from, to);
        self.edit(SUMS, from, to);
    }

    fn import(&self, old: &Sandbox) -> Run {
        self.command(TUTOR)
            .arg("import")
            .arg(&old.root)
            .output()
            .unwrap()
            .into()
    }
}

#[test]
fn git_merges_a_release_into_solved_exercises() {
    let book = Sandbox::new();
    book.shell("git init -qb mine; git add -A; git commit -qm first; git switch -qc release");
    book.release("pub fn double(n: i32)", "pub const fn double(n: i32)");
    book.shell("git commit -qam second; git switch -q mine");

    book.answer("1.1", "n << 1");
    book.shell(
        "git add stages; git commit -qm 'My answers'; git pull --no-rebase --no-edit . release",
    );
    let merged = book.read(SUMS);
    assert!(
        merged.contains("pub const fn double") && merged.contains("n << 1"),
        "{merged}"
    );
}

#[test]
fn import_moves_answers_into_a_changed_starter() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    old.answer("1.1", "n << 1");
    old.answer("2.1", "helper(n)");
    old.edit(
        "stages/stage-02/src/lib.rs",
        "pub mod sched;",
        "pub mod sched;\nmod helper;",
    );
    old.write("stages/stage-02/src/helper.rs", "// mine");
    new.release("Twice the number", "The number, doubled");

    new.import(&old).exits(0).says("001-import");
    assert!(new.read(SUMS).contains("The number, doubled") && new.read(SUMS).contains("n << 1"));
    for file in ["lib", "helper", "sched"].map(|name| format!("stages/stage-02/src/{name}.rs")) {
        assert_eq!(new.read(&file), old.read(&file));
    }
}

#[test]
fn import_names_what_it_cannot_place() {
    let (old, new) = (Sandbox::new(), Sandbox::new());
    old.answer("1.1", "n << 1");
    old.write(SUMS, old.read(SUMS) + "fn helper() {}\n");
    new.release("1.1 double", "1.1 twice");
    new.import(&old)
        .exits(1)
        .says("no region `double`")
        .says("edits outside the marked regions");
    new.import(&new).exits(2).says("is this copy");
}

#[test]
fn the_archive_has_the_last_commit_and_the_book() {
    let book = Sandbox::new();
    book.write("book/book.toml", "[book]\n");
    let stand_in = "#!/bin/sh\necho mdbook v0.5.9\n[ \"$1\" = --version ] || { mkdir \"$3\"; : > \"$3/index.html\"; }";
    book.write("target/cache/gmp-workbook/bin/mdbook", stand_in);
    book.tutor("dist").exits(2).says("git clone");
    book.shell("chmod +x target/cache/gmp-workbook/bin/mdbook; git init -q; git add -A; git commit -qm first");
    book.tutor("hint 1.1");
    let listing = book.shell("tar -tzf \"$(\"$0\" dist | tail -n 1)\"");
    listing
        .says(SUMS)
        .says("book/book/index.html")
        .omits(".workbook")
        .omits("/target");
}
