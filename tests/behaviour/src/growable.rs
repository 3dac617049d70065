//! Growable programs, for stage 08's own checks and for those that later stages repeat.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use harness::{allow_seconds, runtime, suspect, wait_until};
use support::trace::{Event, Trace};
use support::{
    Parked, Runtime, Source, Steps, WaitGroup, getm, go, go_growable, gosched, growable,
};

/// A runtime in which old stacks fault, and the two extras, shrinking and the cache, are off.
pub fn poisoning(steps: &'static Steps) -> Runtime {
    runtime(steps).configure(|config| {
        config.poison_stacks = true;
        config.shrink_stacks = false;
        config.cache_stacks = false;
    })
}

/// Yields until every other goroutine has ended.
pub fn let_the_others_end() {
    while support::num_goroutines() > 1 {
        gosched();
    }
}

/// Runs `main`, and then [`let_the_others_end`].
pub fn run_to_the_end(runtime: Runtime, main: impl FnOnce() + Send + 'static) {
    let main = || {
        main();
        let_the_others_end();
    };
    // SAFETY: no check holds on to a thread-local.
    unsafe { runtime.run(main) }
}

/// The size of the new stack, for each move in `trace`.
pub fn moves(trace: &Trace) -> Vec<usize> {
    let sizes = trace.records().into_iter().map(|it| match it.event {
        Event::StackMove { to, .. } => Some(to),
        _ => None,
    });
    sizes.flatten().collect()
}

/// For a `park` statement that should not wait: its word is `value`.
pub fn wake_at_once(parked: Parked, value: usize) {
    parked.wake(value);
}

const DEPTH: usize = 1_000_000;
/// Once for each multiple of 65,536 up to [`DEPTH`].
const CROSSINGS: usize = 15;

static TOTAL: AtomicUsize = AtomicUsize::new(0);
static HOLDERS: AtomicUsize = AtomicUsize::new(0);
static FINISHED: LazyLock<WaitGroup> = LazyLock::new(WaitGroup::new);

growable! {
    fn sum(n: word, out: pointer) locals(below: word, here: pointer, rest: word) {
        if n {
            rest = n & 0xfff;
            rest = rest < 1;
            if rest { gosched; }
            rest = n & 0xffff;
            rest = rest < 1;
            if rest { rest = park cross_over(0); }
            here = &below;
            rest = n - 1;
            rest = call sum(rest, here);
        }
        below = below + n;
        *out = below;
    }

    fn sum_then_park(depth: word) locals(total: word, here: pointer, parks: word, unused: word) {
        here = &total;
        unused = call sum(depth, here);
        parks = 20;
        while parks {
            unused = park wake_at_once(0);
            parks = parks - 1;
        }
        total = *here;
        unused = rust publish(total, 0);
    }
}

fn publish(total: usize, _: usize) -> usize {
    TOTAL.store(total, SeqCst);
    FINISHED.done();
    HOLDERS.fetch_add(1, SeqCst)
}

/// The other P is held, so this goroutine runs on the P of the one that is parking. It wakes that
/// one there and keeps the P, which lets the other P go. So the other P can only steal.
fn cross_over(parked: Parked, _: usize) {
    go(move || {
        parked.wake(0);
        hold_this_p(HOLDERS.fetch_add(1, SeqCst) + 1);
    });
}

fn hold_this_p(turn: usize) {
    let what = "the other P had stolen the growable goroutine, and run it to its next park";
    wait_until(what, || HOLDERS.load(SeqCst) > turn);
}

/// Recurses a million frames deep, each writing through a pointer into its caller, while yielding
/// and being stolen back and forth. Back at the top, it parks 20 times. Returns the [`moves`].
pub fn a_million_frames(runtime: Runtime) -> Vec<usize> {
    allow_seconds(10);
    suspect("a pointer into the old stack that a move did not adjust");
    let trace = Trace::new(100_000);
    run_to_the_end(runtime.procs(2).trace(&trace), || {
        FINISHED.add(1);
        go_growable(sum_then_park, [DEPTH]);
        hold_this_p(0);
        // Not a loop of yields: a P that always has work never steals.
        FINISHED.wait();
    });
    assert_eq!(
        TOTAL.load(SeqCst),
        DEPTH * (DEPTH + 1) / 2,
        "the sum of 1 to a million, passed up through a pointer in each frame"
    );
    let records = trace.records();
    let mover = records
        .iter()
        .find(|it| matches!(it.event, Event::StackMove { .. }));
    let g = mover.and_then(|it| it.g).expect("the stack never moved");
    let from = Source::Stolen;
    let thefts = records
        .iter()
        .filter(|it| it.event == Event::Run { g, from });
    let thieves: Vec<_> = thefts.map(|it| it.p).collect();
    assert_eq!(
        thieves.windows(2).filter(|pair| pair[0] != pair[1]).count(),
        CROSSINGS,
        "how often the goroutine was stolen from one P by the other"
    );
    moves(&trace)
}

/// The calling goroutine's stack, from Rust that a growable function has called.
pub fn current_stack() -> support::Stack {
    let g = getm().and_then(|m| m.curg.load(SeqCst));
    g.and_then(|g| g.stack.get()).expect("in a goroutine")
}
