use std::arch::naked_asm;

use support::growable::SystemStack;

use super::{MARK, OBSERVED, RESULT};

pub const CALLEE_SAVED: [&str; 11] = [
    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29",
];
pub const PUSHED_BY_A_CALL: usize = 0;
pub const G0_USED: [usize; 2] = [64, 80];

static mut HOME: usize = 0;

/// Calls `systemstack` on the stack below `sp`, with a mark in each callee-saved register.
#[unsafe(naked)]
pub unsafe extern "C" fn call_from(sp: usize, g0_sp: usize, systemstack: SystemStack) {
    naked_asm!(
        ".irp n, 19,20,21,22,23,24,25,26,27,28,29,30; str x\\n, [sp, #-16]!; .endr",
        "adrp x9, {home}; mov x10, sp; str x10, [x9, :lo12:{home}]; mov sp, x0",
        ".irp n, 19,20,21,22,23,24,25,26,27,28,29; mov x\\n, #({mark} + \\n - 19); .endr",
        "mov x9, x2; mov x4, x1; adrp x3, {function}; add x3, x3, :lo12:{function}",
        "mov x0, #1; mov x1, #2; mov x2, #3; blr x9",
        "adrp x9, {observed}; add x9, x9, :lo12:{observed}; add x9, x9, #32; mov x1, sp",
        ".irp n, 0,1,19,20,21,22,23,24,25,26,27,28,29; str x\\n, [x9], #8; .endr",
        "adrp x9, {home}; ldr x10, [x9, :lo12:{home}]; mov sp, x10",
        ".irp n, 30,29,28,27,26,25,24,23,22,21,20,19; ldr x\\n, [sp], #16; .endr",
        "ret",
        home = sym HOME,
        observed = sym OBSERVED,
        function = sym function,
        mark = const MARK,
    )
}

/// Records how it was called, and destroys all that a function may.
#[unsafe(naked)]
extern "C" fn function() {
    naked_asm!(
        "adrp x9, {observed}; add x9, x9, :lo12:{observed}; mov x3, sp",
        "stp x0, x1, [x9]; stp x2, x3, [x9, #16]",
        ".rept 8; stp xzr, xzr, [sp, #-16]!; .endr; add sp, sp, #128",
        ".irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17; mov x\\n, xzr; .endr",
        "mov x0, #{result}; ret",
        observed = sym OBSERVED,
        result = const RESULT,
    )
}
