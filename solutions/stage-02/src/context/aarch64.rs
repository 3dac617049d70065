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
    naked_asm!(
        // `from` is in x0 and `to` in x1. The return address is in x30.
        "stp x19, x20, [sp, #-144]!",
        "stp x21, x22, [sp, #16]",
        "stp x23, x24, [sp, #32]",
        "stp x25, x26, [sp, #48]",
        "stp x27, x28, [sp, #64]",
        "stp d8, d9, [sp, #80]",
        "stp d10, d11, [sp, #96]",
        "stp d12, d13, [sp, #112]",
        "stp d14, d15, [sp, #128]",
        "adr x9, 2f",
        "str x9, [x0, #{pc}]",
        "mov x9, sp",
        "str x9, [x0, #{sp}]",
        "str x29, [x0, #{bp}]",
        "str x30, [x0, #{lr}]",
        // From here on we are on the other stack.
        "ldr x9, [x1, #{sp}]",
        "mov sp, x9",
        "ldr x29, [x1, #{bp}]",
        "ldr x30, [x1, #{lr}]",
        "ldr x9, [x1, #{pc}]",
        "br x9",
        // Someone has resumed `from`.
        "2:",
        "ldp d14, d15, [sp, #128]",
        "ldp d12, d13, [sp, #112]",
        "ldp d10, d11, [sp, #96]",
        "ldp d8, d9, [sp, #80]",
        "ldp x27, x28, [sp, #64]",
        "ldp x25, x26, [sp, #48]",
        "ldp x23, x24, [sp, #32]",
        "ldp x21, x22, [sp, #16]",
        "ldp x19, x20, [sp], #144",
        // `ret` would work, but the processor would predict a return to the other stack's caller.
        "br x30",
        sp = const SP,
        pc = const PC,
        bp = const BP,
        lr = const LR,
    )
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
    Gobuf {
        sp: stack.hi(),
        pc: entry as usize,
        bp: 0,
        lr: stack_bottom(),
    }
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
