//! Stage 02 has one thread, but from stage 04 on a G's waker may be on another.

use std::sync::Arc;

use harness::race::{race, role};
use harness::rig::{Rig, g_in};
use support::GStatus::{Runnable, Running};
use support::sync::{Acquire, Atomic, Relaxed, Release};
use support::{G, Next, Source};

use crate::stage::STEPS;
use crate::stage::pause::park_m;

/// Guards against a G that is marked as waiting too late, or touched after it can be found.
pub fn a_waker_never_finds_a_half_parked_g() {
    race(
        "A G can be woken as soon as commit has shown it.",
        3,
        || {
            let sched = Rig::new(&STEPS, 2);
            let (parker, waker) = (sched.m_on(0), sched.m_on(1));
            let g = g_in(parker.p(), 1, Running);
            parker.set_curg(Next::new(g, Source::Global));

            // The parker's Release pairs with the waker's Acquire, as a channel's lock would.
            let waiter = Arc::new(Atomic::<Option<&'static G>>::new(None));
            let slot = Arc::clone(&waiter);
            let park = move || {
                let next = park_m(parker, g, || slot.swap(Some(g), Release).is_none());
                assert_eq!(next, None, "after `true` nothing is resumed");
            };
            let wake = move || {
                if let Some(g) = waiter.swap(None, Acquire) {
                    (STEPS.goready)(waker, g);
                }
            };
            let roles = vec![role("parker", park), role("waker", wake.clone())];
            (roles, move |_| {
                wake(); // In case the waker came too early.
                assert_eq!(g.status.load(Relaxed), Runnable, "a woken G is runnable");
                assert_eq!(sched.lock().runq.len, 1, "a woken G is queued once");
            })
        },
    );
}
