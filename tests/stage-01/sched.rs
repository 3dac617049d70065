//! Exercise 1.5: the loop.

use harness::rig::{g_in, m_with_p, queue_of, walk};
use harness::{Log, panic_message, run, suspect};
use support::GStatus::{Dead, Runnable, Running};
use support::sync::Relaxed;
use support::{Next, Place, Source, Steps, getg, go};

use crate::stage::STEPS;

static LOG: Log = Log::new();

pub fn ready_queues_at_the_back() {
    let m = m_with_p(&STEPS, 1);
    let gs = [1, 2, 3].map(|goid| g_in(m.p(), goid, Runnable));
    for (g, place) in gs
        .into_iter()
        .zip([Place::Global, Place::Local, Place::Next])
    {
        (STEPS.ready)(m, g, place);
    }
    let rule = "ready adds at the back, whatever the place";
    assert_eq!(walk(&m.sched.lock().runq), gs, "{rule}");
}

pub fn finds_the_oldest() {
    let m = m_with_p(&STEPS, 1);
    let gs = [1, 2].map(|goid| g_in(m.p(), goid, Runnable));
    m.sched.lock().runq = queue_of(&gs);
    for g in gs {
        let expected = Some(Next::new(g, Source::Global));
        assert_eq!(
            (STEPS.find_runnable)(m),
            expected,
            "the G at the front comes off the queue"
        );
        assert_eq!(
            g.status.load(Relaxed),
            Runnable,
            "only execute marks a G as running"
        );
    }
    assert_eq!((STEPS.find_runnable)(m), None, "an empty queue has no G");
}

pub fn execute_makes_a_g_current() {
    let m = m_with_p(&STEPS, 1);
    let g = g_in(m.p(), 1, Runnable);
    let execute = || (STEPS.execute)(m, Next::new(g, Source::Global));
    execute();
    assert_eq!(
        g.status.load(Relaxed),
        Running,
        "execute marks the G as running"
    );
    assert_eq!(m.curg.load(Relaxed), Some(g), "execute calls m.set_curg");
    assert!(
        panic_message(execute).is_some(),
        "execute accepted a G that was already running: change its state with casgstatus"
    );
}

pub fn runs_goroutines_in_order() {
    suspect("is the scheduler's lock still held while a goroutine runs? `go` needs it");
    run(&STEPS, 1, || {
        go(|| {
            go(|| LOG.push("c"));
            LOG.push("a");
        });
        go(|| LOG.push("b"));
        LOG.push("main");
    });
    let rule = "every goroutine runs to its end, in the order in which they were queued";
    assert_eq!(LOG.read(), "main a b c", "{rule}");
}

pub fn buries_each_g() {
    const INSPECTED: Steps = Steps {
        schedule: |m| {
            (STEPS.schedule)(m);
            let curg = m.curg.load(Relaxed);
            assert_eq!(
                curg, None,
                "the M must let go of an ended G, with m.dropg()"
            );
            let pooled = walk(&m.p().gfree.borrow());
            assert_eq!(
                pooled.len(),
                3,
                "each of the three ended Gs goes in the pool"
            );
            for g in pooled {
                assert_eq!(g.status.load(Relaxed), Dead, "an ended G is marked dead");
            }
        },
        ..STEPS
    };
    run(&INSPECTED, 1, || {
        let status = getg().map(|g| g.status.load(Relaxed));
        assert_eq!(
            status,
            Some(Running),
            "a G is running until its closure returns"
        );
        go(|| {});
        go(|| {});
    });
}

pub fn an_ended_g_is_pooled_last() {
    const INSPECTED: Steps = Steps {
        find_runnable: |m| {
            // From here on the list is borrowed, so `gfput` panics, and stops `schedule` there.
            (STEPS.find_runnable)(m).inspect(|_| std::mem::forget(m.p().gfree.borrow()))
        },
        schedule: |m| {
            let stop = panic_message(|| (STEPS.schedule)(m)).expect("an ended G goes in the pool");
            assert!(stop.contains("borrowed"), "{stop}");
            let g = m.sched.allgs().next().expect("main's G");
            assert_eq!(
                (g.status.load(Relaxed), m.curg.load(Relaxed)),
                (Dead, None),
                "(the G's state, the M's current G) when gfput was called. Pool the G last: from \
                 then on, it belongs to whoever takes it"
            );
        },
        ..STEPS
    };
    run(&INSPECTED, 1, || {});
}

pub fn goes_through_the_table() {
    const SPIED: Steps = Steps {
        find_runnable: |m| (STEPS.find_runnable)(m).inspect(|_| LOG.push("find_runnable")),
        execute: |m, next| {
            LOG.push("execute");
            (STEPS.execute)(m, next);
        },
        ..STEPS
    };
    run(&SPIED, 1, || LOG.push("main"));
    let rule = "schedule must call both steps through m.steps, so that they can be replaced";
    assert_eq!(LOG.read(), "find_runnable execute main", "{rule}");
}

pub fn stops_after_a_panic() {
    let message = panic_message(|| {
        run(&STEPS, 1, || {
            go(|| panic!("on purpose"));
            go(|| LOG.push("ran"));
        })
    });
    assert_eq!(
        message.as_deref(),
        Some("on purpose"),
        "the run ends with the goroutine's panic"
    );
    assert!(
        LOG.read().is_empty(),
        "a goroutine ran after another had panicked: test m.sched.is_exiting() in every round"
    );
}
