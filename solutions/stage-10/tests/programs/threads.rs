//! What goroutines that block or compute cost in threads, and what a burst costs in memory.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{hint, ptr, thread};

use gmp::{Chan, WaitGroup, go};
use solution_10 as gmp;
use support::sync::Relaxed;
use support::{Config, Mode, Nanos, Tenure};

use crate::endings::{failure, on};

/// Runs `work` in each of `count` goroutines, and waits for them all.
fn in_each(count: usize, work: impl Fn() + Clone + Send + 'static) {
    let group = WaitGroup::new();
    for work in vec![work; count] {
        group.add(1);
        let group = group.clone();
        go(move || {
            work();
            group.done();
        });
    }
    group.wait();
}

/// Returns what ended a program whose `count` goroutines spin until all have started.
fn spin_until_all_start(count: usize, max_threads: usize) -> Option<String> {
    // Ten times as fast, since the runtime gives each of the last few a second.
    let clock = || Nanos(10 * Nanos::now().0);
    let runtime = on(2).configure(|config| config.clock = clock);
    let started = Arc::new(AtomicUsize::new(0));
    let watched = started.clone();
    let failure = failure(runtime.max_threads(max_threads), move || {
        in_each(count, move || {
            watched.fetch_add(1, SeqCst);
            while watched.load(SeqCst) < count {
                hint::spin_loop();
            }
        })
    });
    started.store(count, SeqCst);
    failure
}

#[test]
fn spinners_finish_or_name_the_thread_limit() {
    assert_eq!(spin_until_all_start(25, 40), None);
    let message = spin_until_all_start(25, 16).expect("they cannot all start");
    assert!(message.contains("16-thread limit"), "{message}");
}

#[test]
fn a_contended_std_mutex_costs_no_thread_within_a_slice() {
    static LOCK: Mutex<()> = Mutex::new(());
    let main = || {
        in_each(200, || {
            let _held = LOCK.lock().unwrap();
            thread::sleep(Duration::from_micros(200));
        });
        assert_eq!(gmp::stats().retakes, 0);
    };
    assert_eq!(failure(on(2).time_slice(Duration::MAX), main), None);
}

#[test]
fn with_no_heartbeat_frozen_threads_thaw_one_at_a_time() {
    let mut config = Config::with_procs(1);
    config.clock = || Nanos(0);
    // SAFETY: the Ms are used only by threads that end before the runtime is dropped.
    let sched = unsafe { support::Sched::new(&gmp::STEPS, config) };
    thread::scope(|scope| {
        for m in [(); 20].map(|()| sched.allocm()) {
            m.mode.store(Mode::User, Relaxed);
            m.tenure.store(Tenure::Queued, Relaxed);
            scope.spawn(|| gmp::thaw::freeze_and_thaw_in_turn(m));
        }
    });
    let booked_until = sched.next_thaw.load(Relaxed);
    assert_eq!(booked_until, Nanos(0) + 20 * gmp::thaw::THAW_GAP);
}

/// Guards against a lock whose frozen holder sleeps through each pause in the heartbeat, while
/// goroutine after goroutine blocks on it.
#[test]
fn an_unwrapped_block_stops_the_heartbeat_for_the_longest_sleep() {
    // SAFETY: no M or P is used after the runtime is dropped.
    let sched = unsafe { support::Sched::new(&gmp::STEPS, Config::with_procs(1)) };
    let mut watch = gmp::strays::StrayWatch::START;
    let first_beat = (0..1000).map(Duration::from_millis).find(|&time| {
        let pass = gmp::retake::Pass {
            retook: false,
            found_a_blocked_thread: false,
            found_an_unwrapped_block: time.is_zero(),
            stuck: false,
            look_again: Nanos::NEVER,
        };
        watch.after_pass(&sched, &pass, Nanos(0) + time);
        sched.heartbeat.load(Relaxed) > 0
    });
    assert_eq!(first_beat, Some(2 * gmp::freeze::LONGEST_WAIT));
}

#[test]
fn slices_lengthen_while_strays_wait_for_a_core_to_freeze_on() {
    for (are_frozen, is_retaken_after) in [(true, 11), (false, 100)] {
        let steps = &support::Steps {
            handoffp: |_| {},
            ..gmp::STEPS
        };
        // SAFETY: no M or P is used after the runtime is dropped.
        let sched = unsafe { support::Sched::new(steps, Config::with_procs(1)) };
        let [hog, strays @ ..] = [(); 3].map(|()| sched.allocm());
        gmp::bind::acquirep(hog, sched.p(0));
        hog.mode.store(Mode::User, Relaxed);
        for m in strays {
            m.mode.store(Mode::User, Relaxed);
            m.tenure.store(Tenure::Queued, Relaxed);
            m.is_frozen.store(are_frozen, Relaxed);
            sched.lock().strays.push(m);
        }
        let mut seen = Vec::new();
        let retaken_after = (0..1000).find(|&ms| {
            gmp::retake::retake(&sched, &mut seen, Nanos(0) + Duration::from_millis(ms)).retook
        });
        assert_eq!(retaken_after, Some(is_retaken_after));
    }
}

#[test]
fn a_closure_may_capture_an_eighth_of_a_stack() {
    let main = || {
        let (big, sum) = ([1u8; 32 << 10], Chan::new(0));
        let report = sum.clone();
        go(move || {
            report
                .send(big.iter().map(|&byte| usize::from(byte)).sum())
                .unwrap()
        });
        assert_eq!(sum.recv(), Some(32usize << 10));
    };
    assert_eq!(failure(on(1), main), None);
}

fn is_resident(address: usize) -> bool {
    let page = address & !(support::os::memory::page_size() - 1);
    let mut flags = 0;
    // SAFETY: the call writes one byte, for the one page that it is asked about.
    let result = unsafe { libc::mincore(ptr::without_provenance_mut(page), 1, &mut flags) };
    assert_eq!(result, 0, "a free stack keeps its addresses");
    flags & 1 == 1
}

#[test]
fn a_bursts_stacks_go_back_while_the_program_runs() {
    const BURST: usize = 3000;
    /// The P keeps a few for itself.
    const KEPT: usize = 64;
    static SKIPPED_MILLISECONDS: AtomicU64 = AtomicU64::new(0);
    let clock = || Nanos::now() + Duration::from_millis(SKIPPED_MILLISECONDS.load(SeqCst));
    let main = || {
        let (locals, gate) = (Chan::new(BURST), Chan::<()>::new(0));
        for (locals, gate) in vec![(locals.clone(), gate.clone()); BURST] {
            go(move || {
                let local = 0u8;
                locals
                    .send(hint::black_box(&raw const local).addr())
                    .unwrap();
                gate.recv();
            });
        }
        let locals = Vec::from_iter(locals.iter().take(BURST));
        let resident = || locals.iter().filter(|&&local| is_resident(local)).count();
        assert_eq!(resident(), BURST);
        gate.close();
        // The P never goes idle, so sysmon never hibernates.
        while resident() > KEPT {
            SKIPPED_MILLISECONDS.fetch_add(10, SeqCst);
            gmp::gosched();
        }
    };
    assert_eq!(
        failure(on(1).configure(|config| config.clock = clock), main),
        None
    );
}

#[test]
fn a_closure_that_uses_thread_locals_cannot_switch() {
    let message = failure(on(1), || {
        let refusal = std::panic::catch_unwind(|| gmp::with_thread_locals(gmp::gosched));
        gmp::gosched();
        std::panic::panic_any(refusal.unwrap_err().downcast::<&str>().unwrap().to_string());
    });
    assert!(message.unwrap().contains("`with_thread_locals`"));
}
