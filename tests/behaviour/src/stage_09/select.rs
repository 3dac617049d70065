//! `select!`.

use harness::run;
use support::{Chan, Closed, Steps, select};

use super::{start, until_parked};

pub fn select_picks_evenly_among_ready_arms(steps: &'static Steps) {
    let picks = run(steps, 1, || {
        let [a, b, c, silent] = [(); 4].map(|()| Chan::<()>::new(0));
        [&a, &b, &c].into_iter().for_each(Chan::close);
        let mut picks = [0; 3];
        for _ in 0..3000 {
            // An arm that is not ready must not pass its share on to a neighbour.
            picks[select! {
                recv(a) -> _ => 0,
                recv(silent) -> _ => unreachable!("nobody sends"),
                recv(b) -> _ => 1,
                recv(c) -> _ => 2,
            }] += 1;
        }
        picks
    });
    // More than seven standard deviations either way.
    let even = picks.iter().all(|count| (800..1200).contains(count));
    assert!(even, "each ready arm should win about 1,000: {picks:?}");
}

pub fn select_may_name_one_channel_twice(steps: &'static Steps) {
    run(steps, 1, || {
        let ch = Chan::new(0);
        let same = ch.clone();
        let selected = start(move || {
            select! {
                recv(same) -> value => value,
                send(same, 1) -> _ => None,
                recv(same) -> value => value,
            }
        });
        until_parked(1);
        ch.send(7).unwrap();
        assert_eq!(selected(), Some(7), "a select cannot be its own partner");
        select! {
            recv(ch) -> _ => panic!("the losing send was left on the channel"),
            send(ch, 8) -> _ => panic!("the losing receive was left on the channel"),
            default => {},
        }
    });
}

pub fn select_sees_closed_channels(steps: &'static Steps) {
    run(steps, 1, || {
        let ch = Chan::new(1);
        ch.send(1).unwrap();
        let (full, empty) = (ch.clone(), Chan::new(0));
        let sent = start(move || {
            select! {
                send(full, 2) -> sent => sent,
                recv(empty) -> value => value.expect("nobody sends or closes"),
            }
        });
        until_parked(1);
        ch.close();
        assert_eq!(sent(), Err(Closed(2)), "a close gives the value back");
        let received = [(); 2].map(|()| {
            select! {
                recv(ch) -> value => value,
                default => panic!("a closed channel is always ready"),
            }
        });
        assert_eq!(received, [Some(1), None], "the buffer drains first");
    });
}

/// Senders and receivers name the channels in opposite orders, which must not deadlock.
pub fn many_selectors_pass_each_value_once(steps: &'static Steps) {
    const PAIRS: usize = 4;
    const EACH: usize = 250;
    let mut received = run(steps, 4, || {
        let channels = (Chan::new(0), Chan::new(2));
        let pair = |index: usize| {
            let (a, b) = channels.clone();
            support::go(move || {
                for value in index * EACH..(index + 1) * EACH {
                    select! {
                        send(a, value) -> sent => sent.unwrap(),
                        send(b, value) -> sent => sent.unwrap(),
                    }
                }
            });
            let (a, b) = channels.clone();
            let receive = move |_| select! { recv(b) -> it => it, recv(a) -> it => it };
            start(|| (0..EACH).filter_map(receive).collect::<Vec<_>>())
        };
        let receivers: Vec<_> = (0..PAIRS).map(pair).collect();
        Vec::from_iter(receivers.into_iter().flat_map(|values| values()))
    });
    received.sort_unstable();
    let once_each = received.into_iter().eq(0..PAIRS * EACH);
    assert!(once_each, "a value was lost, or received twice");
}
