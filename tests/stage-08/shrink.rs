//! 8.7: giving memory back.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;

use behaviour::growable::{a_million_frames, moves, poisoning, run_to_the_end};
use support::growable::{STACK_GUARD, STACK_MIN};
use support::{Parked, Runtime, Trace, go, go_growable, gosched, growable};

use super::stacks::{dive, in_runtime, stack_and_guard, trapped, with_traps};
use crate::stage::STEPS;
use crate::stage::grow::{move_stack, shrinkstack, usage};

fn shrinking() -> Runtime {
    poisoning(&STEPS).configure(|config| config.shrink_stacks = true)
}

pub fn halves_below_a_quarter() {
    with_traps(|| {
        for (depth, size) in
            (0..54).flat_map(|depth| [2048, 4096, 8192, 65_536].map(|it| (depth, it)))
        {
            let g = trapped(|| go_growable(dive, [depth]));
            let used = usage(g).used;
            in_runtime(|m| {
                move_stack(m.p(), g, size);
                shrinkstack(m.p(), g);
            });
            let (wanted, rule) = match used + STACK_GUARD < size / 4 {
                _ if size == STACK_MIN => (size, "no stack is smaller than STACK_MIN"),
                true => (size / 2, "under a quarter is used, so it is halved, once"),
                false => (
                    size,
                    "a quarter or more is used, counting STACK_GUARD, so it stays",
                ),
            };
            let got = stack_and_guard(g).0.size();
            assert_eq!(
                got, wanted,
                "a stack of {size} bytes with {used} in use: {rule}"
            );
        }
    });
}

pub fn a_deep_stack_shrinks_back_to_2_kib() {
    let powers = (12..=26).chain((11..26).rev());
    assert_eq!(
        a_million_frames(shrinking()),
        powers.map(|power| 1 << power).collect::<Vec<_>>(),
        "the stack doubles to 64 MiB, and then halves at each park, down to 2 KiB"
    );
}

const ROUNDS: usize = 300;

/// The receiver, if it is waiting, and the next number to send it.
static MAILBOX: Mutex<(Option<Parked>, usize)> = Mutex::new((None, 0));
static RECEIVED: Mutex<Vec<usize>> = Mutex::new(Vec::new());
static DONE: AtomicBool = AtomicBool::new(false);

fn wait_for_a_number(parked: Parked, _: usize) {
    MAILBOX.lock().unwrap().0 = Some(parked);
}

fn received(number: usize, rounds_left: usize) -> usize {
    RECEIVED.lock().unwrap().push(number);
    DONE.store(rounds_left == 0, SeqCst);
    0
}

growable! {
    /// Too large for 2 KiB, and small enough for 4.
    fn large() spare(300) {}

    fn receive(into: pointer) locals(number: word) {
        number = call large();
        number = park wait_for_a_number(0);
        *into = number;
    }

    fn receiver(rounds: word) locals(number: word, here: pointer, unused: word) {
        here = &number;
        while rounds {
            rounds = rounds - 1;
            unused = call receive(here);
            unused = rust received(number, rounds);
        }
    }
}

fn send_numbers() {
    while !DONE.load(SeqCst) {
        let waiting = {
            let (parked, next) = &mut *MAILBOX.lock().unwrap();
            *next += usize::from(parked.is_some());
            parked.take().zip(Some(*next))
        };
        match waiting {
            Some((parked, number)) => parked.wake(number),
            None => thread::yield_now(),
        }
        gosched();
    }
}

/// Guards against a goroutine that can be woken, and run, while its stack is still moving.
pub fn a_move_at_every_park_loses_no_value() {
    harness::allow_seconds(10);
    let trace = Trace::new(usize::MAX);
    run_to_the_end(shrinking().procs(2).trace(&trace), || {
        go_growable(receiver, [ROUNDS]);
        go(send_numbers);
        send_numbers();
    });
    assert!(
        moves(&trace) == [4096, 2048].repeat(ROUNDS),
        "the stack should grow to 4 KiB before each park, and be halved as it parks"
    );
    let wanted: Vec<_> = (1..=ROUNDS).collect();
    assert_eq!(
        *RECEIVED.lock().unwrap(),
        wanted,
        "each number arrives once"
    );
}
