//! Where compiled code meets the runtime. The instructions are in `x86_64.rs` and `aarch64.rs`.

use std::arch::naked_asm;
use std::mem::offset_of;

use super::arch::stub;
use super::{START, Trap};
use crate::{G, Gobuf, M, Mode, Steps};

pub const STACKGUARD0: usize = offset_of!(G, stackguard0);

/// Where a new goroutine begins, on the frame that `Entry::first_frame` wrote.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn start() {
    naked_asm!(
        stub!(start),
        resumed = sym resumed,
        map = sym START,
        exit = const Trap::Exit as usize,
        trap = sym trap,
    )
}

/// Saves the caller in its G, and has g0 run `steps.trap` for the [`Trap`] left in a register.
///
/// # Safety
/// Only compiled code calls this.
#[unsafe(naked)]
pub unsafe extern "C" fn trap() {
    naked_asm!(
        stub!(trap),
        sched = const offset_of!(G, sched),
        m = const offset_of!(G, m),
        request = const offset_of!(M, trap),
        steps = const offset_of!(M, steps),
        on_g0 = const offset_of!(M, on_g0),
        g0 = const offset_of!(M, g0),
        step = const offset_of!(Steps, entries.trap),
        sp = const offset_of!(Gobuf, sp),
        pc = const offset_of!(Gobuf, pc),
        bp = const offset_of!(Gobuf, bp),
        #[cfg(target_arch = "aarch64")]
        lr = const offset_of!(Gobuf, lr),
    )
}

/// Leaves the runtime, and returns the word that the goroutine was woken with.
///
/// # Safety
/// Only compiled code calls this.
#[unsafe(naked)]
pub unsafe extern "C" fn resumed() {
    naked_asm!(
        stub!(resumed),
        m = const offset_of!(G, m),
        param = const offset_of!(G, param),
        mode = const offset_of!(M, mode),
        user = const Mode::User as usize,
    )
}

/// Adds g0's stack pointer to the four arguments, and goes on to `steps.systemstack`.
///
/// # Safety
/// Only compiled code calls this.
#[unsafe(naked)]
pub unsafe extern "C" fn on_system_stack() {
    naked_asm!(
        stub!(on_system_stack),
        m = const offset_of!(G, m),
        g0_sp = const offset_of!(M, g0) + offset_of!(Gobuf, sp),
        steps = const offset_of!(M, steps),
        step = const offset_of!(Steps, entries.systemstack),
    )
}
