//! Stacks and paused goroutines to try the exercises on.

use std::sync::Mutex;

use behaviour::growable::poisoning;
use support::sync::Relaxed;
use support::{G, InRuntime, M, Next, Runtime, Stack, Steps, gosched, growable};

use crate::stage::STEPS;
use crate::stage::copy::word_at;

/// What every word of a [`painted`] stack holds at first.
pub const PAINT: usize = 0x5a5a_5a5a_5a5a_5a5a;

/// A stack of `size` bytes, with as much [`PAINT`] again on each side.
pub fn painted(size: usize) -> Stack {
    let memory = vec![PAINT; 3 * size / 8 + 1].leak();
    let lo = memory.as_mut_ptr().expose_provenance().next_multiple_of(16) + size;
    Stack::new(lo..lo + size)
}

/// The word at `address`, which is in or beside a stack that a check has made.
pub fn peek(address: usize) -> usize {
    // SAFETY: checks pass only such addresses.
    unsafe { word_at(address).read() }
}

/// Writes the word at `address`, as for [`peek`].
pub fn poke(address: usize, value: usize) {
    // SAFETY: checks pass only such addresses.
    unsafe { word_at(address).write(value) }
}

/// The words from `start` up to `end`.
pub fn words(start: usize, end: usize) -> Vec<usize> {
    (start..end).step_by(8).map(peek).collect()
}

static TRAPPED: Mutex<Option<&'static G>> = Mutex::new(None);

/// Leaves the goroutine as `newstack` would find it, for [`trapped`] to collect.
fn intercept(m: &M, g: &'static G) -> Option<Next> {
    m.enter_runtime();
    m.dropg();
    *TRAPPED.lock().unwrap() = Some(g);
    None
}

/// A runtime whose growable goroutines run only as far as their first trap.
pub fn intercepting() -> Runtime {
    poisoning(&Steps {
        entries: support::Entries {
            trap: intercept,
            ..STEPS.entries
        },
        ..STEPS
    })
}

/// Runs `check` as the main goroutine of [`intercepting`].
pub fn with_traps(check: impl FnOnce() + Send + 'static) {
    // SAFETY: no check holds on to a thread-local.
    unsafe { intercepting().run(check) }
}

/// The goroutine that `start` starts, paused in its first trap.
pub fn trapped(start: impl FnOnce()) -> &'static G {
    start();
    loop {
        gosched();
        if let Some(g) = TRAPPED.lock().unwrap().take() {
            return g;
        }
    }
}

/// Calls `step` from inside the runtime.
pub fn in_runtime<R>(step: impl FnOnce(&M) -> R) -> R {
    step(InRuntime::enter().m())
}

/// `g`'s stack, and how far above its bottom the guard is.
pub fn stack_and_guard(g: &G) -> (Stack, usize) {
    let stack = g.stack.get().expect("a growable G has a stack");
    (stack, g.stackguard0.load(Relaxed).wrapping_sub(stack.lo()))
}

growable! {
    /// Yields from `depth` frames down, unless its stack fills first.
    pub fn dive(depth: word) {
        if depth {
            depth = depth - 1;
            depth = call dive(depth);
            return 0;
        }
        gosched;
    }
}
