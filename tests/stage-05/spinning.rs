//! Exercise 5.4: who may spin, and who is woken.

use harness::rig::{Rig, started};
use support::Wakeup;

use super::SPIED;
use crate::stage::spinning::{claim_idle_p, resetspinning, try_spin, wakep};

pub fn spinners_are_limited_by_busy_ps() {
    const PROCS: usize = 6;
    for (busy, spinners) in (1..=PROCS).flat_map(|busy| (0..busy).map(move |n| (busy, n))) {
        let rig = Rig::new(&SPIED, PROCS);
        for index in 1..=spinners {
            rig.spinner_on(index);
        }
        for index in busy..PROCS {
            rig.idle(index);
        }
        let m = rig.m_on(0);
        let may = 2 * spinners < busy;
        assert_eq!(
            try_spin(m),
            may,
            "{spinners} Ms spin, and {busy} of {PROCS} Ps are not idle. Another may begin only if \
             twice the first number is less than the second"
        );
        assert_eq!(m.is_spinning(), may, "the M's flag must match the answer");
        assert_eq!(
            rig.spinners(),
            spinners + usize::from(may),
            "nmspinning must count exactly the Ms that spin"
        );
    }
}

pub fn a_spinner_carries_on_and_is_counted_once() {
    for procs in [1, 4] {
        let rig = Rig::new(&SPIED, procs);
        assert!(
            try_spin(rig.spinner_on(0)),
            "an M that is spinning already may steal, whatever the limit says"
        );
        assert_eq!(rig.spinners(), 1, "a spinner is counted only once");
    }
}

pub fn a_claim_takes_a_p_and_counts_a_spinner() {
    let rig = Rig::new(&SPIED, 2);
    let p = rig.idle(1);
    assert_eq!(claim_idle_p(&rig), Some(p), "P1 is idle and nobody spins");
    assert!(rig.idle_ps().is_empty(), "a claimed P leaves the list");
    assert_eq!(
        rig.spinners(),
        1,
        "the claim counts the spinner, long before that M is awake"
    );
}

pub fn a_refused_claim_changes_nothing() {
    let rig = Rig::new(&SPIED, 2);
    assert_eq!(claim_idle_p(&rig), None, "no P is idle");
    assert_eq!(rig.spinners(), 0, "with no P to run, nobody is counted");

    rig.spinner_on(0);
    let p = rig.idle(1);
    assert_eq!(claim_idle_p(&rig), None, "an M is spinning already");
    assert_eq!(rig.spinners(), 1, "a refused claim counts nobody");
    assert_eq!(rig.idle_ps(), [p], "a refused claim leaves the P idle");
}

pub fn wakep_starts_one_spinner() {
    let rig = Rig::new(&SPIED, 3);
    wakep(&rig);
    assert_eq!(started(), [], "with no idle P, there is nobody to wake");

    rig.idle(1);
    let p = rig.idle(2);
    wakep(&rig);
    assert_eq!(
        started(),
        [Wakeup { p, spinning: true }],
        "wakep passes one idle P to steps.startm, and says that its M is counted as spinning"
    );
    wakep(&rig);
    assert_eq!(started(), [], "while an M spins, nobody else is woken");
}

pub fn a_spinner_that_finds_work_wakes_the_next() {
    let rig = Rig::new(&SPIED, 2);
    let (m, p) = (rig.spinner_on(0), rig.idle(1));
    resetspinning(m);
    assert!(!m.is_spinning(), "an M that has found work stops spinning");
    assert_eq!(
        started(),
        [Wakeup { p, spinning: true }],
        "the last spinner must wake another: leave the count first, and then call wakep"
    );
    assert_eq!(rig.spinners(), 1, "one spinner left, and one was counted");
}

pub fn another_spinner_stays_counted() {
    let rig = Rig::new(&SPIED, 3);
    rig.spinner_on(1);
    rig.idle(2);
    resetspinning(rig.spinner_on(0));
    assert_eq!(
        (started(), rig.spinners()),
        (vec![], 1),
        "(wakeups, nmspinning): one of two spinners stops. It takes only itself off the count, \
         and the other goes on looking"
    );
}

pub fn an_m_that_was_not_spinning_wakes_nobody() {
    let rig = Rig::new(&SPIED, 2);
    rig.idle(1);
    resetspinning(rig.m_on(0));
    assert_eq!(
        started(),
        [],
        "an M that was not spinning has no duty to pass on, and must not wake one for every G"
    );
}
