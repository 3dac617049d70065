//! Go's own way to preempt, for code that has opted in with `preemptible`: the signal handler makes
//! it look as if the goroutine had just called the scheduler.

#[cfg(target_arch = "x86_64")]
mod x86_64;

use support::sync::Relaxed;
use support::{G, Injection, M, Mode, Tenure};
#[cfg(target_arch = "x86_64")]
pub use x86_64::inject_call;

/// Whether `m` has been asked to give way, and is running code that allows an injected call.
pub fn wants_injection(m: &M) -> bool {
    let is_armed = |g: &G| g.injection.load(Relaxed) == Injection::Armed;
    m.tenure.load(Relaxed) == Tenure::Wanted
        && m.mode.load(Relaxed) == Mode::User
        && m.curg.load(Relaxed).is_some_and(is_armed)
}

/// In SIGURG's handler: calls [`inject_call`]. If that declines, say for want of stack, `g` gets the
/// ordinary preemption for the rest of its `preemptible`. Otherwise sysmon might ask for ever.
pub fn inject_or_disarm(g: &G, context: &mut libc::ucontext_t) {
    inject_call(g, context);
    // Relaxed: only the thread that runs `g` writes this.
    if g.injection.load(Relaxed) == Injection::Armed {
        g.injection.store(Injection::Off, Relaxed);
    }
}

/// Rust leaves no register free to resume through on aarch64, so no goroutine is ever armed there.
#[cfg(target_arch = "aarch64")]
pub fn inject_call(_g: &G, _context: &mut libc::ucontext_t) {}
