//! 10.2: `lock_os_thread`, on a rig.

use std::sync::Mutex;

use harness::rig::{Rig, g_in};
use harness::{panic_message, suspect};
use support::sync::Relaxed;
use support::{GStatus, Next, P, Source, Steps, Wakeup};

use crate::stage::locked::{lock_os_thread, must_stay, switch_out_locked, unlock_os_thread};
use crate::stage::previous;

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());

static SPIED: Steps = Steps {
    handoffp,
    ..previous::STEPS
};

fn handoffp(p: &'static P) {
    assert_eq!(
        p.m.load(Relaxed),
        None,
        "`releasep` must part the P from its M before it is handed off"
    );
    LOG.lock().unwrap().push(format!("handoffp({p:?})"));
}

pub fn locks_nest() {
    let rig = Rig::new(&SPIED, 1);
    let m = rig.m_on(0);
    let calls = [
        lock_os_thread,
        lock_os_thread,
        unlock_os_thread,
        unlock_os_thread,
    ];
    let after_each = calls.map(|call| {
        call(m);
        (m.locks.load(Relaxed), must_stay(m))
    });
    assert_eq!(
        after_each,
        [(1, true), (2, true), (1, true), (0, false)],
        "locks nest: after lock, lock, unlock and unlock, only the last frees the thread"
    );
}

pub fn an_extra_unlock_does_nothing() {
    let rig = Rig::new(&SPIED, 1);
    let m = rig.m_on(0);
    unlock_os_thread(m);
    lock_os_thread(m);
    assert_eq!(
        m.locks.load(Relaxed),
        1,
        "an unlock with no lock to undo does nothing, and is not saved up"
    );
}

pub fn a_locked_g_keeps_its_thread() {
    keeps_its_thread(2);
}

pub fn an_unwinding_g_keeps_its_thread_with_no_lock() {
    struct SwitchesInDrop<'a>(&'a mut Option<String>);
    impl Drop for SwitchesInDrop<'_> {
        fn drop(&mut self) {
            *self.0 = panic_message(|| keeps_its_thread(0));
        }
    }
    let mut fault = None;
    panic_message(|| {
        let _switches = SwitchesInDrop(&mut fault);
        panic!("the G unwinds");
    });
    assert_eq!(
        fault, None,
        "a G that is unwinding must stay too, although `m.locks` is 0"
    );
}

fn keeps_its_thread(locks: u32) {
    let rig = Rig::new(&SPIED, 2);
    let (m, g) = (rig.m_on(0), g_in(rig.p(0), 1, GStatus::Running));
    m.locks.store(locks, Relaxed);
    m.on_g0.set(|m, g| {
        assert_eq!(g.lockedm.load(Relaxed), Some(m), "a G that is not ending must be tied to its M before anyone can find it: that is `switch_out_tied`");
        // As if another M had already picked the G, and sent its own P.
        m.wake(Wakeup { p: m.sched.p(1), spinning: false });
        None
    });
    suspect("the M went to sleep without calling `m.on_g0`");
    assert_eq!(
        switch_out_locked(m, g),
        Some(Next::new(g, Source::Tied)),
        "a locked M runs the same G again, as `switch_out_tied` returns it"
    );
    assert_eq!(
        *LOG.lock().unwrap(),
        ["handoffp(P0)"],
        "its P is handed off once, while it waits"
    );
    assert_eq!(
        m.locks.load(Relaxed),
        locks,
        "a switch does not undo the locks"
    );
}

pub fn a_g_that_ends_locked_retires_its_thread() {
    let rig = Rig::new(&SPIED, 1);
    let (m, g) = (rig.m_on(0), g_in(rig.p(0), 1, GStatus::Running));
    m.locks.store(2, Relaxed);
    m.retiring.set(true);
    m.on_g0.set(|m, _| {
        assert!(
            m.p.load(Relaxed).is_some(),
            "`m.on_g0` frees the G onto the M's P, so it comes before the handoff"
        );
        LOG.lock().unwrap().push("on_g0".to_owned());
        None
    });
    suspect("a retiring M went to sleep to wait for its G, which is dead");
    assert_eq!(
        switch_out_locked(m, g),
        None,
        "a retiring M leaves its loop"
    );
    assert_eq!(
        *LOG.lock().unwrap(),
        ["on_g0", "handoffp(P0)"],
        "the G is freed, and then the P is handed off, so that it does not end with the thread"
    );
    assert_eq!(
        m.locks.load(Relaxed),
        0,
        "`m.locks` is cleared, since the next new thread will reuse this M"
    );
    assert!(
        m.retiring.get(),
        "`m.retiring` stays set, or m0 leaving its loop would end the program: read it with `get`"
    );
}
