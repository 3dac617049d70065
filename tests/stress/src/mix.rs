//! Ordinary Rust under a 100 µs time slice: all the things that switching at any instruction
//! would break.

use std::collections::HashMap;
use std::hint::black_box;
use std::io::{self, ErrorKind, Read};
use std::iter::repeat_with;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::time::{Duration, Instant};
use std::{panic, ptr, thread};

use anyhow::{Result, ensure};
use fastrand::Rng;
use gmp::{Stats, WaitGroup, go, gosched};
use support::os::gettid;

use crate::child::OnPurpose;

const SLICE: Duration = Duration::from_micros(100);
const WORKERS: usize = 24;
/// Freezes land on kernel ticks, so a run must span a good many.
const RUN_TIME: Duration = Duration::from_millis(300);
const PADDING: &str = "the quick brown fox jumps over the lazy dog";

/// A computation whose result depends only on the numbers that it draws.
type Job = fn(&mut Rng) -> u64;

const JOBS: [(&str, Job); 5] = [
    ("malloc", allocate),
    ("hash map", count_in_a_map),
    ("vector arithmetic", multiply_vectors),
    ("caught panic", panic_and_catch),
    ("blocking", compute_and_block),
];

static LOCKED_COUNT: Mutex<u64> = Mutex::new(0);
static EQUAL_PAIR: RwLock<(u64, u64)> = RwLock::new((0, 0));
static STEPS_TAKEN: AtomicU64 = AtomicU64::new(0);
static STOP: AtomicBool = AtomicBool::new(false);

pub fn run(seed: u64) -> Stats {
    let procs = 1 + seed as usize % 2;
    eprintln!("{procs} Ps, a slice of {SLICE:?}");
    // The right answers come from a plain thread, before there is any runtime.
    let answers = JOBS.map(|(_, job)| job(&mut Rng::with_seed(seed)));
    let main = move || {
        let (workers, end) = (WaitGroup::new(), Instant::now() + RUN_TIME);
        workers.add(WORKERS);
        go(|| {
            while !STOP.load(SeqCst) {
                std::hint::spin_loop();
            }
        });
        for (worker, workers) in vec![workers.clone(); WORKERS].into_iter().enumerate() {
            go(move || {
                work(worker, seed, answers, end);
                workers.done();
            });
        }
        workers.wait();
        STOP.store(true, SeqCst);
        gmp::stats()
    };
    // SAFETY: no goroutine holds on to a thread-local across a call into the runtime.
    let stats = unsafe { gmp::Runtime::new().procs(procs).time_slice(SLICE).run(main) };
    let count = *LOCKED_COUNT.lock().unwrap();
    assert_eq!(
        count,
        STEPS_TAKEN.load(SeqCst),
        "a std Mutex lost an update"
    );
    assert!(
        stats.retakes > 0,
        "no P was retaken, so this tested nothing"
    );
    stats
}

fn work(worker: usize, seed: u64, answers: [u64; JOBS.len()], end: Instant) {
    let mut rng = Rng::with_seed(seed ^ worker as u64);
    for step in (0..).take_while(|&step| step < JOBS.len() || Instant::now() < end) {
        let index = (worker + step) % JOBS.len();
        let (name, job) = JOBS[index];
        let answer = job(&mut Rng::with_seed(seed));
        assert_eq!(answer, answers[index], "the {name} job gave a wrong result");
        print_line(worker, step);
        use_std_locks(rng.u8(..8) == 0);
    }
}

/// Never inlined: `println!` uses thread-locals, and the caller also yields.
#[inline(never)]
fn print_line(worker: usize, step: usize) {
    println!("{worker} {step} {PADDING}");
}

/// Checks that each worker's lines are whole, in order, and there once.
pub fn check_lines<'a>(lines: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut steps = [0; WORKERS];
    for line in lines {
        let is_next = |worker: &usize| line == format!("{worker} {} {PADDING}", steps[*worker]);
        let worker = line.split(' ').next().and_then(|word| word.parse().ok());
        match worker.filter(|&worker| worker < WORKERS).filter(is_next) {
            Some(worker) => steps[worker] += 1,
            None => anyhow::bail!("println! tore, lost or repeated a line, at: {line}"),
        }
    }
    let all_printed = steps.iter().all(|&count| count >= JOBS.len());
    ensure!(
        all_printed,
        "lines are missing. Each worker's count: {steps:?}"
    );
    Ok(())
}

fn use_std_locks(yield_while_holding: bool) {
    let mut count = LOCKED_COUNT.lock().unwrap();
    let before = *count;
    if yield_while_holding {
        gosched();
    }
    *count = before + 1;
    drop(count);
    STEPS_TAKEN.fetch_add(1, SeqCst);

    let mut pair = EQUAL_PAIR.write().unwrap();
    pair.0 += 1;
    spin(Duration::from_micros(20));
    pair.1 += 1;
    drop(pair);
    let (left, right) = *EQUAL_PAIR.read().unwrap();
    assert_eq!(left, right, "a std RwLock let a reader see half a write");
}

pub fn spin(time: Duration) {
    let start = Instant::now();
    while start.elapsed() < time {}
}

/// Blocks of many sizes, so that malloc goes past its per-thread cache, and takes its locks.
fn allocate(rng: &mut Rng) -> u64 {
    let mut blocks = vec![Vec::new(); 64];
    let mut sum = 0;
    for _ in 0..2000 {
        let size = 1 << rng.u32(3..15);
        let block = &mut blocks[rng.usize(..64)];
        sum += u64::from(block.last().copied().unwrap_or(0));
        *block = black_box(vec![rng.u8(..); size]);
    }
    sum
}

fn count_in_a_map(rng: &mut Rng) -> u64 {
    let mut counts = HashMap::new();
    for _ in 0..1000 {
        *counts.entry(rng.u16(..500).to_string()).or_insert(0) += 1;
    }
    counts.values().map(|count| count * count).sum()
}

fn multiply_vectors(rng: &mut Rng) -> u64 {
    let factors = Vec::from_iter(repeat_with(|| rng.f64()).take(512));
    let mut values = factors.clone();
    for _ in 0..if cfg!(debug_assertions) { 40 } else { 2000 } {
        for (value, factor) in values.iter_mut().zip(black_box(&factors)) {
            *value = *value * factor + 0.5;
        }
    }
    values.iter().sum::<f64>().to_bits()
}

fn panic_and_catch(rng: &mut Rng) -> u64 {
    struct SlowDrop;
    impl Drop for SlowDrop {
        fn drop(&mut self) {
            let home = gettid();
            spin(2 * SLICE);
            if support::getm().is_some() {
                gosched();
            }
            assert_eq!(gettid(), home, "an unwinding goroutine changed threads");
        }
    }

    assert!(!thread::panicking(), "another goroutine's panic leaked in");
    let lock = Mutex::new(0);
    let caught = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        let mut value = lock.lock().unwrap();
        let _slow = SlowDrop;
        *value = rng.u64(..);
        panic::panic_any(OnPurpose);
    }));
    assert!(
        caught.is_err() && lock.is_poisoned(),
        "the lock was not poisoned"
    );
    lock.into_inner().unwrap_err().into_inner()
}

/// Calls that fail with EINTR if a signal arrives, whatever `SA_RESTART` says, each made just as
/// sysmon has caught the thread computing. Returns how many timed out as they should.
fn compute_and_block(rng: &mut Rng) -> u64 {
    let (mut socket, _peer) = UnixStream::pair().unwrap();
    socket.set_read_timeout(Some(SLICE)).unwrap();
    let nap = libc::timespec {
        tv_sec: 0,
        tv_nsec: SLICE.subsec_nanos().into(),
    };
    let as_result = |code| match code {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(0),
    };
    let mut timeouts = 0;
    for call in ["read", "ppoll", "nanosleep"] {
        spin(SLICE * rng.u32(1..8));
        let result = match call {
            "read" => socket.read(&mut [0]),
            // SAFETY: there are no descriptors, and `nap` is only read.
            "ppoll" => as_result(unsafe { libc::ppoll(ptr::null_mut(), 0, &nap, ptr::null()) }),
            // SAFETY: `nap` is only read.
            _ => as_result(unsafe { libc::nanosleep(&nap, ptr::null_mut()) }),
        };
        match result.map_err(|error| error.kind()) {
            Ok(0) | Err(ErrorKind::WouldBlock) => timeouts += 1,
            Err(ErrorKind::Interrupted) => panic!(
                "{call} failed with EINTR. Was this kernel built without \
                 CONFIG_POSIX_CPU_TIMERS_TASK_WORK? See stage 07's chapter"
            ),
            other => panic!("{call} gave {other:?}"),
        }
    }
    timeouts
}
