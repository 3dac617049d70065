//! How compiled code asks for the scheduler, and how it calls Rust.
//!
//! Two KiB has no room for a Rust frame. So the code leaves its request in the M, saves its
//! context, and jumps to g0.

use crate::lifecycle::panics;
use crate::lifecycle::runtime::RuntimeId;
use crate::sync::{AcqRel, Relaxed};
use crate::trace::Event;
use crate::{G, InRuntime, M, WaitReason, getg, getm};

/// What a growable goroutine has switched out for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(usize)]
pub enum Trap {
    /// A prologue's check failed.
    #[default]
    MoreStack,
    /// `gosched;`
    Gosched,
    /// `park`. Once the goroutine is waiting, call [`G::commit_park`].
    Park,
    /// Its outermost function returned.
    Exit,
}

impl M {
    /// What its growable goroutine, `g`, wants. Call it once for each trap, holding a P.
    pub fn take_trap(&self, g: &G) -> Trap {
        let trap = self.trap.get();
        match trap {
            Trap::MoreStack => {}
            Trap::Gosched => self.sched.record(Event::Yield),
            Trap::Park => self.note_park(g, WaitReason::Parked),
            Trap::Exit => self.count_exit(),
        }
        trap
    }
}

impl G {
    /// Lets the holder of this waiting G's [`Parked`] wake it. Returns `false`, with the G still
    /// ours, if they have already tried.
    pub fn commit_park(&self) -> bool {
        self.arrive_first()
    }

    /// The parking and the waking race to get here, and whichever is second readies the G.
    fn arrive_first(&self) -> bool {
        // AcqRel pairs with the other arrival: the second sees the saved G and the waker's word.
        let first = !self.one_has_arrived.swap(true, AcqRel);
        if !first {
            self.one_has_arrived.store(false, Relaxed);
        }
        first
    }
}

/// The right to wake one parked growable goroutine. Dropping it leaves that waiting for ever.
/// See [`growable!`](crate::growable!).
pub struct Parked {
    g: &'static G,
    runtime: RuntimeId,
}

impl Parked {
    /// Wakes the goroutine, whose `park` statement gives `value`.
    #[track_caller]
    pub fn wake(self, value: usize) {
        let rt = InRuntime::enter();
        assert!(
            rt.m().runtime == self.runtime,
            "a parked goroutine was woken from outside its own runtime"
        );
        self.g.param.store(value, Relaxed);
        if !self.g.arrive_first() {
            rt.ready(self.g);
        }
    }
}

/// Which Rust function a statement names. Compiled code cannot call that itself, since Rust's own
/// calling convention is not fixed.
pub trait Names<F> {
    /// A constant, so that the call needs no pointer at run time.
    const FUNCTION: F;
}

/// Calls the function that the `rust` statement `S` names.
pub extern "C" fn call_rust<S: Names<fn(usize, usize) -> usize>>(a: usize, b: usize) -> usize {
    without_unwinding(|| S::FUNCTION(a, b))
}

/// Calls the function that the `park` statement `S` names.
///
/// # Safety
/// The goroutine parks as soon as this returns.
pub unsafe extern "C" fn call_parker<S: Names<fn(Parked, usize)>>(argument: usize) -> usize {
    let (m, g) = getm().zip(getg()).expect("only a goroutine parks");
    let runtime = m.runtime;
    without_unwinding(|| S::FUNCTION(Parked { g, runtime }, argument));
    0
}

/// A panic cannot unwind into compiled code, so it ends the program here.
fn without_unwinding<R>(call: impl FnOnce() -> R) -> R {
    panics::catch(call).unwrap_or_else(|panic| {
        panic.end_program(&mut InRuntime::enter());
        unreachable!("the goroutine has been abandoned")
    })
}
