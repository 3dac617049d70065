//! The examples that print a report and end.

use std::io::{self, BufRead, BufReader, Read};
use std::process::Stdio;

use crate::{command, figures, path, succeed};

fn report(name: &str) -> String {
    succeed(command(path(name)).env("GOMAXPROCS", "3")).0
}

#[test]
fn busy_loops_take_turns_on_one_p() {
    let report = report("busy");
    assert_eq!(figures(&report, "procs"), [1, 3]);
    assert!(figures(&report, "retakes")[0] > 0, "{report}");
}

#[test]
fn the_sweep_leaves_surplus_ps_idle() {
    let report = report("sweep");
    let rows = Vec::from_iter(report.lines().skip(1).map(|row| {
        let cells = Vec::from_iter(row.split_whitespace());
        (cells[0], cells[4].parse::<f64>().unwrap())
    }));
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.0)),
        ["1", "2", "4", "8", "16"]
    );
    assert!(rows[0].1 == 0.0 && rows[4].1 > 1.0, "{report}");
}

#[test]
fn the_leak_shows_in_the_dump_until_it_is_cured() {
    let report = report("leak");
    let (leaky, cured) = report.split_once("cured").unwrap();
    assert!(
        leaky.contains("200 goroutines [chan send] started at "),
        "{report}"
    );
    assert_eq!(cured.matches("goroutine").count(), 1, "{report}");
}

#[test]
fn a_pool_does_the_same_work_with_few_goroutines() {
    let report = report("pool");
    assert_eq!(figures(&report, "sum"), [79_800; 2]);
    assert_eq!(figures(&report, "goroutines"), [401, 17]);
    assert!(figures(&report, "threads")[1] < 32, "{report}");
}

#[test]
fn the_first_error_cancels_the_rest() {
    let report = report("first_error");
    assert_eq!(report.matches("cancelled").count(), 7, "{report}");
    assert!(
        report.ends_with("first error: shard 5: disk on fire\n"),
        "{report}"
    );
}

#[test]
fn only_stealing_spreads_the_work() {
    let report = report("balance");
    let steals = figures(&report, "steals");
    assert!(steals[0] == 0 && steals[1] > 0, "{report}");
    assert!(report.lines().next().unwrap().contains("200"), "{report}");
}

#[test]
fn ctrl_c_lets_every_worker_finish() {
    let mut program = command(path("ctrl_c"));
    let mut child = program.stdout(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let greeting = output.by_ref().lines().next().unwrap().unwrap();
    assert_eq!(greeting, "press Ctrl-C to stop");
    // SAFETY: the child has not been waited for, so the number is still its own.
    unsafe { libc::kill(child.id().cast_signed(), libc::SIGINT) };
    let report = io::read_to_string(output).unwrap();
    assert_eq!(report.matches("stopped after").count(), 3, "{report}");
    assert!(child.wait().unwrap().success());
}
