//! The process that runs one check.

mod fault;
pub mod helpers;
pub mod panics;

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::FromRawFd;
use std::sync::OnceLock;
use std::{panic, process, thread};

use crate::note::Note;

/// The socket to the supervisor. Unset when a check runs alone.
static SUPERVISOR: OnceLock<File> = OnceLock::new();

/// Runs `body` and reports to the supervisor that started this process.
pub fn run_supervised(body: impl FnOnce()) -> ! {
    // SAFETY: the supervisor made descriptor 0 a socket for this use, and a static never closes it.
    let socket = SUPERVISOR.get_or_init(|| unsafe { File::from_raw_fd(libc::STDIN_FILENO) });
    fault::report_faults();
    panic::set_hook(Box::new(panics::report));
    thread::Builder::new()
        .name("watchdog".to_owned())
        .spawn(move || answer_supervisor(socket))
        .expect("a thread for the watchdog");
    body();
    #[cfg(loom)]
    crate::model::require_a_run();
    finish(Note::Passed)
}

/// Runs `body` with nothing in a debugger's way.
pub fn run_alone(body: impl FnOnce()) -> ! {
    body();
    println!("passed");
    process::exit(0)
}

/// Sleeps until the supervisor suspects a hang, or dies: a check must not outlive it.
fn answer_supervisor(mut socket: &File) {
    while socket.read_exact(&mut [0]).is_ok() {
        #[cfg(not(loom))]
        crate::recorder::save();
        #[cfg(not(loom))]
        tell(&Note::Snapshot(support::inspect::report_all()));
    }
    exit_now(1)
}

/// Sends a note in one write and takes no lock, since a preempted goroutine could be holding it.
pub fn tell(note: &Note) {
    if let Some(mut socket) = SUPERVISOR.get() {
        let line = serde_json::to_string(note).expect("notes are plain data") + "\n";
        // If the supervisor has gone, the watchdog is about to end this process.
        let _ = socket.write_all(line.as_bytes());
    }
}

/// Ends the check with this last word.
pub fn finish(note: Note) -> ! {
    if let (None, Note::Failed(text) | Note::Skipped(text)) = (SUPERVISOR.get(), &note) {
        eprintln!("{text}");
    }
    tell(&note);
    exit_now(i32::from(matches!(note, Note::Failed(_))))
}

/// Exits without running exit handlers, which could wait for a lock that an abandoned thread holds.
fn exit_now(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}
