//! Exercise 2.3: going to a goroutine and back. No check here yields or parks.

use std::hint::black_box;
use std::sync::Mutex;

use harness::rig::{g_in, m_with_p, walk};
use harness::{Log, panic_message, run, suspect};
use support::GStatus::{Dead, Runnable, Running};
use support::sync::Relaxed;
use support::{G, InRuntime, M, Next, Place, Source, Stack, Steps, getg, getm, go};

use super::probe::forged;
use crate::stage::STEPS;
use crate::stage::context::{ensure_stack, gostart, mcall};
use crate::stage::status::casgstatus;

static LOG: Log = Log::new();

/// Carries on after main returns, so that other goroutines run although main cannot wait yet.
const DRAINING: Steps = Steps {
    entries: support::Entries {
        abandon: None,
        ..STEPS.entries
    },
    ..STEPS
};

const TWO_SWITCHES: &str = "`schedule` switches from m.g0 to the G's context, and `mcall` from the \
                            G's to m.g0. Are the arguments in that order?";

/// Whether the caller is running on the stack of `g`.
pub fn is_on_stack_of(g: &G) -> bool {
    let local = 0u8;
    let address = black_box(&raw const local).addr();
    g.stack.get().is_some_and(|stack| stack.contains(address))
}

pub fn gives_a_new_g_a_stack() {
    let p = m_with_p(&STEPS, 1).p();
    let g = g_in(p, 1, Runnable);
    // A reused G still has the context in which its last goroutine ended.
    // SAFETY: nothing runs `g`.
    unsafe { *g.sched.get() = forged(0x1000, 0x2000) };
    ensure_stack(p, g);
    let stack = g
        .stack
        .get()
        .expect("ensure_stack must keep the new stack in g.stack");
    // SAFETY: nothing runs `g`.
    let context = unsafe { *g.sched.get() };
    assert!(
        context.pc == gostart as *const () as usize && stack.contains(context.sp - 1),
        "g.sched must be a context that begins `gostart` on the new stack, but it is {context:x?}"
    );
}

pub fn leaves_a_started_g_alone() {
    let p = m_with_p(&STEPS, 1).p();
    let (g, stack) = (g_in(p, 1, Runnable), p.stackalloc());
    let paused = forged(stack.hi() - 512, 0x2000);
    g.stack.set(Some(stack));
    // SAFETY: nothing runs `g`.
    unsafe { *g.sched.get() = paused };
    let spare = p.stackalloc();
    p.stackfree(spare);
    ensure_stack(p, g);
    const RULE: &str = "a G that has a stack is paused halfway, and must be left alone";
    assert_eq!(g.stack.get(), Some(stack), "{RULE}");
    // SAFETY: nothing runs `g`.
    assert_eq!(unsafe { *g.sched.get() }, paused, "{RULE}");
    assert!(
        p.stackalloc() == spare,
        "ensure_stack took a stack that it did not need, and lost it"
    );
}

pub fn each_goroutine_runs_on_its_own_stack() {
    fn report(name: &'static str) {
        assert!(
            is_on_stack_of(getg().unwrap()),
            "a goroutine must run on its g.stack"
        );
        LOG.push(name);
    }
    suspect(TWO_SWITCHES);
    run(&DRAINING, 1, || {
        go(|| report("a"));
        go(|| report("b"));
        report("main");
    });
    let rule = "when one goroutine ends, the loop finds the next";
    assert_eq!(LOG.read(), "main a b", "{rule}");
}

fn resume_at_once(m: &M, g: &'static G) -> Option<Next> {
    assert!(
        !is_on_stack_of(g),
        "`on_g0` must be called by `schedule`, after the switch"
    );
    LOG.push("g0");
    casgstatus(g, Running, Runnable);
    m.dropg();
    Some(Next::new(g, Source::Resumed))
}

pub fn mcall_goes_to_g0_and_back() {
    const INSPECTED: Steps = Steps {
        schedule: |m| {
            (STEPS.schedule)(m);
            let rule = "if `on_g0` returns a Next, that G runs at once, ahead of the queue. Call \
                        find_runnable only if it does not: `or` computes its argument either way";
            assert_eq!(LOG.read(), "main g0 main g0 main queued", "{rule}");
        },
        ..DRAINING
    };
    suspect(TWO_SWITCHES);
    run(&INSPECTED, 1, || {
        go(|| LOG.push("queued"));
        for _ in 0..2 {
            LOG.push("main");
            mcall(&mut InRuntime::enter(), resume_at_once);
        }
        LOG.push("main");
    });
}

pub fn on_g0_may_name_another_g() {
    fn trade_places(m: &M, g: &'static G) -> Option<Next> {
        let other = (m.steps.find_runnable)(m);
        casgstatus(g, Running, Runnable);
        m.dropg();
        (m.steps.ready)(m, g, Place::Global);
        other
    }
    suspect(TWO_SWITCHES);
    run(&DRAINING, 1, || {
        go(|| LOG.push("other"));
        mcall(&mut InRuntime::enter(), trade_places);
        let rule =
            "run the G in the Next that `on_g0` returns: it need not be the one that stopped";
        assert_eq!(LOG.read(), "other", "{rule}");
    });
}

pub fn nothing_is_resumed_after_the_end() {
    fn end_and_resume(m: &M, g: &'static G) -> Option<Next> {
        m.sched.finish();
        casgstatus(g, Running, Runnable);
        m.dropg();
        Some(Next::new(g, Source::Resumed))
    }
    const SPIED: Steps = Steps {
        execute: |m, next| {
            LOG.push("execute");
            (STEPS.execute)(m, next);
        },
        ..STEPS
    };
    suspect(TWO_SWITCHES);
    // Main never returns, so `run` has no result to give, and may panic for that.
    panic_message(|| run(&SPIED, 1, || mcall(&mut InRuntime::enter(), end_and_resume)));
    let rule = "test m.sched.is_exiting() in every round, even when `on_g0` has returned a Next";
    assert_eq!(LOG.read(), "execute", "{rule}");
}

static MAINS_STACK: Mutex<Option<Stack>> = Mutex::new(None);

fn note_stack() {
    *MAINS_STACK.lock().unwrap() = getg().unwrap().stack.get();
}

/// Checks what `goexit0` did to the only G, apart from pooling it.
fn assert_ended(m: &M, when: &str) {
    let g = m.sched.allgs().next().expect("main's G");
    assert_eq!(
        g.status.load(Relaxed),
        Dead,
        "an ended G must be marked dead {when}"
    );
    assert_eq!(
        m.curg.load(Relaxed),
        None,
        "goexit0 must call m.dropg() {when}"
    );
    assert!(
        g.stack.get().is_none(),
        "g.stack must be emptied {when}, or the G's next goroutine is taken for a paused one"
    );
    assert!(
        Some(m.p().stackalloc()) == *MAINS_STACK.lock().unwrap(),
        "an ended G's stack must go to stackfree {when}"
    );
}

pub fn an_ended_g_gives_everything_back() {
    const INSPECTED: Steps = Steps {
        schedule: |m| {
            (STEPS.schedule)(m);
            assert_ended(m, "at its end");
            assert_eq!(
                walk(&m.p().gfree.borrow()).len(),
                1,
                "an ended G goes in the pool"
            );
        },
        ..DRAINING
    };
    suspect(TWO_SWITCHES);
    run(&INSPECTED, 1, note_stack);
}

/// Guards against using a G after a spill has let another thread take it.
pub fn an_ended_g_is_pooled_last() {
    const INSPECTED: Steps = Steps {
        schedule: |m| {
            // While the list is borrowed, `gfput` panics, which stops `goexit0` right there.
            let _borrowed = m.p().gfree.borrow();
            let stop = panic_message(|| (STEPS.schedule)(m)).expect("an ended G goes in the pool");
            assert!(stop.contains("borrowed"), "{stop}");
            assert_ended(m, "before gfput lets other threads have the G");
        },
        ..DRAINING
    };
    suspect(TWO_SWITCHES);
    run(&INSPECTED, 1, note_stack);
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
    suspect(TWO_SWITCHES);
    run(&SPIED, 1, || {
        mcall(&mut InRuntime::enter(), resume_at_once);
        LOG.push("main");
    });
    let rule = "schedule must call both steps through m.steps, so that they can be replaced. \
                That goes for a G that `on_g0` resumes too";
    let expected = "find_runnable execute g0 execute main";
    assert_eq!(LOG.read(), expected, "{rule}");
}

pub fn ends_when_main_returns() {
    suspect(TWO_SWITCHES);
    let stacks = run(&STEPS, 1, || {
        go(|| LOG.push("ran"));
        let gs = getm().unwrap().sched.allgs();
        gs.filter(|g| g.stack.get().is_some()).count()
    });
    assert_eq!(
        stacks, 1,
        "a goroutine that is only queued has no stack yet"
    );
    assert!(
        LOG.read().is_empty(),
        "a goroutine ran after main had returned: test m.sched.is_exiting() in every round"
    );
}
