//! What parked goroutines cost, and how soon that is given back.

use std::hint::black_box;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, mem, ptr, thread};

use support::os::memory::has_guard_markers;
use support::{Parked, go, go_growable, sleep};

use crate::Latch;
use crate::contest::{MS, Run, memory, status, triangle};

/// How many ordinary goroutines can have stacks at once.
fn most_stacks() -> usize {
    /// Mappings that are left for libraries, threads and the heap.
    const SPARE: usize = 2000;
    if has_guard_markers() {
        return usize::MAX;
    }
    let limit = fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    (limit.trim().parse::<usize>().unwrap() - SPARE) / 2
}

/// Parks `n` ordinary goroutines, calls `meanwhile`, and lets them end.
fn while_parked<T>(n: usize, meanwhile: impl FnOnce() -> T) -> T {
    let (ready, gate, finished) = (Latch::new(n), Latch::new(1), Latch::new(triangle(n)));
    for i in 1..=n {
        go(move || {
            let mut local = i;
            black_box(&mut local);
            ready.done(1);
            gate.wait();
            finished.done(*black_box(&local));
        });
    }
    ready.wait();
    let result = meanwhile();
    gate.done(1);
    finished.wait();
    result
}

/// The bytes that each of `n` parked goroutines takes, or of as many as the kernel allows.
/// `settle` is called before the memory is read.
pub fn parked(n: usize, settle: fn()) -> f64 {
    let (n, before) = (n.min(most_stacks()), memory());
    while_parked(n, || bytes_each(n, before, settle))
}

fn bytes_each(n: usize, before: f64, settle: fn()) -> f64 {
    settle();
    (memory() - before) / n as f64
}

static SLEEPERS: Mutex<Vec<Parked>> = Mutex::new(Vec::new());

support::growable! {
    fn sleeper(number: word, ready: word, finished: word) locals(ignored: word) {
        ignored = park check_in(ready);
        ignored = rust check_out(finished, number);
    }
}

fn check_in(parked: Parked, ready: usize) {
    SLEEPERS.lock().unwrap().push(parked);
    check_out(ready, 1);
}

fn check_out(latch: usize, amount: usize) -> usize {
    // SAFETY: `growable` passes the addresses of its latches, which are leaked.
    unsafe { &*ptr::with_exposed_provenance::<Latch>(latch) }.done(amount);
    0
}

/// As [`parked`], for growable goroutines.
pub fn growable(n: usize, settle: fn()) -> f64 {
    let before = memory();
    let (ready, finished) = (Latch::new(n), Latch::new(triangle(n)));
    let address = |latch| ptr::from_ref::<Latch>(latch).expose_provenance();
    (1..=n).for_each(|i| go_growable(sleeper, [i, address(ready), address(finished)]));
    ready.wait();
    let bytes = bytes_each(n, before, settle);
    let sleepers = mem::take(&mut *SLEEPERS.lock().unwrap());
    sleepers.into_iter().for_each(|parked| parked.wake(0));
    finished.wait();
    bytes
}

/// How long after a burst of `run.n` goroutines nine tenths of its resident memory is back, while
/// one goroutine wakes every 900 ms. The burst comes in waves if its stacks cannot all exist at once.
pub fn release(run: &mut Run) {
    const GIVE_UP: Duration = Duration::from_secs(20);
    let resident_mb = || status("VmRSS") * 1024.0 / 1e6;
    let (n, wave, before) = (run.n, most_stacks(), resident_mb());
    let waves = (0..n).step_by(wave).map(|done| wave.min(n - done));
    let peaks = waves.map(|size| while_parked(size, resident_mb));
    let (grown, ended) = (peaks.fold(before, f64::max) - before, Instant::now());
    // A plain thread watches, so that the runtime has nothing to do but the one sleep.
    let watcher = thread::spawn(move || {
        while resident_mb() - before > grown / 10.0 && ended.elapsed() < GIVE_UP {
            thread::sleep(20 * MS);
        }
        (ended.elapsed(), resident_mb() - before)
    });
    while !watcher.is_finished() {
        sleep(900 * MS);
    }
    let (time, left) = watcher.join().unwrap();
    run.note("seconds", time.as_secs_f64());
    run.note("grown_mb", grown);
    run.note("left_mb", left);
}
