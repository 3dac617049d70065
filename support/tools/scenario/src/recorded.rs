//! What real Go printed, as stored in `tests/oracle`.
//!
//! The open scenarios have their whole logs. A generated one has a line in `generated.txt`: its
//! seed, the length of Go's log, and a digest of it.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// Seeds from 0 up to this are recorded.
pub const SEEDS: u64 = 300;
/// The first line of `generated.txt`.
pub const HEADER: &str = "format 1: seed, lines in Go's log, FNV-1a digest of the log";

/// The folder `tests/oracle`.
pub fn folder() -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3);
    root.expect("support/tools/scenario").join("tests/oracle")
}

/// The open scenarios' files, in order. Each has Go's log beside it, ending in `.out`.
pub fn open_scenarios() -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder().join("open"))?;
    let mut files: Vec<_> = entries
        .map(|it| Ok(it?.path()))
        .collect::<io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|it| it == "scn"));
    files.sort();
    Ok(files)
}

/// The file that holds a [`summary`] for each seed.
pub fn summaries_file() -> PathBuf {
    folder().join("generated.txt")
}

/// The summaries of Go's logs, in the order of their seeds.
pub fn summaries() -> io::Result<Vec<String>> {
    let text = fs::read_to_string(summaries_file())?;
    match text.lines().collect::<Vec<_>>().split_first() {
        Some((&HEADER, lines)) if lines.len() as u64 == SEEDS => {
            Ok(lines.iter().map(|&line| line.to_owned()).collect())
        }
        _ => Err(io::Error::other(format!(
            "tests/oracle/generated.txt must hold the line {HEADER:?}, then {SEEDS} more"
        ))),
    }
}

/// The line that stands for `log` in `generated.txt`.
pub fn summary(seed: u64, log: &str) -> String {
    let digest = log.bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    format!("{seed} {} {digest:016x}", log.lines().count())
}
