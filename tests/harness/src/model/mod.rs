//! Running loom models, and reporting the interleaving that fails.

mod advice;
mod interleaving;
mod std_atomics;

use std::panic::PanicHookInfo;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use support::sync::witness;

use crate::child::{fail, panics};

/// Operations in one execution. Far more than a model needs, so reaching it means an endless loop.
const MAX_BRANCHES: usize = 2_000;

/// The property of the model that is running.
static EXPLORING: Mutex<Option<String>> = Mutex::new(None);

/// Whether loom has run a model to its end. Only the check's own thread reads or writes it.
static HAS_RUN: AtomicBool = AtomicBool::new(false);

/// Runs `body` under every interleaving in which threads are interrupted at most
/// `preemption_bound` times. `property` is a sentence, such as "No G is taken twice."
///
/// Any panic in `body` fails the check. Have each thread that it spawns call
/// `witness::name_thread`. `witness::clear()` after the set-up keeps that out of the report.
pub fn model(property: &str, preemption_bound: usize, body: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemption_bound);
    builder.max_branches = MAX_BRANCHES;
    builder.location = true;
    set_exploring(Some(property.to_owned()));
    builder.check(move || {
        support::sync::prepare_fences();
        witness::clear();
        body();
        HAS_RUN.store(true, Relaxed);
    });
    set_exploring(None);
}

/// Fails a check that is registered as a model, and returned without loom having run anything.
pub(crate) fn require_a_run() {
    assert!(HAS_RUN.load(Relaxed), "loom ran no model in this check");
}

fn set_exploring(property: Option<String>) -> Option<String> {
    let mut exploring = EXPLORING.lock().expect("never held across a panic");
    std::mem::replace(&mut exploring, property)
}

/// Ends the process from inside the panic hook, if a model is running. Unwinding would drop loom's
/// locks and cells outside their execution, and each would panic again.
pub(crate) fn fail_if_exploring(panic: &PanicHookInfo) {
    let Some(property) = set_exploring(None) else {
        return;
    };
    let (error, steps) = (panics::describe(panic), witness::take());
    // Loom's threads have tiny stacks.
    let report = thread::spawn(move || {
        let mut paragraphs = vec![
            format!("Loom found an interleaving that breaks this property:\n  {property}"),
            advice::translate(&error),
        ];
        if let Some(cause) = std_atomics::explain(&steps) {
            // The interleaving would be one of some other program.
            paragraphs.push(cause);
        } else {
            let most = advice::steps_worth_showing(&error);
            paragraphs.extend(interleaving::describe(&steps, most));
            paragraphs.extend(advice::notes(&error, &steps));
        }
        paragraphs.join("\n\n")
    });
    fail(report.join().expect("a report"))
}
