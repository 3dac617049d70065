//! Recording the registers at a crash, so that the supervisor can name its likely cause.

use std::ffi::{c_int, c_void};
use std::io::{Cursor, Write};
use std::sync::OnceLock;
use std::{mem, ptr};

use crate::message::{Fault, Message};

const SIGNALS: [c_int; 3] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL];

/// The handlers that ours replaced, in the order of [`SIGNALS`].
static REPLACED: OnceLock<[libc::sigaction; 3]> = OnceLock::new();

/// Installs the handler, and turns off core files: crashes are routine here.
pub fn report_faults() {
    // SAFETY: all zeroes is a valid `sigaction` and `rlimit`, and the pointers are to live locals.
    REPLACED.get_or_init(|| unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed());
        let mut ours: libc::sigaction = mem::zeroed();
        ours.sa_sigaction = on_fault as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        SIGNALS.map(|signal| {
            let mut replaced = mem::zeroed();
            libc::sigaction(signal, &ours, &mut replaced);
            replaced
        })
    });
}

/// Reports, then steps aside: on return the instruction faults again, into the earlier handler.
extern "C" fn on_fault(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes an `SA_SIGINFO` handler these two structures.
    let fault = unsafe { read_fault(&*info, &*context.cast()) };
    // A signal handler must not allocate.
    let mut line = Cursor::new([0; 160]);
    if serde_json::to_writer(&mut line, &Message::Fault(fault)).is_ok()
        && line.write_all(b"\n").is_ok()
        && let Some(mut socket) = super::SUPERVISOR.get()
    {
        let _ = socket.write_all(&line.get_ref()[..line.position() as usize]);
    }
    let replaced = SIGNALS.iter().zip(REPLACED.get().into_iter().flatten());
    for (_, handler) in replaced.filter(|&(&other, _)| other == signal) {
        // SAFETY: `handler` is what `sigaction` itself returned for this signal.
        unsafe { libc::sigaction(signal, handler, ptr::null_mut()) };
    }
}

#[cfg(target_arch = "x86_64")]
fn read_fault(info: &libc::siginfo_t, context: &libc::ucontext_t) -> Fault {
    let register = |name: c_int| context.uc_mcontext.gregs[name as usize] as usize;
    let pc = register(libc::REG_RIP);
    // SAFETY: each of `SIGNALS` fills in `si_addr`.
    let address = unsafe { info.si_addr() } as usize;
    // A protection fault has no address. It comes from a wild pointer, a wild jump, or an SSE move
    // whose operand is not 16-byte aligned, which only the instruction can tell apart.
    let is_wild_pc = pc >= 1 << 47;
    let protection_fault = info.si_code == libc::SI_KERNEL && !is_wild_pc;
    // SAFETY: the processor fetched the instruction at `pc` before it refused to run it.
    let refused = protection_fault.then(|| unsafe { *(pc as *const [u8; 3]) });
    Fault {
        address,
        pc,
        sp: register(libc::REG_RSP),
        misaligned: refused.is_some_and(is_aligned_move),
        bad_jump: address == pc || is_wild_pc || refused.is_some_and(is_jump),
    }
}

/// Whether these are the first bytes of `ret`, or of a `jmp` to the address in a register.
#[cfg(target_arch = "x86_64")]
fn is_jump(code: [u8; 3]) -> bool {
    matches!(
        code,
        [0xc3, _, _] | [0xff, 0xe0..=0xe7, _] | [0x41, 0xff, 0xe0..=0xe7]
    )
}

/// Whether these are the first bytes of `movaps`, `movapd` or `movdqa`.
#[cfg(target_arch = "x86_64")]
fn is_aligned_move(code: [u8; 3]) -> bool {
    matches!(
        code,
        [0x0f, 0x28 | 0x29, _]
            | [0x40..=0x4f | 0x66, 0x0f, 0x28 | 0x29]
            | [0x66, 0x0f, 0x6f | 0x7f]
    )
}

#[cfg(target_arch = "aarch64")]
fn read_fault(info: &libc::siginfo_t, context: &libc::ucontext_t) -> Fault {
    let sp = context.uc_mcontext.sp as usize;
    let pc = context.uc_mcontext.pc as usize;
    // SAFETY: each of `SIGNALS` fills in `si_addr`.
    let address = unsafe { info.si_addr() } as usize;
    Fault {
        address,
        pc,
        sp,
        misaligned: !sp.is_multiple_of(16),
        bad_jump: address == pc,
    }
}
