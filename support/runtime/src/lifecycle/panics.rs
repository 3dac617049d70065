//! Counting the panics that are under way, so that main's return cannot hide one.
//!
//! Go counts them too, in `runningPanicDefers`. Rust tells only the thread itself that it is
//! unwinding. So each M looks for itself, at three moments: in the panic hook, in every call of the
//! API (which covers `resume_unwind`, and a hook that was replaced), and when main asks by signal.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{mem, thread};

use super::shutdown::Ending;
use crate::{Fatal, InRuntime, M, Sched, getm};

/// How long main waits for other goroutines to finish unwinding.
const LONGEST_UNWINDING: Duration = Duration::from_secs(5);

/// All of these are `Relaxed`. If a destructor is what let main return, whatever carried its news
/// to main has also published the count, which was raised before.
#[derive(Default)]
pub(crate) struct Panics {
    /// The Ms whose `is_unwinding` is set, and the [`Caught`] panics.
    count: AtomicUsize,
    /// From then on no new panic is counted, so that the count can only fall.
    main_has_returned: AtomicBool,
}

/// Runs before the program's own hook, which then prints the message as usual.
pub(super) fn install_hook() {
    static INSTALLED: Once = Once::new();
    // std refuses to change the hook from a thread that is panicking. A later run will do it.
    if !thread::panicking() {
        INSTALLED.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if let Some(m) = getm() {
                    m.look_for_panic();
                }
                earlier(panic);
            }));
        });
    }
}

impl M {
    /// On this M's own thread: counts a panic that has begun, or uncounts one that was caught.
    /// Safe in a signal handler.
    #[inline]
    pub(crate) fn look_for_panic(&self) {
        if self.is_unwinding.load(Relaxed) || thread::panicking() {
            self.recount_panic();
        }
    }

    #[cold]
    fn recount_panic(&self) {
        let main_has_returned = self.sched.panics.main_has_returned.load(Relaxed);
        if !(thread::panicking() && main_has_returned) {
            self.set_unwinding(thread::panicking());
        }
    }

    fn set_unwinding(&self, is_unwinding: bool) {
        let count = &self.sched.panics.count;
        // A swap, because the signal handler may interrupt this and do the same.
        match (self.is_unwinding.swap(is_unwinding, Relaxed), is_unwinding) {
            (false, true) => _ = count.fetch_add(1, Relaxed),
            (true, false) => _ = count.fetch_sub(1, Relaxed),
            _ => {}
        }
    }
}

/// A panic that the runtime has caught, and must still deal with. It stays counted until then.
pub(crate) struct Caught {
    payload: Box<dyn Any + Send>,
    /// The runtime that counts it, unless it began after main had returned.
    counted_by: Option<&'static Sched>,
}

/// `catch_unwind`, for a goroutine's code, with no moment at which the panic is uncounted.
#[inline]
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Caught> {
    let mut counted_by = None;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let while_unwinding = scopeguard::guard((), |()| counted_by = count_once_more());
        let result = work();
        mem::forget(while_unwinding);
        result
    }));
    outcome.map_err(|payload| Caught {
        payload,
        counted_by,
    })
}

/// The M's own count will be taken back as soon as the thread has stopped unwinding.
#[cold]
fn count_once_more() -> Option<&'static Sched> {
    let m = getm()?;
    m.look_for_panic();
    m.is_unwinding.load(Relaxed).then(|| {
        m.sched.panics.count.fetch_add(1, Relaxed);
        m.sched
    })
}

impl Caught {
    /// Ends the program with this panic.
    pub(crate) fn end_program(self, rt: &mut InRuntime) {
        rt.end_program(Ending::Panicked(self.payload));
    }

    /// Carries on unwinding, on whichever thread the goroutine has moved to.
    #[cold]
    pub(crate) fn resume(self) -> ! {
        let _while_unwinding = scopeguard::guard((), |()| {
            if let (Some(sched), Some(m)) = (self.counted_by, getm()) {
                m.set_unwinding(true);
                sched.panics.count.fetch_sub(1, Relaxed);
            }
        });
        panic::resume_unwind(self.payload)
    }
}

impl InRuntime {
    /// On the main goroutine: yields until no panic is counted. One that nobody catches is never
    /// uncounted, and ends the program meanwhile.
    pub(super) fn wait_for_panics(&mut self) -> Result<(), Fatal> {
        let sched = self.m().sched;
        sched.panics.main_has_returned.store(true, Relaxed);
        let give_up_at = sched.now() + LONGEST_UNWINDING;
        while sched.panics.count.load(Relaxed) > 0 && !sched.is_exiting() {
            if sched.now() >= give_up_at {
                return Err(Fatal::StillUnwinding(LONGEST_UNWINDING));
            }
            // A goroutine that caught its panic may never call the API again, so we must ask.
            let unwinding = sched.allm().into_iter();
            (unwinding.filter(|m| m.is_unwinding.load(Relaxed))).for_each(|m| m.thread.interrupt());
            thread::sleep(Duration::from_micros(100));
            (self.m().steps.gosched)(self);
        }
        Ok(())
    }
}
