//! The switch on aarch64. On an Intel or AMD machine, write `x86_64.rs` instead.

use std::arch::naked_asm;
use std::mem::offset_of;

use support::{Gobuf, Stack};

/// Where each field of a [`Gobuf`] is, for use as `sp = const SP` in assembly.
const SP: usize = offset_of!(Gobuf, sp);
const PC: usize = offset_of!(Gobuf, pc);
const BP: usize = offset_of!(Gobuf, bp);
const LR: usize = offset_of!(Gobuf, lr);

/// Pauses the caller in `*from`, and resumes `*to`. To the caller, it is a call that returns when
/// someone resumes `*from`, with `x19` to `x29` and `d8` to `d15` as they were.
///
/// To *resume* a context is to load `sp`, `x29` and `x30` from it, and branch to its `pc`. Other
/// code may have saved `*to`, and other code may resume `*from`. By then, every other register may
/// have changed, and so may the stack below the saved `sp`.
///
/// # Safety
/// `from` may be written, and `*to` is a paused context that nobody else will resume.
#[unsafe(naked)]
pub unsafe extern "C" fn switch(from: *mut Gobuf, to: *const Gobuf) {
    // BEGIN EXERCISE 2.1 switch
    support::todo_assembly!("2.1")
    // END EXERCISE
}

/// A context that begins `entry` exactly as a call would, if it were made on the empty `stack`, and
/// its return address were what [`stack_bottom`] returns.
///
/// Its `bp` is 0, which is where a chain of frame pointers ends.
///
/// # Safety
/// Nothing else is using `stack`.
#[inline]
pub unsafe fn gostartcall(stack: Stack, entry: unsafe extern "C" fn() -> !) -> Gobuf {
    // BEGIN EXERCISE 2.2 gostartcall
    support::todo_exercise!("2.2")
    // END EXERCISE
}

/// A return address at which backtraces and debuggers stop.
#[inline]
pub fn stack_bottom() -> usize {
    #[unsafe(naked)]
    extern "C" fn goexit() {
        // "This frame has no return address."
        naked_asm!(
            ".cfi_startproc",
            ".cfi_undefined x30",
            "nop",
            "brk #1",
            ".cfi_endproc"
        )
    }
    // Past the `nop`, because an unwinder looks up the byte before a return address.
    goexit as *const () as usize + 4
}
