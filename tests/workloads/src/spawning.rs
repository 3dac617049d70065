//! Starting goroutines.

use std::time::{Duration, Instant};

use support::{Chan, go, sleep};

use crate::Latch;
use crate::contest::{Delays, MS, Run, leak, round_checksum, triangle, work};

/// One goroutine starts `n` others, which end at once.
pub fn spawn(n: usize) {
    let latch = Latch::new(triangle(n));
    for i in 1..=n {
        go(move || latch.done(i));
    }
    latch.wait();
}

/// Each of `n` goroutines starts the next, and the last calls `finish`. This does not wait, so
/// stage 01 can run it. `finish` should capture one word at most, or every `go` will allocate.
pub fn chain(n: usize, finish: impl FnOnce() + Send + 'static) {
    fn link(i: usize, n: usize, sum: usize, finish: impl FnOnce() + Send + 'static) {
        go(move || {
            if i < n {
                return link(i + 1, n, sum + i, finish);
            }
            assert_eq!(sum + i, triangle(n));
            finish();
        });
    }
    link(1, n, 0, finish);
}

/// Short computations, started `run.width` at a time.
pub fn compute(run: &mut Run) {
    let checksum = round_checksum(run.width);
    run.start();
    for _ in 0..run.n / run.width {
        let latch = Latch::new(checksum);
        (0..run.width).for_each(|i| go(move || latch.done(work(i))));
        latch.wait();
    }
    run.stop();
    // One more round, with a clock in each task.
    let (latch, delays) = (Latch::new(checksum), leak(Delays::new(run.width)));
    let began = leak(Instant::now());
    for i in 0..run.width {
        go(move || {
            let result = work(i);
            delays.note(i, *began, Duration::ZERO);
            latch.done(result);
        });
    }
    latch.wait();
    run.note_delays(delays.all());
}

/// A tree with `n` leaves, in which each goroutine sums ten children.
pub fn skynet(n: usize) {
    fn node(out: Chan<usize>, first: usize, size: usize) {
        go(move || {
            if size == 1 {
                return out.send(first).unwrap();
            }
            let children = Chan::new(10);
            (0..10).for_each(|i| node(children.clone(), first + i * size / 10, size / 10));
            out.send(children.iter().take(10).sum()).unwrap();
        });
    }
    let out = Chan::new(1);
    node(out.clone(), 1, n);
    assert_eq!(out.recv(), Some(triangle(n)));
}

/// `n` goroutines sleep for 10 ms each.
pub fn sleepers(n: usize) {
    let latch = Latch::new(triangle(n));
    for i in 1..=n {
        go(move || {
            sleep(10 * MS);
            latch.done(i);
        });
    }
    latch.wait();
}
