//! Exercises 6.3 and 6.4: giving a P away.

use std::fs;
use std::sync::OnceLock;

use harness::rig::{Rig, started};
use harness::{panic_message, run};
use support::sync::Relaxed;
use support::{G, GStatus, M, Next, Source, Steps, Wakeup, go, syscall};

use super::SPIED;
use super::bind::assert_parted;
use crate::stage::STEPS;
use crate::stage::handoff::handoffp;
use crate::stage::syscalls::entersyscallblock;

/// Hands off P0, and returns what `startm` was given.
fn hand_off(rig: &Rig) -> Vec<Wakeup> {
    harness::suspect("startm and wakep take the lock, so release it before calling either");
    handoffp(rig.p(0));
    started()
}

pub fn a_p_with_work_gets_an_m() {
    type Hide = fn(&Rig) -> &'static G;
    let places: [(&str, Hide); 3] = [
        ("its ring", |rig| rig.fill_ring(rig.p(0), 1)[0]),
        ("its runnext", |rig| rig.fill_runnext(rig.p(0))),
        ("the global queue", Rig::add_global),
    ];
    for (place, hide) in places {
        let rig = Rig::new(&SPIED, 2);
        let (p, spare) = (rig.p(0), rig.idle(1));
        hide(&rig);
        assert_eq!(
            hand_off(&rig),
            [Wakeup { p, spinning: false }],
            "with a G in {place}, the P goes to steps.startm, not spinning"
        );
        assert_eq!(rig.idle_ps(), [spare], "a P with an M is not idle");

        for (other, doing) in [
            (Rig::m_on as fn(&Rig, _) -> _, "is busy"),
            (Rig::spinner_on, "spins"),
        ] {
            let rig = Rig::new(&SPIED, 2);
            let p = rig.p(0);
            other(&rig, 1);
            hide(&rig);
            assert_eq!(
                hand_off(&rig),
                [Wakeup { p, spinning: false }],
                "with a G in {place}, this P gets an M, even while the only other M {doing}"
            );
        }
    }
}

pub fn the_only_free_p_goes_looking() {
    let rig = Rig::new(&SPIED, 2);
    let p = rig.p(0);
    rig.fill_ring(rig.m_on(1).p(), 1);
    assert_eq!(
        hand_off(&rig),
        [Wakeup { p, spinning: true }],
        "no other P was idle, so nobody was woken for the G on P1: idle this P, and call wakep"
    );
    assert_eq!(
        (rig.spinners(), rig.npidle()),
        (1, 0),
        "(nmspinning, npidle): wakep counts the spinner that it starts"
    );
}

pub fn a_spinner_is_enough() {
    let rig = Rig::new(&SPIED, 2);
    rig.spinner_on(1);
    assert_eq!(hand_off(&rig), [], "an M is looking for work already");
    assert_eq!(rig.idle_ps(), [rig.p(0)], "the P goes on the idle list");
}

pub fn a_spare_p_goes_idle() {
    let rig = Rig::new(&SPIED, 3);
    let spare = rig.idle(1);
    rig.m_on(2);
    assert_eq!(
        hand_off(&rig),
        [],
        "another P is idle already, so there is no work to wake a thread for"
    );
    assert_eq!(
        rig.idle_ps(),
        [spare, rig.p(0)],
        "the P goes on the idle list"
    );
}

/// A new G that `m` is running, in the state `status`.
pub fn g_on(rig: &Rig, m: &M, status: GStatus) -> &'static G {
    let g = rig.g();
    g.status.store(status, Relaxed);
    m.set_curg(Next::new(g, Source::Ring));
    g
}

pub fn the_p_leaves_and_the_g_stays() {
    let rig = Rig::new(&SPIED, 1);
    let (m, p) = (rig.m_on(0), rig.p(0));
    let g = g_on(&rig, m, GStatus::Running);
    rig.fill_ring(p, 1);
    entersyscallblock(m, g);
    assert_eq!(
        (g.status.load(Relaxed), m.curg.load(Relaxed)),
        (GStatus::Syscall, Some(g)),
        "(g.status, m.curg): the G is in a system call, and stays on its M"
    );
    assert_eq!(m.oldp.get(), Some(p), "the M remembers its P in m.oldp");
    assert_eq!(
        started(),
        [Wakeup { p, spinning: false }],
        "the P goes to handoffp, which finds an M for the G in its ring"
    );
}

pub fn the_handoff_comes_last() {
    static CALLER: OnceLock<(&M, &G)> = OnceLock::new();
    static HANDED_OFF: OnceLock<()> = OnceLock::new();
    const WATCHED: Steps = Steps {
        handoffp: |p| {
            let (m, g) = CALLER.get().expect("set below");
            assert_parted(m, p, "release the P before another M can be given it");
            assert_eq!(
                g.status.load(Relaxed),
                GStatus::Syscall,
                "a running G has a P, so change its state before the handoff"
            );
            HANDED_OFF.set(()).expect("the P was handed off twice");
        },
        ..SPIED
    };
    let rig = Rig::new(&WATCHED, 1);
    let m = rig.m_on(0);
    let &(m, g) = CALLER.get_or_init(|| (m, g_on(&rig, m, GStatus::Running)));
    entersyscallblock(m, g);
    assert!(
        HANDED_OFF.get().is_some(),
        "call handoffp through m.steps, so that later stages can add cases"
    );
}

/// Leaves the process too little address space for another thread's stack.
fn forbid_new_threads() {
    let status = fs::read_to_string("/proc/self/status").expect("Linux has /proc");
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:"));
    let kib = size.and_then(|size| size.trim_end_matches("kB").trim().parse::<u64>().ok());
    let bytes = (kib.expect("the size of the address space") + 512) << 10;
    harness::limit_address_space(bytes);
}

/// Guards against a P that is lost in silence with the thread that should have run it.
pub fn a_refused_thread_names_the_limits() {
    harness::skip_if_emulated("a limit on the address space is not enforced");
    let message = panic_message(|| {
        run(&STEPS, 1, || {
            go(|| {});
            forbid_new_threads();
            syscall(|| {});
        })
    });
    let message = message.unwrap_or_default();
    assert!(
        message.contains("cannot create a thread") && message.contains("ulimit"),
        "the run must end with an error that names the limits, but ended with {message:?}"
    );
}
