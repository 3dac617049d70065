//! Random programs that use the whole runtime at once.
//!
//! The seed fixes what a program does. It cannot fix how the kernel runs its threads, so a failing
//! seed may need many tries to fail again.

mod activities;
mod ending;
mod ledger;

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc;
use std::time::Duration;

use fastrand::Rng;
use gmp::{Stats, WaitGroup};

use activities::ACTIVITIES;
use ending::Ending;
use ledger::Ticket;

use crate::child::OnPurpose;

const PROCS: [usize; 4] = [1, 2, 8, 64];
const SLICES_IN_MICROSECONDS: [u64; 3] = [100, 1000, 10_000];

/// A goroutine's share of the program: its own random numbers, and a way to start others.
pub struct Actor {
    rng: Rng,
    everyone: WaitGroup,
}

impl Actor {
    /// Starts a goroutine that must run exactly once.
    fn go(&mut self, work: impl FnOnce(&mut Actor) + Send + 'static) {
        let ticket = Ticket::issue("goroutine");
        let mut actor = self.fork();
        self.everyone.add(1);
        gmp::go(move || {
            ticket.redeem();
            work(&mut actor);
            actor.everyone.done();
        });
    }

    fn fork(&mut self) -> Actor {
        Actor {
            rng: self.rng.fork(),
            everyone: self.everyone.clone(),
        }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn moment(&mut self) -> Duration {
        Duration::from_micros(self.rng.u64(..1500))
    }

    /// Sometimes gives way, by one means or another.
    fn dawdle(&mut self) {
        match self.rng.u8(..16) {
            0 => gmp::gosched(),
            1 => gmp::goyield(),
            2 => gmp::sleep(self.moment()),
            3 => gmp::syscall(|| {}),
            _ => {}
        }
    }
}

pub fn run(seed: u64) -> Stats {
    let mut rng = Rng::with_seed(seed);
    let procs = PROCS[seed as usize % PROCS.len()];
    let slice = Duration::from_micros(rng.choice(SLICES_IN_MICROSECONDS).unwrap());
    let preempt = rng.u8(..8) != 0;
    // A few kinds at a time: a busy program hides lost wakeups, since someone is always awake.
    let mut kinds = ACTIVITIES.to_vec();
    rng.shuffle(&mut kinds);
    kinds.truncate(rng.usize(1..=kinds.len()));
    let names = Vec::from_iter(kinds.iter().map(|(name, _)| name));
    let ending = rng
        .choice([
            Ending::MainReturns,
            Ending::MainPanics,
            Ending::WorkerPanics,
        ])
        .unwrap();
    eprintln!("{procs} Ps, a slice of {slice:?}, preempt: {preempt}, doing {names:?}, {ending:?}");

    let (report, stats) = mpsc::channel();
    let main = move || {
        let everyone = WaitGroup::new();
        let mut main = Actor { rng, everyone };
        for _wave in 0..main.rng.usize(1..=3) {
            for _ in 0..main.rng.usize(1..=16) {
                let (_, activity) = main.pick(&kinds);
                main.go(activity);
                main.dawdle();
            }
            main.everyone.wait();
        }
        report.send(gmp::stats()).unwrap();
        ending::end(&mut main, ending);
    };
    let runtime = gmp::Runtime::new().procs(procs).preempt(preempt);
    // SAFETY: no goroutine holds on to a thread-local across a call into the runtime.
    let run = || unsafe { runtime.time_slice(slice).run(main) };
    match panic::catch_unwind(AssertUnwindSafe(run)) {
        Ok(()) => assert_eq!(ending, Ending::MainReturns, "a panic was lost"),
        Err(panic) => assert!(panic.is::<OnPurpose>() && ending != Ending::MainReturns),
    }
    ledger::assert_all_redeemed();
    stats.recv().unwrap()
}
