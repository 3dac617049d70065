//! Stage 09's races, in every interleaving. Loom cannot see into epoll, so a thread that would
//! sleep there returns what it would wait for instead.

use std::cell::OnceCell;
use std::rc::Rc;

use harness::race::{self, role};
use harness::rig::started;
use support::GStatus::Waiting;
use support::poll::PollState::{Nil, Parked, Ready, Wait};
use support::poll::{Cause, PollSide};
use support::sync::{AcqRel, Acquire, Relaxed, SeqCst, fence};
use support::{G, M, Nanos};

use super::scene::Scene;
use crate::stage::idle::go_idle;
use crate::stage::netpoll::{Nudge, claim_poller, nudge_for};
use crate::stage::polldesc::{commit, finish, netpollunblock, prepare};
use crate::stage::runq::runqempty;
use crate::stage::spinning::wakep;
use crate::stage::timers::{pop_due, push_timer, run_timers, top};

/// A thread's name, and what it does with the shared state.
type Role<S, T> = (&'static str, fn(&S) -> T);

/// A [`race::race`] of two roles that share what `set_up` makes, and have results of two types.
fn race<S: 'static, A: Copy + 'static, B: Copy + 'static>(
    property: &str,
    set_up: impl Fn() -> S + Copy + Send + Sync + 'static,
    (a, b): (Role<S, A>, Role<S, B>),
    judge: impl Fn(&S, A, B) + Copy + Send + Sync + 'static,
) {
    race::race(property, 3, move || {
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
) -> (race::Role<()>, Rc<OnceCell<T>>) {
    let (state, result) = (state.clone(), Rc::new(OnceCell::new()));
    let slot = result.clone();
    (role(name, move || _ = slot.set(act(&state))), result)
}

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
fn wait_against(waker: Role<Socket, Woken>, advice: &'static str) {
    let property = "A G that parks is woken, and one that does not park is not.";
    let roles = (("waiter", Socket::wait as fn(&Socket) -> bool), waker);
    race(
        property,
        Socket::new,
        roles,
        move |socket, parked, woken| {
            let state = socket.side.state.load(Relaxed);
            assert!(
                !parked || woken.is_some(),
                "The G parked, and the waker did not get it, so it sleeps for ever. The word ends as \
             {state:?}.\n{advice}"
            );
            assert!(parked || woken.is_none(), "A running G was woken.");
        },
    );
}

const IN_ONE_STEP: &str = "The word changed between a look at it and a write to it, and the write \
    wiped that change out.\nLook and write in one step.";

pub fn a_waiter_never_misses_news() {
    wait_against(("poller", Socket::given_news), IN_ONE_STEP);
}

pub fn a_waiter_never_misses_a_close() {
    let advice = "The closer sets the flag, and then looks for a waiter. If the waiter saw no flag \
        and the closer\nsaw no `Wait`, each looked before the other's write showed. Which must the \
        waiter do first, and\nwhat keeps a read from overtaking a write?";
    wait_against(("closer", Socket::given_close), advice);
}

pub fn news_never_misses_a_waiter() {
    wait_against(("poller", Socket::news), IN_ONE_STEP);
}

pub fn a_close_never_misses_a_waiter() {
    let advice = "If the closer's `compare_exchange` failed, it must retry: `Wait` had become \
        `Parked`, and nobody\nelse will end that wait. If the closer saw `Nil`, its read overtook \
        its write of `called_off`:\nit needs the fence that pairs with `prepare`'s.";
    wait_against(("closer", Socket::close), advice);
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

fn with_timers(times: &[u64]) -> Scene {
    let scene = Scene::new(1);
    for &when in times {
        push_timer(scene.p, scene.timer(when));
    }
    scene
}

fn pop_at_ten(scene: &Scene) -> Option<Nanos> {
    pop_due(scene.p, Nanos(10)).map(|entry| entry.when)
}

pub fn earliest_is_true_after_any_race() {
    let push = |scene: &Scene| push_timer(scene.p, scene.timer(20));
    race(
        "Whenever the heap is unlocked, `earliest` tells its top.",
        || with_timers(&[10]),
        (("owner", push), ("thief", pop_at_ten)),
        |scene, _, _| {
            let earliest = scene.p.timers.earliest.load(Relaxed);
            let rule = "Write `earliest` before releasing the lock, or an old value can land last.";
            assert_eq!(earliest, top(&scene.p.timers.heap.lock()), "{rule}");
        },
    );
}

/// A thief that has emptied the heap may sleep for ever, unless the next push says to wake it.
pub fn a_timer_in_an_emptied_heap_is_the_first() {
    let push = |scene: &Scene| push_timer(scene.p, scene.timer(20));
    let empty_it = |scene: &Scene| {
        pop_at_ten(scene);
        scene.p.timers.heap.lock().entries.is_empty()
    };
    race(
        "A timer that goes into an empty heap is the first.",
        || with_timers(&[10]),
        (("owner", push), ("thief", empty_it)),
        |_, is_first, was_empty| {
            assert!(
                is_first || !was_empty,
                "`push_timer` compared with a timer that had gone, so nobody is woken for the new \
                 one.\nCompare and push in one hold of the lock."
            );
        },
    );
}

pub fn no_timer_is_taken_early() {
    race(
        "At time 10, two Ms take the timer for 10 once, and leave the timer for 20.",
        || with_timers(&[10, 20]),
        (("owner", pop_at_ten), ("thief", pop_at_ten)),
        |_, owner, thief| {
            let taken: Vec<_> = owner.into_iter().chain(thief).collect();
            let rule = "Look at the top and pop it in one hold of the lock.";
            assert_eq!(taken, [Nanos(10)], "{rule}");
        },
    );
}

fn claim(scene: &Scene) -> Option<Nanos> {
    claim_poller(&scene.sched)
}

pub fn two_ms_never_share_the_poller() {
    race(
        "Of two Ms that go idle together, exactly one gets the poller.",
        || with_timers(&[20]),
        (("M1", claim), ("M2", claim)),
        |_, first, second| {
            assert!(
                first.is_some() != second.is_some(),
                "Both got the job, or neither did. Take it with one `compare_exchange`."
            );
        },
    );
}

/// Guards against a lost wakeup: each side reads the other's word before its own write shows.
pub fn the_poller_never_oversleeps_a_new_timer() {
    const WHEN: Nanos = Nanos(10);
    const DUE: Nanos = Nanos(5);
    let add_timer = |scene: &Scene| {
        // The timer that the M took the job for may be gone by the time that it looks again.
        pop_due(scene.p, DUE);
        push_timer(scene.p, scene.timer(WHEN.0));
        nudge_for(&scene.sched, WHEN)
    };
    let judge = |_: &Scene, until: Option<Nanos>, nudge| match until {
        Some(until) => assert!(
            until <= WHEN || nudge == Nudge::Poller,
            "The poller oversleeps: it missed the timer, and the adder chose {nudge:?}. Each looked \
             before the\nother's write showed. A time that the M read before its claim showed may \
             be out of date, and\nwithout a fence on each side, a read can overtake the write \
             before it."
        ),
        None => assert!(
            nudge == Nudge::IdleP,
            "The adder relied on an M that then gave the job back, so nobody waits for the timer.\n\
             Others trust a claim at once, so decide whether there is anything to wait for first."
        ),
    };
    for (waiters, times) in [(0, &[][..]), (1, &[]), (0, &[20]), (0, &[DUE.0])] {
        let set_up = move || {
            let scene = with_timers(times);
            scene.sched.netpoll.waiters.store(waiters, Relaxed);
            scene
        };
        let property = "The M in the poller sees a new timer, or is interrupted for it.";
        race(
            property,
            set_up,
            (("idle M", claim), ("adder", add_timer)),
            judge,
        );
    }
}

/// With no M in the poller, the adder relies on stage 05's protocol, and may find a spinner.
pub fn a_spinner_that_gives_up_does_not_miss_a_new_timer() {
    let set_up = || {
        let scene = Scene::new(2);
        let spinner = scene.sched.spinner_on(1);
        (scene, spinner)
    };
    let give_up = |(scene, spinner): &(Scene, &M)| {
        go_idle(spinner);
        claim(scene)
    };
    let add_timer = |(scene, _): &(Scene, &M)| {
        push_timer(scene.m.p(), scene.timer(10));
        let nudge = nudge_for(&scene.sched, Nanos(10));
        if nudge == Nudge::IdleP {
            wakep(&scene.sched);
        }
        nudge
    };
    race(
        "A timer on a busy P is watched by the other P's M, or that M is woken for it.",
        set_up,
        (("spinner", give_up), ("adder", add_timer)),
        |_, until, nudge| {
            let watched = until == Some(Nanos(10)) || (until.is_some() && nudge == Nudge::Poller);
            assert!(
                watched || !started().is_empty(),
                "Nobody waits for the timer. An M that sees one must try to take the job."
            );
        },
    );
}

pub fn a_due_timer_may_be_gone() {
    race(
        "`run_timers` copes when another M takes the timer that `earliest` said was due.",
        || with_timers(&[10]),
        (
            ("owner", |scene: &Scene| run_timers(scene.m, scene.p)),
            ("thief", pop_at_ten),
        ),
        |scene, _, stolen| {
            let rule = "The owner fires the timer unless the thief has it.";
            assert_eq!(runqempty(scene.p), stolen.is_some(), "{rule}");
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
