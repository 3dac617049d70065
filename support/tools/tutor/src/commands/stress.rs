//! Runs the stress program, half of it in each build profile.

use std::process::ExitCode;

use anyhow::Result;

use crate::{Tutor, cargo, file_times, system};

const PROFILES: [&str; 2] = ["dev", "release"];
const MOST_MINUTES: f64 = 24.0 * 60.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many runs of ordinary Rust to make, with a time slice of 100 µs
    #[arg(long, default_value_t = 200)]
    runs: u32,
    /// For how long to run random programs, such as 20 or 0.5
    #[arg(long, default_value_t = 1.0, value_parser = minutes)]
    minutes: f64,
    /// Repeat the one program that a failure named, and not new ones
    #[arg(long)]
    seed: Option<u64>,
}

fn minutes(text: &str) -> Result<f64, String> {
    (text.parse().ok())
        .filter(|minutes| (0.0..=MOST_MINUTES).contains(minutes))
        .ok_or(format!("it must be a number from 0 to {MOST_MINUTES}"))
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    system::require_supported()?;
    file_times::refresh(tutor, None)?;
    let seconds = (arguments.minutes * 60.0 / 2.0).ceil();
    let shares = [arguments.runs.div_ceil(2), arguments.runs / 2];
    for (profile, runs) in PROFILES.into_iter().zip(shares) {
        if runs == 0 && seconds == 0.0 {
            continue;
        }
        let mut cargo = cargo::command(tutor);
        cargo.args(["run", "--package=stress", "--profile", profile]);
        cargo.args(["--", "both"]);
        cargo.args([format!("--runs={runs}"), format!("--seconds={seconds}")]);
        cargo.args(arguments.seed.map(|seed| format!("--seed={seed}")));
        let code = system::hand_over(&mut cargo)?;
        if code != ExitCode::SUCCESS {
            return Ok(code);
        }
    }
    Ok(ExitCode::SUCCESS)
}
