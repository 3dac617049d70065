//! How a random program ends, and what its other goroutines are in the middle of by then.

use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

use gmp::{Chan, WaitGroup, select};
use scopeguard::defer;

use super::Actor;
use crate::child::OnPurpose;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    MainReturns,
    MainPanics,
    /// Another goroutine panics, and one of its destructors lets main return.
    WorkerPanics,
}

/// One round of something that goes on for ever, on a channel that the others use too.
type Round = fn(&mut Actor, &Chan<()>);

const ROUNDS: [Round; 5] = [
    talk,
    talk_while_locked,
    talk_while_unwinding,
    share_a_mutex,
    start_a_growable,
];

/// On the main goroutine, as the last thing that it does.
pub fn end(main: &mut Actor, ending: Ending) {
    let chan = Chan::new(main.pick(&[0, 1]));
    for chan in vec![chan; main.rng.usize(..12)] {
        let (mut actor, round) = (main.fork(), main.pick(&ROUNDS));
        gmp::go(move || {
            loop {
                round(&mut actor, &chan);
                gmp::gosched();
            }
        });
    }
    (0..main.rng.u8(..32)).for_each(|_| main.dawdle());
    match ending {
        Ending::MainReturns => {}
        Ending::MainPanics => boom(main),
        Ending::WorkerPanics => {
            let (mut worker, group) = (main.fork(), WaitGroup::new());
            let finished = group.clone();
            group.add(1);
            gmp::go(move || {
                let mut later = worker.fork();
                defer!((0..8).for_each(|_| later.dawdle()));
                defer!(finished.done());
                boom(&mut worker);
            });
            group.wait();
        }
    }
}

fn boom(actor: &mut Actor) {
    match actor.rng.bool() {
        true => panic::panic_any(OnPurpose),
        false => panic::resume_unwind(Box::new(OnPurpose)),
    }
}

fn talk(actor: &mut Actor, chan: &Chan<()>) {
    select! {
        send(chan, ()) -> _ => {},
        recv(chan) -> _ => {},
        recv(gmp::after(actor.moment())) -> _ => {},
    }
}

fn talk_while_locked(actor: &mut Actor, chan: &Chan<()>) {
    gmp::lock_os_thread();
    (0..actor.rng.u8(..64)).for_each(|_| talk(actor, chan));
    gmp::unlock_os_thread();
}

fn talk_while_unwinding(actor: &mut Actor, chan: &Chan<()>) {
    let mut talker = actor.fork();
    let caught = panic::catch_unwind(AssertUnwindSafe(|| {
        defer!(talk(&mut talker, chan));
        boom(actor);
    }));
    assert!(caught.is_err());
}

fn share_a_mutex(actor: &mut Actor, _: &Chan<()>) {
    static LOCK: gmp::Mutex<()> = gmp::Mutex::new(());
    let _held = LOCK.lock();
    actor.dawdle();
}

fn start_a_growable(actor: &mut Actor, _: &Chan<()>) {
    gmp::go_growable(call_rust, [actor.rng.usize(..2000)]);
    gmp::sleep(actor.moment());
}

gmp::growable! {
    fn call_rust(calls: word) locals() {
        calls = rust call_the_runtime(calls, 0);
    }
}

fn call_the_runtime(calls: usize, _: usize) -> usize {
    let local = [7u8; 256];
    for _ in 0..calls {
        gmp::num_goroutines();
        assert_eq!(
            black_box(&local),
            &[7; 256],
            "a frame on g0 was overwritten"
        );
    }
    0
}
