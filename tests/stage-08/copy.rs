//! 8.2 and 8.4: adjusting a pointer and a context, and copying a stack.

use std::sync::Mutex;

use support::{Gobuf, Stack};

use super::stacks::{PAINT, painted, poke, words};
use crate::stage::copy::{Move, copystack};

/// Growing and shrinking, each to a higher and to a lower address. No memory is behind them.
fn moves() -> impl Iterator<Item = Move> {
    let old = Stack::new(0x50_0000..0x50_1000);
    let new = [
        0x90_0000..0x90_2000,
        0x10_0000..0x10_2000,
        0x90_0000..0x90_0800,
        0x10_0000..0x10_0800,
    ];
    new.map(Stack::new).map(|new| Move { old, new }).into_iter()
}

fn describe(Move { old, new }: Move) -> String {
    let range = |stack: Stack| format!("{:#x}..{:#x}", stack.lo(), stack.hi());
    format!("In a move from {} to {}", range(old), range(new))
}

pub fn a_pointer_keeps_its_distance_from_the_top() {
    harness::suspect("a subtraction that overflows when the new stack is at a lower address");
    for shift in moves() {
        let depths = [8, 1, 1000, 2048, 4096].into_iter();
        for depth in depths.filter(|&depth| depth <= shift.new.size()) {
            let (before, wanted) = (shift.old.hi() - depth, shift.new.hi() - depth);
            let after = shift.adjust(before);
            assert!(
                after == wanted,
                "{}, {before:#x} is {depth} bytes below the top, so it should become \
                 {wanted:#x}, but became {after:#x}. The stacks are lined up at their high ends.",
                describe(shift)
            );
        }
    }
}

pub fn other_pointers_stay() {
    for shift @ Move { old, new } in moves() {
        for pointer in [0, old.lo() - 1, old.hi(), new.hi() - 8, usize::MAX] {
            let after = shift.adjust(pointer);
            assert!(
                after == pointer,
                "{}, {pointer:#x} is not in the old stack, so it should stay, but became \
                 {after:#x}. A stack includes `lo` and excludes `hi`.",
                describe(shift)
            );
        }
    }
}

fn paused_on(stack: Stack, used: usize) -> Gobuf {
    Gobuf {
        sp: stack.hi() - used,
        bp: stack.hi() - 16,
        pc: 0x1234,
        #[cfg(target_arch = "aarch64")]
        lr: 0x5678,
    }
}

pub fn a_context_moves_its_sp_and_bp() {
    for shift in moves() {
        let mut context = paused_on(shift.old, 200);
        shift.adjust_context(&mut context);
        let wanted = paused_on(shift.new, 200);
        assert_eq!(
            context, wanted,
            "both sp and bp point into the stack, and pc does not"
        );

        let mut context = Gobuf {
            bp: 0,
            ..paused_on(shift.old, 200)
        };
        shift.adjust_context(&mut context);
        assert_eq!(context.bp, 0, "a bp that is not in the old stack stays");
    }
}

/// Each call of [`spy`]: its context, and the words of the new stack from there up.
static WALKS: Mutex<Vec<(Gobuf, Vec<usize>)>> = Mutex::new(Vec::new());

fn spy(context: &Gobuf, shift: Move) {
    let sp = context.sp.clamp(shift.new.lo(), shift.new.hi());
    WALKS
        .lock()
        .unwrap()
        .push((*context, words(sp, shift.new.hi())));
}

/// Moves `used` bytes of numbered words, and returns the move, the new context and the words.
fn copy(from: usize, to: usize, used: usize) -> (Move, Gobuf, Vec<usize>) {
    let (old, new) = (painted(from), painted(to));
    // The words above the stack too, so that a copy that runs over does not put paint on paint.
    (old.lo()..old.hi() + from)
        .step_by(8)
        .for_each(|at| poke(at, old.hi().abs_diff(at)));
    let before = words(old.lo(), old.hi());
    let mut context = paused_on(old, used);
    harness::suspect(
        "copystack copies too much (the count is in the pointer's type), or calls the module's \
         own adjust_frames instead of its argument",
    );
    // SAFETY: the new stack is free and large enough, and `spy` only reads.
    unsafe { copystack(&mut context, Move { old, new }, spy) };
    assert!(
        words(old.lo(), old.hi()) == before,
        "copystack wrote to the old stack"
    );
    (Move { old, new }, context, words(old.hi() - used, old.hi()))
}

/// Names the first word of `copied` that is not as in `frames`. Both end at the top of a stack.
#[track_caller]
fn assert_copied(copied: &[usize], frames: &[usize], rule: &str) {
    for (index, (&got, &wanted)) in copied.iter().zip(frames).enumerate() {
        let place = format!(
            "the word {} bytes below the top",
            8 * (frames.len() - index)
        );
        assert!(got != PAINT, "{rule}, but {place} was not copied");
        assert_eq!(got, wanted, "{rule}, but {place} is wrong");
    }
}

pub fn copies_the_used_part_to_the_top() {
    for (from, to, used) in [(2048, 4096, 48), (2048, 4096, 1800), (8192, 4096, 1000)] {
        let (Move { new, .. }, context, frames) = copy(from, to, used);
        assert_eq!(
            context,
            paused_on(new, used),
            "copystack adjusts the context"
        );
        assert_copied(
            &words(new.hi() - used, new.hi()),
            &frames,
            &format!("the {used} bytes in use belong at the top of the new stack"),
        );
        let around = [
            words(new.lo() - to, new.hi() - used),
            words(new.hi(), new.hi() + to),
        ];
        assert!(
            around.concat().iter().all(|&word| word == PAINT),
            "copystack wrote more than the {used} bytes in use. They run from sp up to, but not \
             including, hi, and a copy's count is in units of its pointer's type"
        );
    }
}

pub fn adjusts_the_frames_last() {
    let (shift, _, frames) = copy(2048, 4096, 48);
    let walks = std::mem::take(&mut *WALKS.lock().unwrap());
    assert_eq!(
        walks.len(),
        1,
        "how often the adjust_frames argument is called"
    );
    let (context, found) = &walks[0];
    let wanted = paused_on(shift.new, 48);
    assert_eq!(*context, wanted, "adjust_frames needs the adjusted context");
    assert_copied(
        found,
        &frames,
        "the frames must be copied before they are adjusted",
    );
}
