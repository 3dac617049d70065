//! Making a release.

use crate::TUTOR;
use crate::sandbox::{Run, SUMS, Sandbox};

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
