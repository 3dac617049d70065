//! Asking the kernel which sockets are ready.
//!
//! There is no poller thread either. An M that is out of work polls without waiting. Then one idle
//! M at most waits in the poller, with no P, until a socket is ready or the first timer is due.

use std::iter;
use std::mem::MaybeUninit;
use std::os::fd::AsFd;
use std::time::Duration;

use libc::{EPOLLERR, EPOLLHUP, EPOLLIN, EPOLLOUT, EPOLLRDHUP};
use support::GStatus::{Runnable, Waiting};
use support::os::epoll::{INTERRUPT, Token, has_any};
use support::poll::{Cause, Poller};
use support::sync::{Relaxed, SeqCst, fence};
use support::trace::Event;
use support::{GQueue, M, Nanos, Next, Sched, Source, Wakeup};

use crate::epoll::epoll_wait;
use crate::global::runqput;
use crate::idle::take_up;
use crate::polldesc::netpollunblock;
use crate::queue::{append, pop_front, push_back};
use crate::spinning::wakep;
use crate::status::casgstatus;
use crate::timers::{earliest_timer, tidy_timers};

/// sysmon polls if nobody else has for this long.
pub const BACKSTOP: Duration = Duration::from_millis(10);

/// The most events that one poll takes. The kernel keeps any others for the next.
pub const BATCH: usize = 128;

/// Takes one [`BATCH`] of events, waiting for at most `limit`. Every side on which a call would no
/// longer block gets the news, and no other. Returns the Gs that were parked there, now runnable.
///
/// An event whose token is [`INTERRUPT`] is about no socket. It is meant for the one M whose poll
/// may wait, and must end one such poll. Meanwhile, other Ms may be polling with a limit of zero.
pub fn ready_gs(poller: &Poller, limit: Option<Duration>) -> GQueue {
    // BEGIN EXERCISE 9.8 ready_gs
    const FAILED: i32 = EPOLLHUP | EPOLLERR;
    let mut ready = GQueue::default();
    let mut buffer = [MaybeUninit::uninit(); BATCH];
    for &event in epoll_wait(poller.as_fd(), &mut buffer, limit) {
        if Token(event.u64) == INTERRUPT {
            if limit != Some(Duration::ZERO) {
                poller.clear_interrupt();
            }
            continue;
        }
        poller.with_desc(event, |desc| {
            let read = (&desc.read, EPOLLIN | EPOLLRDHUP | FAILED);
            let write = (&desc.write, EPOLLOUT | FAILED);
            for (side, flags) in [read, write] {
                if has_any(event, flags)
                    && let Some(g) = netpollunblock(side, Cause::Io)
                {
                    casgstatus(g, Waiting, Runnable);
                    push_back(&mut ready, g);
                }
            }
        });
    }
    ready
    // END EXERCISE
}

/// Polls for at most `limit`, or without one if that is `None`. Returns the Gs whose sockets are
/// ready, now runnable.
pub fn netpoll(sched: &Sched, limit: Option<Duration>) -> GQueue {
    let poller = sched.netpoll.poller();
    if poller.is_closed() {
        return GQueue::default();
    }
    let ready = ready_gs(poller, limit);
    for g in iter::successors(ready.head, |g| g.schedlink.get()) {
        sched.record(Event::Ready { g: g.goid() });
    }
    sched.netpoll.lastpoll.store(sched.now(), Relaxed);
    if ready.len > 0 {
        sched.record(Event::Poll { count: ready.len });
    }
    ready
}

/// Whether a poll that does not wait could find anything that nobody else will.
#[inline]
pub fn worth_polling(sched: &Sched) -> bool {
    sched.netpoll.waiters.load(Relaxed) > 0 && sched.netpoll.blocked_until.load(Relaxed).is_none()
}

/// Queues all of `ready`, in order: on `m`'s ring if it has a P, and otherwise on the global
/// queue. None of them may be left waiting while a P idles, and no P is woken for nothing.
pub fn injectglist(m: &M, mut ready: GQueue) {
    // BEGIN EXERCISE 9.4 injectglist
    if ready.len == 0 {
        return;
    }
    match m.p.load(Relaxed) {
        Some(p) => {
            while let Some(g) = pop_front(&mut ready) {
                runqput(p, g);
            }
        }
        None => append(&mut m.sched.lock().runq, ready),
    }
    wakep(m.sched);
    // END EXERCISE
}

/// Finds a G for `m`, which holds a P, in [`Source::Netpoll`]. It never waits, and makes no system
/// call that is not [`worth_polling`]. Any other G that it hears of is the scheduler's to run too.
pub fn poll_now(m: &M) -> Option<Next> {
    // BEGIN EXERCISE 9.4 poll_now
    if !worth_polling(m.sched) {
        return None;
    }
    let mut ready = netpoll(m.sched, Some(Duration::ZERO));
    let first = pop_front(&mut ready)?;
    injectglist(m, ready);
    Some(Next::new(first, Source::Netpoll))
    // END EXERCISE
}

/// Tries to become the one M that waits in the poller. Returns when that wait must end, which is
/// the [`earliest_timer`], and leaves the same in `blocked_until`. Returns `None` if there are no
/// timers and no `waiters`, or if another M has the job.
///
/// Meanwhile other Ms may be claiming too. Any P may gain or lose a timer, and whoever adds one
/// acts at once on what [`nudge_for`] says. No timer may be slept through.
pub fn claim_poller(sched: &Sched) -> Option<Nanos> {
    // BEGIN EXERCISE 9.5 claim_poller
    let netpoll = &sched.netpoll;
    if netpoll.waiters.load(Relaxed) == 0 && earliest_timer(sched) == Nanos::NEVER {
        return None;
    }
    let job = &netpoll.blocked_until;
    let claim = job.compare_exchange(None, Some(Nanos::NEVER), Relaxed, Relaxed);
    if claim.is_err() {
        return None;
    }
    // Pairs with the fence in `nudge_for`: we see the timer, or it sees us.
    fence(SeqCst);
    let until = earliest_timer(sched);
    job.swap(Some(until), Relaxed);
    Some(until)
    // END EXERCISE
}

/// How to make sure that somebody wakes for a new timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nudge {
    /// The M in the poller will wake in time: when the timer is due, or before.
    Nobody,
    /// It would oversleep, so interrupt it.
    Poller,
    /// No M is in the poller, so have one look for work, and end up there.
    IdleP,
}

/// Whom to nudge for a timer, due at `when`, that this thread has just pushed. Meanwhile an M may
/// be anywhere in [`claim_poller`]. A needless nudge during that race is harmless.
pub fn nudge_for(sched: &Sched, when: Nanos) -> Nudge {
    // BEGIN EXERCISE 9.5 nudge_for
    // Pairs with the fence in `claim_poller`.
    fence(SeqCst);
    match sched.netpoll.blocked_until.load(Relaxed) {
        Some(until) if until <= when => Nudge::Nobody,
        Some(_) => Nudge::Poller,
        None => Nudge::IdleP,
    }
    // END EXERCISE
}

/// Makes sure that some M will be awake at `when`.
pub fn wake_net_poller(sched: &Sched, when: Nanos) {
    match nudge_for(sched, when) {
        Nudge::Nobody => {}
        Nudge::Poller => sched.netpoll.poller().interrupt(),
        Nudge::IdleP => wakep(sched),
    }
}

/// For an M with no P: waits in the poller, if that job is free and there is anything to wait for.
/// Afterwards it holds a P, if one was idle.
pub fn wait_in_poller(m: &M) {
    let sched = m.sched;
    // With every P idle there is time to spare, and nobody is pushing timers.
    if sched.npidle() == sched.gomaxprocs() {
        sched.allp().for_each(tidy_timers);
    }
    let Some(until) = claim_poller(sched) else {
        return;
    };
    sched.record(Event::PollBlock);
    let limit = (until != Nanos::NEVER).then(|| until.since(sched.now()));
    let ready = netpoll(sched, limit);
    // The lock below publishes this to any M that goes idle after we have looked for a P.
    sched.netpoll.blocked_until.swap(None, Relaxed);
    let idle = sched.lock().pidleget();
    if let Some(p) = idle {
        // As a spinner, so that if it finds work it wakes another M to take over the poller.
        sched.nmspinning.fetch_add(1, Relaxed);
        take_up(m, Wakeup { p, spinning: true });
    }
    injectglist(m, ready);
}

/// On sysmon: polls if nobody has for [`BACKSTOP`], because every P always has other work.
pub fn backstop(sysmon: &M, now: Nanos) {
    let sched = sysmon.sched;
    if worth_polling(sched) && now.since(sched.netpoll.lastpoll.load(Relaxed)) >= BACKSTOP {
        injectglist(sysmon, netpoll(sched, Some(Duration::ZERO)));
    }
}
