//! Runs `.ci/run`.

use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::{Tutor, checks};

#[derive(clap::Args)]
pub struct Arguments {
    /// The steps to run, or `list` to name them. The default is all
    steps: Vec<String>,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    checks::require_supported_system()?;
    checks::hand_over(
        Command::new("bash")
            .arg(tutor.workbook.path(".ci/run"))
            .args(&arguments.steps),
    )
}
