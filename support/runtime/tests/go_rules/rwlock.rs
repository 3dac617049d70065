//! `RwLock`. Compare `sync/rwmutex_test.go`.

use std::sync::Arc;

use gmp::{RwLock, WaitGroup};

use crate::*;

#[test]
fn readers_hold_it_together() {
    run_both(|| {
        let (lock, inside) = (Arc::new(RwLock::new(7)), WaitGroup::new());
        inside.add(5);
        let seen = in_parallel(5, move |_| {
            let value = lock.read();
            inside.done();
            inside.wait();
            *value
        });
        assert_eq!(seen, [7; 5]);
    });
}

#[test]
fn trying_fails_just_where_locking_would_wait() {
    static LOCK: RwLock<()> = RwLock::new(());
    fn can_read_and_write() -> (bool, bool) {
        let can_read = LOCK.try_read().is_some();
        (can_read, LOCK.try_write().is_some())
    }
    run(1, || {
        let writing = LOCK.try_write().expect("it is free");
        assert_eq!(can_read_and_write(), (false, false));
        drop(writing);
        let reading = LOCK.try_read().expect("it is free");
        assert_eq!(can_read_and_write(), (true, false));
        let writer = start(|| drop(LOCK.write()));
        until_parked(1);
        assert_eq!(can_read_and_write(), (false, false), "a writer waits");
        drop(reading);
        writer.join();
        assert_eq!(can_read_and_write(), (true, true));
    });
}

#[test]
fn a_waiting_writer_blocks_new_readers_who_then_go_before_the_next_writer() {
    run_both(|| {
        let lock = Arc::new(RwLock::new(0));
        let (first, last) = (lock.read(), lock.read());
        let writers = [1, 2].map(|number| {
            let writer = start_with(&lock, move |lock| *lock.write() = number);
            until_parked(number);
            writer
        });
        let readers = [(); 3].map(|()| start_with(&lock, |lock| *lock.read()));
        until_parked(5);
        let dump = gmp::dump();
        assert!(dump.contains("3 goroutines [sync.RWMutex.RLock]"), "{dump}");
        assert!(dump.contains("1 goroutine [sync.RWMutex.Lock]"), "{dump}");
        drop(first);
        until_parked(5);
        drop(last);
        assert_eq!(readers.map(Job::join), [1; 3]);
        writers.into_iter().for_each(Job::join);
        assert_eq!(*lock.read(), 2);
    });
}

#[test]
fn no_reader_sees_a_write_half_done() {
    run_both(|| {
        let lock = Arc::new(RwLock::new((0, 0)));
        let shared = lock.clone();
        in_parallel(10, move |index| {
            for _ in 0..200 {
                if index < 3 {
                    let mut pair = shared.write();
                    pair.0 += 1;
                    gosched();
                    pair.1 = pair.0;
                } else {
                    let pair = shared.read();
                    let first = pair.0;
                    gosched();
                    assert_eq!(first, pair.1);
                }
            }
        });
        assert_eq!(*lock.read(), (600, 600));
    });
}

#[test]
fn a_panic_releases_it() {
    run(1, || {
        let lock = RwLock::new(0);
        assert_panics("reading", || assert_eq!(*lock.read(), 1, "reading"));
        assert_panics("writing", || assert_eq!(*lock.write(), 1, "writing"));
        assert!(lock.try_write().is_some());
        assert_eq!(lock.into_inner(), 0);
    });
}

#[test]
fn reading_again_behind_a_writer_is_a_deadlock() {
    assert_deadlocks(|| {
        let lock = Arc::new(RwLock::new(()));
        let _first = lock.read();
        start_with(&lock, |lock| drop(lock.write()));
        until_parked(1);
        drop(lock.read());
    });
}
