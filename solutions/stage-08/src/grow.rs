//! When a stack moves, and to what size.

use support::GStatus::{Copystack, Running};
use support::growable::{STACK_GUARD, STACK_MIN, STACK_PREEMPT, findfunc};
use support::sync::Relaxed;
use support::trace::Event;
use support::{Fatal, G, M, P, Stack};

use crate::copy::{Move, adjust_frames, copystack};
use crate::stackcache::{stackalloc, stackfree};
use crate::status::casgstatus;

/// What a goroutine does after a failed prologue check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterNewstack {
    /// It has a larger stack, and carries on.
    Resume,
    /// It was asked to give way, and yields.
    Yield,
    /// It has overflowed, and the program is ending.
    Stop,
}

/// The size to grow to from `size`, when `used` bytes are in use and a call needs `frame` more.
/// Sizes are powers of two. This is the smallest larger one in which the call would stay clear of
/// the lowest [`STACK_GUARD`] bytes. `None` if that is more than `limit`.
pub fn grown_size(size: usize, used: usize, frame: usize, limit: usize) -> Option<usize> {
    // BEGIN EXERCISE 8.5 grown_size
    let mut size = 2 * size;
    while size < used + frame + STACK_GUARD {
        size *= 2;
    }
    (size <= limit).then_some(size)
    // END EXERCISE
}

/// On g0: a prologue's check has failed in `g`, which is still `Running`. Either its stack is
/// short, or sysmon has asked it to give way, by setting `g.stackguard0` to [`STACK_PREEMPT`].
///
/// Deals with the cause, and says what `g` does next. Each request is obeyed once, comes before
/// growing, and moves no stack. A stack that would outgrow `m.sched.config.max_growable_stack`
/// stays as it is, and the program ends with [`Fatal::StackOverflow`].
pub fn newstack(m: &M, g: &G) -> AfterNewstack {
    // BEGIN EXERCISE 8.5 newstack
    let Usage { stack, used, frame } = usage(g);
    if g.stackguard0.load(Relaxed) == STACK_PREEMPT {
        set_stack(g, stack);
        return AfterNewstack::Yield;
    }
    let limit = m.sched.config.max_growable_stack;
    let Some(size) = grown_size(stack.size(), used, frame, limit) else {
        m.sched.fail(Fatal::StackOverflow(g.goid(), limit));
        return AfterNewstack::Stop;
    };
    move_stack(m.p(), g, size);
    AfterNewstack::Resume
    // END EXERCISE
}

/// On g0, as `g` parks: moves it to a stack of half the size, if it uses less than a quarter of
/// this one, counting [`STACK_GUARD`] as used. No stack is smaller than [`STACK_MIN`].
///
/// A quarter, and not a half, so that the new stack is not about to grow again.
pub fn shrinkstack(p: &P, g: &G) {
    // BEGIN EXERCISE 8.7 shrinkstack
    let Usage { stack, used, .. } = usage(g);
    if stack.size() > STACK_MIN && used + STACK_GUARD < stack.size() / 4 {
        move_stack(p, g, stack.size() / 2);
    }
    // END EXERCISE
}

/// How a growable goroutine that has trapped to g0 stands.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// The stack that it is on now.
    pub stack: Stack,
    /// The bytes in use.
    pub used: usize,
    /// The bytes that a call of its innermost function takes.
    pub frame: usize,
}

/// How `g` stands. It is growable, has trapped to g0, and is the caller's.
pub fn usage(g: &G) -> Usage {
    let stack = g.stack.get().expect("a growable G always has a stack");
    // SAFETY: `g` is paused, in a trap, whose return address has a map.
    let (context, map) = unsafe { (*g.sched.get(), findfunc((*g.sched.get()).pc)) };
    Usage {
        stack,
        used: stack.hi() - context.sp,
        frame: map.frame_size,
    }
}

/// Moves `g`, which has trapped to g0 and is still `Running`, to a new stack of `size` bytes.
pub fn move_stack(p: &P, g: &G, size: usize) {
    let Usage {
        stack: old, used, ..
    } = usage(g);
    assert!(
        used <= size,
        "{g:?} uses {used} bytes, which do not fit in {size}"
    );
    p.sched.record(Event::StackMove {
        from: old.size(),
        to: size,
    });
    casgstatus(g, Running, Copystack);
    let new = stackalloc(p, size);
    // SAFETY: `g` is paused and ours, its frames are the compiler's, and they fit. Afterwards
    // nothing points into the old stack.
    unsafe {
        copystack(&mut *g.sched.get(), Move { old, new }, adjust_frames);
        stackfree(p, old);
    }
    set_stack(g, new);
    casgstatus(g, Copystack, Running);
}

/// Makes `stack` the one that `g`'s prologues check against.
pub fn set_stack(g: &G, stack: Stack) {
    g.stack.set(Some(stack));
    // Relaxed: if this overwrites a request from sysmon, sysmon asks again or takes the P.
    g.stackguard0.store(stack.lo() + STACK_GUARD, Relaxed);
}
