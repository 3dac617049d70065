//! Starting a check's process, watching it, and judging how it ended.

mod crash;
mod snapshot;
mod transcript;
mod verdict;
mod watchdog;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{env, thread};

use course::verdict::Outcome;

use crate::machine::{runner_variable, this_program, workbook_root};
use crate::note::SUPERVISED;
use transcript::{Line, Transcript};
use watchdog::{Hang, SAMPLE_PERIOD, Watchdog};

/// How long a hung process gets to describe itself, and a dead one's output to arrive.
const GRACE: Duration = Duration::from_secs(5);
/// Longer lines are split, so that endless output cannot fill memory.
const LONGEST_LINE: u64 = 1 << 20;

/// How a supervised process ended.
enum End {
    Exited(ExitStatus),
    Hung(Hang),
}

/// Runs the named check in a new process.
pub fn run_check(name: &str) -> Outcome {
    let mut command = this_program();
    command.args([SUPERVISED, name]);
    // Nothing in the learner's environment may change a verdict, or accept a snapshot.
    let settings = [
        "GOMAXPROCS",
        "GODEBUG",
        "GMP_TRACE",
        "INSTA_",
        "LOOM_",
        "PROPTEST_",
    ];
    for (variable, _) in env::vars_os() {
        let text = variable.to_string_lossy();
        if settings.iter().any(|prefix| text.starts_with(prefix)) {
            command.env_remove(&variable);
        }
    }
    command.env("INSTA_UPDATE", "no");
    command.env("INSTA_WORKSPACE_ROOT", workbook_root());
    judge(command, Some(name))
}

/// Runs one side of a demo, or a recording, in a new process, which prints straight to standard output.
#[cfg(not(loom))]
pub fn run_aloud(arguments: &[&str]) -> Outcome {
    let mut command = this_program();
    command.arg(SUPERVISED).args(arguments);
    judge(command, None)
}

fn judge(command: Command, check: Option<&str>) -> Outcome {
    match supervise(command, check.is_some()) {
        Ok((end, transcript)) => match verdict::outcome(&end, &transcript, check) {
            Outcome::Failed { message } => Outcome::Failed {
                message: with_short_paths(&message),
            },
            outcome => outcome,
        },
        Err(error) => Outcome::Failed {
            message: format!(
                "Could not run the check's process: {error}. Under an emulator, {} must name it.",
                runner_variable()
            ),
        },
    }
}

/// Names the checks' files from the workbook's root. They are compiled through a stage's folder.
fn with_short_paths(message: &str) -> String {
    let shorten = |word| str::split_once(word, "/tests/../../../").map_or(word, |(_, rest)| rest);
    let words = message.split_inclusive(|c: char| c.is_whitespace() || c == '(');
    words.map(shorten).collect()
}

fn supervise(mut command: Command, capture_stdout: bool) -> io::Result<(End, Transcript)> {
    let (socket, their_socket) = UnixStream::pair()?;
    let (output, their_output) = io::pipe()?;
    if capture_stdout {
        command.stdout(their_output.try_clone()?);
    }
    command.stdin(OwnedFd::from(their_socket));
    command.stderr(their_output).env("RUST_BACKTRACE", "0");
    let mut child = command.spawn()?;
    // The command holds the child's ends open, which would hide the child's exit.
    drop(command);

    let (sender, lines) = mpsc::sync_channel(1024);
    forward(socket.try_clone()?, Line::Note, sender.clone());
    forward(output, Line::Output, sender);
    let mut transcript = Transcript::default();
    let end = match watch(&mut child, &lines, &mut transcript)? {
        None => End::Exited(child.wait()?),
        Some(hang) => {
            if cfg!(not(loom)) && (&socket).write_all(b"?").is_ok() {
                listen(&lines, &mut transcript, GRACE, |it| it.snapshot.is_some());
            }
            child.kill()?;
            child.wait()?;
            End::Hung(hang)
        }
    };
    Ok((end, transcript))
}

/// Listens to the child until it exits or hangs.
fn watch(
    child: &mut Child,
    lines: &Receiver<Line>,
    transcript: &mut Transcript,
) -> io::Result<Option<Hang>> {
    let mut watchdog = Watchdog::new(child.id());
    while listen(lines, transcript, SAMPLE_PERIOD, |_| false) {
        if child.try_wait()?.is_some() {
            listen(lines, transcript, GRACE, |_| false);
            break;
        }
        if let Some(hang) = watchdog.sample(transcript.allowed_seconds) {
            return Ok(Some(hang));
        }
    }
    Ok(None)
}

/// Records lines for `period`, or until `enough`. Returns false once no more can come.
fn listen(
    lines: &Receiver<Line>,
    transcript: &mut Transcript,
    period: Duration,
    enough: fn(&Transcript) -> bool,
) -> bool {
    let deadline = Instant::now() + period;
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        match lines.recv_timeout(left) {
            Ok(line) => transcript.record(line),
            Err(error) => return error == RecvTimeoutError::Timeout,
        }
        if enough(transcript) {
            break;
        }
    }
    true
}

fn forward(source: impl Read + Send + 'static, kind: fn(String) -> Line, to: SyncSender<Line>) {
    thread::spawn(move || {
        let mut source = BufReader::new(source);
        loop {
            let mut bytes = Vec::new();
            let read = (&mut source)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut bytes);
            let line = String::from_utf8_lossy(&bytes).trim_end().to_owned();
            if !matches!(read, Ok(1..)) || to.send(kind(line)).is_err() {
                return;
            }
        }
    });
}
