//! Runs one program on the stage before, where it goes wrong, and then on this one.

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;

use crate::Tutor;
use crate::build::{Build, Kind};
use crate::checks::Checks;
use crate::system;
use crate::term::BOLD;

#[derive(clap::Args)]
pub struct Arguments {
    /// The stage: stage-05, 5 or stealing
    stage: String,
    /// Use your code for this stage, and not the reference
    #[arg(long)]
    mine: bool,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let stage = tutor.course.find_stage(&arguments.stage)?;
    let build = Build {
        solution: !arguments.mine,
        ..Build::default()
    };
    let checks = Checks::build(tutor, stage.id, build, Kind::Ordinary)?;
    println!("{BOLD}{}: {}{BOLD:#}\n", stage.id, stage.opens);
    system::hand_over(checks.command().arg("demo"))
}
