//! The runtime's one thread-local: which M this thread is.
//!
//! The compiler assumes that a function stays on one thread, and may reuse the address of a
//! `thread_local!` that it worked out before a switch. It cannot do that to assembly, so the
//! variable is declared and read here, in two or three instructions.

use std::arch::{asm, global_asm};

global_asm!(
    ".pushsection .tbss.gmp_current_m, \"awT\", %nobits",
    ".balign 8",
    ".globl gmp_current_m",
    ".hidden gmp_current_m",
    ".type gmp_current_m, %tls_object",
    "gmp_current_m: .zero 8",
    ".size gmp_current_m, 8",
    ".popsection",
);

/// Runs `$instruction` on the calling thread's copy, which is at the thread pointer plus an offset
/// from the linker. This is the ELF ABI's "initial exec" sequence.
#[cfg(target_arch = "x86_64")]
macro_rules! on_the_variable {
    (load $m:ident) => { on_the_variable!("mov {m}, fs:[{at}]", m = lateout(reg) $m) };
    (store $m:ident) => { on_the_variable!("mov fs:[{at}], {m}", m = in(reg) $m) };
    ($instruction:literal, $($operand:tt)*) => {
        asm!(
            "mov {at}, qword ptr [rip + gmp_current_m@GOTTPOFF]",
            $instruction,
            $($operand)*, at = out(reg) _,
            options(nostack, preserves_flags),
        )
    };
}

#[cfg(target_arch = "aarch64")]
macro_rules! on_the_variable {
    (load $m:ident) => { on_the_variable!("ldr {m}, [{base}, {at}]", m = lateout(reg) $m) };
    (store $m:ident) => { on_the_variable!("str {m}, [{base}, {at}]", m = in(reg) $m) };
    ($instruction:literal, $($operand:tt)*) => {
        asm!(
            "mrs {base}, tpidr_el0",
            "adrp {at}, :gottprel:gmp_current_m",
            "ldr {at}, [{at}, :gottprel_lo12:gmp_current_m]",
            $instruction,
            $($operand)*, base = out(reg) _, at = out(reg) _,
            options(nostack, preserves_flags),
        )
    };
}

/// The address of the calling thread's M, or 0.
#[inline(always)]
pub(crate) fn get() -> usize {
    let m: usize;
    // SAFETY: the variable is this thread's own.
    unsafe { on_the_variable!(load m) };
    m
}

/// # Safety
/// `m` is 0, or the address of an M that lives until this thread sets another.
pub(crate) unsafe fn set(m: usize) {
    // SAFETY: the variable is this thread's own.
    unsafe { on_the_variable!(store m) };
}
