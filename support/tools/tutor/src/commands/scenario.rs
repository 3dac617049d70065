//! Runs a scenario on the reference. Standard output is the scenario's log and nothing else.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::build::{Build, Kind};
use crate::checks::Checks;
use crate::system;
use crate::{Tutor, term};

#[derive(clap::Args)]
pub struct Arguments {
    /// The scenario's file
    file: PathBuf,
    /// The stage to run it on. The default is the last
    #[arg(long)]
    stage: Option<String>,
}

/// Exit code 2 is kept for a scenario that deadlocks or panics, as a Go program's is.
pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    play(tutor, arguments).or_else(|error| {
        term::error(&error);
        Ok(ExitCode::FAILURE)
    })
}

fn play(tutor: &Tutor, Arguments { file, stage }: &Arguments) -> Result<ExitCode> {
    let stage = match stage {
        Some(name) => tutor.course.find_stage(name)?,
        None => tutor
            .course
            .stages
            .last()
            .context("the course has no stages")?,
    };
    // A mistyped name should not have to wait for a build.
    fs::metadata(file).with_context(|| format!("cannot read {}", file.display()))?;
    let checks = Checks::build(tutor, stage.id, Build::REFERENCE, Kind::Ordinary)?;
    system::hand_over(checks.command().arg("scenario").arg(file))
}
