//! A timer that nobody waits for costs nothing, and a busy one holds no other up.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use gmp::{Context, Ticker, Timer, WaitGroup, after, sleep, syscall};
use support::timer::{Action, Alarm, Setting, TimerEntry};
use support::{Config, M, Sched};

use crate::*;

/// How many entries the heaps hold, stopped ones included.
fn entries() -> usize {
    let rt = InRuntime::enter();
    let each = rt
        .m()
        .sched
        .allp()
        .map(|p| p.timers.heap.lock().entries.len());
    each.sum()
}

#[test]
fn timers_that_nobody_waits_for_are_in_no_heap() {
    run_both(|| {
        let tickers = Vec::from_iter((0..1000).map(|_| Ticker::new(Duration::from_nanos(1))));
        let timer = Timer::new(HOUR);
        timer.reset(HOUR);
        assert_eq!(try_recv(timer.chan()), None);
        assert_eq!(entries(), 0);
        assert!(tickers.iter().all(|it| it.chan().recv().is_some()));
    });
}

#[test]
fn a_ticker_that_nobody_waits_for_hides_no_deadlock() {
    assert_deadlocks(|| {
        let _unread = Ticker::new(MOMENT);
        select! {}
    });
    assert_deadlocks(|| {
        let (read_once, given_up) = (Ticker::new(MOMENT), Ticker::new(HOUR));
        select! { recv(read_once.chan()) -> _ => {}, recv(given_up.chan()) -> _ => {} }
        select! {}
    });
    assert_deadlocks(|| {
        let stopped = Ticker::new(HOUR);
        let waiter = start_with(stopped.chan(), |chan| chan.recv());
        until_parked(1);
        stopped.stop();
        waiter.join();
    });
}

/// Parks in a `select!` with `timeout`, and is woken by the other arm.
fn wait_briefly(timeout: &Chan<std::time::Instant>) {
    select! { recv(start(|| {}).0) -> _ => {}, recv(timeout) -> _ => panic!("it is not due") }
}

#[test]
fn a_loop_that_waits_on_one_timer_uses_one_entry() {
    run(1, || {
        let timer = Timer::new(HOUR);
        for _ in 0..20 {
            wait_briefly(timer.chan());
            timer.reset(HOUR);
        }
        assert_eq!(entries(), 1);
    });
}

#[test]
fn a_timer_still_fires_after_its_idle_entry_has_been_swept_out() {
    run_with_still_clock(|| {
        let timer = after(HOUR);
        wait_briefly(&timer);
        (0..200).for_each(|_| wait_briefly(&after(9 * HOUR)));
        assert!(entries() < 100, "nothing was swept");
        let waiter = start(move || timer.recv());
        until_parked(1);
        advance(HOUR);
        assert!(waiter.is_done());
    });
}

/// Leaves `count` stopped timers in the heap, and pushes nothing afterwards.
fn stop_at_once(count: usize, delay: Duration) {
    let (stop, waiters) = (Chan::<()>::new(0), WaitGroup::new());
    for _ in 0..count {
        let stop = stop.clone();
        waiters.go(move || select! { recv(stop) -> _ => {}, recv(after(delay)) -> _ => {} });
    }
    while entries() < count {
        gosched();
    }
    stop.close();
    waiters.wait();
}

/// Makes slow system calls, which leave the P idle, until the heap has just `count` entries.
fn idle_until_entries(count: usize) {
    while entries() != count {
        syscall(|| thread::sleep(MOMENT));
    }
}

#[test]
fn an_idle_runtime_throws_out_stopped_timers() {
    run(1, || {
        stop_at_once(10, HOUR);
        idle_until_entries(0);
        let _in_front = Context::background().with_timeout(HOUR);
        stop_at_once(500, 2 * HOUR);
        idle_until_entries(1);
    });
}

#[test]
fn a_thief_runs_the_timers_of_every_p() {
    struct Count(AtomicUsize);
    impl Alarm for Count {
        fn is_set(&self, _: Setting) -> bool {
            true
        }

        fn ring(self: Arc<Self>, _: &M, _: Setting) {
            self.0.fetch_add(1, Relaxed);
        }
    }
    // SAFETY: one thread uses it, and keeps none of its records.
    let sched = unsafe { Sched::new(&gmp::STEPS, Config::with_procs(3)) };
    let rung = Arc::new(Count(0.into()));
    for p in sched.allp() {
        let (when, action) = (Nanos(0), Action::Ring(rung.clone(), Setting(0)));
        gmp::timers::push_timer(p, TimerEntry { when, action });
    }
    assert!(gmp::timers::steal_timers(sched.allocm()));
    assert_eq!(rung.0.load(Relaxed), 3);
}

#[test]
fn the_fastest_ticker_holds_up_no_sleep() {
    for is_read in [false, true] {
        run(4, move || {
            let ticker = Ticker::new(Duration::from_nanos(1));
            if is_read {
                start_with(ticker.chan(), |chan| chan.iter().count());
            }
            let woken = in_parallel(8, |_| (0..5).map(|_| sleep(MOMENT)).count());
            assert_eq!(woken, [5; 8]);
        });
    }
}
