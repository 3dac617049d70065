//! `Mutex`, `WaitGroup` and `Once`. Compare the tests of Go's `sync`.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use gmp::{Mutex, Once, WaitGroup};

use crate::*;

#[test]
fn try_lock_fails_just_while_the_mutex_is_held() {
    static MUTEX: Mutex<u8> = Mutex::new(7);
    run(1, || {
        let held = MUTEX.lock();
        assert!(MUTEX.try_lock().is_none());
        drop(held);
        let held = MUTEX.try_lock().expect("it is free");
        let waiter = start(|| *MUTEX.lock());
        until_parked(1);
        assert!(MUTEX.try_lock().is_none());
        drop(held);
        assert_eq!(waiter.join(), 7);
    });
}

#[test]
fn lock_and_try_lock_exclude_each_other() {
    run_both(|| {
        let total = Arc::new(Mutex::new(0));
        let shared = total.clone();
        in_parallel(10, move |_| {
            for round in 0..300 {
                let tried = (round % 3 == 0).then(|| shared.try_lock()).flatten();
                let mut total = tried.unwrap_or_else(|| shared.lock());
                let before = *total;
                if round % 7 == 0 {
                    gosched();
                }
                *total = before + 1;
            }
        });
        assert_eq!(*total.lock(), 3000);
    });
}

#[test]
fn a_waiter_that_has_lost_for_a_millisecond_is_handed_the_mutex() {
    run_with_still_clock(|| {
        let mutex = Arc::new(Mutex::new(()));
        let mut held = mutex.lock();
        let waiter = start_with(&mutex, |mutex| drop(mutex.lock()));
        until_parked(1);
        for waited in [Duration::ZERO, 2 * MOMENT] {
            drop(held);
            held = mutex.try_lock().expect("a running goroutine may go first");
            advance(waited);
            until_parked(1);
        }
        drop(held);
        assert!(mutex.try_lock().is_none(), "it is the waiter's");
        waiter.join();
        assert!(mutex.try_lock().is_some());
    });
}

#[test]
fn a_panic_releases_a_mutex() {
    run_both(|| {
        let mutex = Mutex::new(0);
        assert_panics("on purpose", || {
            let mut value = mutex.lock();
            *value = 1;
            panic!("on purpose");
        });
        assert_eq!(*mutex.lock(), 1);
    });
}

#[test]
fn a_wait_group_is_a_barrier_that_can_be_used_again() {
    run_both(|| {
        let groups = (WaitGroup::new(), WaitGroup::new());
        let (arrived, gate) = &groups;
        for _ in 0..5 {
            arrived.add(8);
            gate.add(8);
            let jobs = [(); 8].map(|()| {
                start_with(&groups, |(arrived, gate)| {
                    arrived.done();
                    gate.wait();
                })
            });
            arrived.wait();
            for _ in 0..8 {
                until_parked(8);
                assert!(!jobs.iter().any(Job::is_done));
                gate.done();
            }
            jobs.into_iter().for_each(Job::join);
        }
    });
}

#[test]
fn wait_returns_only_after_all_that_go_started() {
    run_both(|| {
        WaitGroup::new().wait();
        for _ in 0..300 {
            let (group, count) = (WaitGroup::new(), Arc::new(AtomicUsize::new(0)));
            for _ in 0..2 {
                let (inner, count) = (group.clone(), count.clone());
                group.go(move || inner.go(move || _ = count.fetch_add(1, Relaxed)));
            }
            group.wait();
            assert_eq!(count.load(Relaxed), 2);
        }
    });
}

#[test]
fn a_panic_in_go_ends_the_program_before_wait_can_return() {
    assert_panics("on purpose", || {
        run(4, || {
            let group = WaitGroup::new();
            group.go(|| panic!("on purpose"));
            group.wait();
            panic!("`wait` returned");
        });
    });
}

#[test]
fn dump_names_the_caller_of_go() {
    run(1, || {
        WaitGroup::new().go(|| select! {});
        until_parked(1);
        let dump = gmp::dump();
        assert!(
            dump.contains(&format!("[select] started at {}", file!())),
            "{dump}"
        );
    });
}

#[test]
fn one_done_too_many_panics() {
    run(1, || {
        let group = WaitGroup::new();
        group.add(1);
        group.done();
        assert_panics("negative WaitGroup counter", || group.done());
    });
}

#[test]
fn once_runs_one_closure_and_the_other_callers_wait_for_it() {
    run_both(|| {
        let shared = Arc::new((Once::new(), AtomicUsize::new(0)));
        let seen = in_parallel(10, move |_| {
            let (once, calls) = &*shared;
            once.call_once(|| {
                // The other nine, and the main goroutine.
                until_parked(10);
                calls.fetch_add(1, Relaxed);
            });
            calls.load(Relaxed)
        });
        assert_eq!(seen, [1; 10]);
    });
}

#[test]
fn a_closure_that_panics_has_still_run() {
    static ONCE: Once = Once::new();
    run(1, || {
        assert_panics("on purpose", || ONCE.call_once(|| panic!("on purpose")));
        ONCE.call_once(|| panic!("a second closure ran"));
    });
}

#[test]
fn once_inside_itself_is_a_deadlock() {
    assert_deadlocks(|| {
        let once = Once::new();
        once.call_once(|| once.call_once(|| {}));
    });
}
