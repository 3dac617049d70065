//! Runs `test` again whenever the code changes.
//!
//! It polls. File notifications do not cross into a dev container or WSL2 from every kind of shared
//! folder, and the whole course is only a few dozen small files.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{fs, thread};

use anstream::{print, println};
use anyhow::Result;
use course::files;

use super::test::{self, Arguments};
use crate::term::{self, DIM};
use crate::{Tutor, system};

const POLL_INTERVAL: Duration = Duration::from_millis(200);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    // No edit would cure either of these.
    test::select(tutor, arguments)?;
    system::require_supported()?;
    loop {
        let checked = snapshot(tutor, arguments);
        if io::stdout().is_terminal() {
            print!("{CLEAR_SCREEN}");
        }
        println!();
        if let Err(error) = test::run(tutor, arguments) {
            term::error(&error);
        }
        println!("\n{DIM}Watching for changes. Ctrl-C stops.{DIM:#}");
        while snapshot(tutor, arguments) == checked {
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// The contents of every Rust file. One may be missing for a moment while an editor saves it.
fn snapshot(tutor: &Tutor, arguments: &Arguments) -> Vec<(Option<Vec<u8>>, PathBuf)> {
    let (workbook, tree) = (&tutor.workbook, arguments.build.tree());
    let stages = tutor.course.stages.iter();
    let paths = stages.flat_map(|stage| workbook.source_paths(tree, stage.id).unwrap_or_default());
    let rust = paths.filter(|path| files::is_rust(path));
    rust.map(|path| (fs::read(workbook.path(&path)).ok(), path))
        .collect()
}
