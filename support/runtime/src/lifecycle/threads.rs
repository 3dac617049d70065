//! Making a runtime's threads, and ending them.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io, mem, ptr};

use super::runtime;
use crate::sync::{Note, Relaxed, SpinLock, Word};
use crate::trace::Event;
use crate::{Goid, M, MId, Mode, Sched, Tenure, getm, os};

/// Why a runtime cannot go on.
#[derive(Debug)]
pub enum Fatal {
    /// Every goroutine waits, and nothing is left that could wake one.
    Deadlock,
    /// It needs more threads than this.
    ThreadLimit(usize),
    /// The kernel refused it a thread.
    NoThread(io::Error),
    /// The kernel refused it a stack.
    NoStack(io::Error),
    /// The kernel refused it a poller.
    NoPoller(io::Error),
    /// A growable stack needs more bytes than the limit.
    StackOverflow(Goid, usize),
}

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Deadlock => write!(f, "all goroutines are asleep - deadlock!"),
            Self::ThreadLimit(limit) => write!(
                f,
                "thread exhaustion: the program exceeds the {limit}-thread limit (max_threads)"
            ),
            Self::NoThread(error) => write!(
                f,
                "cannot create a thread: {error}. Check the limits `ulimit -u`, `ulimit -v` and \
                 the cgroup's pids.max"
            ),
            Self::NoStack(error) => write!(
                f,
                "cannot map a goroutine's stack: {error}. Before Linux 6.13 each stack takes two \
                 mappings, of the limit vm.max_map_count. Also check `ulimit -v`"
            ),
            Self::NoPoller(error) => write!(
                f,
                "cannot create the network poller: {error}. Check the limit on descriptors, \
                 `ulimit -n`"
            ),
            Self::StackOverflow(Goid(goid), limit) => write!(
                f,
                "stack overflow: goroutine {goid}'s stack exceeds the {limit}-byte limit"
            ),
        }
    }
}

pub(crate) enum Ending {
    Finished,
    Panicked(Box<dyn Any + Send>),
    Fatal(Fatal),
}

#[derive(Default)]
pub(crate) struct Threads {
    roster: Mutex<Roster>,
    one_left: Condvar,
    ending: Note<Ending>,
    deferred: SpinLock<Vec<Body>>,
}

/// What a new M is to run.
type Body = Box<dyn FnOnce(&M) + Send>;

#[derive(Default)]
struct Roster {
    /// Indexed by [`MId`].
    entries: Vec<Entry>,
    /// Ms whose thread has ended. Their records are used again.
    ended: Vec<&'static M>,
}

struct Entry {
    m: &'static M,
    alive: bool,
    thread: Option<JoinHandle<()>>,
}

impl Roster {
    fn alive(&self) -> impl DoubleEndedIterator<Item = &'static M> {
        (self.entries.iter()).filter_map(|entry| entry.alive.then_some(entry.m))
    }

    fn count(&self) -> usize {
        self.entries.len() - self.ended.len()
    }

    fn enrol(&mut self, sched: &Sched) -> &'static M {
        if let Some(m) = self.ended.pop() {
            self.entries[m.id.0].alive = true;
            return m;
        }
        let m = Box::leak(Box::new(M::new(MId(self.entries.len()), sched.handle())));
        self.entries.push(Entry {
            m,
            alive: true,
            thread: None,
        });
        m
    }
}

impl Drop for Roster {
    fn drop(&mut self) {
        for entry in self.entries.drain(..) {
            // SAFETY: `enrol` leaked this box, and the runtime's last thread has left.
            drop(unsafe { Box::from_raw(ptr::from_ref(entry.m).cast_mut()) });
        }
    }
}

impl Sched {
    /// Starts a thread that runs `body` as a new M, which has no P.
    ///
    /// If there can be no such thread, the program ends with a message that names the limit.
    pub fn newm(&self, body: impl FnOnce(&M) + Send + 'static) {
        // A new thread inherits its creator's signal mask, affinity and more, any of which a locked
        // goroutine may have changed. Go keeps a template thread for this. Here sysmon serves.
        let is_unfit = |m: &M| m.locks.load(Relaxed) > 0 || m.retiring.get();
        if self.calling_m().is_some_and(is_unfit) {
            self.threads.deferred.lock().push(Box::new(body));
            self.sysmon_note.send(());
        } else {
            self.spawn_m(body);
        }
    }

    /// On sysmon: starts the Ms that other threads asked for but were not fit to start.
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
            (roster.count() < self.config.max_threads).then(|| roster.enrol(self))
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
                self.strike_off(m);
            }
        }
    }

    /// The calling thread's M, unless it is another runtime's, whose goroutine is running this one.
    pub(crate) fn calling_m(&self) -> Option<&'static M> {
        getm().filter(|m| m.runtime == self.id)
    }

    /// An M with no thread and no P. Checks drive it by hand.
    pub fn allocm(&self) -> &'static M {
        self.roster().enrol(self)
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

    /// Ends the program, as the main goroutine's return does.
    pub fn finish(&self) {
        self.exit(Ending::Finished);
    }

    /// Ends the program with an error. The caller carries on until it sees that.
    pub fn fail(&self, fatal: Fatal) {
        self.exit(Ending::Fatal(fatal));
    }

    /// Tells every thread to leave. The first ending is the one that counts.
    pub(crate) fn exit(&self, ending: Ending) {
        let roster = self.roster();
        // Relaxed: the roster's lock orders the callers.
        if self.exiting.swap(true, Relaxed) {
            return;
        }
        if self.config.owns_process {
            self.save_trace();
            runtime::exit_process(&ending);
        }
        for m in roster.alive() {
            // Relaxed: an M that sees `Over` reads nothing else on the strength of it.
            if m.tenure.swap(Tenure::Over, Relaxed) == Tenure::Queued {
                m.tenure_changed();
            }
            m.note.close();
        }
        self.sysmon_note.close();
        self.netpoll.interrupt_for_good();
        self.threads.ending.send(ending);
    }

    pub(crate) fn become_m(&self, body: impl FnOnce(&M)) {
        self.run_thread(self.allocm(), body);
    }

    fn run_thread(&self, m: &'static M, body: impl FnOnce(&M)) {
        let binding = m.thread.bind();
        // SAFETY: the caller keeps the runtime alive, and so `m`, until we return.
        unsafe { os::tls::set(Some(m).into_word()) };
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| body(m))) {
            self.exit(Ending::Panicked(payload));
        }
        // SAFETY: 0 says that this thread is no M.
        unsafe { os::tls::set(0) };
        drop(binding);
        m.retiring.set(false);
        self.strike_off(m);
    }

    fn strike_off(&self, m: &'static M) {
        let mut roster = self.roster();
        roster.entries[m.id.0].alive = false;
        roster.ended.push(m);
        self.threads.one_left.notify_one();
    }

    pub(crate) fn wait_for_ending(&self) -> Ending {
        (self.threads.ending.wait()).expect("this note is never closed")
    }

    /// Waits for the threads that are about to leave. One that is in a goroutine's own code may
    /// never do so: it is let go, and the last thread out frees the runtime.
    pub(crate) fn join_threads(&self) {
        /// Time for a goroutine that has done its work to reach its closing brace.
        const GRACE: Duration = Duration::from_millis(10);
        let mut roster = self.roster();
        loop {
            let waited = (self.threads.one_left)
                .wait_timeout_while(roster, GRACE, |roster| roster.count() > 0);
            (roster, _) = waited.expect(NEVER_POISONED);
            if roster
                .alive()
                .all(|m| m.mode.load(Relaxed) != Mode::Runtime)
            {
                break;
            }
        }
        let ended = roster.entries.iter_mut().filter(|entry| !entry.alive);
        let threads: Vec<_> = ended
            .filter_map(|entry| mem::take(&mut entry.thread))
            .collect();
        drop(roster);
        for thread in threads {
            thread.join().expect("an M catches its own panics");
        }
    }

    fn roster(&self) -> MutexGuard<'_, Roster> {
        self.threads.roster.lock().expect(NEVER_POISONED)
    }
}

const NEVER_POISONED: &str = "nothing panics while holding the roster";
