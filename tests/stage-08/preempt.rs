//! 8.6: a growable function of your own, and sysmon's request to it.

use behaviour::growable::{moves, poisoning, run_to_the_end};
use harness::rig::Rig;
use support::growable::STACK_PREEMPT;
use support::sync::Relaxed;
use support::trace::Event;
use support::{Config, M, Next, Source, Tenure, Trace};

use crate::stage::STEPS;
use crate::stage::ackermann::{REPORTED, go_ackermann};

fn model(m: usize, n: usize, calls: &mut usize) -> usize {
    *calls += 1;
    match (m, n) {
        (0, _) => n + 1,
        (_, 0) => model(m - 1, 1, calls),
        _ => model(m - 1, model(m, n - 1, calls), calls),
    }
}

/// Checks one result, and returns the sizes that the stack moved to.
fn ackermann(m: usize, n: usize) -> Vec<usize> {
    harness::suspect("a recursion that does not follow the three rules");
    let trace = Trace::new(10_000);
    let runtime = poisoning(&STEPS).max_growable_stack(16 << 20).trace(&trace);
    run_to_the_end(runtime, move || go_ackermann(m, n));
    let reported = REPORTED.lock().unwrap().take();
    let (value, calls) = reported.expect("the goroutine ended without calling `report`");
    let mut wanted_calls = 0;
    assert_eq!(
        value,
        model(m, n, &mut wanted_calls),
        "the value of A({m}, {n})"
    );
    assert_eq!(
        calls, wanted_calls,
        "the number of calls in A({m}, {n}), the first included"
    );
    moves(&trace)
}

pub fn ackermann_counts_through_a_pointer() {
    for (m, n) in [(0, 5), (1, 0), (1, 2), (2, 3)] {
        ackermann(m, n);
    }
}

pub fn ackermann_grows_its_stack() {
    assert!(
        !ackermann(3, 5).is_empty(),
        "A(3, 5) is over 250 calls deep, yet no stack moved. It should recurse with `call`."
    );
}

/// An M with a P and no thread.
fn an_m(trace: &Trace) -> &'static M {
    let mut config = Config::with_procs(1);
    config.trace = Some(trace.clone());
    Rig::with(&STEPS, config).leak().m_on(0)
}

pub fn preemptone_poisons_the_guard() {
    let m = an_m(&Trace::new(10));
    let g = m.p().malg();
    g.growable.set(true);
    m.set_curg(Next::new(g, Source::Ring));
    (STEPS.preemptone)(m);
    assert_eq!(
        g.stackguard0.load(Relaxed),
        STACK_PREEMPT,
        "preemptone poisons the stackguard0 of the M's goroutine"
    );
    let tenure = m.tenure.load(Relaxed);
    assert_eq!(tenure, Tenure::Wanted, "it also does what stage 07's did");

    g.stackguard0.store(0, Relaxed);
    (STEPS.preemptone)(m);
    assert_eq!(
        g.stackguard0.load(Relaxed),
        STACK_PREEMPT,
        "a stack that grows overwrites the poison, so every call poisons, even if the flag is up"
    );
}

/// An M that is between goroutines has no guard to poison.
pub fn preemptone_still_raises_the_flag() {
    let trace = Trace::new(10);
    let m = an_m(&trace);
    let panic = harness::panic_message(|| (STEPS.preemptone)(m));
    assert_eq!(
        panic, None,
        "sysmon may find an M between goroutines, with no curg"
    );
    let tenure = m.tenure.load(Relaxed);
    assert_eq!(
        tenure,
        Tenure::Wanted,
        "preemptone still does what stage 07's did"
    );
    let events: Vec<_> = trace.records().iter().map(|it| it.event).collect();
    assert_eq!(
        events,
        [Event::Preempt { m: m.id }],
        "stage 07's preemptone runs once"
    );
}
