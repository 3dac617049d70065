//! `Context`. Compare the tests of Go's `context`.

use std::time::Instant;

use gmp::Context;
use gmp::ContextError::{Canceled, DeadlineExceeded};

use crate::*;

fn is_done(context: &Context) -> bool {
    select! { recv(context.done()) -> _ => true, default => false }
}

/// `size` contexts, each after its parent, with four children to a parent.
fn tree(size: usize) -> Vec<Context> {
    let mut all = vec![Context::background().with_cancel()];
    for index in 1..size {
        let parent = &all[(index - 1) / 4];
        all.push(match index % 2 {
            0 => parent.with_cancel(),
            _ => parent.with_timeout(HOUR),
        });
    }
    all
}

#[test]
fn a_background_context_has_not_ended() {
    run(1, || {
        let root = Context::background();
        assert_eq!(
            (is_done(&root), root.err(), root.deadline()),
            (false, None, None)
        );
    });
}

#[test]
fn cancel_ends_the_subtree_before_it_returns() {
    run_both(|| {
        let all = tree(21);
        all[1].cancel();
        for (index, context) in all.iter().enumerate() {
            let is_below = index == 1 || (5..=8).contains(&index);
            assert_eq!(is_done(context), is_below, "context {index}");
            assert_eq!(context.err(), is_below.then_some(Canceled));
        }
    });
}

/// The second caller waits until the first has begun, and the tree is too big to be finished by then.
#[test]
fn a_second_cancel_also_returns_only_when_descendants_have_ended() {
    run(4, || {
        for second in [0, 1].repeat(3) {
            let root = Context::background().with_cancel();
            let pair = [root.clone(), root.with_cancel()];
            let leaf = (0..5000).fold(pair[1].clone(), |parent, _| parent.with_cancel());
            let first = start(move || root.cancel());
            while pair[second].err().is_none() {}
            pair[second].cancel();
            assert_eq!(leaf.err(), Some(Canceled));
            first.join();
        }
    });
}

#[test]
fn a_whole_tree_can_be_cancelled_from_everywhere_at_once() {
    run_both(|| {
        let all = tree(100);
        let errors = in_parallel(100, move |index| {
            all[index].cancel();
            all[99 - index].done().wait();
            all[99 - index].err()
        });
        assert_eq!(errors, [Some(Canceled); 100]);
    });
}

#[test]
fn a_child_made_during_a_cancel_is_not_missed() {
    run(4, || {
        for _ in 0..300 {
            let parent = Context::background().with_cancel();
            start_with(&parent, |parent| parent.cancel());
            let child = parent.with_cancel();
            child.done().wait();
            assert_eq!(child.err(), Some(Canceled));
        }
    });
}

#[test]
fn err_and_done_agree() {
    run(4, || {
        for round in 0..100 {
            let context = Context::background().with_cancel();
            start_with(&context, |context| context.cancel());
            let mut signs: [fn(&Context) -> bool; 2] = [is_done, |it| it.err().is_some()];
            signs.rotate_left(round % 2);
            while !signs[0](&context) {
                gosched();
            }
            assert!(signs[1](&context));
        }
    });
}

#[test]
fn a_deadline_that_has_passed_ends_it_at_once() {
    run(1, || {
        for deadline in [Instant::now(), Instant::now() - MOMENT] {
            let context = Context::background().with_deadline(deadline);
            assert!(is_done(&context));
            assert_eq!(context.deadline(), Some(deadline));
            assert_eq!(context.with_cancel().err(), Some(DeadlineExceeded));
        }
    });
}

#[test]
fn the_earliest_deadline_above_a_context_ends_it() {
    run_with_still_clock(|| {
        let outer = Context::background().with_timeout(3 * HOUR);
        let middle = outer.with_cancel().with_timeout(HOUR);
        let inner = middle.with_cancel().with_timeout(2 * HOUR);
        assert_eq!(inner.deadline(), middle.deadline());
        advance(HOUR);
        let errors = [&outer, &middle, &inner].map(Context::err);
        assert_eq!(
            errors,
            [None, Some(DeadlineExceeded), Some(DeadlineExceeded)]
        );
    });
}

#[test]
fn the_first_cause_stays() {
    run_with_still_clock(|| {
        let root = Context::background();
        let (cancelled, late) = (root.with_timeout(HOUR), root.with_timeout(HOUR));
        cancelled.cancel();
        advance(HOUR);
        root.cancel();
        assert_eq!(
            [cancelled.err(), late.err()],
            [Some(Canceled), Some(DeadlineExceeded)]
        );
    });
}

#[test]
fn the_longest_timeout_does_not_wrap_round() {
    run(1, || {
        let context = Context::background().with_timeout(Duration::MAX);
        gmp::sleep(MOMENT);
        assert_eq!(context.err(), None);
    });
}

#[test]
fn a_cancelled_deadline_hides_no_deadlock() {
    assert_deadlocks(|| {
        let context = Context::background().with_timeout(HOUR);
        context.cancel();
        select! {}
    });
}
