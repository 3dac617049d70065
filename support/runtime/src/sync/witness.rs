//! Under loom, a log of every atomic operation, so that a failure can show its interleaving.

use std::cell::{Cell, RefCell};
use std::panic::Location;

/// One operation of one thread.
#[derive(Clone, Debug)]
pub struct Operation {
    /// The name given to [`name_thread`].
    pub thread: &'static str,
    /// The line that made the call.
    pub place: &'static Location<'static>,
    /// What it did and saw.
    pub action: String,
}

/// The action that [`nap`](super::nap) logs.
pub const NAP: &str = "naps";
/// The action that [`random_below`](super::random_below) logs.
pub const DRAW: &str = "draws a random number";
/// The action that [`light_fence`](super::light_fence) logs.
pub const LIGHT_FENCE: &str = "light_fence()";
/// The action that [`heavy_fence`](super::heavy_fence) logs.
pub const HEAVY_FENCE: &str = "heavy_fence()";

// Loom runs all of a model's threads on one real thread, so they share std's thread-locals.
std::thread_local!(static LOG: RefCell<Vec<Operation>> = const { RefCell::new(Vec::new()) });
loom::thread_local!(static NAME: Cell<&'static str> = Cell::new("main"));
loom::thread_local!(static WORD: Cell<Option<usize>> = Cell::new(None));

/// Names the calling loom thread in the log.
pub fn name_thread(name: &'static str) {
    NAME.with(|slot| slot.set(name));
}

/// Makes the calling loom thread an M, so that it can call the API.
///
/// # Safety
/// `word` is made from an `Option<&'static M>`, and no other thread acts as that M.
pub unsafe fn set_thread_word(word: usize) {
    WORD.with(|slot| slot.set(Some(word)));
}

pub(super) fn thread_word() -> Option<usize> {
    WORD.with(Cell::get)
}

/// Empties the log.
pub fn clear() {
    LOG.with_borrow_mut(Vec::clear);
}

/// Everything logged since the last [`clear`].
pub fn take() -> Vec<Operation> {
    LOG.take()
}

#[track_caller]
pub(super) fn observe(action: impl FnOnce() -> String) {
    let operation = Operation {
        thread: NAME.with(|name| name.get()),
        place: Location::caller(),
        action: action(),
    };
    LOG.with_borrow_mut(|log| log.push(operation));
}
