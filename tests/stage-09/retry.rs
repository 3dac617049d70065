//! Exercise 9.7. The goroutine really parks, but its socket follows a script.

use std::collections::VecDeque;
use std::io;
use std::io::ErrorKind::{self, ConnectionReset, Interrupted, TimedOut, WouldBlock};
use std::sync::Arc;

use harness::{Log, run, suspect};
use support::poll::PollState::Parked;
use support::poll::{Cause, PollSide, SocketCall};
use support::sync::Relaxed;
use support::{InRuntime, M, go, gosched};

use crate::stage::polldesc::netpollunblock;
use crate::stage::previous;
use crate::stage::retry::when_ready;

type Outcome = Result<(), ErrorKind>;

/// Each attempt and each park, in order. A check plays one script.
static LOG: Log = Log::new();

struct Script {
    /// What each attempt gives.
    attempts: VecDeque<Outcome>,
    starts_empty: bool,
    /// How many waits there is time for.
    waits: usize,
    side: Arc<PollSide>,
}

impl SocketCall for Script {
    fn attempt(&mut self) -> io::Result<()> {
        LOG.push("attempt");
        let outcome = self.attempts.pop_front();
        Ok(outcome
            .expect("the call was settled, or out of time, and yet it made another attempt")?)
    }

    fn starts_empty(&self) -> bool {
        self.starts_empty
    }

    fn next_wait(&mut self, _: &M) -> Option<&PollSide> {
        self.waits = self.waits.checked_sub(1)?;
        Some(&self.side)
    }
}

impl Script {
    fn new(attempts: &[Outcome]) -> Self {
        Self {
            attempts: attempts.iter().copied().collect(),
            starts_empty: false,
            waits: 10,
            side: Arc::default(),
        }
    }

    /// Returns what `when_ready` did, and its result. Each time that it parks, it is woken.
    fn play(mut self) -> (String, Outcome) {
        suspect("`when_ready` neither returns, nor parks by `netpollblock`");
        let side = self.side.clone();
        run(&previous::STEPS, 1, move || {
            go(move || {
                loop {
                    if matches!(side.state.load(Relaxed), Parked(_)) {
                        LOG.push("park");
                        InRuntime::enter().ready(netpollunblock(&side, Cause::Io).unwrap());
                    }
                    gosched();
                }
            });
            let result = when_ready(&mut InRuntime::enter(), &mut self);
            (LOG.read(), result.map_err(|error| error.kind()))
        })
    }

    #[track_caller]
    fn expect(self, steps: &str, result: Outcome, rule: &str) {
        assert_eq!(self.play(), (steps.to_owned(), result), "{rule}");
    }
}

pub fn a_ready_socket_needs_no_wait() {
    let rule = "data may have been there all along, and then no event will come: try first";
    Script::new(&[Ok(())]).expect("attempt", Ok(()), rule);
}

pub fn a_real_error_goes_to_the_caller() {
    let rule = "an error such as ConnectionReset settles the call, as success does";
    Script::new(&[Err(ConnectionReset), Ok(())]).expect("attempt", Err(ConnectionReset), rule);
}

pub fn would_block_parks_the_goroutine() {
    let rule = "after WouldBlock, the goroutine parks in `netpollblock`, and then tries again";
    let steps = "attempt park attempt";
    Script::new(&[Err(WouldBlock), Ok(())]).expect(steps, Ok(()), rule);
}

pub fn a_wakeup_promises_nothing() {
    let rule = "a wakeup promises nothing: the socket was still not ready, so the G parks again";
    let steps = "attempt park attempt park attempt";
    Script::new(&[Err(WouldBlock), Err(WouldBlock), Ok(())]).expect(steps, Ok(()), rule);
}

pub fn an_interrupted_attempt_is_repeated_at_once() {
    let rule = "after Interrupted, try again at once. The socket may be ready already, and then \
                a G that parks waits for an event that never comes";
    Script::new(&[Err(Interrupted), Ok(())]).expect("attempt attempt", Ok(()), rule);
}

pub fn an_interruption_after_a_wait_needs_no_second_wait() {
    let rule = "the wakeup's news is still true after Interrupted, and will not be sent again";
    let steps = "attempt park attempt attempt";
    Script::new(&[Err(WouldBlock), Err(Interrupted), Ok(())]).expect(steps, Ok(()), rule);
}

pub fn a_call_that_is_out_of_time_gives_up() {
    let mut script = Script::new(&[Err(WouldBlock); 4]);
    script.waits = 1;
    let (steps, result) = script.play();
    let rule = "when `next_wait` gives None, the time is up";
    assert_eq!(result, Err(TimedOut), "{rule}");
    // One last attempt does no harm.
    let steps = steps.replace("park attempt attempt", "park attempt");
    let rule = "each wait needs a `next_wait` of its own, and there was time for one";
    assert_eq!(steps, "attempt park attempt", "{rule}");
}

pub fn data_that_comes_with_the_timeout_wins() {
    let mut script = Script::new(&[Err(WouldBlock), Ok(())]);
    script.waits = 1;
    let rule = "the time ran out during the wait, but data came too: only an attempt can tell";
    script.expect("attempt park attempt", Ok(()), rule);
}

pub fn an_empty_socket_is_not_asked_first() {
    let mut script = Script::new(&[Err(Interrupted), Ok(())]);
    script.starts_empty = true;
    let rule = "a call that `starts_empty` waits before its first attempt, and so \
                saves a system call. That says nothing about later attempts";
    script.expect("park attempt attempt", Ok(()), rule);
}
