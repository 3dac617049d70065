//! Somebody is always watching the sockets and the timers.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;
use std::{iter, thread};

use harness::{run, runtime, suspect, wait_until};
use support::sync::Relaxed;
use support::trace::{Event, Record};
use support::{Chan, Context, Steps, Trace, go, gosched, sleep, stats, syscall};

use super::{HOUR, MOMENT, connect, listen, read_byte, sched, send_byte, start, until_parked};

static ARRIVED: AtomicUsize = AtomicUsize::new(0);

/// Counts the caller in, and keeps its P busy until there have been `count` arrivals in all.
fn barrier(count: usize) {
    ARRIVED.fetch_add(1, SeqCst);
    while ARRIVED.load(SeqCst) < count {
        thread::yield_now();
    }
}

/// Runs `main`, and returns the last event that `wanted` picks.
fn last_event(
    steps: &'static Steps,
    procs: usize,
    main: fn(),
    wanted: fn(Event) -> bool,
) -> Record {
    let trace = Trace::new(usize::MAX);
    // SAFETY: these checks use no thread-locals.
    unsafe { runtime(steps).procs(procs).trace(&trace).run(main) };
    let found = trace.records().into_iter().rfind(|it| wanted(it.event));
    found.expect("the trace should show how the wait ended")
}

pub fn an_earlier_timer_interrupts_the_poller(steps: &'static Steps) {
    suspect("the M in the poller sleeps on towards a later timer");
    run(steps, 2, || {
        let _late = Context::background().with_timeout(HOUR);
        let netpoll = &sched().netpoll;
        wait_until("the other P's M is in the poller", || {
            netpoll.blocked_until.load(Relaxed).is_some()
        });
        sleep(MOMENT);
    });
}

/// Guards against timers that are tied to a busy P. It asks who ran the timer, not how late.
pub fn an_idle_p_runs_a_busy_ps_timer(steps: &'static Steps) {
    suspect("an M that has nothing to steal does not run other Ps' timers");
    let hog = || {
        // Unlike a channel's timer, a deadline goes in this P's heap at once. If we lose our core
        // just then, it is over before it begins, and has no timer. So try until one is under way.
        let mut deadlines = iter::repeat_with(|| Context::background().with_timeout(MOMENT));
        let deadline = deadlines.find(|it| it.err().is_none()).unwrap();
        go(move || {
            deadline.done().wait();
            barrier(2);
        });
        barrier(2);
    };
    let fired = last_event(steps, 2, hog, |it| matches!(it, Event::TimerFire { .. }));
    let on_its_own_p = fired.p.map(|p| Event::TimerFire { p }) == Some(fired.event);
    assert!(!on_its_own_p, "the timer's own P was busy: {fired:?}");
}

pub fn a_timer_fires_while_the_only_p_is_in_a_syscall(steps: &'static Steps) {
    suspect("the last P was handed off, and no M went to wait in the poller");
    run(steps, 1, || {
        let (sender, woken) = mpsc::channel();
        go(move || {
            sleep(10 * MOMENT);
            sender.send(()).unwrap();
        });
        gosched();
        syscall(|| woken.recv()).unwrap();
    });
}

/// Guards against a lost wakeup around spinning: a goroutine that stays queued while a P idles.
/// Nothing is preempted, so a round ends only when each of four goroutines has a P.
pub fn every_p_joins_in_when_the_poller_wakes_goroutines(steps: &'static Steps) {
    const PROCS: usize = 4;
    const ROUNDS: usize = 10;
    fn each_round(mut first: impl FnMut()) {
        for round in 1..=ROUNDS {
            first();
            barrier(round * PROCS);
        }
    }
    suspect("Gs from the poller were queued, and no idle P was woken for them");
    run(steps, PROCS, || {
        let clients = [(); 2].map(|()| {
            let (client, server) = connect(&listen());
            go(move || each_round(|| assert_eq!(read_byte(&server).unwrap(), 1)));
            client
        });
        let bell = Chan::new(1);
        let heard = bell.clone();
        go(move || each_round(|| heard.recv().unwrap()));
        each_round(|| {
            until_parked(PROCS - 1);
            clients.iter().for_each(|client| send_byte(client, 1));
            bell.send(()).unwrap();
        });
    });
}

/// Its M hands the P off without looking for work, and sysmon sleeps once every P is idle.
pub fn a_locked_goroutine_can_wait_for_a_socket(steps: &'static Steps) {
    suspect("the last busy P was handed off, and no M went to wait in the poller");
    let received = run(steps, 2, || {
        let (listener, sched) = (listen(), sched());
        let mut peer = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (server, _) = listener.accept().unwrap();
        support::lock_os_thread();
        wait_until("the other P is idle", || sched.npidle() == 1);
        thread::spawn(move || {
            wait_until("an M is in the poller", || {
                sched.netpoll.blocked_until.load(Relaxed).is_some()
            });
            peer.write_all(&[7]).unwrap();
        });
        read_byte(&server)
    });
    assert_eq!(received.unwrap(), 7, "the byte that the peer sent");
}

pub fn sysmon_polls_when_no_p_has_time_to(steps: &'static Steps) {
    suspect("the Gs that sysmon finds, with no P, do not reach the global queue");
    let always_runnable = || {
        let (client, server) = connect(&listen());
        go(move || ARRIVED.store(read_byte(&server).unwrap().into(), SeqCst));
        until_parked(1);
        send_byte(&client, 1);
        while ARRIVED.load(SeqCst) == 0 {
            gosched();
        }
    };
    let poll = last_event(steps, 1, always_runnable, |it| {
        matches!(it, Event::Poll { .. })
    });
    assert_eq!(poll.p, None, "a P that has Gs to run does not poll");
}

pub fn threads_do_not_grow_with_connections(steps: &'static Steps) {
    const CONNECTIONS: u8 = 200;
    let threads = run(steps, 2, || {
        let listener = listen();
        let open = |_| {
            let (client, server) = connect(&listener);
            (client, start(move || read_byte(&server).unwrap()))
        };
        let connections: Vec<_> = (0..CONNECTIONS).map(open).collect();
        until_parked(CONNECTIONS.into());
        let threads = stats().threads;
        for (byte, (client, received)) in (0..).zip(connections) {
            send_byte(&client, byte);
            assert_eq!(received(), byte, "each goroutine hears its own socket");
        }
        threads
    });
    assert!(threads < 25, "200 connections took {threads} threads");
}
