//! Goroutines that live one after another, with and without the pool.

use support::GStatus::{Dead, Idle, Runnable};
use support::{G, Place, Steps, getm, go};

use crate::stage::STEPS;
use crate::stage::spawn::next_goid;
use crate::stage::status::casgstatus;

/// Stage 01, except that `go` never looks in the pool.
pub const WITHOUT_A_POOL: Steps = Steps {
    entries: support::Entries {
        newproc: |m, task| {
            let g = m.p().malg();
            casgstatus(g, Idle, Dead);
            g.assign(m.p(), next_goid(m.p()), task);
            casgstatus(g, Dead, Runnable);
            (m.steps.ready)(m, g, Place::Next);
        },
        ..STEPS.entries
    },
    ..STEPS
};

const GOROUTINES: usize = 50_000;

pub fn one_after_another(steps: &'static Steps) {
    println!("{GOROUTINES} goroutines: each starts the next, and ends.");
    harness::run(steps, 1, || relay(GOROUTINES));
}

fn relay(left: usize) {
    if left > 1 {
        return go(move || relay(left - 1));
    }
    let records = getm().expect("this is a goroutine").sched.allgs().count();
    let bytes = records * size_of::<G>();
    println!("They used {records} G records, which take {bytes} bytes.");
}
