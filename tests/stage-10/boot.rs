//! 10.1: an M's stacks, and the boot.

use std::hint::black_box;
use std::sync::Mutex;

use harness::rig::{Rig, record_startm, ring, started};
use harness::{run, suspect, wait_until};
use support::sync::Relaxed;
use support::trace::{Event, Trace};
use support::{Chan, Config, GStatus, InRuntime, M, MId, Nanos, PStatus, Steps, Task, WaitReason};
use support::{getg, getm, go};

use crate::stage::boot::{StackKind, rt0_go, schedinit, stack_holding};
use crate::stage::previous;

#[inline(never)]
fn address_of_a_local() -> usize {
    let local = 0_u8;
    black_box(&raw const local).addr()
}

fn holding(address: usize) -> Option<StackKind> {
    stack_holding(getm().unwrap(), address)
}

pub fn each_kind_of_code_has_its_stack() {
    static IN_HANDLER: Mutex<Option<usize>> = Mutex::new(None);
    static SIGNALLED: Steps = Steps {
        entries: support::Entries {
            sigurg: Some(|_, _| *IN_HANDLER.lock().unwrap() = Some(address_of_a_local())),
            ..previous::STEPS.entries
        },
        ..previous::STEPS
    };
    run(&SIGNALLED, 1, || {
        assert_eq!(
            holding(address_of_a_local()),
            Some(StackKind::Goroutine),
            "a goroutine's local is on the stack of `m.curg`"
        );

        // A signal to oneself is handled before the call returns.
        getm().unwrap().thread.interrupt();
        let in_handler = IN_HANDLER.lock().unwrap().expect("the handler has run");
        assert_eq!(
            holding(in_handler),
            Some(StackKind::Gsignal),
            "a signal handler's local is on gsignal"
        );

        suspect("on g0 there may be no `m.curg`");
        let mut on_g0 = None;
        InRuntime::enter().park(WaitReason::Parked, |m, _| {
            on_g0 = stack_holding(m, address_of_a_local());
            false
        });
        assert_eq!(
            on_g0,
            Some(StackKind::G0),
            "the scheduler's local is on g0, even when the M has no goroutine"
        );
    });
}

pub fn other_memory_is_on_no_stack() {
    run(&previous::STEPS, 1, || {
        let heap = Box::new(0_u8);
        assert_eq!(
            holding((&raw const *heap).addr()),
            None,
            "the heap is on none of the three stacks"
        );
        let addresses = Chan::new(0);
        let sender = addresses.clone();
        go(move || while sender.send(address_of_a_local()).is_ok() {});
        assert_eq!(
            holding(addresses.recv().unwrap()),
            None,
            "another goroutine's stack is not one of this M's"
        );
    });
}

pub fn schedinit_gives_out_the_ps() {
    harness::Need::Epoll.require();
    for procs in [1, 4] {
        let rig = Rig::new(&previous::STEPS, procs);
        let (m0, p0) = (rig.allocm(), rig.p(0));
        schedinit(m0);
        assert_eq!(
            (
                m0.p.load(Relaxed),
                p0.m.load(Relaxed),
                p0.status.load(Relaxed)
            ),
            (Some(p0), Some(m0), PStatus::Running),
            "m0 and P0 are joined, as `acquirep` does it"
        );
        let taken = Vec::from_iter(std::iter::from_fn(|| rig.lock().pidleget()));
        assert_eq!(
            taken,
            Vec::from_iter(rig.allp().skip(1)),
            "the other Ps come off the idle list from P1 up, and the list gives back the last one put on it"
        );
        let poller = harness::panic_message(|| rig.netpoll.poller().interrupt());
        assert!(poller.is_none(), "there is no poller: call `netpollinit`");
    }
}

pub fn rt0_go_queues_main_and_starts_only_sysmon() {
    harness::Need::Epoll.require();
    harness::Need::Threads.require();
    static SYSMON: Mutex<Option<MId>> = Mutex::new(None);
    static SPIED: Steps = Steps {
        startm: record_startm,
        sysmon_duties: |m: &M, _| {
            *SYSMON.lock().unwrap() = Some(m.id);
            Nanos::NEVER
        },
        ..previous::STEPS
    };
    let rig = Rig::new(&SPIED, 2);
    let m0 = rig.allocm();
    rt0_go(m0, Task::new(|| {}));
    let main = rig
        .p(0)
        .runq
        .runnext
        .load(Relaxed)
        .expect("the main goroutine must be in P0's `runnext`");
    assert_eq!(
        (main.goid().0, main.status.load(Relaxed)),
        (1, GStatus::Runnable),
        "the main goroutine is G1, and runnable: `newproc1` makes it so"
    );
    assert_eq!(
        (ring(rig.p(0)), rig.global()),
        (vec![], vec![]),
        "nothing else is queued"
    );
    assert_eq!(
        started(),
        [],
        "no M is woken, or it could steal the main goroutine from m0"
    );
    assert_eq!(rig.mcount(), 2, "there are two Ms: m0, and one for sysmon");
    wait_until("the new M runs `sysmon`", || {
        SYSMON.lock().unwrap().is_some()
    });
    rig.finish();
}

pub fn sysmon_starts_last() {
    harness::Need::Epoll.require();
    let trace = Trace::new(100);
    let config = Config {
        trace: Some(trace.clone()),
        ..Config::with_procs(2)
    };
    let rig = Rig::with(&previous::STEPS, config);
    rt0_go(rig.allocm(), Task::new(|| {}));
    rig.finish();
    let mut steps = trace
        .records()
        .into_iter()
        .filter_map(|record| match record.event {
            Event::Idle { .. } => Some("idled a P"),
            Event::Spawn { .. } => Some("made the main goroutine"),
            Event::NewThread { .. } => Some("started a thread"),
            _ => None,
        });
    assert_eq!(
        steps.next_back(),
        Some("started a thread"),
        "sysmon looks at the Ps at once, so starting it is the last thing that the boot does"
    );
}

pub fn the_main_goroutine_begins_on_m0() {
    static BOOTED: Steps = Steps {
        boot: rt0_go,
        ..previous::STEPS
    };
    let seen = run(&BOOTED, 4, || {
        let m = getm().unwrap();
        format!("{:?} on {m:?} with {:?}", getg().unwrap(), m.p())
    });
    assert_eq!(seen, "G1 on M0 with P0", "the boot leaves main to m0");
}
