//! Moving a stack. The bytes are easy. The work is in the words that point into the old place.

use std::ptr;

use support::growable::{Slot, StackMap, findfunc};
use support::{Gobuf, Stack};

/// A move from one stack to another, which may be larger or smaller.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    /// Where the frames were.
    pub old: Stack,
    /// Where they are going.
    pub new: Stack,
}

impl Move {
    /// Where `pointer` should point after the move: at the same word of the same frame, if it is in
    /// the old stack. Any other pointer, such as null, stays. Go's `adjustpointer`.
    pub fn adjust(self, pointer: usize) -> usize {
        // BEGIN EXERCISE 8.2 adjust
        match self.old.contains(pointer) {
            true => self.new.hi() - (self.old.hi() - pointer),
            false => pointer,
        }
        // END EXERCISE
    }

    /// Makes `context` resume on the new stack, at the same place in its code. Go's `adjustctxt`.
    pub fn adjust_context(self, context: &mut Gobuf) {
        // BEGIN EXERCISE 8.2 adjust_context
        context.sp = self.adjust(context.sp);
        context.bp = self.adjust(context.bp);
        // END EXERCISE
    }
}

/// Finds and adjusts the pointers in frames that have been copied, given their adjusted context.
pub type AdjustFrames = unsafe fn(&Gobuf, Move);

/// Makes the copied frames whole: afterwards no pointer in them leads into the old stack, and no
/// other word has changed. The frames' links to each other are pointers too.
///
/// `context` has been adjusted already, and describes the innermost frame. The frames have not.
/// The old stack is not to be used. [`findfunc`] has the maps, and [`word_at`] reaches a word.
///
/// # Safety
/// `context` is that of a paused growable goroutine, whose frames are now in `shift.new`.
pub unsafe fn adjust_frames(context: &Gobuf, shift: Move) {
    // BEGIN EXERCISE 8.3 adjust_frames
    let (mut bp, mut pc) = (context.bp, context.pc);
    while bp != 0 {
        // SAFETY: `bp` and `pc` are those of one frame, so these words are in that frame.
        unsafe {
            for (index, &(_, kind)) in findfunc(pc).slots.iter().enumerate() {
                if kind == Slot::Pointer {
                    let slot = word_at(bp - StackMap::offset(index));
                    *slot = shift.adjust(*slot);
                }
            }
            *word_at(bp) = shift.adjust(*word_at(bp));
            (bp, pc) = (*word_at(bp), *word_at(bp + 8));
        }
    }
    // END EXERCISE
}

/// Moves a paused stack, so that `context` can be resumed on `shift.new`. The frames' pointers are
/// the job of the `adjust_frames` passed in. Only the part in use is copied, and the old stack is
/// left as it was.
///
/// # Safety
/// `context` is paused on `shift.old`, what it uses fits in `shift.new`, which is free, and
/// `adjust_frames` understands its frames.
pub unsafe fn copystack(context: &mut Gobuf, shift: Move, adjust_frames: AdjustFrames) {
    // BEGIN EXERCISE 8.4 copystack
    let used = shift.old.hi() - context.sp;
    let from = word_at(context.sp).cast::<u8>();
    shift.adjust_context(context);
    // SAFETY: the caller's promise.
    unsafe {
        ptr::copy_nonoverlapping(from, word_at(context.sp).cast(), used);
        adjust_frames(context, shift);
    }
    // END EXERCISE
}

/// A pointer to the word at `address`.
pub fn word_at(address: usize) -> *mut usize {
    ptr::with_exposed_provenance_mut(address)
}
