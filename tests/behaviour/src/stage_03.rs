//! What stage 03 promises, and later stages must keep: `runnext`, channels and wait groups.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use harness::{panic_message, run, stage_number};
use support::{Chan, Closed, Steps, WaitGroup, go, gosched};

use super::Behaviour;

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(3..: the_last_g_spawned_runs_first, a_woken_g_runs_next),
        holds!(3.., also_preempted:
            a_sender_waits_for_room,
            a_closed_channel_drains_and_refuses,
            closing_wakes_everyone,
            a_channel_drops_each_value_once,
            a_wait_group_releases_every_waiter,
        ),
        holds!(3..: a_channel_stays_in_its_runtime, a_wait_group_cannot_go_negative),
    ]
    .concat()
}

/// One P until a stage has more.
fn procs() -> usize {
    if stage_number() >= 4 { 3 } else { 1 }
}

/// Gives every other goroutine of a one-P runtime the time to get as far as it can.
fn let_others_run() {
    (0..10).for_each(|_| gosched());
}

/// Starts a goroutine that sends `name` to `log`, and ends.
fn go_log(log: &Chan<&'static str>, name: &'static str) {
    let log = log.clone();
    go(move || log.send(name).unwrap());
}

fn the_last_g_spawned_runs_first(steps: &'static Steps) {
    let order = run(steps, 1, || {
        let log = Chan::new(4);
        for name in ["a", "b", "c", "d"] {
            go_log(&log, name);
        }
        log.iter().take(4).collect::<Vec<_>>()
    });
    assert_eq!(
        order.join(" "),
        "d a b c",
        "each new G takes runnext, and pushes the one before to the ring's tail"
    );
}

fn a_woken_g_runs_next(steps: &'static Steps) {
    let first = run(steps, 1, || {
        let (log, bell) = (Chan::new(2), Chan::new(0));
        let (sleepers_log, sleepers_bell) = (log.clone(), bell.clone());
        go(move || {
            sleepers_bell.recv();
            sleepers_log.send("the woken G").unwrap();
        });
        let_others_run();
        go_log(&log, "an older G");
        bell.send(()).unwrap();
        log.recv().unwrap()
    });
    assert_eq!(
        first, "the woken G",
        "which runs first: a woken G takes runnext, ahead of those that were runnable already"
    );
}

fn a_sender_waits_for_room(steps: &'static Steps) {
    for capacity in [0, 1, 3] {
        let (sent_alone, received) = run(steps, 1, move || {
            let (ch, sent) = (Chan::new(capacity), Arc::new(AtomicUsize::new(0)));
            let (tx, count) = (ch.clone(), sent.clone());
            go(move || {
                for value in 0..6 {
                    tx.send(value).unwrap();
                    count.fetch_add(1, Relaxed);
                }
                tx.close();
            });
            while sent.load(Relaxed) < capacity {
                gosched();
            }
            let_others_run();
            (sent.load(Relaxed), ch.iter().collect::<Vec<_>>())
        });
        assert_eq!(
            sent_alone, capacity,
            "with no receiver, as many sends finish as the channel has room for"
        );
        assert_eq!(received, [0, 1, 2, 3, 4, 5], "values arrive in order");
    }
}

fn a_closed_channel_drains_and_refuses(steps: &'static Steps) {
    let (refused, received) = run(steps, 1, || {
        let ch = Chan::new(3);
        ch.send(1).unwrap();
        ch.send(2).unwrap();
        ch.close();
        ch.close();
        (ch.send(3), [(); 4].map(|()| ch.recv()))
    });
    assert_eq!(refused, Err(Closed(3)), "a late send gets its value back");
    assert_eq!(
        received,
        [Some(1), Some(2), None, None],
        "values sent before the close still arrive"
    );
}

fn closing_wakes_everyone(steps: &'static Steps) {
    let woken = run(steps, procs(), || {
        let (unfed, unread, reports) = (Chan::<u32>::new(0), Chan::new(0), Chan::new(0));
        for value in 0..3 {
            let (unfed, report) = (unfed.clone(), reports.clone());
            go(move || report.send(unfed.recv().is_none()).unwrap());
            let (unread, report) = (unread.clone(), reports.clone());
            go(move || (report.send(unread.send(value) == Err(Closed(value)))).unwrap());
        }
        let_others_run();
        unfed.close();
        unread.close();
        reports.iter().take(6).collect::<Vec<_>>()
    });
    assert_eq!(
        woken, [true; 6],
        "each waiting receiver gets None, and each waiting sender its own value back"
    );
}

/// Guards against a leak or a double drop on each path: handed over, buffered, and refused.
fn a_channel_drops_each_value_once(steps: &'static Steps) {
    let alive = run(steps, 1, || {
        let token = Arc::new(());
        let (direct, buffered) = (Chan::new(0), Chan::new(3));
        let (tx, value) = (direct.clone(), token.clone());
        go(move || tx.send(value).unwrap());
        drop(direct.recv());
        (0..3).for_each(|_| buffered.send(token.clone()).unwrap());
        drop(buffered.recv());
        buffered.close();
        drop(buffered.send(token.clone()));
        let in_the_buffer = Arc::strong_count(&token) - 1;
        drop(buffered);
        (in_the_buffer, Arc::strong_count(&token) - 1)
    });
    assert_eq!(
        alive,
        (2, 0),
        "the values still alive: two in the buffer, and none once the channel is dropped"
    );
}

fn a_wait_group_releases_every_waiter(steps: &'static Steps) {
    const WORKERS: usize = 300;
    static FINISHED: AtomicUsize = AtomicUsize::new(0);
    let seen = run(steps, procs(), || {
        let (workers, reports) = (WaitGroup::new(), Chan::new(0));
        // With a count of zero, it returns at once.
        workers.wait();
        workers.add(WORKERS);
        for _ in 0..3 {
            let (workers, report) = (workers.clone(), reports.clone());
            go(move || {
                workers.wait();
                report.send(FINISHED.load(Relaxed)).unwrap();
            });
        }
        for _ in 0..WORKERS {
            let workers = workers.clone();
            go(move || {
                gosched();
                FINISHED.fetch_add(1, Relaxed);
                workers.done();
            });
        }
        reports.iter().take(3).collect::<Vec<_>>()
    });
    assert_eq!(seen, [WORKERS; 3], "each waiter sees all the work done");
}

fn assert_panics<R>(expected: &str, body: impl FnOnce() -> R) {
    let message = panic_message(body);
    assert!(
        message.as_ref().is_some_and(|text| text.contains(expected)),
        "expected a panic that says {expected:?}, and got {message:?}"
    );
}

fn a_channel_stays_in_its_runtime(steps: &'static Steps) {
    let ch = Chan::new(2);
    assert_panics("only in a goroutine", || ch.send(0));
    let tx = ch.clone();
    run(steps, 1, move || tx.send(1).unwrap());
    assert_panics("outside its own runtime", || {
        run(steps, 1, move || ch.recv())
    });
}

fn a_wait_group_cannot_go_negative(steps: &'static Steps) {
    assert_panics("negative WaitGroup counter", || {
        run(steps, 1, || WaitGroup::new().done())
    });
}
