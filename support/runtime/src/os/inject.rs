//! What an injected call runs, on x86-64. Go's is `asyncPreempt`.
//!
//! An ordinary call lets the callee overwrite half the registers. The interrupted code has agreed
//! to no such thing, so all of them are saved here, with the flags and every vector register.

use std::arch::naked_asm;
use std::arch::x86_64::{__cpuid, __cpuid_count};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The bytes below the stack pointer that the ABI lets a function use without saying so.
pub const RED_ZONE: usize = 128;

/// How many bytes `xsave` writes on this processor, or 0 if it has no `xsave`.
static XSAVE_SIZE: AtomicUsize = AtomicUsize::new(0);

/// The address of the function that an injected call runs.
static GIVE_WAY: AtomicUsize = AtomicUsize::new(0);

/// Says what injected calls run, and returns whether this processor can save all its registers.
pub(crate) fn prepare(give_way: extern "C" fn()) -> bool {
    static MEASURED: Once = Once::new();
    MEASURED.call_once(|| {
        const OSXSAVE: u32 = 1 << 27;
        // Relaxed, for both stores: the `Once` publishes them.
        GIVE_WAY.store(give_way as usize, Relaxed);
        if __cpuid(1).ecx & OSXSAVE != 0 {
            XSAVE_SIZE.store(__cpuid_count(0xd, 0).ebx as usize, Relaxed);
        }
    });
    XSAVE_SIZE.load(Relaxed) != 0
}

/// How much free stack an injected call needs: the saved registers, and the scheduler's frames.
pub fn stack_needed() -> usize {
    XSAVE_SIZE.load(Relaxed) + (8 << 10)
}

/// Saves every register, calls into the runtime, restores them, and returns.
///
/// ```text
/// | … interrupted frame | red zone, 128 | interrupted rip | flags, registers | xsave area |
///                       ^ old rsp                         ^ rsp on entry
/// ```
///
/// # Safety
/// Never call it. A signal handler makes the thread resume here, with the stack as drawn.
#[unsafe(naked)]
pub unsafe extern "C" fn async_preempt() {
    naked_asm!(
        "pushfq",
        "cld",
        // `give_way` keeps the callee-saved registers, as any function does.
        "push rax", "push rcx", "push rdx", "push rsi", "push rdi",
        "push r8", "push r9", "push r10", "push r11",
        "push rbp",
        "mov rbp, rsp",
        "sub rsp, [rip + {size}]",
        "and rsp, -64",
        // `xrstor` faults unless the header's unused bytes, from 512 to 576, are zero.
        "lea rdi, [rsp + 512]", "mov ecx, 8", "xor eax, eax", "rep stosq",
        // All the state that the kernel has enabled, so that no vector is cut in half.
        "mov eax, -1", "mov edx, -1", "xsave64 [rsp]",
        // A function may assume that the x87 stack is empty.
        "emms",
        "call [rip + {give_way}]",
        "mov eax, -1", "mov edx, -1", "xrstor64 [rsp]",
        "mov rsp, rbp",
        "pop rbp",
        "pop r11", "pop r10", "pop r9", "pop r8",
        "pop rdi", "pop rsi", "pop rdx", "pop rcx", "pop rax",
        "popfq",
        "ret {red_zone}",
        size = sym XSAVE_SIZE,
        give_way = sym GIVE_WAY,
        red_zone = const RED_ZONE,
    )
}
