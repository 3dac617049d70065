//! Timers and contexts.

use std::time::Duration;

use support::{Context, InRuntime, Timer};

use crate::{HEAP, NOW, model};

const SECOND: Duration = Duration::from_secs(1);

/// Moves the clock past every timer, and fires them.
fn fire_timers() {
    NOW.set(NOW.get() + SECOND);
    let rt = InRuntime::enter();
    for entry in HEAP.take() {
        entry.fire(rt.m(), rt.m().sched.p(0));
    }
}

#[test]
fn a_time_is_either_received_or_stopped() {
    model(|world| {
        let timer = Timer::new(SECOND);
        let receiver = world.go_with(timer.chan(), |chan| chan.recv().is_some());
        let firer = world.go(fire_timers);
        let was_stopped = timer.stop();
        timer.chan().close();
        assert_ne!(receiver.join(), was_stopped);
        firer.join();
    });
}

#[test]
fn a_second_cancel_waits_for_the_descendants() {
    model(|world| {
        let root = Context::background();
        let child = root.with_cancel();
        let leaf = child.with_cancel();
        let others = [root.clone(), child].map(|context| {
            world.go_with(&(context, leaf.clone()), |(context, leaf)| {
                context.cancel();
                assert!(leaf.err().is_some());
            })
        });
        root.cancel();
        assert!(leaf.err().is_some());
        others.into_iter().for_each(|it| it.join());
    });
}
