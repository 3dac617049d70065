//! The channel on several Ps.
//!
//! Loom cannot follow a switch of stacks, so each goroutine has an M and a loom thread to itself,
//! and parking puts that thread to sleep. A lost wakeup then shows as a deadlock.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use harness::race::{race, role};
use harness::rig::{Rig, g_in};
use harness::suspect;
use support::GStatus::{Runnable, Running, Waiting};
use support::sync::{Note, Relaxed, Word, witness};
use support::{Commit, Entries, G, InRuntime, M, Steps};

use super::Call::{self, Close, Recv, Send};
use super::Channel;
use super::Ended::{self, Closing, GivenBack, Got, GotNone, Sent};

const PREEMPTIONS: usize = 2;

static STEPS: Steps = Steps {
    entries: Entries {
        gopark,
        goready,
        ..Entries::NONE
    },
    ..Steps::NONE
};

// What each G sleeps on, by its number. Loom's threads all run on one real thread, and share this.
thread_local!(static NOTES: RefCell<Vec<Rc<Note<()>>>> = const { RefCell::new(Vec::new()) });

fn note_of(g: &G) -> Rc<Note<()>> {
    NOTES.with_borrow(|notes| Rc::clone(&notes[g.goid().0 - 1]))
}

fn gopark(rt: &mut InRuntime, commit: Commit) {
    let g = rt.g();
    // Swaps always see the latest status, which keeps stale reads out of a failure's report.
    g.status.swap(Waiting, Relaxed);
    if commit.run(rt.m(), g) {
        note_of(g).wait();
    } else {
        g.status.swap(Running, Relaxed);
    }
}

fn goready(_: &M, g: &'static G) {
    assert!(
        g.status.swap(Runnable, Relaxed) == Waiting,
        "{g:?} was readied when it was not parked. Either it had been readied already, or a waker \
         could find\nit before it had parked. Only its commit runs late enough to let others see it."
    );
    note_of(g).send(());
}

/// Makes the calling loom thread `m`.
fn act_as(m: &'static M) {
    // SAFETY: each M is used by the set-up, and afterwards by one thread.
    unsafe { witness::set_thread_word(Some(m).into_word()) };
}

/// A new goroutine inside the runtime, on the P numbered `index`. It never leaves, which keeps
/// the steps of entering and leaving out of a failure's report.
fn goroutine_on(rig: &Rig, index: usize) -> (&'static M, ManuallyDrop<InRuntime>) {
    let m = rig.m_on(index);
    m.curg.store(Some(g_in(m.p(), index + 1, Running)), Relaxed);
    NOTES.with_borrow_mut(|notes| notes.push(Rc::default()));
    act_as(m);
    // SAFETY: this thread is `m`, whose goroutine has no other guard.
    (m, ManuallyDrop::new(unsafe { InRuntime::assume() }))
}

/// Races named goroutines. How their calls end, in the order listed, must be one of `allowed`.
fn explore(
    property: &str,
    capacity: usize,
    goroutines: &'static [(&str, &[Call])],
    allowed: &'static [&[Ended]],
) {
    suspect("the channel uses a lock from std, which loom cannot see. Use `support::sync::Lock`.");
    race(property, PREEMPTIONS, move || {
        let rig = Rig::new(&STEPS, goroutines.len());
        let channel = Rc::new(Channel::new(capacity));
        let roles = goroutines
            .iter()
            .enumerate()
            .map(|(index, &(name, calls))| {
                let ((m, mut rt), channel) = (goroutine_on(&rig, index), Rc::clone(&channel));
                role(name, move || {
                    act_as(m);
                    Vec::from_iter(calls.iter().map(|call| call.make(&channel, &mut rt)))
                })
            });
        (roles.collect(), move |ended: Vec<Vec<Ended>>| {
            let ended = ended.concat();
            assert!(
                allowed.contains(&&ended[..]),
                "The calls {goroutines:?}\nended as {ended:?},\nwhich no order of them allows. \
                 Did one act on what it saw before it let go of the lock?"
            );
            NOTES.take();
            drop(rig);
        })
    });
}

pub fn no_wakeup_is_lost_or_early() {
    let property = "A sender and a receiver always meet. From finding that it must wait until it is \
                    parked,\n  a goroutine leaves no gap in which its partner can miss it, or wake it.";
    let goroutines: &[(_, &[_])] = &[("sender", &[Send(1)]), ("receiver", &[Recv])];
    for capacity in [0, 1] {
        explore(property, capacity, goroutines, &[&[Sent(1), Got(1)]]);
    }
}

pub fn a_full_buffer_keeps_the_order() {
    explore(
        "Three values pass through a buffer of one, in order, and nobody is left waiting.",
        1,
        &[
            ("sender", &[Send(1), Send(2), Send(3)]),
            ("receiver", &[Recv; 3]),
        ],
        &[&[Sent(1), Sent(2), Sent(3), Got(1), Got(2), Got(3)]],
    );
}

pub fn close_misses_no_waiter() {
    let property =
        "A call that races close either sees that the channel is closed, or is woken by it.";
    explore(
        property,
        0,
        &[("sender", &[Send(1)]), ("closer", &[Close])],
        &[&[GivenBack(1), Closing]],
    );
    explore(
        property,
        0,
        &[("receiver", &[Recv]), ("closer", &[Close])],
        &[&[GotNone, Closing]],
    );
}

pub fn a_send_that_races_close_is_received_or_given_back() {
    let property = "A value is received if its send succeeds, and is given back if not.";
    let allowed: &[&[_]] = &[
        &[Sent(1), Closing, Got(1)],
        &[GivenBack(1), Closing, GotNone],
    ];
    let then_receives: &[(_, &[_])] = &[("sender", &[Send(1)]), ("closer", &[Close, Recv])];
    explore(property, 1, then_receives, allowed);
    let all_at_once: &[(_, &[_])] = &[
        ("sender", &[Send(1)]),
        ("closer", &[Close]),
        ("receiver", &[Recv]),
    ];
    explore(property, 0, all_at_once, allowed);
}

pub fn two_senders_never_share_a_place() {
    explore(
        "Of two senders, only one gets the last place in the buffer.",
        1,
        &[("first", &[Send(1), Close]), ("second", &[Send(2), Close])],
        &[
            &[Sent(1), Closing, GivenBack(2), Closing],
            &[GivenBack(1), Closing, Sent(2), Closing],
        ],
    );
}

pub fn two_receivers_never_share_a_value() {
    explore(
        "Of two receivers, only one gets the last value, and the other waits for the next.",
        1,
        &[
            ("first", &[Send(1), Recv, Send(2)]),
            ("second", &[Recv, Send(3)]),
        ],
        &[
            &[Sent(1), Got(1), Sent(2), Got(2), Sent(3)],
            &[Sent(1), Got(3), Sent(2), Got(1), Sent(3)],
        ],
    );
}
