//! The kernel's side of an M: its signal stack, how long it has run, and how to interrupt it.

use std::cell::Cell;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::time::Duration;

use super::{Nanos, Stack, check, clock};
use crate::sync::SpinLock;

/// Room for a signal frame, which is 12 KiB with AMX, and for a handler built without optimisation.
const SIGNAL_STACK_SIZE: usize = 64 << 10;

/// The kernel's number for the calling thread. glibc has no function for this before 2.30.
pub fn gettid() -> libc::pid_t {
    // SAFETY: the call has no arguments, and cannot fail.
    unsafe { libc::syscall(libc::SYS_gettid) as libc::pid_t }
}

/// An M's thread. Each method does nothing, or says no, while the M has none.
#[derive(Default)]
pub struct OsThread {
    /// Locked while it is used, so that the thread cannot end and its ids go to another.
    live: SpinLock<Option<Live>>,
    gsignal: Cell<Option<Stack>>,
}

struct Live {
    tid: libc::pid_t,
    cpu_clock: libc::clockid_t,
    timer: Option<libc::timer_t>,
}

/// The two stacks that belong to an M, and not to any goroutine.
#[derive(Clone, Copy, Debug)]
pub struct OwnStacks {
    /// The stack that the thread was born with, where the scheduler runs.
    pub g0: Stack,
    /// Where signal handlers run.
    pub gsignal: Stack,
}

impl OsThread {
    /// Makes the calling thread this one, and gives it a signal stack. Go's `minit`.
    pub(crate) fn bind(&self) -> SignalStack {
        let mut memory = Box::new_uninit_slice(SIGNAL_STACK_SIZE);
        let start = memory.as_mut_ptr().addr();
        self.gsignal
            .set(Some(Stack::new(start..start + SIGNAL_STACK_SIZE)));
        let ours = libc::stack_t {
            ss_sp: memory.as_mut_ptr().cast(),
            ss_flags: 0,
            ss_size: SIGNAL_STACK_SIZE,
        };
        let (mut previous, mut cpu_clock) = (ours, 0);
        // SAFETY: the result owns the memory, and removes the signal stack before freeing it.
        unsafe {
            check(libc::sigaltstack(&ours, &mut previous)).expect("the signal stack is valid");
            libc::pthread_getcpuclockid(libc::pthread_self(), &mut cpu_clock);
        }
        super::signal::unblock_ours();
        *self.live.lock() = Some(Live {
            tid: gettid(),
            cpu_clock,
            timer: None,
        });
        SignalStack {
            previous,
            _memory: memory,
        }
    }

    /// Undoes [`bind`](OsThread::bind), but for the signal stack.
    pub(crate) fn unbind(&self) {
        let live = self.live.lock().take();
        if let Some(timer) = live.and_then(|live| live.timer) {
            // SAFETY: nobody else has the timer now.
            unsafe { libc::timer_delete(timer) };
        }
    }

    /// Its own two stacks. Only the thread itself may ask.
    pub fn stacks(&self) -> OwnStacks {
        let (mut start, mut size) = (ptr::null_mut(), 0);
        let mut attributes = MaybeUninit::uninit();
        // SAFETY: the attributes are read and destroyed only once they have been filled in.
        unsafe {
            let error = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
            assert_eq!(error, 0, "cannot find this thread's stack");
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut size);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
        OwnStacks {
            g0: Stack::new(start.addr()..start.addr() + size),
            gsignal: self.gsignal.get().expect("this M has no thread"),
        }
    }

    /// The kernel's number for it.
    pub fn tid(&self) -> Option<libc::pid_t> {
        self.live.lock().as_ref().map(|live| live.tid)
    }

    /// How long it has run on a core. This stands still while it is blocked.
    pub fn cpu_time(&self) -> Option<Nanos> {
        clock::read(self.live.lock().as_ref()?.cpu_clock)
    }

    /// Sends it SIGURG now. If it is in a system call, that may fail with EINTR.
    pub fn interrupt(&self) {
        if let Some(live) = &*self.live.lock() {
            // SAFETY: the call takes no pointers, and the lock keeps the thread alive.
            unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), live.tid, libc::SIGURG) };
        }
    }

    /// Sends it SIGURG at the kernel's next tick that finds it computing.
    ///
    /// This is a timer on the thread's own CPU clock. A kernel built with
    /// `CONFIG_POSIX_CPU_TIMERS_TASK_WORK` fires it on the way back to user mode, where there is
    /// no system call to interrupt.
    pub fn interrupt_when_computing(&self) {
        let mut live = self.live.lock();
        let Some(live) = live.as_mut() else { return };
        live.timer = live.timer.or_else(|| live.create_timer());
        // Without a timer the thread is not frozen, which costs fairness but not correctness.
        let Some(timer) = live.timer else { return };
        let once = libc::itimerspec {
            it_interval: clock::timespec(Duration::ZERO),
            // Long enough not to be due already, which would send the signal at once.
            it_value: clock::timespec(Duration::from_micros(50)),
        };
        // SAFETY: the timer exists until the thread ends, which the lock prevents.
        unsafe { libc::timer_settime(timer, 0, &once, ptr::null_mut()) };
    }
}

impl Live {
    fn create_timer(&self) -> Option<libc::timer_t> {
        // SAFETY: all zeros is a valid `sigevent`, and both pointers are to locals.
        unsafe {
            let mut event: libc::sigevent = mem::zeroed();
            event.sigev_notify = libc::SIGEV_THREAD_ID;
            event.sigev_signo = libc::SIGURG;
            event.sigev_notify_thread_id = self.tid;
            let mut timer = ptr::null_mut();
            check(libc::timer_create(self.cpu_clock, &mut event, &mut timer)).ok()?;
            Some(timer)
        }
    }
}

/// The calling thread's signal stack, until this is dropped.
pub(crate) struct SignalStack {
    previous: libc::stack_t,
    _memory: Box<[MaybeUninit<u8>]>,
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: `previous` is what the thread had before.
        unsafe { libc::sigaltstack(&self.previous, ptr::null_mut()) };
    }
}
