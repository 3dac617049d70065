//! Exercise 2.5: the chapter's example of a commit.

use std::sync::Mutex;

use harness::{Log, run};
use support::{G, InRuntime, WaitReason, go, gosched};

use crate::stage::STEPS;

struct Latch {
    is_open: bool,
    waiter: Option<&'static G>,
}

impl Latch {
    fn wait(latch: &Mutex<Self>) {
        InRuntime::enter().park(WaitReason::Parked, |_m, g| {
            // This closure is the commit. It runs on g0, and `g` has stopped.
            let mut latch = latch.lock().unwrap();
            if latch.is_open {
                return false;
            }
            latch.waiter = Some(g);
            true
        });
    }

    fn open(latch: &Mutex<Self>) {
        let mut latch = latch.lock().unwrap();
        latch.is_open = true;
        if let Some(g) = latch.waiter.take() {
            InRuntime::enter().ready(g); // This calls your `goready`.
        }
    }
}

pub fn a_latch_holds_a_g_only_while_it_is_shut() {
    static LOG: Log = Log::new();
    static LATCH: Mutex<Latch> = Mutex::new(Latch {
        is_open: false,
        waiter: None,
    });
    run(&STEPS, 1, || {
        go(|| {
            for _ in 0..2 {
                LOG.push("waits");
                Latch::wait(&LATCH);
            }
            LOG.push("ends");
        });
        gosched();
        LOG.push("opens");
        Latch::open(&LATCH);
        gosched();
    });
    let rule = "the first commit returns `true`, so the G waits. The second returns `false`";
    assert_eq!(LOG.read(), "waits opens waits ends", "{rule}");
}
