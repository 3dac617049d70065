//! 8.3: the frame walk, on the frames of real paused goroutines.

use support::growable::{Slot, StackMap, findfunc};
use support::{G, Gobuf, go_growable, growable};

use super::stacks::{painted, peek, poke, stack_and_guard, trapped, with_traps, words};
use crate::stage::copy::{Move, adjust_frames};

growable! {
    fn outer(depth: word) locals(total: word, here: pointer, null: pointer) {
        here = &total;
        depth = call middle(here, depth, here);
    }

    fn middle(far: pointer, depth: word, near: pointer) locals(mine: word, here: pointer) {
        here = &mine;
        if depth {
            depth = depth - 1;
            depth = call middle(far, depth, here);
        }
        mine = call inner(depth, here);
    }

    fn inner(number: word, out: pointer) { gosched; }

    fn disguised() locals(target: word, here: pointer, lookalike: word) {
        here = &target;
        lookalike = here as word;
        target = call inner(lookalike, here);
    }
}

/// A word of a paused stack that a stack map or the frame layout accounts for.
struct Known {
    address: usize,
    name: String,
    kind: Slot,
}

fn known_words(bp: usize, pc: usize) -> Vec<Known> {
    // SAFETY: these are a real frame's, on a stack that has not moved.
    let StackMap { name, slots, .. } = unsafe { findfunc(pc) };
    let mut known = vec![Known {
        address: bp,
        name: format!("the caller's bp, saved in a frame of `{name}`,"),
        kind: Slot::Pointer,
    }];
    known.extend(
        slots
            .iter()
            .enumerate()
            .map(|(index, &(slot, kind))| Known {
                address: bp - StackMap::offset(index),
                name: format!("slot {index} of `{name}`, the {kind:?} `{slot}`,"),
                kind,
            }),
    );
    if peek(bp) != 0 {
        known.extend(known_words(peek(bp), peek(bp + 8)));
    }
    known
}

/// Copies `g`'s frames, has `adjust_frames` adjust the copy, and judges every word.
fn check_walk(g: &G) {
    let (old, new) = (stack_and_guard(g).0, painted(4096));
    let moved = |address: usize| address.wrapping_add(new.hi().wrapping_sub(old.hi()));
    // SAFETY: `g` is paused for good.
    let paused = unsafe { *g.sched.get() };
    let known = known_words(paused.bp, paused.pc);
    let before = words(paused.sp, old.hi());
    let addresses = (paused.sp..old.hi()).step_by(8);
    addresses.clone().for_each(|at| poke(moved(at), peek(at)));

    harness::suspect(
        "the walk does not follow the chain of saved bps, or stop where that is 0. Or it gives \
         findfunc a word that is no return address: the caller's pc is at this frame's bp + 8",
    );
    let (sp, bp) = (moved(paused.sp), moved(paused.bp));
    // SAFETY: the frames have been copied, and this is their context.
    unsafe { adjust_frames(&Gobuf { sp, bp, ..paused }, Move { old, new }) };

    assert!(
        words(paused.sp, old.hi()) == before,
        "the walk wrote to the old stack. A saved bp leads back there until it has been adjusted."
    );
    for (address, was) in addresses.zip(before) {
        let (now, word) = (
            peek(moved(address)),
            known.iter().find(|it| it.address == address),
        );
        let name = word.map_or("a word that is in no stack map", |it| &it.name);
        let place = format!("{} bytes below the top, {name}", old.hi() - address);
        if word.is_some_and(|it| it.kind == Slot::Pointer) && old.contains(was) {
            assert!(
                now == moved(was),
                "{place} pointed into the old stack, so it should go from {was:#x} to {:#x}, \
                 but is {now:#x}",
                moved(was)
            );
        } else {
            assert!(
                now == was,
                "{place} was changed from {was:#x} to {now:#x}. Only the stack map can tell a \
                 pointer from a number that looks like one."
            );
        }
    }
}

pub fn adjusts_pointer_slots_and_saved_frame_pointers() {
    with_traps(|| check_walk(trapped(|| go_growable(outer, [3]))));
}

/// The stack fills, so the innermost function stops in its prologue, with a map of its own.
pub fn adjusts_the_arguments_of_a_call_that_has_no_frame_yet() {
    with_traps(|| check_walk(trapped(|| go_growable(outer, [1000]))));
}

/// Guards against guessing which words are pointers.
pub fn leaves_an_integer_that_looks_like_an_address() {
    with_traps(|| check_walk(trapped(|| go_growable(disguised, []))));
}
