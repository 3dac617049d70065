//! The owner's side of the queue against a thief. Under loom, the ring has four slots.

use harness::loom::cell::Cell;
use harness::queues::{Gs, Queues, Theft, gs, touch};
use harness::race::{duel, race, role};
use support::Source;
use support::sync::RING_SIZE;

use super::queues;
use crate::stage::runq::{put_next, put_tail, runqget, take_head};

/// A ring that holds G1 to G`last`, and whose indexes are about to wrap.
fn ring_up_to(last: u32) -> Queues {
    let q = queues().starting_at(u32::MAX);
    q.fill_ring(1..=last);
    q
}

fn assert_each_once(found: Gs, last: u32, advice: &str) {
    assert_eq!(
        found.sorted(),
        gs(1..=last),
        "between the owner, the thief and the queue, each G must turn up once. {advice}"
    );
}

pub fn a_thief_sees_a_whole_g() {
    duel(
        "A thief that sees the new tail also sees the slot, and all that the owner did to the G.",
        ["owner", "thief"],
        || ring_up_to(0).with_spares(1..=2),
        |q| {
            for g in &q.spares {
                put_tail(q.p, touch(g)).expect("the ring has room");
            }
        },
        |q| Theft::of_ring(q.p, 1),
        |q, (), stolen| {
            let advice = "Only takers may write the head.";
            assert_each_once(stolen.and(q.ring()), 2, advice);
        },
    );
}

/// Loom never lets a load see a later store, so it cannot show the thief's copy going wrong. A
/// plain cell stands in for the slot instead: there, the same lack of order is a data race.
pub fn a_slot_is_reused_only_after_the_thief_has_read_it() {
    duel(
        "The owner refills a slot only after the thief has read it: it loads the head with Acquire.",
        ["owner", "thief"],
        || {
            (
                ring_up_to(RING_SIZE).with_spares([RING_SIZE + 1]),
                Cell::new(()),
            )
        },
        |(q, oldest_slot)| {
            let refused = put_tail(q.p, q.spares[0]).err();
            if refused.is_none() {
                oldest_slot.set(());
            }
            Gs::of(refused)
        },
        |(q, oldest_slot)| {
            let theft = Theft::begin(q.p, 1).expect("the ring is full");
            oldest_slot.get();
            theft.claim()
        },
        |(q, _), refused, stolen| {
            let advice = "Write no slot until you know that there is room.";
            assert_each_once(stolen.and(q.ring()).and(refused), RING_SIZE + 1, advice);
        },
    );
}

pub fn owner_and_thief_never_share_a_g() {
    duel(
        "The owner and a thief that want the same G get one each, or the thief gets none.",
        ["owner", "thief"],
        || ring_up_to(2),
        |q| Gs::of(take_head(q.p)),
        |q| Theft::of_ring(q.p, 1),
        |q, taken, stolen| {
            assert!(
                !taken.0.is_empty(),
                "take_head returned None, but the ring was never empty. After losing the CAS, try \
                 for the next G"
            );
            let advice = "Claim with a CAS on the head, and read the slot again on each try.";
            assert_each_once(taken.and(stolen).and(q.ring()), 2, advice);
        },
    );
    duel(
        "The last G goes to the owner or to the thief. After a lost CAS, the ring may be empty.",
        ["owner", "thief"],
        || ring_up_to(1),
        |q| Gs::of(take_head(q.p)),
        |q| Theft::of_ring(q.p, 1),
        |q, taken, stolen| {
            let advice = "After losing the CAS, see whether the ring is now empty.";
            assert_each_once(taken.and(stolen).and(q.ring()), 1, advice);
        },
    );
}

pub fn the_owner_may_lose_more_than_once() {
    race(
        "take_head returns None only if the ring is empty.",
        3,
        || {
            let q = ring_up_to(3);
            let p = q.p;
            let roles = vec![
                role("owner", move || Gs::of(take_head(p))),
                role("thief", move || {
                    Theft::of_ring(p, 1).and(Theft::of_ring(p, 1))
                }),
            ];
            (roles, move |taken: Vec<Gs>| {
                assert!(
                    !taken[0].0.is_empty(),
                    "take_head gave up with {:?} in the ring. Try again as often as the CAS loses",
                    q.ring()
                );
            })
        },
    );
}

/// Guards against a speculative read being used: the owner overwrites every slot, those that the
/// thief is copying included.
pub fn the_owner_laps_a_thief() {
    duel(
        "The owner goes right round the ring during a theft, and no G is lost or taken twice.",
        ["owner", "thief"],
        || ring_up_to(RING_SIZE).with_spares(RING_SIZE + 1..=2 * RING_SIZE),
        |q| {
            let lap = q.spares.iter().flat_map(|g| {
                let taken = take_head(q.p);
                put_tail(q.p, touch(g)).expect("the owner has just made room");
                taken
            });
            Gs::of(lap)
        },
        |q| Theft::of_ring(q.p, 2),
        |q, taken, stolen| {
            assert!(
                taken.0.is_sorted(),
                "the owner took {taken:?}, out of order"
            );
            let advice = "A G is yours only once your CAS on the head has won.";
            assert_each_once(taken.and(stolen).and(q.ring()), 2 * RING_SIZE, advice);
        },
    );
}

pub fn a_thief_sees_a_whole_g_in_runnext() {
    duel(
        "A thief that takes runnext sees all that the owner did to the G: put_next needs Release.",
        ["owner", "thief"],
        || queues().with_spares(1..=2),
        |q| Gs::of(q.spares.iter().filter_map(|g| put_next(q.p, touch(g)))),
        |q| Theft::of_runnext(q.p),
        |q, displaced, stolen| {
            let advice = "Replace a G in runnext in one step.";
            assert_each_once(displaced.and(stolen).and(q.runnext()), 2, advice);
        },
    );
}

fn g1_in_runnext() -> Queues {
    let q = queues();
    q.fill_runnext(1);
    q
}

pub fn a_g_is_displaced_or_stolen_but_not_both() {
    duel(
        "The G in runnext goes to put_next's caller or to the thief, and the new G is never lost.",
        ["owner", "thief"],
        || g1_in_runnext().with_spares([2]),
        |q| Gs::of(put_next(q.p, q.spares[0])),
        |q| Theft::of_runnext(q.p),
        |q, displaced, stolen| {
            let advice = "Replace a G in runnext in one step.";
            assert_each_once(displaced.and(stolen).and(q.runnext()), 2, advice);
        },
    );
}

pub fn losing_runnext_leads_to_the_ring() {
    duel(
        "The G in runnext goes to the owner or to the thief. If to the thief, the owner tries the ring.",
        ["owner", "thief"],
        || {
            let q = g1_in_runnext();
            q.fill_ring([2]);
            q
        },
        |q| runqget(q.p),
        |q| Theft::of_runnext(q.p),
        |q, next, stolen| {
            let taken = Gs::of(next.map(|next| next.g));
            assert!(
                taken != gs([2]) || next.is_some_and(|next| next.from == Source::Ring),
                "runqget returned {next:?}, but G2 was in the ring, and must not inherit a time \
                 slice. Say where the G came from, not where you first looked"
            );
            assert!(
                !taken.0.is_empty(),
                "runqget returned None with G2 in the ring. If a thief empties runnext first, carry \
                 on to the ring"
            );
            let advice = "Empty runnext in one step.";
            assert_each_once(taken.and(stolen).and(q.runnext()).and(q.ring()), 2, advice);
        },
    );
}
