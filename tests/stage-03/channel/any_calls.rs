//! Random calls, against a model that has no buffer and no queues: it only counts.

use harness::property;
use harness::proptest::collection::vec;
use harness::proptest::prelude::*;

use super::scene::play;
use super::{Call, Ended};

/// How the call at `index` has ended once all of `calls` have begun. `None` if it still waits.
fn predict(capacity: usize, calls: &[Call], index: usize) -> Option<Ended> {
    let closed_at = calls.iter().position(|&call| call == Call::Close);
    let while_open = &calls[..closed_at.unwrap_or(calls.len())];
    let receives = |calls: &[Call]| calls.iter().filter(|&&call| call == Call::Recv).count();
    let offered = while_open.iter().filter_map(|&call| match call {
        Call::Send(value) => Some(value),
        _ => None,
    });
    // Each receive makes room for one more value, and the nth receive gets the nth value.
    let sent = Vec::from_iter(offered.take(capacity + receives(while_open)));
    match calls[index] {
        Call::Send(value) if sent.contains(&value) => Some(Ended::Sent(value)),
        Call::Send(value) => closed_at.map(|_| Ended::GivenBack(value)),
        Call::Recv => match sent.get(receives(&calls[..index])) {
            Some(&value) => Some(Ended::Got(value)),
            None => closed_at.map(|_| Ended::GotNone),
        },
        Call::Close => Some(Ended::Closing),
    }
}

/// Calls in which each send has a value of its own: its place in the list.
fn calls() -> impl Strategy<Value = Vec<Call>> {
    let call = |(place, kind)| match kind {
        0..8 => Call::Send(place),
        8..16 => Call::Recv,
        _ => Call::Close,
    };
    vec(0..17, 0..24).prop_map(move |kinds| (1..).zip(kinds).map(call).collect())
}

pub fn any_calls_end_as_a_model_says() {
    let rule = "with this capacity, and a new goroutine for each call, the nth receive gets the nth \
                value,\nand a call waits only if it must.";
    property(rule, (0..4_usize, calls()), |(capacity, calls)| {
        let log = play(capacity, calls.iter().map(|&call| vec![call]).collect());
        let show = |end: Option<Ended>| end.map_or("waits".into(), |end| format!("{end:?}"));
        for (index, call) in calls.iter().enumerate() {
            let ended = log.iter().find(|(g, _)| *g == index).map(|&(_, end)| end);
            assert_eq!(
                show(ended),
                show(predict(capacity, &calls, index)),
                "what became of call number {}, {call:?}",
                index + 1
            );
        }
    });
}
