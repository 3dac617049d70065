//! Runs the example programs, as a reader would.

#![cfg(not(loom))]

mod endings;
mod environment;
mod reports;
mod servers;
mod signals;
mod threads;

use std::collections::HashMap;
use std::env;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::LazyLock;

use cargo_metadata::Message;

/// The example called `name`. Cargo builds them all the first time, and says where they are.
fn path(name: &str) -> PathBuf {
    static EXAMPLES: LazyLock<HashMap<String, PathBuf>> = LazyLock::new(|| {
        let mut cargo = Command::new(env::var_os("CARGO").expect("Cargo runs the tests"));
        // From the top, it picks the same features and build folder as `cargo test` did.
        cargo.current_dir("../..").args([
            "build",
            "--examples",
            "--message-format=json-render-diagnostics",
        ]);
        cargo.args((!cfg!(debug_assertions)).then_some("--release"));
        let (messages, _) = succeed(&mut cargo);
        let example = |message| match message {
            Ok(Message::CompilerArtifact(it)) => Some((it.target.name, it.executable?.into())),
            _ => None,
        };
        Message::parse_stream(messages.as_bytes())
            .filter_map(example)
            .collect()
    });
    EXAMPLES[name].clone()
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
