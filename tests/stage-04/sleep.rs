//! Exercise 4.4. The lost wakeup is in `models.rs`.

use std::thread::{self, JoinHandle};

use harness::rig::{Gs, Rig, gs, started};
use harness::{suspect, wait_until};
use support::sync::RING_SIZE;
use support::{M, Next, PId, Place, Wakeup};

use super::{SPYING, rig_with};
use crate::stage::STEPS;

/// P0 is running, and P1 and P2 are idle.
fn beside_two_idle_ps() -> (Rig, &'static M) {
    suspect(
        "`ready` still holds the lock when it calls `startm`. Note that `if let` keeps the guard.",
    );
    let rig = Rig::new(&SPYING, 3);
    (rig.allp().skip(1)).for_each(|p| rig.lock().pidleput(p));
    let m = rig.m_on(0);
    (rig, m)
}

/// Queues a new G, and returns the Ps that were passed to `startm`.
fn started_by(rig: &Rig, m: &M, place: Place) -> Vec<PId> {
    (STEPS.ready)(m, rig.g(), place);
    let started = started();
    assert!(
        started.iter().all(|wakeup| !wakeup.spinning),
        "no M spins until stage 05: pass `spinning: false`"
    );
    started.iter().map(|wakeup| wakeup.p.id).collect()
}

pub fn local_work_wakes_nobody() {
    let (rig, m) = beside_two_idle_ps();
    for place in [Place::Local, Place::Next, Place::Next] {
        assert_eq!(
            started_by(&rig, m, place),
            [],
            "with the global queue empty, wake nobody: no other P can reach this P's own queue yet"
        );
    }
    assert_eq!(
        (
            Gs::in_runnext(rig.p(0)),
            Gs::in_ring(rig.p(0)),
            rig.npidle()
        ),
        (gs([3]), gs([1, 2]), 2),
        "runnext, the ring and the number of idle Ps: `enqueue` puts a G at its place, and a P \
         leaves the idle list only to be woken"
    );
}

pub fn global_work_wakes_one_p() {
    let (rig, m) = beside_two_idle_ps();
    for woken in [vec![PId(2)], vec![PId(1)], vec![]] {
        assert_eq!(
            started_by(&rig, m, Place::Global),
            woken,
            "each G for the global queue takes one P off the idle list, if there is one, and \
             passes it to `m.steps.startm`"
        );
    }
    assert_eq!(
        Gs::of(rig.global()),
        gs(1..=3),
        "Place::Global means the back of the global queue"
    );
}

pub fn overflow_wakes_a_p() {
    let (rig, m) = beside_two_idle_ps();
    rig.fill_ring(rig.p(0), RING_SIZE);
    assert_eq!(
        started_by(&rig, m, Place::Local),
        [PId(2)],
        "overflow fills the global queue too, so look at the queue, not at `place`"
    );
}

pub fn work_that_was_already_there_wakes_a_p() {
    let (rig, m) = beside_two_idle_ps();
    rig.fill_global(1);
    assert_eq!(
        started_by(&rig, m, Place::Local),
        [PId(2)],
        "wake a P whenever the global queue has anything in it, whoever put it there"
    );
}

pub fn a_p_with_work_stays_awake() {
    suspect("find_runnable went to sleep although there was a G to run.");
    let rig = rig_with(2);
    let m = rig.m_on(0);
    rig.fill_global(1);
    rig.fill_ring(rig.p(0), 1);
    let found = (0..2).filter_map(|_| (STEPS.find_runnable)(m));
    assert_eq!(
        Gs::of(found.map(|next| next.g)),
        gs([1, 2]),
        "find_runnable returns what next_in_line finds"
    );
    assert_eq!(rig.npidle(), 0, "a P that has a G to run is not idle");
}

type Sleeper = JoinHandle<Option<Next>>;

fn start_looking(m: &'static M) -> Sleeper {
    suspect("find_runnable must pidleput its P, drop the lock's guard, and then call m.sleep().");
    thread::spawn(move || (STEPS.find_runnable)(m))
}

fn wait_until_idle(rig: &Rig, sleeper: &Sleeper) {
    wait_until("the P was on the idle list", || {
        assert!(
            !sleeper.is_finished(),
            "find_runnable returned with nothing to run, which ends its M. It must sleep, and \
             sleep again if it is woken to find that another P has taken the G"
        );
        rig.npidle() == 1
    });
}

fn wake(m: &M) {
    let p = m.sched.lock().pidleget().expect("the P is idle");
    m.wake(Wakeup { p, spinning: false });
}

pub fn an_idle_m_sleeps_until_there_is_work() {
    let rig = rig_with(2);
    let m = rig.m_on(0);
    let sleeper = start_looking(m);
    wait_until_idle(&rig, &sleeper);
    wake(m);
    wait_until_idle(&rig, &sleeper);
    rig.fill_global(1);
    wake(m);
    let found = sleeper.join().expect("find_runnable does not panic");
    assert_eq!(
        Gs::of(found.map(|next| next.g)),
        gs([1]),
        "a woken M looks for a G again"
    );
    assert_eq!(rig.npidle(), 0, "a P that has a G to run is not idle");
}

pub fn a_sleeper_leaves_when_the_program_ends() {
    let rig = rig_with(2);
    let m = rig.m_on(0);
    let sleeper = start_looking(m);
    wait_until_idle(&rig, &sleeper);
    rig.finish();
    assert_eq!(
        sleeper.join().ok(),
        Some(None),
        "when m.sleep() returns None, the program has ended, and find_runnable returns None too"
    );
}
