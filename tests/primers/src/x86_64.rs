use crate::Pair;
use std::arch::naked_asm;
use std::mem::offset_of;

/// Returns `a + b` on x86-64.
#[unsafe(naked)]
pub extern "C" fn add(a: u64, b: u64) -> u64 {
    naked_asm!(
        "mov rax, rdi", // rax = a
        "add rax, rsi", // rax += b
        "ret",          // the caller finds the result in rax
    )
}

/// Exchanges the two fields on x86-64.
#[unsafe(naked)]
pub extern "C" fn flip(pair: &mut Pair) {
    naked_asm!(
        "mov rax, [rdi + {left}]",  // load: rax = pair.left
        "mov rcx, [rdi + {right}]",
        "mov [rdi + {left}], rcx",  // store: pair.left = rcx
        "mov [rdi + {right}], rax",
        "ret",
        left = const offset_of!(Pair, left),
        right = const offset_of!(Pair, right),
    )
}

/// Returns the stack pointer as a function finds it on entry.
#[unsafe(naked)]
pub extern "C" fn stack_pointer() -> u64 {
    naked_asm!("mov rax, rsp", "ret")
}

/// Returns `f(f(x))` on x86-64.
#[unsafe(naked)]
pub extern "C" fn twice(f: extern "C" fn(u64) -> u64, x: u64) -> u64 {
    naked_asm!(
        "push rbp",     // save the caller's frame pointer
        "mov rbp, rsp", // and set ours
        "push rbx",     // save the caller's rbx
        "sub rsp, 8",   // pad, so that rsp is a multiple of 16
        "mov rbx, rdi", // keep f where a call cannot destroy it
        "mov rdi, rsi", // x becomes the first argument
        "call rbx",
        "mov rdi, rax", // the result becomes the first argument
        "call rbx",
        "add rsp, 8", // undo it all, in reverse order
        "pop rbx",
        "pop rbp",
        "ret",
    )
}

/// Returns 1 on x86-64.
#[unsafe(naked)]
pub extern "C" fn leap() -> u64 {
    naked_asm!(
        "mov rax, 1",
        "lea rcx, [rip + 2f]", // rcx = the address of label 2
        "jmp rcx",             // continue at the address in rcx
        "mov rax, 99",         // never runs
        "2:",
        "ret",
    )
}

/// On x86-64: the highest multiple of 16 that is not above `address`.
#[unsafe(naked)]
pub extern "C" fn round_down(address: u64) -> u64 {
    naked_asm!("mov rax, rdi", "and rax, -16", "ret")
}
