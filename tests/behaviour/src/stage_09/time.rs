//! `sleep`, `after`, `Timer` and `Ticker`.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use harness::run;
use support::{
    Chan, Context, Nanos, Steps, Ticker, Timer, after, go, gosched, select, sleep, stats,
};

use super::{HOUR, MOMENT, connect, listen, read_byte, sched, send_byte, start};

pub fn sleepers_wake_no_sooner_than_asked_and_hold_no_thread(steps: &'static Steps) {
    let threads = run(steps, 2, || {
        let sleeper = |index: u32| {
            start(move || {
                let (began, asked) = (Instant::now(), MOMENT * (index % 5));
                match index % 2 {
                    0 => sleep(asked),
                    _ => drop(after(asked).recv()),
                }
                assert!(began.elapsed() >= asked, "a timer fired before it was due");
            })
        };
        let sleepers: Vec<_> = (0..100).map(sleeper).collect();
        sleepers.into_iter().for_each(|finish| finish());
        stats().threads
    });
    assert!(threads < 25, "100 sleepers took {threads} threads");
}

static HOURS_SKIPPED: AtomicU32 = AtomicU32::new(0);

/// Runs `main` on one P, with a clock that [`skip_hours`] puts forward.
fn run_skipping(steps: &'static Steps, main: fn()) {
    let clock = || Nanos::now() + HOUR * HOURS_SKIPPED.load(Relaxed);
    let runtime = harness::runtime(steps).configure(|config| config.clock = clock);
    // SAFETY: no goroutine here uses a thread-local.
    unsafe { runtime.run(main) }
}

/// Puts the clock forward, and lets the P run its timers.
fn skip_hours(hours: u32) {
    HOURS_SKIPPED.fetch_add(hours, Relaxed);
    gosched();
}

fn has_fired(chan: &Chan<Instant>) -> bool {
    select! { recv(chan) -> _ => true, default => false }
}

pub fn a_stopped_or_reset_timer_delivers_nothing_stale(steps: &'static Steps) {
    run_skipping(steps, || {
        let timer = Timer::new(HOUR);
        assert!(timer.stop(), "it was pending");
        skip_hours(1);
        assert!(!has_fired(timer.chan()), "a stopped timer fired");

        assert!(!timer.reset(HOUR), "it was stopped");
        skip_hours(1);
        assert!(timer.reset(HOUR), "its time had not been received");
        assert!(timer.reset(2 * HOUR), "it was pending");
        skip_hours(1);
        assert!(!has_fired(timer.chan()), "an old setting's time arrived");

        skip_hours(1);
        assert!(has_fired(timer.chan()), "it was due");
        assert!(!timer.stop(), "its time had been received");
        timer.reset(Duration::MAX);
        skip_hours(1);
        assert!(!has_fired(timer.chan()), "the longest delay wrapped round");
    });
}

pub fn a_ticker_drops_missed_ticks_and_keeps_its_beat(steps: &'static Steps) {
    run_skipping(steps, || {
        let ticker = Ticker::new(2 * HOUR);
        let tick_after = |hours| {
            skip_hours(hours);
            has_fired(ticker.chan())
        };
        let ticks = [1, 6, 0, 1, 1].map(tick_after);
        let expected = [false, true, false, true, false];
        assert_eq!(ticks, expected, "a two-hour ticker, at 1, 7, 7, 8 and 9");
        ticker.reset(3 * HOUR);
        assert_eq!([2, 1].map(tick_after), [false, true], "a new beat");
        ticker.stop();
        assert!(!tick_after(9), "a stopped ticker ticked");
    });
}

pub fn stopped_timers_do_not_pile_up(steps: &'static Steps) {
    run(steps, 1, || {
        let (client, server) = connect(&listen());
        server.set_read_timeout(Some(HOUR)).unwrap();
        let root = Context::background();
        for _ in 0..300 {
            let answer = Chan::<()>::new(0);
            let sender = answer.clone();
            go(move || sender.close());
            select! { recv(answer) -> _ => {}, recv(after(HOUR)) -> _ => {} }
            root.with_timeout(HOUR).cancel();
            send_byte(&client, 1);
            read_byte(&server).unwrap();
        }
        let kept = sched().p(0).timers.heap.lock().entries.len();
        assert!(kept < 150, "no timer is live, but the heap holds {kept}");
    });
}
