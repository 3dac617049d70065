//! The switch on x86-64. On an ARM machine, write `aarch64.rs` instead.

use std::arch::naked_asm;
use std::mem::offset_of;
use std::ptr;

use support::{Gobuf, Stack};

/// Where each field of a [`Gobuf`] is, for use as `sp = const SP` in assembly.
const SP: usize = offset_of!(Gobuf, sp);
const PC: usize = offset_of!(Gobuf, pc);
const BP: usize = offset_of!(Gobuf, bp);

/// Pauses the caller in `*from`, and resumes `*to`. To the caller, it is a call that returns when
/// someone resumes `*from`, with `rbx`, `rbp` and `r12` to `r15` as they were.
///
/// To *resume* a context is to load `rsp` and `rbp` from it, and jump to its `pc`. Other code may
/// have saved `*to`, and other code may resume `*from`. By then, every other register may have
/// changed, and so may the stack below the saved `sp`.
///
/// # Safety
/// `from` may be written, and `*to` is a paused context that nobody else will resume.
#[unsafe(naked)]
pub unsafe extern "C" fn switch(from: *mut Gobuf, to: *const Gobuf) {
    // BEGIN EXERCISE 2.1 switch
    naked_asm!(
        // `from` is in rdi and `to` in rsi. The return address is on top of the stack.
        "push rbx",
        "push r12",
        "push r13",
        "push r14",
        "push r15",
        "lea rax, [rip + 2f]",
        "mov [rdi + {pc}], rax",
        "mov [rdi + {sp}], rsp",
        "mov [rdi + {bp}], rbp",
        // From here on we are on the other stack.
        "mov rsp, [rsi + {sp}]",
        "mov rbp, [rsi + {bp}]",
        "jmp [rsi + {pc}]",
        // Someone has resumed `from`.
        "2:",
        "pop r15",
        "pop r14",
        "pop r13",
        "pop r12",
        "pop rbx",
        // `ret` would work, but the processor would predict a return to the other stack's caller.
        "pop rax",
        "jmp rax",
        sp = const SP,
        pc = const PC,
        bp = const BP,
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
    let sp = stack.hi() - size_of::<usize>();
    // SAFETY: this is the top word of a stack that nobody is using.
    unsafe { ptr::with_exposed_provenance_mut::<usize>(sp).write(stack_bottom()) };
    Gobuf {
        sp,
        pc: entry as usize,
        bp: 0,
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
            ".cfi_undefined rip",
            "nop",
            "ud2",
            ".cfi_endproc"
        )
    }
    // Past the `nop`, because an unwinder looks up the byte before a return address.
    goexit as *const () as usize + 1
}
