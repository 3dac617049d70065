use std::arch::naked_asm;

use support::growable::SystemStack;

use super::{MARK, OBSERVED, RESULT};

pub const CALLEE_SAVED: [&str; 6] = ["rbx", "rbp", "r12", "r13", "r14", "r15"];
pub const PUSHED_BY_A_CALL: usize = 8;
pub const G0_USED: [usize; 2] = [64, 72];

static mut HOME: usize = 0;

/// Calls `systemstack` on the stack below `sp`, with a mark in each callee-saved register.
#[unsafe(naked)]
pub unsafe extern "C" fn call_from(sp: usize, g0_sp: usize, systemstack: SystemStack) {
    naked_asm!(
        ".irp r, rbx, rbp, r12, r13, r14, r15; push \\r; .endr",
        "mov [rip + {home}], rsp; mov rsp, rdi",
        "mov ecx, {mark}",
        ".irp r, rbx, rbp, r12, r13, r14, r15; mov \\r, rcx; inc ecx; .endr",
        "mov rax, rdx; mov r8, rsi; lea rcx, [rip + {function}]",
        "mov edi, 1; mov esi, 2; mov edx, 3; call rax",
        "lea rcx, [rip + {observed} + 32]",
        ".irp r, rax, rsp, rbx, rbp, r12, r13, r14, r15; mov [rcx], \\r; add rcx, 8; .endr",
        "mov rsp, [rip + {home}]",
        ".irp r, r15, r14, r13, r12, rbp, rbx; pop \\r; .endr",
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
        "lea rax, [rip + {observed}]; lea rcx, [rsp + 8]",
        ".irp r, rdi, rsi, rdx, rcx; mov [rax], \\r; add rax, 8; .endr",
        ".rept 16; push 0; .endr; add rsp, 128",
        ".irp r, rcx, rdx, rsi, rdi, r8, r9, r10, r11; xor \\r, \\r; .endr",
        "mov eax, {result}; ret",
        observed = sym OBSERVED,
        result = const RESULT,
    )
}
