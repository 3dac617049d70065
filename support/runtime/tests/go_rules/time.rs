//! What timers deliver. Compare `time/sleep_test.go` and `time/tick_test.go`.

use std::sync::Arc;
use std::time::Instant;

use gmp::{Ticker, Timer, after, sleep};

use crate::*;

fn has_fired(chan: &Chan<Instant>) -> bool {
    try_recv(chan).is_some()
}

/// Starts a goroutine that says whether `chan` fired before `stop` was closed.
fn watch(chan: &Chan<Instant>, stop: &Chan<()>) -> Job<bool> {
    start_with(&(chan.clone(), stop.clone()), |(chan, stop)| {
        select! { recv(chan) -> _ => true, recv(stop) -> _ => false }
    })
}

#[test]
fn a_timer_that_is_due_beats_default() {
    run_both(|| {
        for _ in 0..100 {
            assert!(has_fired(&after(Duration::ZERO)));
        }
        let timer = Timer::new(MOMENT);
        // No scheduler runs between the due time and the `select!`.
        thread::sleep(MOMENT);
        assert!(has_fired(timer.chan()));
        assert!(!has_fired(timer.chan()), "it fires once");
    });
}

#[test]
fn nothing_arrives_early() {
    run_both(|| {
        in_parallel(20, |index| {
            let (began, delay) = (Instant::now(), MOMENT * index as u32 / 4);
            assert!(after(delay).recv().unwrap() >= began + delay);
            assert!(began.elapsed() >= delay);
            sleep(delay);
            assert!(began.elapsed() >= 2 * delay);
            let ticker = Ticker::new(MOMENT);
            assert!(ticker.chan().iter().take(3).is_sorted());
            assert!(began.elapsed() >= 2 * delay + 3 * MOMENT);
        });
    });
}

#[test]
fn the_time_that_is_sent_is_when_it_was_due() {
    run_with_still_clock(|| {
        let (timer, ticker) = (after(HOUR), Ticker::new(HOUR));
        let start = after(Duration::ZERO).recv().unwrap();
        advance(3 * HOUR);
        for chan in [&timer, ticker.chan()] {
            assert_eq!(chan.recv().unwrap() - start, HOUR);
        }
    });
}

#[test]
fn a_timers_channel_looks_unbuffered() {
    run(1, || {
        let chan = after(Duration::ZERO);
        assert_eq!((chan.len(), chan.capacity()), (0, 0));
        assert!(has_fired(&chan));
    });
}

#[test]
fn timers_wake_their_goroutines_in_order_of_time() {
    run_with_still_clock(|| {
        let hours = [5, 3, 6, 1, 4, 2];
        let jobs = hours.map(|hours| start_with(&after(hours * HOUR), |it| it.recv()));
        for now in 1..=6 {
            until_parked(7 - now as usize);
            advance(HOUR);
            assert_eq!(jobs.each_ref().map(Job::is_done), hours.map(|it| it <= now));
        }
    });
}

#[test]
fn stop_and_reset_say_whether_a_time_was_still_to_come() {
    run_with_still_clock(|| {
        let timer = Timer::new(HOUR);
        assert_eq!([timer.stop(), timer.stop()], [true, false]);
        assert_eq!([timer.reset(HOUR), timer.reset(HOUR)], [false, true]);
        advance(HOUR);
        assert!(timer.reset(HOUR), "it was due, but had not been received");
        assert!(!has_fired(timer.chan()), "the old time is withdrawn");
        advance(HOUR);
        assert!(has_fired(timer.chan()));
        assert!(!timer.stop());
    });
}

#[test]
fn a_waiter_follows_a_timer_that_is_moved_or_stopped() {
    run_with_still_clock(|| {
        let timer = Timer::new(HOUR);
        let waiter = start_with(timer.chan(), |chan| chan.recv());
        until_parked(1);
        timer.reset(3 * HOUR);
        advance(2 * HOUR);
        assert!(!waiter.is_done(), "it was put off");
        timer.stop();
        advance(2 * HOUR);
        assert!(!waiter.is_done(), "it was stopped");
        timer.reset(9 * HOUR);
        timer.reset(HOUR);
        advance(HOUR);
        assert!(waiter.is_done(), "it was brought forward");

        timer.reset(HOUR);
        let waiter = start_with(timer.chan(), |chan| chan.recv());
        until_parked(1);
        timer.reset(2 * HOUR);
        advance(HOUR);
        advance(HOUR);
        assert!(waiter.is_done(), "it was put off, and then came due");
    });
}

#[test]
fn ticks_are_whole_periods_apart_however_late_they_are_read() {
    run_both(|| {
        const PERIOD: Duration = Duration::from_micros(50);
        let ticker = Ticker::new(PERIOD);
        let ticks = Vec::from_iter(ticker.chan().iter().take(20));
        for pair in ticks.windows(2) {
            let gap = (pair[1] - pair[0]).as_nanos();
            assert!(gap > 0 && gap.is_multiple_of(PERIOD.as_nanos()), "{pair:?}");
        }
    });
}

#[test]
fn each_tick_goes_to_one_waiter_and_the_oldest_is_first() {
    run_with_still_clock(|| {
        let (ticker, stop) = (Ticker::new(HOUR), Chan::new(0));
        let waiters = [1, 2, 3].map(|count| {
            let waiter = watch(ticker.chan(), &stop);
            until_parked(count);
            waiter
        });
        advance(HOUR);
        TIME.set(TIME.get() + HOUR);
        assert!(!has_fired(ticker.chan()), "a newcomer jumped the queue");
        until_parked(1);
        stop.close();
        assert_eq!(waiters.map(Job::join), [true, true, false]);
    });
}

#[test]
fn one_waiter_leaving_does_not_strand_another() {
    run_with_still_clock(|| {
        let (timer, stop, never) = (after(HOUR), Chan::new(0), Chan::new(0));
        let (leaves, stays) = (watch(&timer, &stop), watch(&timer, &never));
        until_parked(2);
        stop.close();
        assert!(!leaves.join());
        advance(HOUR);
        assert!(stays.is_done());
    });
}

#[test]
fn a_time_is_kept_for_whoever_comes_after_the_waiter_has_left() {
    run_with_still_clock(|| {
        let (timer, stop) = (after(HOUR), Chan::new(0));
        let leaves = watch(&timer, &stop);
        until_parked(1);
        stop.close();
        assert!(!leaves.join());
        advance(HOUR);
        assert!(has_fired(&timer));
    });
}

#[test]
fn the_longest_delay_does_not_wrap_round() {
    run_both(|| {
        let sleeper = start(|| sleep(Duration::MAX));
        let ticker = Ticker::new(Duration::MAX);
        select! {
            recv(after(Duration::MAX)) -> _ => panic!("the timer fired"),
            recv(ticker.chan()) -> _ => panic!("the ticker ticked"),
            recv(after(MOMENT)) -> _ => assert!(!sleeper.is_done()),
        }
    });
}

#[test]
fn a_period_of_zero_panics() {
    run(1, || {
        assert_panics("must not be zero", || Ticker::new(Duration::ZERO));
        assert_panics("must not be zero", || {
            Ticker::new(HOUR).reset(Duration::ZERO)
        });
    });
}

/// Both are due together, so the loser is being fired just as it is stopped.
#[test]
fn a_timer_that_lost_a_select_can_always_be_stopped() {
    run(4, || {
        in_parallel(20, |_| {
            for _ in 0..10 {
                let (a, b) = (Timer::new(MOMENT), Timer::new(MOMENT));
                let loser = select! { recv(a.chan()) -> _ => &b, recv(b.chan()) -> _ => &a };
                assert!(loser.stop(), "its time went to nobody");
                assert!(!has_fired(loser.chan()));
            }
        });
    });
}

#[test]
fn many_goroutines_can_share_a_fast_ticker() {
    run_both(|| {
        let ticker = Arc::new(Ticker::new(Duration::from_micros(1)));
        in_parallel(4, move |_| {
            for round in 0..100 {
                assert!(ticker.chan().recv().is_some());
                ticker.reset(Duration::from_micros(1 + round % 20));
            }
        });
    });
}

/// Each reset is followed by a wait, so the last one must wake somebody, who wakes the rest.
#[test]
fn many_goroutines_can_reset_one_timer() {
    run_both(|| {
        let timer = Arc::new(Timer::new(HOUR));
        in_parallel(4, move |_| {
            for round in 0..50 {
                timer.reset(Duration::from_micros(round % 20));
                assert!(timer.chan().recv().is_some());
            }
            timer.reset(Duration::ZERO);
        });
    });
}
