//! Runs `.ci/run`.

use std::process::{Command, ExitCode};

use anyhow::Result;

use crate::{Tutor, system};

#[derive(clap::Args)]
pub struct Arguments {
    /// The steps to run, or `list` to name them. The default is all
    steps: Vec<String>,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    system::require_supported()?;
    system::hand_over(
        Command::new("bash")
            .arg(tutor.workbook.path(".ci/run"))
            .args(&arguments.steps),
    )
}
