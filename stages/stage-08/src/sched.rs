//! Stage 08's scheduler: it also runs goroutines whose stacks grow. They share the queues with all
//! the others, and differ only in how they begin and how they get to g0.

use support::GStatus::{Dead, Runnable, Running};
use support::growable::{Call, STACK_MIN, STACK_PREEMPT, Trap};
use support::sync::*;
use support::{G, InRuntime, M, Next, Place, Source, Steps, Tenure};

use crate::grow::{AfterNewstack, newstack, set_stack, shrinkstack};
use crate::pause::{park_m, yield_to};
use crate::pool::gfput;
use crate::previous;
use crate::spawn::newproc1;
use crate::stackcache::{stackalloc, stackfree};
use crate::status::casgstatus;
use crate::systemstack::systemstack;
use crate::tenure::{Slice, regain};

/// This stage's steps.
pub const STEPS: Steps = Steps {
    on_runtime_entry,
    preemptone,
    entries: support::Entries {
        newproc_growable,
        trap,
        systemstack: Some(systemstack),
        ..previous::STEPS.entries
    },
    ..previous::STEPS
};

/// On sysmon: asks `m`'s goroutine to give way, whichever kind it is. Ordinary code hears the
/// previous stage's request, and compiled code hears only its prologues. Meanwhile `m` may change
/// goroutines, or have none.
pub fn preemptone(m: &M) {
    // BEGIN EXERCISE 8.6 preemptone
    support::todo_exercise!("8.6")
    // END EXERCISE
}

/// As before, except that Rust called from a growable goroutine cannot yield. Its next prologue
/// will.
pub fn on_runtime_entry(rt: &mut InRuntime) {
    if rt.g().growable.get() {
        regain_for(rt.m(), rt.g());
    } else {
        (previous::STEPS.on_runtime_entry)(rt);
    }
}

/// Regaining the P lowers sysmon's flag, so a request to give way is passed on to `g`'s guard.
fn regain_for(m: &M, g: &G) {
    if regain(m) == Slice::Ended {
        g.stackguard0.store(STACK_PREEMPT, Relaxed);
    }
}

/// Starts a goroutine on a stack of [`STACK_MIN`] bytes.
pub fn newproc_growable(m: &M, call: Call) {
    let g = newproc1(m.p(), call.task);
    let stack = stackalloc(m.p(), STACK_MIN);
    g.growable.set(true);
    set_stack(g, stack);
    // SAFETY: the stack is new, and nobody else has `g` yet.
    unsafe { *g.sched.get() = call.entry.first_frame(g, stack) };
    (m.steps.ready)(m, g, Place::Next);
}

/// On g0: compiled code has switched out, straight from its own code, so this enters the runtime.
pub fn trap(m: &M, g: &'static G) -> Option<Next> {
    if m.enter_runtime() != Tenure::Held {
        regain_for(m, g);
    }
    if m.tenure.load(Relaxed) == Tenure::Over {
        return None;
    }
    match m.take_trap(g) {
        Trap::MoreStack => match newstack(m, g) {
            AfterNewstack::Resume => {
                casgstatus(g, Running, Runnable);
                m.dropg();
                Some(Next::new(g, Source::Resumed))
            }
            AfterNewstack::Yield => yield_to(m, g, Place::Global),
            AfterNewstack::Stop => None,
        },
        Trap::Gosched => yield_to(m, g, Place::Global),
        Trap::Park => park(m, g),
        Trap::Exit => exit(m, g),
    }
}

fn park(m: &M, g: &'static G) -> Option<Next> {
    // First, while nobody can wake it. Go does this in the garbage collector, and has to take care.
    if m.sched.config.shrink_stacks {
        shrinkstack(m.p(), g);
    }
    park_m(m, g, || g.commit_park())
}

fn exit(m: &M, g: &'static G) -> Option<Next> {
    casgstatus(g, Running, Dead);
    m.dropg();
    g.growable.set(false);
    // SAFETY: its last frame has returned.
    unsafe { stackfree(m.p(), g.stack.take().expect("it has run")) };
    gfput(m.p(), g);
    None
}
