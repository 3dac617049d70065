//! The global queue's races. Under loom, the ring has four slots, so a batch is two Gs.

use harness::race::{duel, race, role};
use harness::rig::{Gs, Rig, Theft, gs, start_ring_at, started};
use support::sync::{RING_SIZE, Relaxed};
use support::{G, M, P, Place};

use super::{SPYING, rig_with};
use crate::stage::STEPS;
use crate::stage::global::{globrunqgetbatch, next_in_line, runqputslow};
use crate::stage::queue::push_back;
use crate::stage::runq::runqempty;

/// G1 to G4 are in the ring. G5 and G6 are spare.
fn full_ring() -> (Vec<&'static G>, Rig) {
    let rig = rig_with(2);
    start_ring_at(rig.p(0), u32::MAX);
    rig.fill_ring(rig.p(0), RING_SIZE);
    (rig.new_gs(2), rig)
}

fn two_waiting(procs: usize) -> Rig {
    let rig = rig_with(procs);
    rig.fill_global(2);
    rig
}

pub fn overflow_races_a_thief() {
    duel(
        "Overflow or the thief wins the head. The owner links no G until it has claimed it.",
        ["owner", "thief"],
        full_ring,
        |(spares, rig)| runqputslow(rig.p(0), spares[0]),
        |(_, rig)| Theft::of_ring(rig.p(0), 1),
        |(_, rig), moved, stolen| {
            assert_eq!(
                Gs::of(rig.global()),
                if moved { gs([1, 2, 5]) } else { gs([]) },
                "the global queue, after runqputslow returned {moved}. It succeeds only if its \
                 CAS finds the head of a full ring"
            );
            assert!(
                moved || stolen == gs([1]),
                "runqputslow gave up, but no thief had got in first"
            );
            let refused = gs((!moved).then_some(5));
            assert_eq!(
                Gs::of(rig.global())
                    .and(Gs::in_ring(rig.p(0)))
                    .and(stolen)
                    .and(refused)
                    .sorted(),
                gs(1..=5),
                "each G must turn up once. Claim the half with a CAS on the head"
            );
        },
    );
}

pub fn a_batch_arrives_in_one_piece() {
    duel(
        "Overflow takes the lock once, so no other G lands inside its batch.",
        ["owner", "other"],
        full_ring,
        |(spares, rig)| runqputslow(rig.p(0), spares[0]),
        |(spares, rig)| push_back(&mut rig.lock().runq, spares[1]),
        |(_, rig), _, ()| {
            let global = Gs::of(rig.global());
            assert!(
                global == gs([1, 2, 5, 6]) || global == gs([6, 1, 2, 5]),
                "the global queue is {global:?}. Link the batch first, and append it in one go"
            );
        },
    );
}

fn batch_of(p: &P) -> Gs {
    Gs::of(globrunqgetbatch(p)).and(Gs::in_ring(p))
}

pub fn two_ps_share_the_queue() {
    duel(
        "Each P works out its share from the length that the queue has while it holds the lock.",
        ["P0", "P1"],
        || {
            let rig = two_waiting(3);
            rig.fill_global(2);
            rig
        },
        |rig| batch_of(rig.p(0)),
        |rig| batch_of(rig.p(1)),
        |_, a, b| {
            assert!(
                [(&a, &b), (&b, &a)].contains(&(&gs([1, 2]), &gs([3]))),
                "the batches were {a:?} and {b:?}, but the first P to get the lock takes G1 and \
                 G2, and the second just G3. Hold the lock from reading the length to the last pop"
            );
        },
    );
    duel(
        "A P that comes too late for a batch gets None.",
        ["P0", "P1"],
        || two_waiting(2),
        |rig| batch_of(rig.p(0)),
        |rig| batch_of(rig.p(1)),
        |_, a, b| assert_eq!(a.and(b), gs(1..=2), "one P takes both, and the other none"),
    );
}

/// Stage 05's last look before sleeping relies on this.
pub fn a_batch_is_never_out_of_sight() {
    duel(
        "Whoever finds the global queue empty also sees the batch in the ring.",
        ["owner", "other"],
        || two_waiting(1),
        |rig| globrunqgetbatch(rig.p(0)),
        |rig| {
            let waiting = rig.lock().runq.len;
            waiting > 0 || !runqempty(rig.p(0))
        },
        |_, _, saw_work| {
            assert!(
                saw_work,
                "for a moment, G2 was on no queue. Fill the ring before the lock is released"
            );
        },
    );
}

pub fn a_thief_sees_a_whole_batch() {
    duel(
        "A batch goes into the ring as put_tail would put it: a thief does not take the lock.",
        ["owner", "thief"],
        || two_waiting(1),
        |rig| Gs::of(globrunqgetbatch(rig.p(0))),
        |rig| Theft::of_ring(rig.p(0), 1),
        |rig, first, stolen| {
            let all = first.and(stolen).and(Gs::in_ring(rig.p(0))).sorted();
            assert_eq!(all, gs(1..=2), "each G must turn up once");
        },
    );
}

pub fn the_loser_of_the_61_check_carries_on() {
    duel(
        "`runq_len()` is only a hint: a P that finds the global queue empty after all tries its own.",
        ["P0", "P1"],
        || {
            let rig = rig_with(2);
            rig.fill_global(1);
            rig.fill_ring(rig.p(0), 1);
            rig
        },
        |rig| Gs::of(next_in_line(rig.p(0)).map(|next| next.g)),
        |rig| batch_of(rig.p(1)),
        |rig, found, taken| {
            assert!(
                !found.0.is_empty(),
                "next_in_line returned None with G2 in the ring"
            );
            let all = found.and(taken).and(Gs::in_ring(rig.p(0))).sorted();
            assert_eq!(all, gs(1..=2), "each G must turn up once");
        },
    );
}

pub fn a_promised_batch_may_be_gone() {
    duel(
        "`runq_len()` is only a hint: the batch that it promises may have gone to another P.",
        ["P0", "P1"],
        || {
            let rig = two_waiting(2);
            rig.p(0).schedtick.store(1, Relaxed);
            rig
        },
        |rig| Gs::of(next_in_line(rig.p(0)).map(|next| next.g)),
        |rig| batch_of(rig.p(1)),
        |rig, found, taken| {
            let all = found.and(Gs::in_ring(rig.p(0))).and(taken);
            assert_eq!(all, gs(1..=2), "one P takes both, and the other none");
        },
    );
}

pub fn two_wakers_want_the_last_idle_p() {
    let property = "Of two calls of `ready`, one gets the only idle P. `npidle()` is only a hint.";
    race(property, 2, || {
        let rig = Rig::new(&SPYING, 3);
        rig.idle(2);
        let roles = [("M0", 0), ("M1", 1)].map(|(name, index)| {
            let (m, g) = (rig.m_on(index), rig.g());
            role(name, move || (STEPS.ready)(m, g, Place::Global))
        });
        (roles.into(), move |_| {
            assert_eq!(
                (started().len(), rig.npidle()),
                (1, 0),
                "(Ms started, idle Ps): start a P only if you took it off the idle list yourself"
            );
        })
    });
}

fn find(m: &M) -> Gs {
    let next = (STEPS.find_runnable)(m).expect("the program has not ended, so keep looking");
    Gs::of([next.g])
}

/// The waker never runs its own G, so a lost wakeup leaves every thread asleep.
pub fn no_wakeup_is_lost() {
    duel(
        "A G that is queued while an M is going to sleep is found by that M.",
        ["waker", "sleeper"],
        || {
            let rig = rig_with(2);
            (rig.m_on(0), rig.m_on(1), rig.g(), rig)
        },
        |(waker, _, g, _)| (STEPS.ready)(waker, g, Place::Global),
        |(_, sleeper, ..)| find(sleeper),
        |(.., rig), (), found| {
            assert_eq!(found, gs([1]), "the sleeper runs the G");
            assert_eq!(rig.npidle(), 0, "a P that has a G to run is not idle");
        },
    );
}

/// The rival may take the first G back, but it leaves the second.
pub fn an_m_that_loses_a_g_keeps_looking() {
    let property =
        "A G that an M has seen may go to another P. That M then looks again, or sleeps.";
    race(property, 3, || {
        let rig = rig_with(2);
        let (m, sleeper, first, second) = (rig.m_on(0), rig.m_on(1), rig.g(), rig.g());
        let rival = role("rival", move || {
            (STEPS.ready)(m, first, Place::Global);
            globrunqgetbatch(m.p());
            (STEPS.ready)(m, second, Place::Global);
        });
        let looker = role("looker", move || drop(find(sleeper)));
        (vec![rival, looker], move |_| drop(rig))
    });
}
