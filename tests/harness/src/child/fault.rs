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
    // A protection fault has no address. It comes from a wild pointer, or from an SSE move whose
    // operand is not 16-byte aligned, which only the instruction can tell apart.
    let protection_fault = info.si_code == libc::SI_KERNEL && pc < 1 << 47;
    // SAFETY: the processor fetched the instruction at `pc` before it refused to run it.
    let misaligned = protection_fault && is_aligned_move(unsafe { *(pc as *const [u8; 3]) });
    Fault {
        // SAFETY: each of `SIGNALS` fills in `si_addr`.
        address: unsafe { info.si_addr() } as usize,
        pc,
        sp: register(libc::REG_RSP),
        misaligned,
    }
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
    Fault {
        // SAFETY: each of `SIGNALS` fills in `si_addr`.
        address: unsafe { info.si_addr() } as usize,
        pc: context.uc_mcontext.pc as usize,
        sp,
        misaligned: !sp.is_multiple_of(16),
    }
}
