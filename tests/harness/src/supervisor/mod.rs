//! Running a check in a process of its own, and judging how it ended.

mod crash;
mod process;
mod transcript;
mod verdict;
mod watchdog;

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, io};

use course::verdict::Outcome;

use crate::machine::{runner_variable, this_program};
use crate::message::SUPERVISED;
use process::Process;
use transcript::Transcript;
use watchdog::{Overrun, SAMPLE_PERIOD, Watchdog};

/// How long a hung process gets to describe itself.
const SNAPSHOT_TIME: Duration = Duration::from_secs(5);

/// How a supervised process ended.
enum End {
    Exited(ExitStatus),
    Stopped(Overrun),
}

/// Runs the named check. With `show_output`, what it printed goes to standard error.
pub fn run_check(name: &str, show_output: bool) -> Outcome {
    let mut command = this_program();
    command.args([SUPERVISED, name]);
    // Nothing in the learner's environment may change a verdict.
    let settings = ["GOMAXPROCS", "GODEBUG", "GMP_TRACE", "LOOM_", "PROPTEST_"];
    for (variable, _) in env::vars_os() {
        let text = variable.to_string_lossy();
        if settings.iter().any(|prefix| text.starts_with(prefix)) {
            command.env_remove(&variable);
        }
    }
    judge(command, Some(name), show_output)
}

/// Runs one side of a demo, or a recording. It prints straight to standard output.
#[cfg(not(loom))]
pub fn run_demo(arguments: &[&str]) -> Outcome {
    let mut command = this_program();
    command.arg(SUPERVISED).args(arguments);
    judge(command, None, false)
}

fn judge(command: Command, check: Option<&str>, show_output: bool) -> Outcome {
    let (end, transcript) = match Process::start(command, check.is_some()).and_then(watch) {
        Ok(ended) => ended,
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOEXEC | libc::ENOENT)) => {
            let runner = runner_variable();
            let message = format!("Cannot start it: {error}. An emulator goes in {runner}.");
            return Outcome::Failed { message };
        }
        Err(error) => {
            let reason = format!("this machine refuses the check a process: {error}");
            return Outcome::Skipped { reason };
        }
    };
    if show_output && let Some(printed) = transcript.last_lines(usize::MAX, usize::MAX) {
        eprintln!("\n---- {} ----\n{printed}", check.unwrap_or_default());
    }
    verdict::outcome(&end, &transcript, check)
}

/// Listens to the process until it exits, or the watchdog stops it.
fn watch(mut process: Process) -> io::Result<(End, Transcript)> {
    let mut transcript = Transcript::default();
    let mut watchdog = Watchdog::new(process.id());
    let overrun = loop {
        if let Some(status) = process.listen(&mut transcript, SAMPLE_PERIOD)? {
            return Ok((End::Exited(status), transcript));
        }
        if let Some(overrun) = watchdog.sample(&transcript) {
            break overrun;
        }
    };
    // A process that is filling memory must not get any more time.
    if cfg!(not(loom)) && !matches!(overrun, Overrun::Memory) && process.ask_for_snapshot() {
        let asked = Instant::now();
        while transcript.snapshot.is_none()
            && asked.elapsed() < SNAPSHOT_TIME
            && !watchdog.is_over_memory()
            && process.listen(&mut transcript, SAMPLE_PERIOD)?.is_none()
        {}
    }
    Ok((End::Stopped(overrun), transcript))
}
