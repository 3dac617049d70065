//! 10.6: the loop, and with it the finished runtime.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;
use std::{fs, thread};

use harness::rig::Rig;
use harness::{allow_seconds, expect_exit, run, runtime, skip_if_emulated, suspect, wait_until};
use support::sync::Relaxed;
use support::{Chan, GStatus, InRuntime, Next, Source, Tenure, WaitGroup, WaitReason};
use support::{getm, go, gosched, goyield, lock_os_thread, sleep, syscall, unlock_os_thread};

use crate::stage::STEPS;

/// The kernel's number for the calling thread. It uses no thread-local.
fn tid() -> i32 {
    let link = fs::read_link("/proc/thread-self").unwrap();
    link.file_name().unwrap().to_string_lossy().parse().unwrap()
}

fn spawn_in(group: &WaitGroup, work: impl FnOnce() + Send + 'static) {
    let group = group.clone();
    group.add(1);
    go(move || {
        work();
        group.done();
    });
}

pub fn execute_prepares_the_g_and_the_m() {
    let rig = Rig::new(&STEPS, 1);
    let (m, g) = (rig.m_on(0), rig.g());
    (STEPS.execute)(m, Next::new(g, Source::Ring));
    assert_eq!(g.status.load(Relaxed), GStatus::Running, "the G is running");
    assert_eq!(m.curg.load(Relaxed), Some(g), "it is the M's goroutine");
    assert!(
        g.stack.get().is_some(),
        "a G that has never run gets a stack"
    );
    assert_eq!(
        m.p().schedtick.load(Relaxed),
        1,
        "a G from the ring begins one new slice"
    );
}

pub fn execute_withdraws_a_request_with_the_old_slice() {
    let rig = Rig::new(&STEPS, 1);
    let m = rig.m_on(0);
    m.tenure.store(Tenure::Wanted, Relaxed);
    let tenures = [Source::Runnext, Source::Ring].map(|from| {
        (STEPS.execute)(m, Next::new(rig.g(), from));
        m.tenure.load(Relaxed)
    });
    assert_eq!(
        tenures,
        [Tenure::Wanted, Tenure::Held],
        "a request to give way passes to a G from `runnext`, but not into a new slice: use `renew_slice`"
    );
}

pub fn a_g_that_need_not_wait_is_resumed() {
    static OTHER_RAN: AtomicBool = AtomicBool::new(false);
    suspect("`m.on_g0` returned a G, which is on no queue, and the loop did not run it next");
    let other_ran = run(&STEPS, 1, || {
        go(|| OTHER_RAN.store(true, SeqCst));
        InRuntime::enter().park(WaitReason::Parked, |_, _| false);
        OTHER_RAN.load(SeqCst)
    });
    assert!(
        !other_ran,
        "the G that `m.on_g0` returns runs before any other"
    );
}

/// Guards against an unsound API: this is the one way to keep a thread's `Rc` across a switch.
pub fn a_locked_goroutine_has_its_thread_to_itself() {
    thread_local!(static SHARED: Rc<()> = Rc::new(()));
    let pauses: [fn(); 4] = [
        gosched,
        goyield,
        || sleep(Duration::from_micros(200)),
        || syscall(|| thread::sleep(Duration::from_millis(1))),
    ];
    suspect("a locked G was picked by another M, which must send its P with `startlockedm`");
    for procs in [1, 3] {
        run(&STEPS, procs, move || {
            lock_os_thread();
            let (home, mine) = (tid(), SHARED.with(Rc::clone));
            let (others, used) = (WaitGroup::new(), Arc::new(Mutex::new(HashSet::new())));
            for pause in pauses {
                let used = used.clone();
                spawn_in(&others, move || {
                    for _ in 0..5 {
                        used.lock().unwrap().insert(tid());
                        pause();
                    }
                });
            }
            for pause in pauses.repeat(3) {
                pause();
                assert_eq!(tid(), home, "a locked goroutine never leaves its thread");
                assert!(SHARED.with(|shared| Rc::ptr_eq(shared, &mine)));
            }
            others.wait();
            assert!(
                !used.lock().unwrap().contains(&home),
                "another goroutine ran on a locked thread: check `must_stay` after the switch"
            );
            drop(mine);
            unlock_os_thread();
        });
    }
}

pub fn a_thread_ends_with_its_locked_goroutine() {
    run(&STEPS, 1, || {
        for _ in 0..3 {
            let thread = Chan::new(1);
            let report = thread.clone();
            go(move || {
                lock_os_thread();
                report.send(tid()).unwrap();
            });
            let retired = thread.recv().unwrap();
            assert_ne!(
                tid(),
                retired,
                "a thread whose goroutine ends locked runs no other: `None` from `switch_out_locked` ends the loop, \
                 and `must_stay` is asked after the switch"
            );
            let is_gone = || !fs::exists(format!("/proc/self/task/{retired}")).unwrap();
            wait_until(
                "the thread ends, which it does when `schedule` returns",
                is_gone,
            );
        }
    });
}

/// Guards against the compiler keeping a thread-local's address across a switch.
pub fn the_current_m_is_right_after_every_move() {
    run(&STEPS, 1, || {
        for _ in 0..20 {
            let (before, moved) = (tid(), Chan::new(0));
            let wake = moved.clone();
            // It takes this thread for itself, so we must wake on another.
            go(move || {
                lock_os_thread();
                wake.send(()).unwrap();
            });
            moved.recv();
            assert_ne!(tid(), before, "a locked thread runs no other goroutine");
            assert_eq!(
                getm().unwrap().thread.tid(),
                Some(tid()),
                "`getm` is the M of this thread"
            );
        }
    });
}

fn sum_on_goroutines(terms: u64) -> u64 {
    let results = Chan::new(0);
    for term in 1..=terms {
        let results = results.clone();
        go(move || results.send(term).unwrap());
    }
    let sum = results.iter().take(terms as usize).sum();
    while support::num_goroutines() > 1 {
        gosched();
    }
    sum
}

pub fn runtimes_run_side_by_side() {
    static ALL_RUNNING: Barrier = Barrier::new(3);
    let runtimes = [10, 20, 30].map(|terms| {
        thread::spawn(move || {
            run(&STEPS, 2, move || {
                syscall(|| ALL_RUNNING.wait());
                (sum_on_goroutines(terms), support::stats().spawned)
            })
        })
    });
    assert_eq!(
        runtimes.map(|runtime| runtime.join().unwrap()),
        [(55, 11), (210, 21), (465, 31)],
        "each runtime has its own goroutines and its own counters"
    );
}

pub fn a_thousand_runtimes_leave_nothing_behind() {
    /// The allocator keeps a little. A runtime that leaked 4 KiB would go over this.
    const SLACK_KIB: usize = 3000;
    /// The C library keeps some threads' stacks and heaps. A leak would make thousands.
    const SLACK_MAPPINGS: usize = 200;
    skip_if_emulated("/proc describes the emulator");
    allow_seconds(30);
    let count = |folder| fs::read_dir(folder).unwrap().count();
    let mappings = || {
        fs::read_to_string("/proc/self/maps")
            .unwrap()
            .lines()
            .count()
    };
    let resident_kib = || -> usize {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let (_, rest) = status.split_once("RssAnon:").unwrap();
        rest.split_whitespace().next().unwrap().parse().unwrap()
    };
    let run_many =
        |runs| (0..runs).for_each(|_| assert_eq!(run(&STEPS, 2, || sum_on_goroutines(3)), 6));

    let (threads, descriptors) = (count("/proc/self/task"), count("/proc/self/fd"));
    run_many(50);
    let (mapped, resident) = (mappings(), resident_kib());
    run_many(950);
    wait_until("every M's thread has ended", || {
        count("/proc/self/task") == threads
    });
    assert_eq!(
        count("/proc/self/fd"),
        descriptors,
        "each runtime closes its descriptors"
    );
    let grown = (
        mappings().saturating_sub(mapped),
        resident_kib().saturating_sub(resident),
    );
    assert!(
        grown.0 < SLACK_MAPPINGS && grown.1 < SLACK_KIB,
        "950 runtimes left {grown:?} more mappings and KiB of memory"
    );
}

fn main_exits(code: i32, saying: &str, main: impl FnOnce() + Send + 'static) {
    // SAFETY: no goroutine uses a thread-local across a switch.
    expect_exit::<()>(code, &[saying], || unsafe {
        runtime(&STEPS).procs(2).main(main)
    });
}

pub fn main_runs_on_the_calling_thread_and_exits_with_0() {
    let caller = tid();
    main_exits(0, "main has returned", move || {
        assert_eq!(tid(), caller, "the calling thread is m0");
        go(|| {
            loop {
                gosched()
            }
        });
        println!("main has returned");
    });
}

pub fn main_exits_with_101_after_a_panic() {
    main_exits(101, "a worker's panic", || {
        go(|| panic!("a worker's panic"));
        Chan::<()>::new(0).recv();
    });
}

pub fn main_exits_with_2_after_a_deadlock() {
    main_exits(
        2,
        "fatal error: all goroutines are asleep - deadlock!",
        || {
            Chan::<()>::new(0).recv();
        },
    );
}
