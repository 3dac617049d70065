//! Runs the example programs, as a reader would. `cargo test -p solution-10` builds them first;
//! before `--test programs` alone, run `cargo build -p solution-10 --examples`.

#![cfg(not(loom))]

mod environment;
mod reports;
mod servers;
mod signals;

use std::env;
use std::path::PathBuf;
use std::process::{Command, Output};

/// Where Cargo has put the example called `name`.
fn path(name: &str) -> PathBuf {
    let tests = env::current_exe().unwrap();
    let path = tests
        .ancestors()
        .nth(2)
        .unwrap()
        .join("examples")
        .join(name);
    assert!(path.exists(), "run `cargo build -p solution-10 --examples`");
    path
}

/// A command that the caller's own settings do not reach.
fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove("GOMAXPROCS").env_remove("GODEBUG");
    command
}

/// The standard output and standard error of a command that must succeed.
#[track_caller]
fn succeed(command: &mut Command) -> (String, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{command:?}: {status}\n{stdout}{stderr}");
    (stdout, stderr)
}

/// Every number that follows `name=` in `text`.
fn figures(text: &str, name: &str) -> Vec<usize> {
    let fields = text
        .split_whitespace()
        .filter_map(|word| word.split_once('='));
    let values = fields.filter(|&(field, _)| field == name);
    values.map(|(_, value)| value.parse().unwrap()).collect()
}
