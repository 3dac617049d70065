//! Exercises 9.1 and 9.2: every step from every state, on one thread. The races are in `models`.

use harness::panic_message;
use support::GStatus::Waiting;
use support::poll::PollState::{self, Nil, Parked, Ready, Wait};
use support::poll::{Cause, PollSide};
use support::sync::Relaxed;

use super::scene::Scene;
use crate::stage::polldesc::{commit, netpollunblock, prepare};

/// Takes `step` from `state`, and returns its result and the state that it leaves.
fn from<T>(state: PollState, called_off: bool, step: impl Fn(&PollSide) -> T) -> (T, PollState) {
    let side = PollSide::default();
    side.state.store(state, Relaxed);
    side.called_off.store(called_off, Relaxed);
    let result = step(&side);
    let flag = side.called_off.load(Relaxed);
    assert_eq!(flag, called_off, "only the socket changes `called_off`");
    (result, side.state.load(Relaxed))
}

pub fn prepare_announces_the_wait() {
    let rule = "with no news, `prepare` says to park, and leaves `Wait` for the poller to see";
    assert_eq!(from(Nil, false, prepare), (true, Wait), "{rule}");
}

pub fn prepare_uses_news_up() {
    let rule = "news is used once: `prepare` says not to park, and leaves `Nil`. If `Ready` \
                stayed, the G would retry its call for ever and never park";
    assert_eq!(from(Ready, false, prepare), (false, Nil), "{rule}");
    let rule = "`prepare` uses news up even if the wait is called off: no trace may be left";
    assert_eq!(from(Ready, true, prepare), (false, Nil), "{rule}");
}

pub fn prepare_backs_out_of_a_wait_that_is_called_off() {
    let rule = "if `called_off` is set, `prepare` says not to park, and takes its `Wait` back";
    assert_eq!(from(Nil, true, prepare), (false, Nil), "{rule}");
}

pub fn a_second_waiter_panics() {
    let scene = Scene::new(1);
    assert!(from(Nil, false, prepare).0, "the first waiter may park");
    for state in [Wait, Parked(scene.g(1, Waiting))] {
        let panicked = panic_message(|| from(state, false, prepare)).is_some();
        assert!(
            panicked,
            "`prepare` must panic on finding {state:?}: the word has room for one waiter"
        );
    }
}

pub fn commit_parks_only_if_the_wait_still_stands() {
    let scene = Scene::new(1);
    let g = scene.g(1, Waiting);
    let commit_from = |state| from(state, false, |side| commit(side, g));
    let rule = "from `Wait`, `commit` leaves the G for its waker to find";
    assert_eq!(commit_from(Wait), (true, Parked(g)), "{rule}");
    for state in [Ready, Nil] {
        assert_eq!(
            commit_from(state),
            (false, state),
            "{state:?} means that the wait has been ended already, and no second wakeup will come"
        );
    }
}

pub fn io_leaves_news_in_every_state() {
    let scene = Scene::new(1);
    let g = scene.g(1, Waiting);
    for (state, woken) in [
        (Nil, None),
        (Ready, None),
        (Wait, None),
        (Parked(g), Some(g)),
    ] {
        assert_eq!(
            from(state, false, |side| netpollunblock(side, Cause::Io)),
            (woken, Ready),
            "I/O turns {state:?} into `Ready`, because the kernel reports each edge only once"
        );
    }
}

pub fn calling_off_ends_a_wait_and_keeps_news() {
    let scene = Scene::new(1);
    let g = scene.g(1, Waiting);
    let cases = [
        (Parked(g), (Some(g), Nil), "the parked G is returned"),
        (Wait, (None, Nil), "`Wait` is ended, so that `commit` fails"),
        (Ready, (None, Ready), "news is kept: it will not come again"),
        (Nil, (None, Nil), "a deadline is not news"),
    ];
    for (state, expected, rule) in cases {
        let got = from(state, true, |side| netpollunblock(side, Cause::CalledOff));
        assert_eq!(got, expected, "calling off from {state:?}: {rule}");
    }
}
