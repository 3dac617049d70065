//! `compute` on the pocket edition. Its tasks cannot wait, so the last of a round starts the next.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::AcqRel};
use std::time::{Duration, Instant};

use pocket::M;
use workloads::contest::*;

struct Round {
    run: Mutex<Option<Run>>,
    unfinished: AtomicUsize,
    rounds_after: usize,
    checksum: usize,
    began: Instant,
    delays: Delays,
}

fn main() {
    let mut run = Run::from_arguments();
    assert_eq!(
        run.workload, "compute",
        "the pocket edition runs nothing else"
    );
    let (checksum, rounds) = (round_checksum(run.width), run.n / run.width);
    pocket::run(run.procs, move |m| {
        run.start();
        start_round(m, run, checksum, rounds);
    });
    panic!("the checksum was not reached");
}

fn start_round(m: &mut M, mut run: Run, checksum: usize, rounds_after: usize) {
    // The last round is untimed, and has a clock in each task.
    let is_last = rounds_after == 0;
    if is_last {
        run.stop();
    }
    let tasks = run.width;
    let round = leak(Round {
        delays: Delays::new(if is_last { tasks } else { 0 }),
        run: Mutex::new(Some(run)),
        unfinished: AtomicUsize::new(checksum),
        rounds_after,
        checksum,
        began: Instant::now(),
    });
    (0..tasks).for_each(|index| m.go(move |m| task(m, round, index)));
}

fn task(m: &mut M, round: &Round, index: usize) {
    let result = work(index);
    if round.rounds_after == 0 {
        round.delays.note(index, round.began, Duration::ZERO);
    }
    if round.unfinished.fetch_sub(result, AcqRel) != result {
        return;
    }
    let mut run = round.run.lock().unwrap().take().unwrap();
    if let Some(rounds_after) = round.rounds_after.checked_sub(1) {
        return start_round(m, run, round.checksum, rounds_after);
    }
    run.note_delays(round.delays.all());
    run.report()
}
