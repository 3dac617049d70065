//! The owner's side of the queue against a thief. Under loom, the ring has four slots.

use harness::loom::cell::Cell;
use harness::race::{duel, race, role};
use harness::rig::{Gs, Rig, Theft, gs, touch};
use support::sync::RING_SIZE;
use support::{G, Source};

use super::rig_at;
use crate::stage::runq::{put_next, put_tail, runqget, take_head};

/// A ring that holds G1 to G`last`, and whose indexes are about to wrap.
fn ring_up_to(last: u32) -> Rig {
    let rig = rig_at(u32::MAX);
    rig.fill_ring(rig.p(0), last);
    rig
}

/// Makes the next `count` Gs in advance, so that making them is not part of an interleaving.
fn with_spares(rig: Rig, count: u32) -> (Rig, Vec<&'static G>) {
    let spares = rig.new_gs(count);
    (rig, spares)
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
        || with_spares(ring_up_to(0), 2),
        |(rig, spares)| {
            for g in spares {
                put_tail(rig.p(0), touch(g)).expect("the ring has room");
            }
        },
        |(rig, _)| Theft::of_ring(rig.p(0), 1),
        |(rig, _), (), stolen| {
            let advice = "Only takers may write the head.";
            assert_each_once(stolen.and(Gs::in_ring(rig.p(0))), 2, advice);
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
            let rig = ring_up_to(RING_SIZE);
            (rig.g(), Cell::new(()), rig)
        },
        |(spare, oldest_slot, rig)| {
            let refused = put_tail(rig.p(0), spare).err();
            if refused.is_none() {
                oldest_slot.set(());
            }
            Gs::of(refused)
        },
        |(_, oldest_slot, rig)| {
            let theft = Theft::begin(rig.p(0), 1).expect("the ring is full");
            oldest_slot.get();
            theft.claim()
        },
        |(.., rig), refused, stolen| {
            let advice = "Write no slot until you know that there is room.";
            assert_each_once(
                stolen.and(Gs::in_ring(rig.p(0))).and(refused),
                RING_SIZE + 1,
                advice,
            );
        },
    );
}

pub fn owner_and_thief_never_share_a_g() {
    duel(
        "The owner and a thief that want the same G get one each, or the thief gets none.",
        ["owner", "thief"],
        || ring_up_to(2),
        |rig| Gs::of(take_head(rig.p(0))),
        |rig| Theft::of_ring(rig.p(0), 1),
        |rig, taken, stolen| {
            assert!(
                !taken.0.is_empty(),
                "take_head returned None, but the ring was never empty. After losing the CAS, try \
                 for the next G"
            );
            let advice = "A G belongs to the one thread that moves the head past its slot.\n\
                 Was the owner's G still at the head when the owner moved it?";
            assert_each_once(taken.and(stolen).and(Gs::in_ring(rig.p(0))), 2, advice);
        },
    );
    duel(
        "The last G goes to the owner or to the thief. After a lost CAS, the ring may be empty.",
        ["owner", "thief"],
        || ring_up_to(1),
        |rig| Gs::of(take_head(rig.p(0))),
        |rig| Theft::of_ring(rig.p(0), 1),
        |rig, taken, stolen| {
            let advice = "After losing the CAS, see whether the ring is now empty.";
            assert_each_once(taken.and(stolen).and(Gs::in_ring(rig.p(0))), 1, advice);
        },
    );
}

pub fn the_owner_may_lose_more_than_once() {
    race(
        "take_head returns None only if the ring is empty.",
        3,
        || {
            let rig = ring_up_to(3);
            let p = rig.p(0);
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
                    Gs::in_ring(rig.p(0))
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
        || with_spares(ring_up_to(RING_SIZE), RING_SIZE),
        |(rig, spares)| {
            let lap = spares.iter().flat_map(|g| {
                let taken = take_head(rig.p(0));
                put_tail(rig.p(0), touch(g)).expect("the owner has just made room");
                taken
            });
            Gs::of(lap)
        },
        |(rig, _)| Theft::of_ring(rig.p(0), 2),
        |(rig, _), taken, stolen| {
            assert!(
                taken.0.is_sorted(),
                "the owner took {taken:?}, out of order"
            );
            let advice = "A G belongs to the one thread that moves the head past its slot.";
            assert_each_once(
                taken.and(stolen).and(Gs::in_ring(rig.p(0))),
                2 * RING_SIZE,
                advice,
            );
        },
    );
}

pub fn a_thief_sees_a_whole_g_in_runnext() {
    duel(
        "A thief that takes runnext sees all that the owner did to the G: put_next needs Release.",
        ["owner", "thief"],
        || with_spares(rig_at(0), 2),
        |(rig, spares)| Gs::of(spares.iter().filter_map(|g| put_next(rig.p(0), touch(g)))),
        |(rig, _)| Theft::of_runnext(rig.p(0)),
        |(rig, _), displaced, stolen| {
            let advice = "Replace a G in runnext in one step.";
            assert_each_once(
                displaced.and(stolen).and(Gs::in_runnext(rig.p(0))),
                2,
                advice,
            );
        },
    );
}

fn g1_in_runnext() -> Rig {
    let rig = rig_at(0);
    rig.fill_runnext(rig.p(0));
    rig
}

pub fn a_g_is_displaced_or_stolen_but_not_both() {
    duel(
        "The G in runnext goes to put_next's caller or to the thief, and the new G is never lost.",
        ["owner", "thief"],
        || with_spares(g1_in_runnext(), 1),
        |(rig, spares)| Gs::of(put_next(rig.p(0), spares[0])),
        |(rig, _)| Theft::of_runnext(rig.p(0)),
        |(rig, _), displaced, stolen| {
            let advice = "Replace a G in runnext in one step.";
            assert_each_once(
                displaced.and(stolen).and(Gs::in_runnext(rig.p(0))),
                2,
                advice,
            );
        },
    );
}

pub fn losing_runnext_leads_to_the_ring() {
    duel(
        "The G in runnext goes to the owner or to the thief. If to the thief, the owner tries the ring.",
        ["owner", "thief"],
        || {
            let rig = g1_in_runnext();
            rig.fill_ring(rig.p(0), 1);
            rig
        },
        |rig| runqget(rig.p(0)),
        |rig| Theft::of_runnext(rig.p(0)),
        |rig, next, stolen| {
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
            assert_each_once(
                taken
                    .and(stolen)
                    .and(Gs::in_runnext(rig.p(0)))
                    .and(Gs::in_ring(rig.p(0))),
                2,
                advice,
            );
        },
    );
}
