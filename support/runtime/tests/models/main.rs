//! Loom models of the API's waiting and waking. `just ci loom_api` runs them.
//!
//! Loom cannot follow a switch of stacks, so each goroutine here has an M and a loom thread to
//! itself. Parking puts that thread to sleep. So a lost wakeup shows as a deadlock, and a second
//! wakeup as a panic. Everything above those two steps is the code that ships.

#![cfg(loom)]

mod chan;
mod locks;
mod time;

use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::rc::Rc;
use std::sync::Once;
use std::{panic, process};

use loom::thread::{self, JoinHandle};
use support::sync::{Relaxed, Word, witness};
use support::timer::TimerEntry;
use support::{Commit, Config, Entries, G, InRuntime, M, Mode, Nanos, Sched, Steps, Wakeup};

/// How often a thread may be interrupted in one execution.
const PREEMPTIONS: usize = 2;

static STEPS: Steps = Steps {
    entries: Entries {
        gopark,
        goready,
        addtimer: |_, entry| HEAP.with_borrow_mut(|heap| heap.push(entry)),
        ..Entries::NONE
    },
    ..Steps::NONE
};

// Loom runs a model's threads on one real thread, so they share these.
std::thread_local! {
    static HEAP: RefCell<Vec<TimerEntry>> = const { RefCell::new(Vec::new()) };
    static NOW: Cell<Nanos> = const { Cell::new(Nanos(0)) };
}

fn gopark(rt: &mut InRuntime, commit: Commit) {
    if commit.run(rt.m(), rt.g()) {
        rt.m().sleep();
    }
}

fn goready(waker: &M, g: &'static G) {
    let owner = g.lockedm.load(Relaxed).expect("each G has an M");
    let (p, spinning) = (waker.sched.p(0), false);
    owner.wake(Wakeup { p, spinning });
}

/// Starts goroutines for a model.
struct World<'a>(&'a Sched);

impl World<'_> {
    fn go<T: 'static>(&self, work: impl FnOnce() -> T + 'static) -> Goroutine<T> {
        let m = self.new_goroutine();
        Goroutine(thread::spawn(move || {
            act_as(m);
            work()
        }))
    }

    /// As `go`, for work that needs its own handle to `shared`.
    fn go_with<S: Clone + 'static, T: 'static>(
        &self,
        shared: &S,
        work: fn(S) -> T,
    ) -> Goroutine<T> {
        let shared = shared.clone();
        self.go(move || work(shared))
    }

    /// An M that is running a goroutine's own code.
    fn new_goroutine(&self) -> &'static M {
        let (m, g) = (self.0.allocm(), self.0.p(0).malg());
        g.lockedm.store(Some(m), Relaxed);
        m.curg.store(Some(g), Relaxed);
        m.mode.store(Mode::User, Relaxed);
        m
    }
}

fn act_as(m: &'static M) {
    // SAFETY: each M is given to one thread.
    unsafe { witness::set_thread_word(Some(m).into_word()) };
}

#[must_use = "a model must join its goroutines"]
struct Goroutine<T>(JoinHandle<T>);

impl<T> Goroutine<T> {
    fn join(self) -> T {
        self.0.join().expect("a model stops at its first panic")
    }
}

/// Runs `main` as a goroutine, under every interleaving with the goroutines that it starts.
fn model(main: fn(&World)) {
    // Unwinding from a broken queue, through loom's locks, may never end. So stop at once.
    // Only once: loom wraps the hook, to hide the panic with which each of its threads ends.
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|panic| {
            let model = std::thread::current();
            // Not `eprintln!`, which the test runner would hold back.
            _ = writeln!(io::stderr(), "{:?} {panic}", model.name().unwrap_or("?"));
            process::exit(101);
        }))
    });
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(PREEMPTIONS);
    builder.check(move || {
        support::sync::prepare_fences();
        witness::clear();
        NOW.set(Nanos(0));
        // Two Ps, so that channels take their locks.
        let mut config = Config::with_procs(2);
        config.clock = || NOW.get();
        // SAFETY: `main` joins every goroutine, and keeps none of the records.
        let sched = unsafe { Sched::new(&STEPS, config) };
        let world = World(&sched);
        act_as(world.new_goroutine());
        main(&world);
        HEAP.take();
    });
}

/// A number that is not atomic. Loom fails the model if two threads use it with nothing to order them.
#[derive(Clone, Default)]
struct Plain(Rc<loom::cell::Cell<u32>>);

impl Plain {
    fn get(&self) -> u32 {
        self.0.get()
    }

    fn increment(&self) {
        self.0.set(self.get() + 1);
    }
}
