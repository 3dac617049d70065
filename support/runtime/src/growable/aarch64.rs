//! The compiler's aarch64 half. As in Go, `x28` holds the G, and no other register outlives a call.

use std::ptr;

#[doc(hidden)]
#[macro_export]
macro_rules! instruction {
    (register result) => { "x0" };
    (register other) => { "x10" };
    (register arg0) => { "x0" };
    (register arg1) => { "x1" };
    (register arg2) => { "x2" };

    // Would the frame reach below stackguard0? If not, build it, full of zeros.
    (prologue) => { "2: sub x9, sp, #{}; ldr x10, [x28, #{}]; cmp x9, x10; b.lo 3f
                     stp x29, x30, [sp, #-16]!; mov x29, sp
                     .rept {}; stp xzr, xzr, [sp, #-16]!; .endr" };
    // If so, make a frame of the arguments alone, ask for more stack, and start again.
    (morestack) => { ::core::concat!(
        "3: stp x29, x30, [sp, #-16]!; mov x29, sp; stp x1, x0, [sp, #-16]!; stp xzr, x2, [sp, #-16]!\n",
        $crate::instruction!(trap),
        "\n ldp xzr, x2, [sp], #16; ldp x1, x0, [sp], #16; ldp x29, x30, [sp], #16; b 2b; .ltorg"
    ) };
    (return) => { "mov sp, x29; ldp x29, x30, [sp], #16; ret" };

    // The word that is jumped over is the distance to the stack map, for `findfunc`.
    (call) => { "bl {}; b 4f; .word {} - .; 4:" };
    (trap) => { "str x28, [sp, #-16]!; mov x10, #{}; bl {}; b 4f; .word {} - .
                 4: ldr x28, [sp], #16; bl {}" };
    // Inside a frame, the stack pointer is below stackguard0 only if that is STACK_PREEMPT.
    (yield_if_asked) => { ::core::concat!("ldr x10, [x28, #{}]; cmp sp, x10; b.hs 5f\n", $crate::instruction!(trap), "\n 5:") };
    // The address takes two instructions, so it is given a name to use twice.
    (rust) => { r".irp f, {}; adrp x3, :got:\f; ldr x3, [x3, :got_lo12:\f]; .endr
                  bl {}" };

    (load $to:ident $slot:ident) => { ::core::concat!("sub x9, x29, #{}; ldr ", $crate::instruction!(register $to), ", [x9]") };
    (load $to:ident $number:literal) => { ::core::concat!("ldr ", $crate::instruction!(register $to), ", ={}") };
    (store $from:ident $($slot:ident)?) => { ::core::concat!("sub x9, x29, #{}; str ", $crate::instruction!(register $from), ", [x9]") };
    (address) => { "sub x0, x29, #{}" };
    (read) => { "ldr x0, [x10]" };
    (write) => { "str x0, [x10]" };
    (apply +) => { "add x0, x0, x10" };
    (apply -) => { "sub x0, x0, x10" };
    (apply *) => { "mul x0, x0, x10" };
    (apply &) => { "and x0, x0, x10" };
    (apply ^) => { "eor x0, x0, x10" };
    (apply <) => { "cmp x0, x10; cset x0, lo" };

    (label $label:tt) => { ::core::concat!($label, ":") };
    (skip_if_zero $label:tt) => { ::core::concat!("cbz x0, ", $label, "f") };
    (repeat $label:tt) => { ::core::concat!("b ", $label, "b; ", $label, ":") };
    (ignore) => { "/* {} */" };

    // For `todo_assembly!`: calls a function with the text that follows this instruction.
    (report_unwritten) => { "adr x0, 2f; bl {}; 2:" };
}

/// The body of each function in `stubs.rs`, which has its contract and its operands.
macro_rules! stub {
    (start) => {
        "ldp x28, x11, [sp], #16; bl {resumed}
         ldp x0, x1, [sp], #16; ldr x2, [sp], #16
         blr x11; b 4f; .word {map} - .
         4: mov x10, #{exit}; bl {trap}; b 4f; .word {map} - .
         4: brk #1"
    };
    // The request is in `x10`.
    (trap) => {
        "str x30, [x28, #{sched} + {pc}]
         mov x9, sp; str x9, [x28, #{sched} + {sp}]
         str x29, [x28, #{sched} + {bp}]
         ldr x9, [x28, #{m}]
         str x10, [x9, #{request}]
         ldr x10, [x9, #{steps}]; ldr x10, [x10, #{step}]; str x10, [x9, #{on_g0}]
         ldr x10, [x9, #{g0} + {sp}]; mov sp, x10
         ldr x29, [x9, #{g0} + {bp}]
         ldr x30, [x9, #{g0} + {lr}]
         ldr x10, [x9, #{g0} + {pc}]; br x10"
    };
    // `stlr` is a Release store, as `InRuntime`'s `drop` makes.
    (resumed) => {
        "ldr x9, [x28, #{m}]; add x9, x9, #{mode}; mov x10, #{user}; stlr x10, [x9]
         ldr x0, [x28, #{param}]
         ret"
    };
    (on_system_stack) => {
        "ldr x9, [x28, #{m}]
         ldr x4, [x9, #{g0_sp}]
         ldr x9, [x9, #{steps}]
         ldr x9, [x9, #{step}]; br x9"
    };
}
pub(super) use stub;

/// The address of the stack map that the code at `pc` carries, if it carries one.
///
/// # Safety
/// `pc` is an address in the program's code.
pub(super) unsafe fn map_carried_at(pc: usize) -> Option<usize> {
    const BRANCH_OVER_ONE_WORD: i32 = 0x1400_0002;
    // SAFETY: code is readable.
    let [branch, offset] = unsafe { ptr::with_exposed_provenance::<[i32; 2]>(pc).read_unaligned() };
    (branch == BRANCH_OVER_ONE_WORD).then_some((pc + 4).wrapping_add_signed(offset as isize))
}
