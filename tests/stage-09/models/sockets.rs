//! Exercises 9.1 and 9.2: a waiter against the poller and a closer.

use support::G;
use support::GStatus::Waiting;
use support::poll::PollState::{Nil, Parked, Ready, Wait};
use support::poll::{Cause, PollSide};
use support::sync::{AcqRel, Acquire, Relaxed, SeqCst, fence};

use super::super::scene::Scene;
use super::{Role, race};
use crate::stage::polldesc::{commit, finish, netpollunblock, prepare};

/// One side of a socket, and the G that will wait on it.
struct Socket {
    side: PollSide,
    g: &'static G,
    _rig: Scene,
}

type Woken = Option<&'static G>;

impl Socket {
    fn new() -> Self {
        let scene = Scene::new(1);
        Self {
            side: PollSide::default(),
            g: scene.g(1, Waiting),
            _rig: scene,
        }
    }

    fn parked() -> Self {
        let socket = Self::new();
        assert!(socket.wait(), "with no news, the G parks");
        socket
    }

    /// Returns whether the G parked.
    fn wait(&self) -> bool {
        prepare(&self.side) && {
            // Stands for saving the G's context, which its waker must see.
            self.g.schedlink.set(None);
            commit(&self.side, self.g)
        }
    }

    fn news(&self) -> Woken {
        Self::queue(netpollunblock(&self.side, Cause::Io))
    }

    fn close(&self) -> Woken {
        self.side.called_off.store(true, Relaxed);
        Self::queue(netpollunblock(&self.side, Cause::CalledOff))
    }

    /// The flag stays down, as if the waiter had just lowered it to begin a call with a new deadline.
    fn call_off_late(&self) {
        Self::queue(netpollunblock(&self.side, Cause::CalledOff));
    }

    /// As [`Self::news`], without exercise 9.2.
    fn given_news(&self) -> Woken {
        let ended = self.side.state.swap(Ready, AcqRel);
        Self::queue((ended == Parked(self.g)).then_some(self.g))
    }

    /// As [`Self::close`], without exercise 9.2.
    fn given_close(&self) -> Woken {
        self.side.called_off.store(true, Relaxed);
        fence(SeqCst);
        let ends = |state| {
            (self
                .side
                .state
                .compare_exchange(state, Nil, AcqRel, Acquire))
            .is_ok()
        };
        Self::queue((!ends(Wait) && ends(Parked(self.g))).then_some(self.g))
    }

    fn queue(woken: Woken) -> Woken {
        woken.inspect(|g| g.schedlink.set(None))
    }
}

/// `advice` is about whichever of the two sides the exercise writes.
fn wait_against<const N: usize>(waker: Role<Socket, Woken>, advice: [&'static str; N]) {
    let property = "A G that parks is woken, and one that does not park is not.";
    let roles = (("waiter", Socket::wait as fn(&Socket) -> bool), waker);
    race(property, Socket::new, roles, move |_, parked, woken| {
        assert!(
            !parked || woken.is_some(),
            "The G parked, and the waker did not get it, so it sleeps for ever.\n{}",
            advice.join("\n")
        );
        assert!(parked || woken.is_none(), "A running G was woken.");
    });
}

const IN_ONE_STEP: &str = "The word changed between a look at it and a write to it, and the write \
    wiped that change out.\nNo write may undo a change that its thread has not seen.";

const OR_THE_WAITER: &str = "The waiter is your own `prepare` and `commit`, so the fault may be \
    there: does 9.1 pass?";

pub fn a_waiter_never_misses_news() {
    wait_against(("poller", Socket::given_news), [IN_ONE_STEP]);
}

pub fn a_waiter_never_misses_a_close() {
    let advice = "The closer sets the flag, and then looks for a waiter. If the waiter saw no flag \
        and the closer\nsaw no `Wait`, each looked before the other's write showed. Neither looks again, so at \
        least one\nof them must see the other.";
    wait_against(("closer", Socket::given_close), [advice]);
}

pub fn news_never_misses_a_waiter() {
    wait_against(("poller", Socket::news), [IN_ONE_STEP, OR_THE_WAITER]);
}

pub fn a_close_never_misses_a_waiter() {
    let advice = "If the closer's `compare_exchange` failed, it must retry: `Wait` had become \
        `Parked`, and nobody\nelse will end that wait. If the closer saw `Nil`, its read overtook \
        its write of `called_off`:\nit needs the fence that pairs with `prepare`'s.";
    wait_against(("closer", Socket::close), [advice, OR_THE_WAITER]);
}

pub fn news_and_a_close_wake_a_g_once() {
    race(
        "Of the poller and a closer, exactly one gets the parked G, and the news is kept.",
        Socket::parked,
        (("poller", Socket::news), ("closer", Socket::close)),
        |socket, polled, closed| {
            assert!(polled != closed, "Both got the G, or neither did.");
            let state = socket.side.state.load(Relaxed);
            assert_eq!(state, Ready, "The closer overwrote the news.");
        },
    );
}

/// The word that the closer saw may be the same, and yet be a new wait by the same G.
pub fn a_close_sees_a_g_that_has_parked_again() {
    let wake_and_park_again = |socket: &Socket| {
        if socket.given_news().is_some() {
            finish(&socket.side);
            socket.wait();
        }
    };
    race(
        "A closer sees all that was done to the G that it gets: its compare_exchange acquires.",
        Socket::parked,
        (
            ("waiter", wake_and_park_again),
            ("closer", Socket::call_off_late),
        ),
        // A failure here is a data race, which loom reports itself.
        |_, (), ()| {},
    );
}

pub fn calling_off_never_hides_news() {
    let with_news = || {
        let socket = Socket::new();
        socket.given_news();
        socket
    };
    race(
        "News stays in the word until the waiter uses it.",
        with_news,
        (("waiter", Socket::wait), ("closer", Socket::call_off_late)),
        |_, parked, ()| {
            assert!(
                !parked,
                "The G parked although there was news. The closer must not take `Ready` out, even \
                 to put it back."
            );
        },
    );
}

pub fn a_failed_commit_never_shows_its_g() {
    race(
        "A G whose wait was called off before `commit` runs on, so nobody may wake it.",
        Socket::new,
        (
            ("waiter", |socket: &Socket| commit(&socket.side, socket.g)),
            ("poller", Socket::given_news),
        ),
        |socket, _, woken| {
            let rule = "A `commit` that fails must change nothing, even for a moment.";
            assert_eq!(
                (woken, socket.side.state.load(Relaxed)),
                (None, Ready),
                "{rule}"
            );
        },
    );
}
