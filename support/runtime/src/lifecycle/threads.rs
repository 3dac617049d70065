//! Making a runtime's threads, and keeping the list of them. Go's is `allm`.

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};

use super::shutdown::Ending;
use crate::core::owned::Owned;
use crate::sync::{Relaxed, SpinLock, Word};
use crate::trace::Event;
use crate::{Fatal, M, MId, Sched, getm, os};

#[derive(Default)]
pub(crate) struct Threads {
    roster: Mutex<Roster>,
    /// Notified whenever an M leaves the roster.
    pub(super) one_has_left: Condvar,
    deferred: SpinLock<Vec<Body>>,
}

/// What a new M is to run.
type Body = Box<dyn FnOnce(&M) + Send>;

/// Every M that the runtime has had.
#[derive(Default)]
pub(super) struct Roster {
    /// Indexed by [`MId`].
    entries: Vec<Entry>,
    /// Ms that have left. Their records are used again.
    unused: Vec<MId>,
}

struct Entry {
    m: Owned<M>,
    state: ThreadState,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ThreadState {
    Alive,
    /// It has ended, or is just about to.
    Ended,
    /// It has left the runtime, and will never end.
    AsleepForGood,
}

impl Roster {
    pub(super) fn alive(&self) -> impl Iterator<Item = &'static M> {
        let alive = (self.entries.iter()).filter(|entry| entry.state == ThreadState::Alive);
        alive.map(|entry| entry.m.get())
    }

    pub(super) fn count(&self) -> usize {
        self.entries.len() - self.unused.len()
    }

    /// The threads that can be joined without a wait.
    pub(super) fn take_ended(&mut self) -> Vec<JoinHandle<()>> {
        let ended = (self.entries.iter_mut()).filter(|entry| entry.state == ThreadState::Ended);
        ended.filter_map(|entry| entry.thread.take()).collect()
    }

    fn add(&mut self, sched: &Sched) -> &'static M {
        let id = self.unused.pop().unwrap_or_else(|| {
            let id = MId(self.entries.len());
            self.entries.push(Entry {
                m: Owned::new(Box::new(M::new(id, sched.handle()))),
                state: ThreadState::Alive,
                thread: None,
            });
            id
        });
        self.entries[id.0].state = ThreadState::Alive;
        self.entries[id.0].m.get()
    }
}

impl Sched {
    /// Starts a thread that runs `body` as a new M, which has no P.
    ///
    /// If there can be no such thread, the program ends with a message that names the limit.
    pub fn newm(&self, body: impl FnOnce(&M) + Send + 'static) {
        // A new thread inherits its creator's signal mask, affinity and more, any of which a locked
        // goroutine may have changed. Go keeps a template thread for this. Here sysmon serves.
        let may_be_altered = |m: &M| m.locks.load(Relaxed) > 0 || m.retiring.get();
        if self.calling_m().is_some_and(may_be_altered) {
            self.threads.deferred.lock().push(Box::new(body));
            self.sysmon_note.send(());
        } else {
            self.spawn_m(body);
        }
    }

    /// On sysmon: starts the Ms that locked threads have asked for.
    pub fn start_deferred_ms(&self) {
        let deferred = mem::take(&mut *self.threads.deferred.lock());
        deferred.into_iter().for_each(|body| self.spawn_m(body));
    }

    fn spawn_m(&self, body: impl FnOnce(&M) + Send + 'static) {
        let m = {
            let mut roster = self.roster();
            // Under the lock, so that `exit` either sees the new M or is seen here.
            if self.is_exiting() {
                return;
            }
            (roster.count() < self.config.max_threads).then(|| roster.add(self))
        };
        let Some(m) = m else {
            return self.fail(Fatal::ThreadLimit(self.config.max_threads));
        };
        self.record(Event::NewThread { m: m.id });
        let sched = self.this.upgrade().expect("a running runtime is alive");
        let builder = thread::Builder::new().name(format!("gmp-m{}", m.id.0));
        match builder.spawn(move || sched.run_thread(m, body)) {
            // An earlier thread of the same M has left the roster, and is detached by this.
            Ok(thread) => self.roster().entries[m.id.0].thread = Some(thread),
            Err(error) => {
                self.fail(Fatal::NoThread(error));
                self.remove_m(m, ThreadState::Ended);
            }
        }
    }

    /// The calling thread's M, unless it is another runtime's, whose goroutine is running this one.
    pub(crate) fn calling_m(&self) -> Option<&'static M> {
        getm().filter(|m| m.runtime == self.id)
    }

    /// An M with no thread and no P. Checks drive it by hand.
    pub fn allocm(&self) -> &'static M {
        self.roster().add(self)
    }

    /// Every M, oldest first.
    pub fn allm(&self) -> Vec<&'static M> {
        self.roster().alive().collect()
    }

    /// Whether any M has a goroutine on it, with a P or without.
    pub fn any_m_has_a_goroutine(&self) -> bool {
        (self.roster().alive()).any(|m| m.curg.load(Relaxed).is_some())
    }

    /// How many Ms there are.
    pub fn mcount(&self) -> usize {
        self.roster().count()
    }

    /// Makes the calling thread `m` for as long as `body` runs.
    pub(super) fn run_thread(&self, m: &'static M, body: impl FnOnce(&M)) {
        let signal_stack = m.thread.bind();
        // SAFETY: `m` lives until this thread has been through `leave`, which clears the variable.
        unsafe { os::tls::set(Some(m).into_word()) };
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| body(m))) {
            self.exit(Ending::Panicked(payload));
        }
        self.leave(m, ThreadState::Ended);
        drop(signal_stack);
    }

    /// Undoes the start of `run_thread`. After this, another thread may become `m`.
    pub(super) fn leave(&self, m: &M, state: ThreadState) {
        // SAFETY: 0 says that this thread is no M.
        unsafe { os::tls::set(0) };
        m.thread.unbind();
        m.retiring.set(false);
        self.remove_m(m, state);
    }

    fn remove_m(&self, m: &M, state: ThreadState) {
        let mut roster = self.roster();
        roster.entries[m.id.0].state = state;
        roster.unused.push(m.id);
        self.threads.one_has_left.notify_one();
    }

    pub(super) fn roster(&self) -> MutexGuard<'_, Roster> {
        self.threads.roster.lock().expect(NEVER_POISONED)
    }
}

pub(super) const NEVER_POISONED: &str = "nothing panics while holding the roster";
