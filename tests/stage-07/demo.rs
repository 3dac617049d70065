//! Goroutines that never yield, beside one that wants a turn.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{hint, thread};

use support::{Runtime, Steps, go, gosched};

use crate::stage::sched::WITHOUT_FREEZING;

const HOGS: usize = 3;
const WATCHED: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Turns {
    hogs: [OnceLock<Instant>; HOGS],
    hogs_started: AtomicUsize,
    main: OnceLock<Instant>,
    stop: AtomicBool,
}

pub fn hogs_beside_main(steps: &'static Steps) {
    println!("On one P, main starts {HOGS} goroutines that loop without end, and yields.");
    if steps.sigurg.is_some() {
        println!("Taking their Ps, as in the first chapter:");
        // A trace follows one runtime, and that should be the whole stage.
        watch(harness::runtime(&WITHOUT_FREEZING).configure(|config| config.trace = None));
        println!("And freezing them, as in the second:");
    }
    watch(harness::runtime(steps));
}

fn watch(runtime: Runtime) {
    let turns = Arc::new(Turns::default());
    let shared = turns.clone();
    // SAFETY: no goroutine here uses a thread-local.
    let run = thread::spawn(|| unsafe { runtime.preempt(true).run(|| start_hogs(shared)) });
    let start = *turns.hogs[0].wait();
    while start.elapsed() < WATCHED && turns.main.get().is_none() {
        thread::sleep(WATCHED / 20);
    }
    let report = |who: &str, when: &OnceLock<Instant>| match when.get() {
        Some(&when) => format!("  {who}: ran after {} ms\n", (when - start).as_millis()),
        None => format!("  {who}: still waiting after {WATCHED:?}\n"),
    };
    let hogs = (1..).zip(&turns.hogs);
    let hogs =
        String::from_iter(hogs.map(|(number, when)| report(&format!("loop {number}"), when)));
    let main = report("  main", &turns.main);
    println!("{hogs}{main}  cores in use: {:.1}", cores_in_use());
    turns.stop.store(true, Relaxed);
    run.join()
        .expect("the program ends once it is told to stop");
}

fn cores_in_use() -> f64 {
    let used = || harness::cpu_time(libc::CLOCK_PROCESS_CPUTIME_ID).expect("our own clock");
    let (before, start) = (used(), Instant::now());
    thread::sleep(WATCHED / 4);
    (used() - before).div_duration_f64(start.elapsed())
}

fn start_hogs(turns: Arc<Turns>) {
    for turns in vec![turns.clone(); HOGS] {
        go(move || {
            turns.hogs[turns.hogs_started.fetch_add(1, Relaxed)].get_or_init(Instant::now);
            while !turns.stop.load(Relaxed) {
                hint::spin_loop();
            }
        });
    }
    while turns.hogs_started.load(Relaxed) < HOGS {
        gosched();
    }
    turns.main.get_or_init(Instant::now);
    while !turns.stop.load(Relaxed) {
        gosched();
    }
}
