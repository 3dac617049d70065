//! Makes the release archive: the last commit, and the rendered book.

use std::fs;
use std::process::{Command, ExitCode};

use anstream::println;
use anyhow::{Context, Result, ensure};

use super::book;
use crate::{Tutor, system, term};

const NAME: &str = concat!("gmp-workbook-", env!("CARGO_PKG_VERSION"));

pub fn run(tutor: &Tutor) -> Result<ExitCode> {
    let root = tutor.workbook.root();
    ensure!(
        root.join(".git").exists(),
        "a release is made from a git clone, and this is not one"
    );
    let run = |program: &str, arguments: &[&str], folder| {
        system::output_of(Command::new(program).args(arguments).current_dir(folder))
    };
    let git = |arguments: &[&str]| run("git", arguments, root);
    if !git(&["status", "--porcelain", "--untracked-files=no"])?.is_empty() {
        term::warn("uncommitted changes are left out of the archive, but may show in its book");
    }

    let staging = root.join("dist/staging");
    if staging.exists() {
        fs::remove_dir_all(&staging).context("cannot clear dist/staging")?;
    }
    fs::create_dir_all(&staging).context("cannot create dist/staging")?;
    let (prefix, archive) = (format!("--prefix={NAME}/"), format!("{NAME}.tar.gz"));
    let output = "--output=dist/staging/commit.tar";
    git(&["archive", &prefix, output, "HEAD"])?;
    run("tar", &["-xf", "commit.tar"], &staging)?;
    book::build(tutor, &staging.join(NAME).join("book/book"), false)?;
    run("tar", &["-czf", &archive, NAME], &staging)?;
    fs::rename(staging.join(&archive), root.join("dist").join(&archive))?;
    fs::remove_dir_all(&staging).context("cannot remove dist/staging")?;
    println!("dist/{archive}");
    Ok(ExitCode::SUCCESS)
}
