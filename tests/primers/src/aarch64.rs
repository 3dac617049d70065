use crate::Pair;
use std::arch::naked_asm;
use std::mem::offset_of;

/// Returns `a + b` on aarch64.
#[unsafe(naked)]
pub extern "C" fn add(a: u64, b: u64) -> u64 {
    naked_asm!(
        "add x0, x0, x1", // x0 = a + b
        "ret",            // the caller finds the result in x0
    )
}

/// Exchanges the two fields on aarch64.
#[unsafe(naked)]
pub extern "C" fn flip(pair: &mut Pair) {
    naked_asm!(
        "ldr x9, [x0, #{left}]",   // load: x9 = pair.left
        "ldr x10, [x0, #{right}]",
        "str x10, [x0, #{left}]",  // store: pair.left = x10
        "str x9, [x0, #{right}]",
        "ret",
        left = const offset_of!(Pair, left),
        right = const offset_of!(Pair, right),
    )
}

/// Returns the stack pointer as a function finds it on entry.
#[unsafe(naked)]
pub extern "C" fn stack_pointer() -> u64 {
    naked_asm!("mov x0, sp", "ret")
}

/// Returns `f(f(x))` on aarch64.
#[unsafe(naked)]
pub extern "C" fn twice(f: extern "C" fn(u64) -> u64, x: u64) -> u64 {
    naked_asm!(
        "stp x29, x30, [sp, #-16]!", // push the frame pointer and return address
        "mov x29, sp",               // set our frame pointer
        "str x19, [sp, #-16]!",      // push the caller's x19, with padding
        "mov x19, x0",               // keep f where a call cannot destroy it
        "mov x0, x1",                // x becomes the first argument
        "blr x19",                   // the result lands in x0,
        "blr x19",                   // which is the first argument again
        "ldr x19, [sp], #16",        // undo it all, in reverse order
        "ldp x29, x30, [sp], #16",
        "ret",
    )
}

/// Returns `x + f(x)` on aarch64. Floating-point arguments and results use d0.
#[unsafe(naked)]
pub extern "C" fn add_own_image(f: extern "C" fn(f64) -> f64, x: f64) -> f64 {
    naked_asm!(
        "sub sp, sp, #32",         // make the whole frame at once
        "stp x29, x30, [sp, #16]", // no `!`, so sp stays where it is
        "add x29, sp, #16",
        "str d8, [sp]", // save the caller's d8
        "fmov d8, d0",  // keep x across the call
        "blr x0",
        "fadd d0, d0, d8",
        "ldr d8, [sp]",
        "ldp x29, x30, [sp, #16]",
        "add sp, sp, #32",
        "ret",
    )
}

/// Returns 1 on aarch64.
#[unsafe(naked)]
pub extern "C" fn leap() -> u64 {
    naked_asm!(
        "mov x0, #1",
        "adr x9, 2f",  // x9 = the address of label 2
        "br x9",       // continue at the address in x9
        "mov x0, #99", // never runs
        "2:",
        "ret",
    )
}

/// On aarch64: the highest multiple of 16 that is not above `address`.
#[unsafe(naked)]
pub extern "C" fn round_down(address: u64) -> u64 {
    naked_asm!("and x0, x0, #-16", "ret")
}
