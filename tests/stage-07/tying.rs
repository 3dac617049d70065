//! 7.5: goroutines that wait on a run queue, and yet stay on their thread.

use harness::rig::g_in;
use harness::{panic_message, suspect};
use support::GStatus::{Runnable, Running, Syscall};
use support::Tenure::{Held, Lost, Over, Queued, Wanted};
use support::sync::Relaxed;
use support::{Config, Next, Source, Steps, Tenure, Wakeup};

use super::scene::Scene;
use super::watch::{SPIED, handed_off};
use crate::stage::queue::push_back;
use crate::stage::tied::{rejoin, startlockedm, stoplockedm};

pub fn a_stray_takes_an_idle_p() {
    let scene = Scene::new(2).lost();
    let idle = scene.sched.p(1);
    scene.sched.lock().pidleput(idle);
    rejoin(scene.m);
    assert_eq!(
        (scene.held_p(), scene.tenure(), scene.sched.npidle()),
        (Some(idle), Held, 0),
        "a stray is given an idle P at once. These are (m.p, tenure, idle Ps)"
    );
    assert_eq!(
        (scene.g.status.load(Relaxed), scene.sched.runq_len()),
        (Running, 0),
        "its G runs on, and is not queued"
    );
}

pub fn a_stray_with_no_p_waits_its_turn() {
    let scene = Scene::new(1).lost();
    let Scene { m, p, g, .. } = scene;
    let earlier = g_in(p, 2, Runnable);
    push_back(&mut scene.sched.lock().runq, earlier);
    rejoin(m);
    assert_eq!(
        (
            scene.tenure(),
            g.status.load(Relaxed),
            g.lockedm.load(Relaxed)
        ),
        (Queued, Runnable, Some(m)),
        "with no idle P, tie the G to its M. These are (tenure, status, lockedm)"
    );
    let shared = scene.sched.lock();
    assert_eq!(
        (shared.runq.head, shared.runq.tail),
        (Some(earlier), Some(g)),
        "the G goes to the back of the global queue. These are its head and tail"
    );
}

pub fn only_a_running_stray_rejoins() {
    for (tenure, status, why) in [
        (Lost, Syscall, "a G in a system call finds its own way back"),
        (Queued, Runnable, "it has rejoined already"),
        (Held, Running, "its tenure is not Lost"),
        (Over, Running, "its tenure is not Lost"),
    ] {
        let scene = Scene::new(1).lost().with_tenure(tenure);
        scene.g.status.store(status, Relaxed);
        scene.sched.lock().pidleput(scene.p);
        rejoin(scene.m);
        assert_eq!(
            (scene.tenure(), scene.sched.npidle(), scene.sched.runq_len()),
            (tenure, 1, 0),
            "rejoin does nothing when {why}. These are (tenure, idle Ps, queued Gs)"
        );
    }
}

pub fn a_queued_owner_is_given_the_p() {
    let scene = Scene::new(1).lost();
    let Scene { m, p, g, .. } = scene;
    let picker = scene.picked_by_another_m();
    startlockedm(picker, g, m);
    assert_eq!(
        (picker.p.load(Relaxed), scene.held_p(), scene.tenure()),
        (None, Some(p), Held),
        "a queued owner is not asleep on its note, so give_p moves the P. These are (the picker's \
         P, the owner's P, its tenure)"
    );
    let status = g.status.load(Relaxed);
    assert_eq!(status, Running, "the owner never calls execute for this G");
    let lockedm = g.lockedm.load(Relaxed);
    assert_eq!(lockedm, None, "once it runs again, the G is no longer tied");
}

pub fn a_sleeping_owner_is_woken_with_the_p() {
    // An M that was asked to give way just as it switched out sleeps with its flag still up.
    [Held, Wanted].into_iter().for_each(wakes_an_owner_that_is);
}

fn wakes_an_owner_that_is(tenure: Tenure) {
    let scene = Scene::new(1).lost().with_tenure(tenure);
    let Scene { m, p, g, .. } = scene;
    let picker = scene.picked_by_another_m();
    startlockedm(picker, g, m);
    assert_eq!(
        (
            picker.p.load(Relaxed),
            scene.held_p(),
            g.status.load(Relaxed)
        ),
        (None, None, Runnable),
        "an owner that is not Queued takes up the P and runs the G itself, and this one was \
         {tenure:?}. These are (the picker's P, the owner's P, the status)"
    );
    suspect("startlockedm did not wake the owner");
    let expected = Wakeup { p, spinning: false };
    assert_eq!(m.sleep(), Some(expected), "it is woken, not spinning");
}

pub fn a_locked_m_hands_off_and_waits_for_its_own_g() {
    let scene = Scene::on(&SPIED, Config::with_procs(2));
    let Scene { m, p, g, .. } = scene;
    let sent = scene.sched.p(1);
    m.wake(Wakeup {
        p: sent,
        spinning: false,
    });
    let next = stoplockedm(m, g);
    assert_eq!(handed_off(), [p.id], "its old P goes to m.steps.handoffp");
    let listed = scene.sched.lock().idle_ms.len();
    assert_eq!(listed, 0, "on idle_ms, it could be woken for any other G");
    assert_eq!(
        scene.held_p(),
        Some(sent),
        "it takes up the P that it is sent"
    );
    assert_eq!(next, Some(Next::new(g, Source::Tied)), "it resumes its G");
}

pub fn a_locked_m_may_have_no_p_or_never_get_one() {
    let scene = Scene::on(&SPIED, Config::with_procs(1)).lost();
    scene.sched.finish();
    let next = stoplockedm(scene.m, scene.g);
    assert_eq!(next, None, "the program ended, so nothing is resumed");
    assert_eq!(handed_off(), [], "it had no P to hand off");
}

pub fn a_late_rejoin_may_find_no_goroutine() {
    let scene = Scene::new(1);
    scene.m.dropg();
    assert_eq!(
        panic_message(|| rejoin(scene.m)),
        None,
        "by the time that sysmon calls rejoin, the M may have a P again and be between goroutines, so look at the tenure before m.curg"
    );
}

pub fn a_locked_m_hands_off_before_it_sleeps() {
    /// As if the P's next M had picked the G at once.
    const SENDS_IT_BACK: Steps = Steps {
        handoffp: |p| {
            let owner = p.sched.allgs().find_map(|g| g.lockedm.load(Relaxed));
            let owner = owner.expect("the G is still tied");
            owner.wake(Wakeup { p, spinning: false });
        },
        ..SPIED
    };
    let scene = Scene::on(&SENDS_IT_BACK, Config::with_procs(1));
    scene.g.lockedm.store(Some(scene.m), Relaxed);
    suspect("stoplockedm sleeps before it hands off its P, so no M can pick its G and wake it");
    let next = stoplockedm(scene.m, scene.g);
    assert_eq!(next.map(|next| next.g), Some(scene.g), "it resumes its G");
}

pub fn a_locked_m_with_no_p_still_waits_for_its_g() {
    let scene = Scene::on(&SPIED, Config::with_procs(1)).lost();
    let Scene { m, p, g, .. } = scene;
    m.wake(Wakeup { p, spinning: false });
    assert_eq!(
        (stoplockedm(m, g), scene.held_p()),
        (Some(Next::new(g, Source::Tied)), Some(p)),
        "an M with no P skips only the handoff: it still sleeps, and takes up the P that it is sent"
    );
}
