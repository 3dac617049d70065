//! Exercise 5.5: searching, giving up and sleeping.

use std::thread;

use harness::rig::{Rig, started};
use harness::{panic_message, suspect, wait_until};
use support::sync::Relaxed;
use support::{G, Next, Source, Wakeup};

use super::SPIED;
use crate::stage::sched::search;
use crate::stage::spinning::stop_spinning_and_recheck;

/// Puts a new G in one kind of place.
type Hide = fn(&Rig) -> &'static G;

/// Everywhere that the M on P0, of three, can find a G.
const PLACES: [(&str, Hide); 4] = [
    ("the global queue", Rig::add_global),
    ("P0's ring", |rig| rig.fill_ring(rig.p(0), 1)[0]),
    ("P2's ring", |rig| rig.fill_ring(rig.p(2), 1)[0]),
    ("P2's runnext", |rig| rig.fill_runnext(rig.p(2))),
];

pub fn the_recheck_stops_the_spinning() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.spinner_on(0);
    rig.idle(0);
    assert!(!stop_spinning_and_recheck(m), "no G is queued anywhere");
    assert_eq!(
        (m.is_spinning(), rig.spinners()),
        (false, 0),
        "an M that gives up clears its flag and leaves nmspinning, or nobody is woken again"
    );
}

pub fn the_recheck_sees_every_queue() {
    for (place, hide) in PLACES {
        for (make, who) in [
            (Rig::spinner_on as fn(&Rig, _) -> _, "a spinner"),
            (Rig::m_on, "an M that was not spinning"),
        ] {
            let rig = Rig::new(&SPIED, 3);
            let m = make(&rig, 1);
            rig.idle(1);
            hide(&rig);
            assert!(
                stop_spinning_and_recheck(m),
                "the recheck of {who} missed a G in {place}"
            );
        }
    }
}

pub fn the_recheck_ignores_other_spinners() {
    let rig = Rig::new(&SPIED, 2);
    rig.fill_ring(rig.spinner_on(0).p(), 1);
    let m = rig.spinner_on(1);
    rig.idle(1);
    assert_eq!(
        (stop_spinning_and_recheck(m), rig.spinners()),
        (true, 1),
        "(the result, nmspinning): one of two spinners gives up. It takes only itself off the \
         count, and reports any G that is queued"
    );
}

pub fn the_recheck_skips_no_p() {
    let rule = "look at every P, and do not call m.p(). From stage 06 on, the M has let go of its P \
                by now, and another M may have queued a G on it";
    for index in 0..2 {
        let rig = Rig::new(&SPIED, 2);
        rig.fill_ring(rig.p(index), 1);
        let recheck = || assert!(stop_spinning_and_recheck(rig.allocm()), "it missed a G");
        assert_eq!(panic_message(recheck), None, "{rule}");
    }
}

pub fn stealing_comes_last() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.m_on(0);
    m.p().schedtick.store(1, Relaxed);
    let expected = [
        Next::new(rig.fill_ring(m.p(), 1)[0], Source::Ring),
        Next::new(rig.add_global(), Source::Global),
        Next::new(rig.fill_ring(rig.p(1), 1)[0], Source::Stolen),
    ];
    assert_eq!(
        [search(m), search(m), search(m)],
        expected.map(Some),
        "an M steals only when next_in_line has nothing"
    );
    assert_eq!(search(m), None, "every queue is empty");
    assert!(
        m.is_spinning(),
        "after a search that fails, the M still spins: it stops only once its P is idle"
    );
}

pub fn an_m_with_work_does_not_spin() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.m_on(0);
    rig.idle(1);
    rig.fill_ring(m.p(), 1);
    search(m);
    assert_eq!(
        (rig.spinners(), started()),
        (0, vec![]),
        "(nmspinning, wakeups): call try_spin only when next_in_line has nothing, or an M wakes \
         another for every G that it runs"
    );
}

pub fn only_a_spinner_steals() {
    let rig = Rig::new(&SPIED, 2);
    rig.spinner_on(1);
    rig.fill_ring(rig.p(1), 1);
    assert_eq!(
        search(rig.m_on(0)),
        None,
        "one of two Ms spins already, so try_spin refuses, and this M may not steal"
    );
}

pub fn any_find_ends_the_spinning() {
    for (place, hide) in PLACES {
        let rig = Rig::new(&SPIED, 3);
        let (m, p, g) = (rig.spinner_on(0), rig.idle(1), hide(&rig));
        let found = search(m).map(|next| next.g);
        assert_eq!(found, Some(g), "a spinner must find the G in {place}");
        assert_eq!(
            (m.is_spinning(), started()),
            (false, vec![Wakeup { p, spinning: true }]),
            "a spinner that finds a G in {place} must call resetspinning, to stop and wake another"
        );
    }
}

pub fn an_m_sleeps_until_it_is_woken() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.m_on(1);
    suspect("after a search that fails, the P goes on the idle list and the M calls m.sleep()");
    let searcher = thread::spawn(move || [(); 2].map(|()| (m.steps.find_runnable)(m)));
    let await_sleep = || {
        wait_until("the M sleeps, with its P on the idle list", || {
            assert!(
                !searcher.is_finished(),
                "find_runnable gave up while the program was running: after a sleep, search again"
            );
            rig.idle_ps() == [rig.p(1)] && m.is_asleep()
        })
    };
    let wake = || {
        let p = rig.lock().pidleget().expect("it was idle");
        rig.nmspinning.fetch_add(1, Relaxed);
        m.wake(Wakeup { p, spinning: true });
    };

    await_sleep();
    assert_eq!(rig.spinners(), 0, "a sleeping M is not spinning");
    wake(); // For nothing, as when another M gets to the G first.
    await_sleep();
    assert_eq!(
        rig.spinners(),
        0,
        "the waker counted this M as spinning, so it must set its flag from the Wakeup"
    );

    let g = rig.fill_ring(rig.p(0), 1)[0];
    wake();
    await_sleep();
    suspect("find_runnable must return None when m.sleep() does");
    rig.finish();
    assert_eq!(
        searcher.join().expect("find_runnable panicked"),
        [Some(Next::new(g, Source::Stolen)), None],
        "a woken M searches again, and returns None when the program ends"
    );
}

pub fn a_wakeup_need_not_be_for_a_spinner() {
    let rig = Rig::new(&SPIED, 2);
    let m = rig.m_on(1);
    rig.spinner_on(0);
    let searcher = thread::spawn(move || (m.steps.find_runnable)(m));
    wait_until("the M sleeps", || m.is_asleep());
    rig.add_global();
    let p = rig.lock().pidleget().expect("a sleeping M's P is idle");
    m.wake(Wakeup { p, spinning: false });
    searcher.join().expect("find_runnable panicked");
    assert_eq!(
        rig.spinners(),
        1,
        "another M spins, and this one was woken with `spinning: false`, so the count must not \
         change. Take the flag from the Wakeup"
    );
}
