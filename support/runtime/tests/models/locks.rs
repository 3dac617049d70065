//! `Mutex`, `RwLock`, `WaitGroup` and `Once`.

use std::rc::Rc;
use std::time::Duration;

use support::{Mutex, Once, RwLock, WaitGroup};

use crate::{NOW, Plain, model};

#[test]
fn three_goroutines_each_get_a_mutex_in_turn() {
    model(|world| {
        let mutex = Rc::new(Mutex::new(Plain::default()));
        let others = [(); 2].map(|()| world.go_with(&mutex, |it| it.lock().increment()));
        mutex.lock().increment();
        others.into_iter().for_each(|it| it.join());
        assert_eq!(mutex.lock().get(), 3);
    });
}

/// Each round lasts long enough to starve a waiter that loses it.
#[test]
fn a_mutex_that_is_handed_over_has_one_holder() {
    model(|world| {
        let mutex = Rc::new(Mutex::new(Plain::default()));
        let first = mutex.lock();
        let waiter = world.go_with(&mutex, |it| it.lock().increment());
        drop(first);
        for _ in 0..3 {
            let count = mutex.lock();
            NOW.set(NOW.get() + Duration::from_secs(1));
            // Lets the waiter run while the lock is held, without using up a preemption.
            loom::thread::yield_now();
            count.increment();
        }
        waiter.join();
        assert_eq!(mutex.try_lock().expect("nobody holds it").get(), 4);
    });
}

#[test]
fn try_lock_strands_no_waiter() {
    model(|world| {
        let mutex = Rc::new(Mutex::new(Plain::default()));
        let held = mutex.lock();
        let waiter = world.go_with(&mutex, |it| it.lock().increment());
        let trier = world.go_with(&mutex, |it| it.try_lock().map(|count| count.increment()));
        drop(held);
        waiter.join();
        let expected = 1 + u32::from(trier.join().is_some());
        assert_eq!(mutex.lock().get(), expected);
    });
}

#[test]
fn a_writer_and_two_readers_all_get_through() {
    model(|world| {
        let lock = Rc::new(RwLock::new(Plain::default()));
        let readers = [(); 2].map(|()| world.go_with(&lock, |it| it.read().get()));
        lock.write().increment();
        readers.into_iter().for_each(|it| _ = it.join());
        assert_eq!(lock.try_write().expect("nobody holds it").get(), 1);
    });
}

#[test]
fn two_writers_and_a_reader_all_get_through() {
    model(|world| {
        let lock = Rc::new(RwLock::new(Plain::default()));
        let writers = [(); 2].map(|()| world.go_with(&lock, |it| it.write().increment()));
        lock.read().get();
        writers.into_iter().for_each(|it| it.join());
        assert_eq!(lock.try_write().expect("nobody holds it").get(), 2);
    });
}

#[test]
fn wait_sees_what_every_worker_did() {
    model(|world| {
        let (group, results) = (WaitGroup::new(), [(); 2].map(|()| Plain::default()));
        group.add(2);
        let workers = results.clone().map(|result| {
            world.go_with(&(group.clone(), result), |(group, result)| {
                result.increment();
                group.done();
            })
        });
        group.wait();
        assert_eq!(results.map(|it| it.get()), [1, 1]);
        workers.into_iter().for_each(|it| it.join());
    });
}

#[test]
fn the_end_of_one_round_does_not_end_a_wait_for_the_next() {
    model(|world| {
        let shared = (WaitGroup::new(), Plain::default());
        let workers = [1, 2].map(|round| {
            shared.0.add(1);
            let worker = world.go_with(&shared, |(group, rounds)| {
                rounds.increment();
                group.done();
            });
            shared.0.wait();
            assert_eq!(shared.1.get(), round);
            worker
        });
        workers.into_iter().for_each(|it| it.join());
    });
}

#[test]
fn every_caller_of_once_sees_what_the_closure_did() {
    fn call((once, calls): (Rc<Once>, Plain)) {
        once.call_once(|| calls.increment());
        assert_eq!(calls.get(), 1);
    }
    model(|world| {
        let shared = (Rc::new(Once::new()), Plain::default());
        let other = world.go_with(&shared, call);
        call(shared);
        other.join();
    });
}
