//! `LockOSThread`: a goroutine and a thread that have each other to themselves. Stage 07 built the
//! machinery, for goroutines that had no choice.

use std::thread;

use support::sync::Relaxed;
use support::{G, M, Next};

use crate::bind::releasep;
use crate::tied::switch_out_tied;

/// Locks `m`'s goroutine to it, in `m.locks`. Locks nest. Only `m`'s own thread calls this.
pub fn lock_os_thread(m: &M) {
    // BEGIN EXERCISE 10.2 lock_os_thread
    m.locks.store(m.locks.load(Relaxed) + 1, Relaxed);
    // END EXERCISE
}

/// Undoes one [`lock_os_thread`]. With none to undo, it does nothing.
pub fn unlock_os_thread(m: &M) {
    // BEGIN EXERCISE 10.2 unlock_os_thread
    let locks = m.locks.load(Relaxed);
    m.locks.store(locks.saturating_sub(1), Relaxed);
    // END EXERCISE
}

/// Whether the goroutine that has just switched out must come back to this thread.
#[inline]
pub fn must_stay(m: &M) -> bool {
    m.locks.load(Relaxed) > 0 || thread::panicking()
}

/// On g0, in place of calling `m.on_g0`, when `g` [`must_stay`]. What `g` left there still has to
/// be done. Returns `g` once it may run here again, and `m` runs nothing else until then.
///
/// If `m.retiring` is set, `g` is ending while locked. It may have changed the thread in any way,
/// so the thread ends too, and the result is `None`. The P lives on, and a later thread reuses the
/// M's record, unlocked. `m.retiring` stays set, to say that the program itself is not ending.
#[cold]
pub fn switch_out_locked(m: &M, g: &'static G) -> Option<Next> {
    // BEGIN EXERCISE 10.2 switch_out_locked
    if !m.retiring.get() {
        return switch_out_tied(m, g);
    }
    m.on_g0.get()(m, g);
    m.locks.store(0, Relaxed);
    (m.steps.handoffp)(releasep(m));
    None
    // END EXERCISE
}
