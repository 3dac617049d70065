//! The compiler's x86-64 half. As in Go, `r14` holds the G, and no other register outlives a call.

use std::ptr;

#[doc(hidden)]
#[macro_export]
macro_rules! instruction {
    (register result) => { "rax" };
    (register other) => { "rcx" };
    (register arg0) => { "rdi" };
    (register arg1) => { "rsi" };
    (register arg2) => { "rdx" };

    // ANCHOR: prologue
    // Would the frame reach below stackguard0? If not, build it, full of zeros.
    (prologue) => { "2: lea rax, [rsp - {}]; cmp rax, [r14 + {}]; jb 3f
                     push rbp; mov rbp, rsp; .rept {}; push 0; push 0; .endr" };
    // If so, make a frame of the arguments alone, ask for more stack, and start again.
    (morestack) => { ::core::concat!(
        "3: push rbp; mov rbp, rsp; push rdi; push rsi; push rdx\n",
        $crate::instruction!(trap),
        "\n pop rdx; pop rsi; pop rdi; pop rbp; jmp 2b"
    ) };
    // ANCHOR_END: prologue
    (return) => { "mov rsp, rbp; pop rbp; ret" };

    // The `nop` does nothing but carry the address of the stack map, for `findfunc`.
    (call) => { "call {}; nop dword ptr [rip + {}]" };
    (trap) => { "push r14; mov ecx, {}; call {}; nop dword ptr [rip + {}]; pop r14; call {}" };
    // Inside a frame, the stack pointer is below stackguard0 only if that is STACK_PREEMPT.
    (yield_if_asked) => { ::core::concat!("cmp rsp, [r14 + {}]; jae 5f\n", $crate::instruction!(trap), "\n 5:") };
    (rust) => { "mov rcx, [rip + {}@GOTPCREL]; call {}" };

    (load $to:ident $slot:ident) => { ::core::concat!("mov ", $crate::instruction!(register $to), ", [rbp - {}]") };
    (load $to:ident $number:literal) => { ::core::concat!("mov ", $crate::instruction!(register $to), ", {}") };
    (store $from:ident $($slot:ident)?) => { ::core::concat!("mov [rbp - {}], ", $crate::instruction!(register $from)) };
    (address) => { "lea rax, [rbp - {}]" };
    (read) => { "mov rax, [rcx]" };
    (write) => { "mov [rcx], rax" };
    (apply +) => { "add rax, rcx" };
    (apply -) => { "sub rax, rcx" };
    (apply *) => { "imul rax, rcx" };
    (apply &) => { "and rax, rcx" };
    (apply ^) => { "xor rax, rcx" };
    (apply <) => { "cmp rax, rcx; setb al; movzx eax, al" };

    (label $label:tt) => { ::core::concat!($label, ":") };
    (skip_if_zero $label:tt) => { ::core::concat!("test rax, rax; jz ", $label, "f") };
    (repeat $label:tt) => { ::core::concat!("jmp ", $label, "b; ", $label, ":") };
    (ignore) => { "/* {} */" };

    // For `todo_assembly!`: calls a function with the text that follows this instruction.
    (report_unwritten) => { "lea rdi, [rip + 2f]; and rsp, -16; call {}; 2:" };
}

/// The body of each function in `stubs.rs`, which has its contract and its operands.
macro_rules! stub {
    (start) => {
        "pop r14; call {resumed}
         pop rax; pop rdi; pop rsi; pop rdx; pop rcx
         call rax; nop dword ptr [rip + {map}]
         mov ecx, {exit}; call {trap}; nop dword ptr [rip + {map}]
         ud2"
    };
    // The request is in `rcx`.
    (trap) => {
        "pop qword ptr [r14 + {sched} + {pc}]
         mov [r14 + {sched} + {sp}], rsp
         mov [r14 + {sched} + {bp}], rbp
         mov rax, [r14 + {m}]
         mov [rax + {request}], rcx
         mov rcx, [rax + {steps}]; mov rcx, [rcx + {step}]; mov [rax + {on_g0}], rcx
         mov rsp, [rax + {g0} + {sp}]
         mov rbp, [rax + {g0} + {bp}]
         jmp [rax + {g0} + {pc}]"
    };
    // Every x86 store is a Release store, as `InRuntime`'s `drop` makes.
    (resumed) => {
        "mov rax, [r14 + {m}]; mov qword ptr [rax + {mode}], {user}
         mov rax, [r14 + {param}]
         ret"
    };
    (on_system_stack) => {
        "mov rax, [r14 + {m}]
         mov r8, [rax + {g0_sp}]
         mov rax, [rax + {steps}]
         jmp [rax + {step}]"
    };
}
pub(super) use stub;

/// The address of the stack map that the code at `pc` carries, if it carries one.
///
/// # Safety
/// `pc` is an address in the program's code.
pub(super) unsafe fn map_carried_at(pc: usize) -> Option<usize> {
    const NOP_RIP_RELATIVE: [u8; 3] = [0x0f, 0x1f, 0x05];
    // SAFETY: code is readable.
    let [a, b, c, offset @ ..] = unsafe { ptr::with_exposed_provenance::<[u8; 7]>(pc).read() };
    let map = (pc + 7).wrapping_add_signed(i32::from_le_bytes(offset) as isize);
    ([a, b, c] == NOP_RIP_RELATIVE).then_some(map)
}
