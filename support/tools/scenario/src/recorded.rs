//! What real Go printed, as stored in `tests/oracle`.
//!
//! The open scenarios have their whole logs. A generated one has a line in `generated.txt`: its
//! seed, the length of Go's log, and a digest of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use course::files;

/// The file that holds a [`summary`] for each seed, from the workbook's root.
pub const SUMMARIES: &str = "tests/oracle/generated.txt";
/// Seeds from 0 up to this are recorded.
pub const SEEDS: u64 = 300;
/// The first line of `generated.txt`.
pub const HEADER: &str = "format 1: seed, lines in Go's log, FNV-1a digest of the log";

/// The open scenarios' files, in order. Each has Go's log beside it, ending in `.out`.
pub fn open_scenarios(root: &Path) -> Result<Vec<PathBuf>> {
    let folder = root.join("tests/oracle/open");
    let mut names = files::list(&folder)?;
    names.retain(|name| name.extension().is_some_and(|it| it == "scn"));
    ensure!(!names.is_empty(), "{} has no scenarios", folder.display());
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

/// The summaries of Go's logs, in the order of their seeds.
pub fn summaries(root: &Path) -> Result<Vec<String>> {
    let text = files::read(&root.join(SUMMARIES))?;
    let lines: Vec<_> = text.lines().skip(1).map(String::from).collect();
    ensure!(
        text.lines().next() == Some(HEADER) && lines.len() as u64 == SEEDS,
        "{SUMMARIES} must hold the line {HEADER:?}, then {SEEDS} more"
    );
    Ok(lines)
}

/// The line that stands for `log` in [`SUMMARIES`].
pub fn summary(seed: u64, log: &str) -> String {
    format!("{seed} {} {}", log.lines().count(), files::digest(log))
}
