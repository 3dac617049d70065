//! Stage 07's scheduler: no goroutine can keep a P for long, whatever it does.

use std::thread;

use support::GStatus::{Runnable, Running};
use support::sync::Relaxed;
use support::trace::Event;
use support::{InRuntime, M, Next, Steps, Task};

use crate::context::{ensure_stack, switch};
use crate::inject::{inject_or_disarm, wants_injection};
use crate::lazy::{entersyscall, exitsyscall};
use crate::preempt::{renew_slice, request};
use crate::previous;
use crate::status::casgstatus;
use crate::strays::accept_loss;
use crate::sysmon::sysmon;
use crate::tenure::{Slice, regain};
use crate::thaw::freeze_and_thaw_in_turn;
use crate::tied::{startlockedm, switch_out_tied};

/// This stage's steps.
pub const STEPS: Steps = Steps {
    boot,
    execute,
    schedule,
    entersyscall,
    exitsyscall,
    on_runtime_entry,
    preemptone,
    entries: support::Entries {
        sigurg: Some(sigurg),
        ..previous::STEPS.entries
    },
    ..previous::STEPS
};

/// The first chapter alone. A hog loses its P, and nothing stops it from running on without one.
pub const WITHOUT_FREEZING: Steps = Steps {
    schedule: previous::STEPS.schedule,
    entries: previous::STEPS.entries,
    ..STEPS
};

fn boot(m0: &M, main: Task) {
    m0.sched.newm(sysmon);
    (previous::STEPS.boot)(m0, main);
}

fn execute(m: &M, next: Next) {
    renew_slice(m, next);
    ensure_stack(m.p(), next.g);
    casgstatus(next.g, Runnable, Running);
    m.set_curg(next);
}

/// Stage 02's loop, which ends once `m.sched.is_exiting()`, with one more rule: a goroutine that must
/// stay on its thread never runs on another.
///
/// There are two kinds. One is tied already when it is found, and is not this M's to run. The other is
/// unwinding from a panic when it switches out, and nobody has tied it yet. `tied.rs` has a function
/// for each.
fn schedule(m: &M) {
    // BEGIN EXERCISE 7.6 schedule
    let mut resume = None;
    while !m.sched.is_exiting()
        && let Some(next) = resume.or_else(|| (m.steps.find_runnable)(m))
    {
        if let Some(owner) = next.g.lockedm.load(Relaxed) {
            startlockedm(m, next.g, owner);
            continue;
        }
        (m.steps.execute)(m, next);
        // SAFETY: we own the G, which is paused, and g0's context is ours to write.
        unsafe { switch(m.g0.get(), next.g.sched.get()) };
        resume = match thread::panicking() {
            true => switch_out_tied(m, next.g),
            false => m.on_g0.get()(m, next.g),
        };
    }
    // END EXERCISE
}

/// A goroutine has entered the runtime and found that its tenure is not `Held`.
fn on_runtime_entry(rt: &mut InRuntime) {
    if accept_loss(rt.m()) {
        // It may change threads here. So it comes back as from a system call, and holds no thread
        // while it waits for a P.
        casgstatus(rt.g(), Running, support::GStatus::Syscall);
        crate::syscalls::exitsyscall(rt);
    } else if regain(rt.m()) == Slice::Ended {
        (rt.m().steps.gosched)(rt);
    }
}

fn preemptone(m: &M) {
    m.sched.record(Event::Preempt { m: m.id });
    request(m);
    if m.sched.config.async_preempt && wants_injection(m) {
        m.thread.interrupt();
    }
}

fn sigurg(m: &M, context: &mut libc::ucontext_t) {
    match m.curg.load(Relaxed) {
        Some(g) if wants_injection(m) => inject_or_disarm(g, context),
        _ => freeze_and_thaw_in_turn(m),
    }
}
