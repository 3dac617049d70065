//! `Context`.

use std::time::{Duration, Instant};

use harness::run;
use support::ContextError::{Canceled, DeadlineExceeded};
use support::{Context, Steps, after, select};

use super::{HOUR, MOMENT, start, until_parked};

pub fn cancelling_spreads_down_and_never_up(steps: &'static Steps) {
    run(steps, 1, || {
        let root = Context::background();
        let (branch, sibling) = (root.with_cancel(), root.with_cancel());
        // Deep enough to overflow the stack, if cancelling or dropping were recursive.
        let leaf = (0..5000).fold(branch.clone(), |parent, _| parent.with_cancel());
        let waited = start(move || {
            leaf.done().wait();
            leaf.err()
        });
        until_parked(1);
        branch.cancel();
        assert_eq!(waited(), Some(Canceled), "every descendant ends");
        assert_eq!([root.err(), sibling.err()], [None; 2], "nothing else does");
        let late = branch.with_timeout(HOUR);
        assert_eq!(late.err(), Some(Canceled), "a late child is born ended");
    });
}

pub fn a_deadline_ends_a_context_and_its_children(steps: &'static Steps) {
    run(steps, 2, || {
        let parent = Context::background().with_timeout(MOMENT);
        let child = parent.with_timeout(HOUR);
        assert_eq!(child.deadline(), parent.deadline(), "the earlier one holds");
        select! {
            recv(child.done()) -> _ => {},
            recv(after(HOUR)) -> _ => panic!("an hour has not passed"),
        }
        assert!(child.deadline() <= Some(Instant::now()), "it ended early");
        child.cancel();
        assert_eq!(child.err(), Some(DeadlineExceeded), "the first cause stays");
        let expired = Context::background().with_timeout(Duration::ZERO);
        assert_eq!(expired.err(), Some(DeadlineExceeded), "no time was left");
    });
}
