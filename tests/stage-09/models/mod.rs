//! Stage 09's races, in every interleaving. Loom cannot see into epoll, so a thread that would
//! sleep there returns what it would wait for instead.

mod sockets;
mod timers;

use std::cell::OnceCell;
use std::rc::Rc;

use harness::race::role;

pub use sockets::*;
pub use timers::*;

/// A thread's name, and what it does with the shared state.
type Role<S, T> = (&'static str, fn(&S) -> T);

/// A [`harness::race::race`] of two roles that share what `set_up` makes, and have results of two types.
fn race<S: 'static, A: Copy + 'static, B: Copy + 'static>(
    property: &str,
    set_up: impl Fn() -> S + Copy + Send + Sync + 'static,
    (a, b): (Role<S, A>, Role<S, B>),
    judge: impl Fn(&S, A, B) + Copy + Send + Sync + 'static,
) {
    harness::race::race(property, 3, move || {
        let state = Rc::new(set_up());
        let ((first, a), (second, b)) = (cast(a, &state), cast(b, &state));
        let judge = move |_| judge(&state, *a.get().unwrap(), *b.get().unwrap());
        (vec![first, second], judge)
    });
}

/// The role, and where it leaves its result.
fn cast<S: 'static, T: 'static>(
    (name, act): Role<S, T>,
    state: &Rc<S>,
) -> (harness::race::Role<()>, Rc<OnceCell<T>>) {
    let (state, result) = (state.clone(), Rc::new(OnceCell::new()));
    let slot = result.clone();
    (role(name, move || _ = slot.set(act(&state))), result)
}
