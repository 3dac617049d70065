//! 10.5: `search` and `find_runnable`, mostly on a rig.

use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;
use std::{net, thread};

use harness::rig::{Rig, record_startm, ring, started};
use harness::{run, suspect, wait_until};
use support::net::TcpListener;
use support::sync::Relaxed;
use support::timer::{Action, Alarm, Setting, TimerEntry};
use support::trace::{Event, Trace};
use support::{GStatus, M, Nanos, Next, P, Source, Steps, Wakeup, getm, go, goyield, sleep};

use super::timers::{FAR_OFF, waiter, wake_at};
use crate::stage::bind::releasep;
use crate::stage::queue::push_back;
use crate::stage::timers::push_timer;
use crate::stage::{STEPS, previous};

const FINDING: Steps = Steps {
    find_runnable: STEPS.find_runnable,
    ..previous::STEPS
};

static SPIED: Steps = Steps {
    startm: record_startm,
    ..FINDING
};

const DUE: Nanos = Nanos(1);

fn find(m: &M) -> Option<Next> {
    (STEPS.find_runnable)(m)
}

fn rig(procs: usize) -> Rig {
    let rig = Rig::new(&SPIED, procs);
    rig.netpollinit();
    // Keeps the 61 check out of it.
    rig.p(0).schedtick.store(1, Relaxed);
    rig
}

/// An alarm that calls a function. Without one, it has been stopped.
struct Callback(Option<fn(&M)>);

impl Alarm for Callback {
    fn is_set(&self, _: Setting) -> bool {
        self.0.is_some()
    }

    fn ring(self: Arc<Self>, m: &M, _: Setting) {
        self.0.inspect(|call| call(m));
    }
}

pub fn ring_at(p: &P, when: Nanos, call: Option<fn(&M)>) {
    let action = Action::Ring(Arc::new(Callback(call)), Setting(0));
    push_timer(p, TimerEntry { when, action });
}

/// Runs `find_runnable` until `m` is asleep, then calls `meanwhile`, which must wake it. If `m`
/// never sleeps, `meanwhile` is not called. Once the program has ended, `stopm` returns at once, so
/// that is no sleep.
fn find_and_when_asleep(m: &'static M, meanwhile: impl FnOnce()) -> Option<Next> {
    let finder = thread::spawn(|| find(m));
    let is_asleep = || m.sched.lock().idle_ms.contains(&m);
    wait_until("the M sleeps in `stopm`", || {
        finder.is_finished() || is_asleep()
    });
    if m.sched.lock().idle_ms.pop().is_some() && !m.sched.is_exiting() {
        meanwhile();
    }
    finder.join().unwrap()
}

pub fn a_due_timer_comes_before_the_queue() {
    let rig = rig(1);
    let (m, p) = (rig.m_on(0), rig.p(0));
    let (global, local, sleeper) = (rig.add_global(), rig.fill_ring(p, 1)[0], waiter(p));
    wake_at(p, DUE, sleeper);
    let expected = [
        (sleeper, Source::Runnext),
        (local, Source::Ring),
        (global, Source::Global),
    ];
    for (g, from) in expected {
        assert_eq!(
            find(m),
            Some(Next::new(g, from)),
            "due timers run first, or a P that always has work would never run them; then comes the next in line"
        );
    }
}

pub fn the_network_comes_between_the_queues_and_stealing() {
    polls_beside(
        0,
        "with a G of its own, a ready socket and a G to steal, a P takes them in that order",
    );
}

pub fn an_m_that_may_not_spin_still_polls() {
    polls_beside(
        1,
        "any M polls before it gives up its P: `poll_now` comes before `try_spin`",
    );
}

/// Insists that an M finds a ready socket by its own poll, while so many others are spinning.
fn polls_beside(spinners: usize, rule: &str) {
    /// sysmon does not poll, and the second P is only there to be robbed.
    static ALONE: Steps = Steps {
        sysmon_duties: |_, _| Nanos::NEVER,
        startm: record_startm,
        ..FINDING
    };
    let trace = Trace::new(1000);
    let runtime = harness::runtime(&ALONE).procs(2).trace(&trace);
    // SAFETY: no goroutine uses a thread-local.
    let first = unsafe { runtime.run(move || race_a_socket_and_a_victim(spinners)) };
    let runs = trace
        .records()
        .into_iter()
        .filter_map(|record| match record.event {
            Event::Run { from, .. } => Some(from),
            _ => None,
        });
    let runs = Vec::from_iter(runs);
    assert_eq!(
        (first, &runs[runs.len().saturating_sub(3)..]),
        (
            "socket",
            &[Source::Runnext, Source::Netpoll, Source::Runnext][..]
        ),
        "{rule}"
    );
}

fn race_a_socket_and_a_victim(spinners: usize) -> &'static str {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut server, _) = listener.accept().unwrap();
    let spy = server.try_clone().unwrap();
    let winner = support::Chan::new(2);
    let (by_socket, by_theft) = (winner.clone(), winner.clone());
    go(move || {
        server.read_exact(&mut [0]).unwrap();
        by_socket.send("socket").unwrap();
    });
    goyield();
    client.write_all(b"!").unwrap();
    let spy = net::TcpStream::from(std::os::fd::AsFd::as_fd(&spy).try_clone_to_owned().unwrap());
    wait_until("the byte arrives", || spy.peek(&mut [0]).is_ok());

    // The boot's `wakep` claimed P1 for a spinner that never came. Stop counting it.
    let m = getm().unwrap();
    m.sched.nmspinning.store(0, Relaxed);
    go(move || by_theft.send("theft").unwrap());
    let victim = m.p().runq.runnext.swap(None, Relaxed).unwrap();
    crate::stage::global::runqput(m.sched.p(1), victim);
    go(|| {});
    m.sched.nmspinning.store(spinners, Relaxed);
    winner.recv().unwrap()
}

pub fn only_a_spinner_steals() {
    let rig = rig(2);
    let m = rig.m_on(0);
    rig.spinner_on(1);
    let (g, sleeper) = (rig.fill_ring(rig.p(1), 1), waiter(rig.p(1)));
    wake_at(rig.p(1), DUE, sleeper);
    // So that it goes to `stopm`, and not to the poller.
    rig.netpoll.blocked_until.store(Some(DUE), Relaxed);
    let found = find_and_when_asleep(m, || rig.finish());
    assert_eq!(
        (found, ring(rig.p(1))),
        (None, g),
        "there are enough spinners, so `try_spin` says no, and this M takes no G and no timer from another P"
    );
}

pub fn timers_are_stolen_last() {
    let rig = rig(2);
    let (m, victim) = (rig.m_on(0), rig.m_on(1).p());
    let (g, sleeper) = (rig.fill_ring(victim, 1)[0], waiter(victim));
    wake_at(victim, DUE, sleeper);
    assert_eq!(
        find(m),
        Some(Next::new(g, Source::Stolen)),
        "a spinner steals Gs before it runs timers"
    );
    assert_eq!(
        victim.timers.earliest.load(Relaxed),
        DUE,
        "an M that has stolen a G leaves the other Ps' timers alone"
    );
    rig.netpoll.blocked_until.store(Some(DUE), Relaxed);
    let found = find_and_when_asleep(m, || rig.finish());
    assert_eq!(
        found,
        Some(Next::new(sleeper, Source::Runnext)),
        "with no G to steal, it runs another P's due timers, and takes what they readied from its own queue"
    );
}

pub fn a_find_ends_the_spinning() {
    let rig = rig(2);
    let m = rig.spinner_on(0);
    rig.idle(1);
    let g = rig.fill_runnext(rig.p(0));
    assert_eq!(find(m).map(|next| next.g), Some(g), "it finds its own G");
    assert!(
        !m.is_spinning(),
        "an M that has found a G stops spinning: call `resetspinning`"
    );
    assert_eq!(started().len(), 1, "`resetspinning` wakes the next spinner");
}

pub fn an_m_without_a_p_waits_for_one() {
    let rig = rig(1);
    let (m, p) = (rig.allocm(), rig.p(0));
    let g = rig.fill_runnext(p);
    let found = find_and_when_asleep(m, || m.wake(Wakeup { p, spinning: false }));
    assert_eq!(
        found.map(|next| next.g),
        Some(g),
        "an M with no P sleeps in `stopm`, and then searches with the P that it is given"
    );
}

pub fn an_m_gives_way_to_a_stopping_world() {
    let rig = rig(2);
    let (m, p) = (rig.spinner_on(0), rig.p(0));
    rig.fill_runnext(p);
    rig.gcwaiting.store(true, Relaxed);
    let found = find_and_when_asleep(m, || rig.finish());
    assert_eq!(
        (found, rig.idle_ps(), rig.spinners()),
        (None, vec![p], 0),
        "while `gcwaiting` is set, an M gives up its P with `gcstopm`, even if the P has work"
    );
    assert!(
        rig.is_exiting(),
        "after `gcstopm` the M goes round again, and sleeps: `None` would end its thread"
    );
}

pub fn nothing_is_found_after_the_end() {
    let rig = rig(1);
    let m = rig.m_on(0);
    rig.fill_runnext(rig.p(0));
    rig.finish();
    assert_eq!(
        find(m),
        None,
        "once the program `is_exiting`, no G is run, even one that is queued"
    );
    let _ = releasep(m);
    assert_eq!(find(m), None, "an M with no P leaves too");
}

pub fn the_last_m_to_idle_notices_a_deadlock() {
    let rig = rig(2);
    let m = rig.m_on(0);
    rig.idle(1);
    waiter(rig.p(0));
    let found = find_and_when_asleep(m, || {
        panic!("the last M went to sleep in a deadlock: call `checkdead` once its P is idle")
    });
    assert_eq!(
        (found, rig.is_exiting()),
        (None, true),
        "`checkdead` ends the program"
    );
}

/// Guards against each of two Ms leaving the check to the other.
pub fn an_m_may_become_the_last_while_it_searches() {
    let rig = rig(2);
    let m = rig.m_on(0);
    waiter(m.p());
    ring_at(m.p(), DUE, Some(|m| m.sched.lock().pidleput(m.sched.p(1))));
    find_and_when_asleep(m, || {
        panic!(
            "the other P went idle during the search: every M that goes idle must call `checkdead`"
        )
    });
    assert!(rig.is_exiting(), "`checkdead` ends the program");
}

pub fn a_deadlock_is_noticed_despite_a_stopped_timer() {
    let rig = rig(1);
    let m = rig.m_on(0);
    waiter(m.p());
    ring_at(m.p(), FAR_OFF, None);
    suspect("the last M went to sleep without calling `checkdead`");
    find(m);
    assert!(rig.is_exiting(), "`checkdead` ends the program");
}

pub fn an_m_that_has_a_p_again_stays_out_of_the_poller() {
    let rig = rig(2);
    let (m, late) = (rig.m_on(0), rig.g());
    wake_at(m.p(), FAR_OFF, waiter(m.p()));
    // Another P's timers are the search's last step, so only the recheck can see this G.
    let queue_late = |m: &M| {
        let late = m
            .sched
            .allgs()
            .find(|g| g.status.load(Relaxed) == GStatus::Runnable);
        push_back(&mut m.sched.lock().runq, late.expect("one G is runnable"));
    };
    ring_at(rig.p(1), DUE, Some(queue_late));
    suspect("`go_idle` found work and took a P again, but the M went to wait in the poller");
    let found = find(m).map(|next| next.g);
    assert_eq!(found, Some(late), "a G that the recheck sees is run");
}

pub fn an_idle_m_waits_in_the_poller() {
    suspect("every M is asleep in `stopm`, and none in `wait_in_poller`, so no timer fires");
    for procs in [1, 3] {
        let started = Nanos::now();
        run(&FINDING, procs, || sleep(Duration::from_millis(5)));
        assert!(
            Nanos::now().since(started) >= Duration::from_millis(5),
            "a sleeper is not woken early"
        );
    }
}

pub fn the_search_keeps_the_61_check() {
    let rig = rig(1);
    let (m, global) = (rig.m_on(0), rig.add_global());
    rig.fill_ring(m.p(), 1);
    m.p().schedtick.store(61, Relaxed);
    ring_at(m.p(), DUE, Some(|_| {}));
    assert_eq!(
        find(m),
        Some(Next::new(global, Source::Fairness)),
        "every 61st slice begins with the global queue, or a busy P would starve it: use `next_in_line`, whether or not a timer fired"
    );
}

pub fn an_m_with_work_of_its_own_never_spins() {
    let rig = rig(2);
    rig.idle(1);
    rig.fill_runnext(rig.p(0));
    find(rig.m_on(0));
    assert_eq!(
        started(),
        [],
        "an idle P was woken for nothing. `try_spin` makes the M a spinner, so call it only when it is time to steal"
    );
}

pub fn a_woken_m_gives_way_too() {
    let rig = rig(2);
    let (m, p) = (rig.allocm(), rig.p(0));
    rig.fill_runnext(p);
    let found = find_and_when_asleep(m, || {
        rig.gcwaiting.store(true, Relaxed);
        m.wake(Wakeup { p, spinning: false });
        wait_until("the M has given up its P, or taken the G", || {
            rig.npidle() == 1 || p.runq.runnext.load(Relaxed).is_none()
        });
        rig.finish();
    });
    assert_eq!(
        found, None,
        "the world may begin to stop while an M sleeps, so after `stopm` it looks at `gcwaiting` before it searches"
    );
}
