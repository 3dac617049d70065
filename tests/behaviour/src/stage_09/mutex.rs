//! `Mutex`.

use std::sync::Arc;

use harness::{run, suspect};
use support::{Mutex, Steps, go, gosched};

use super::start;

pub fn a_mutex_admits_one_goroutine_at_a_time(steps: &'static Steps) {
    let total = run(steps, 4, || {
        let total = Arc::new(Mutex::new(0));
        let adders = [(); 8].map(|()| {
            let total = total.clone();
            start(move || {
                for round in 0..200 {
                    let mut total = total.lock();
                    let before = *total;
                    if round % 8 == 0 {
                        gosched();
                    }
                    *total = before + 1;
                }
            })
        });
        adders.into_iter().for_each(|finish| finish());
        *total.lock()
    });
    assert_eq!(total, 8 * 200, "no addition may overwrite another");
}

/// The lock is never free while the waiter runs, so it can only be handed over.
pub fn a_mutex_does_not_starve_a_waiter(steps: &'static Steps) {
    suspect("a waiter that keeps losing is never handed the lock");
    let turns = run(steps, 1, || {
        let turns = Arc::new(Mutex::new(0));
        let greedy = turns.clone();
        go(move || {
            loop {
                let mut turns = greedy.lock();
                *turns += 1;
                gosched();
            }
        });
        while *turns.lock() == 0 {
            gosched();
        }
        *turns.lock()
    });
    assert!(turns >= 2, "a running goroutine may go first at least once");
}
