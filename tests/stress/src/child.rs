//! One program's process. A panic or a hang ends it with the runtime's report.

use std::time::Duration;
use std::{panic, process, thread};

use support::inspect::report_all;
use support::os::write_to_stderr;

use crate::{Part, mix, soak};

/// A program takes about a second at most, on an idle machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The payload of a panic that the program is about to catch.
pub struct OnPurpose;

/// What a program did. It is the last line that the child prints.
#[derive(Default)]
pub struct Tally {
    pub goroutines: usize,
    pub preemptions: usize,
    pub retakes: usize,
}

impl Tally {
    pub fn parse(line: &str) -> Option<Self> {
        let mut numbers = line.split(' ').map(|word| word.parse().ok());
        Some(Self {
            goroutines: numbers.next()??,
            preemptions: numbers.next()??,
            retakes: numbers.next()??,
        })
    }
}

pub fn run(part: Part, seed: u64) -> ! {
    panic::set_hook(Box::new(|panic| {
        if !panic.payload().is::<OnPurpose>() {
            fail(&panic.to_string());
        }
    }));
    thread::spawn(|| {
        thread::sleep(PATIENCE);
        fail(&format!("it has not finished after {PATIENCE:?}"));
    });
    let stats = match part {
        Part::Preemption => mix::run(seed),
        Part::Soak => soak::run(seed),
    };
    println!("{} {} {}", stats.spawned, stats.preemptions, stats.retakes);
    process::exit(0)
}

fn fail(why: &str) -> ! {
    // Two writes, so that the reason gets out even if the report is stuck behind a lock.
    write_to_stderr(&format!("{why}\n"));
    write_to_stderr(&report_all());
    process::exit(1)
}
