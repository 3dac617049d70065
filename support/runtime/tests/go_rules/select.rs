//! Which arm `select!` takes. Compare `runtime/chan_test.go` and `test/chan`.

use std::collections::VecDeque;

use gmp::{Closed, Context, after};

use crate::*;

const OFF: Option<Chan<u8>> = None;

#[test]
fn with_no_arm_that_can_run_it_waits_for_ever() {
    assert_deadlocks(|| select! {});
    assert_deadlocks(|| select! { recv(OFF) -> _ => {}, send(OFF, 1) -> _ => {} });
    assert_deadlocks(|| select! { recv(OFF) -> _ => {}, recv(Chan::<u8>::new(1)) -> _ => {} });
    assert_deadlocks(|| {
        let chan = Chan::new(0);
        select! { recv(chan) -> _ => {}, send(chan, 1) -> _ => {} }
    });
}

#[test]
fn default_runs_only_if_no_arm_is_ready() {
    run_both(|| {
        let (empty, closed) = (Chan::<u8>::new(0), Chan::<u8>::new(0));
        closed.close();
        assert!(select! { default => true });
        assert!(select! { recv(OFF) -> _ => false, send(OFF, 1) -> _ => false, default => true });
        assert!(
            select! { recv(empty) -> _ => false, send(empty, 1) -> _ => false, default => true }
        );
        assert!(
            select! { recv(OFF) -> _ => false, recv(closed) -> it => it.is_none(), default => false }
        );
        assert!(select! { send(closed, 1) -> it => it == Err(Closed(1)), default => false });
    });
}

#[test]
fn an_arm_that_is_off_loses_to_one_that_comes_later() {
    run_both(|| {
        let chan = Chan::new(0);
        let selected = start_with(&chan, |chan| {
            select! {
                recv(OFF) -> _ => None,
                recv(Some(&chan)) -> value => value,
                send(OFF, 1) -> _ => None,
            }
        });
        until_parked(1);
        chan.send(7).unwrap();
        assert_eq!(selected.join(), Some(7));
    });
}

#[test]
fn a_timeout_or_a_context_may_be_optional() {
    run(1, || {
        let ended = Context::background().with_timeout(Duration::ZERO);
        let outcome = |timeout: Option<Duration>, context: Option<&Context>| {
            select! {
                recv(timeout.map(after)) -> _ => "late",
                recv(context.map(Context::done)) -> _ => "ended",
            }
        };
        assert_eq!(outcome(Some(MOMENT), None), "late");
        assert_eq!(outcome(None, Some(&ended)), "ended");
    });
}

fn buffer_without_bound(inbox: Chan<u32>, outbox: Chan<u32>) {
    let (mut inbox, mut queue) = (Some(inbox), VecDeque::new());
    while inbox.is_some() || !queue.is_empty() {
        let outbox = (!queue.is_empty()).then_some(&outbox);
        select! {
            recv(inbox) -> value => match value {
                Some(value) => queue.push_back(value),
                None => inbox = None,
            }
            send(outbox, queue[0]) -> _ => {
                queue.pop_front();
            }
        }
    }
    outbox.close();
}

#[test]
fn a_send_can_be_on_only_while_there_is_something_to_send() {
    run_both(|| {
        let (inbox, outbox) = (Chan::new(0), Chan::new(0));
        let ends = (inbox.clone(), outbox.clone());
        go(move || buffer_without_bound(ends.0, ends.1));
        (0..50).for_each(|n| inbox.send(n).unwrap());
        inbox.close();
        assert!(outbox.iter().eq(0..50));
    });
}

#[test]
fn arms_that_are_off_give_no_neighbour_an_edge() {
    run(1, || {
        let ready = Chan::<u8>::new(0);
        ready.close();
        let is_first = |_: &u32| {
            select! {
                recv(OFF) -> _ => unreachable!("it is off"),
                recv(OFF) -> _ => unreachable!("it is off"),
                recv(ready) -> _ => true,
                send(ready, 0) -> _ => false,
            }
        };
        let firsts = (0..4000).filter(is_first).count();
        // More than nine standard deviations either way.
        assert!((1700..2300).contains(&firsts), "{firsts} of 4,000");
    });
}

/// One of the two holds a value at every moment, so `default` is never right.
#[test]
fn it_sees_all_its_channels_at_one_moment() {
    run(4, || {
        for _ in 0..500 {
            let (first, second) = (Chan::new(1), Chan::new(1));
            first.send(()).unwrap();
            let found = start_with(&(first.clone(), second.clone()), |(first, second)| {
                select! { recv(first) -> _ => true, recv(second) -> _ => true, default => false }
            });
            second.send(()).unwrap();
            try_recv(&first);
            assert!(found.join());
        }
    });
}

#[test]
fn two_selects_pair_with_each_other_and_never_with_themselves() {
    run_both(|| {
        let chan = Chan::new(0);
        in_parallel(2, move |me| {
            for _ in 0..500 {
                select! {
                    send(chan, me) -> sent => sent.unwrap(),
                    recv(chan) -> from => assert_eq!(from, Some(1 - me)),
                }
            }
        });
    });
}

#[test]
fn leaving_a_queue_does_not_disturb_those_before_or_behind() {
    run_both(|| {
        for place in 0..3 {
            let (shared, way_out) = (Chan::new(0), Chan::new(0));
            let mut jobs = Vec::from_iter((0..3).map(|index| {
                let way_out = (index == place).then(|| way_out.clone());
                let job = start_with(&shared, move |shared| {
                    select! {
                        recv(shared) -> value => value,
                        recv(shared) -> value => value,
                        recv(way_out) -> value => value,
                    }
                });
                until_parked(index + 1);
                job
            }));
            way_out.send(9).unwrap();
            assert_eq!(jobs.remove(place).join(), Some(9));
            jobs.push(start_with(&shared, |shared| shared.recv()));
            for (value, job) in jobs.into_iter().enumerate() {
                shared.send(value).unwrap();
                assert_eq!(job.join(), Some(value));
            }
        }
    });
}

#[test]
fn only_one_of_several_sends_happens() {
    run_both(|| {
        let (a, b, c) = (Chan::new(0), Chan::new(0), Chan::new(1));
        let receivers = [&a, &b, &c].map(|it| start_with(it, |it| Vec::from_iter(it.iter())));
        for n in 0..2000 {
            select! { send(a, n) -> _ => {}, send(b, n) -> _ => {}, send(c, n) -> _ => {} }
        }
        [a, b, c].iter().for_each(Chan::close);
        let mut received = receivers.map(Job::join).concat();
        received.sort_unstable();
        assert!(received.into_iter().eq(0..2000));
    });
}

#[test]
fn a_select_that_sends_and_receives_keeps_up_with_plain_partners() {
    const EACH: usize = 300;
    run_both(|| {
        let (outward, inward) = (Chan::new(0), Chan::new(2));
        let receiver = start_with(&outward, |chan| chan.iter().take(EACH).eq(0..EACH));
        start_with(&inward, |chan| (0..EACH).try_for_each(|n| chan.send(n)));
        let (mut sent, mut received) = (0, 0);
        while sent < EACH || received < EACH {
            select! {
                send((sent < EACH).then_some(&outward), sent) -> _ => sent += 1,
                recv(inward) -> value => {
                    assert_eq!(value, Some(received));
                    received += 1;
                }
            }
        }
        assert!(receiver.join());
    });
}
