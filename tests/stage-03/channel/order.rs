//! Who gets what, and who runs when. Each expected order is Go 1.26's, with one P.

use super::Call::{self, Close, Recv, Send};
use super::scene::play;

/// Plays goroutines named A, B, C and so on, and compares the order in which their calls end.
#[track_caller]
fn expect(capacity: usize, goroutines: &[&[Call]], expected: &str, rule: &str) {
    let name = |index: usize| char::from(b'A' + index as u8);
    let log = play(capacity, goroutines.iter().map(|it| it.to_vec()).collect());
    let log = log.iter().map(|(g, end)| format!("{} {end:?}", name(*g)));
    let got = Vec::from_iter(log).join(", ");
    let describe = |(g, calls)| format!("\n  {}: {calls:?}", name(g));
    let program = String::from_iter(goroutines.iter().enumerate().map(describe));
    assert_eq!(
        got, expected,
        "{rule}\n\nThe capacity is {capacity}. Each goroutine starts when those before it have \
         ended or parked:{program}\nThese calls returned, in this order. One that is missing is \
         still parked."
    );
}

pub fn the_buffer_holds_exactly_its_capacity() {
    let rule = "A send returns at once while the buffer has room, and waits when it has none.";
    expect(
        2,
        &[&[Send(1), Send(2), Send(3)]],
        "A sent 1, A sent 2",
        rule,
    );
    expect(0, &[&[Send(1)]], "", rule);
    expect(
        2,
        &[&[Send(1), Send(2), Recv, Recv, Recv]],
        "A sent 1, A sent 2, A got 1, A got 2",
        "Values leave the buffer oldest first, and a receive waits when none is left.",
    );
}

pub fn a_sender_and_a_receiver_meet() {
    let rule = "Whoever comes second finishes both calls, readies the first, and keeps running.";
    expect(0, &[&[Recv], &[Send(1)]], "B sent 1, A got 1", rule);
    expect(0, &[&[Send(1)], &[Recv]], "B got 1, A sent 1", rule);
}

pub fn a_waiting_receiver_is_handed_its_value() {
    expect(
        1,
        &[&[Recv], &[Send(1), Send(2), Recv]],
        "B sent 1, B sent 2, B got 2, A got 1",
        "A value sent to a waiting receiver is that receiver's from then on. Left in the buffer, \
         it takes up\nroom, and anyone can take it before the receiver runs. Give each waiter a \
         place of its own.",
    );
}

pub fn a_goroutine_can_wait_again() {
    expect(
        0,
        &[&[Recv, Send(2), Recv], &[Send(1), Recv, Send(3)]],
        "B sent 1, A got 1, A sent 2, B got 2, B sent 3, A got 3",
        "A goroutine can wait many times. Nothing of one wait may be left over for the next.",
    );
}

pub fn waiters_are_served_in_the_order_that_they_came() {
    expect(
        0,
        &[&[Recv], &[Recv], &[Recv], &[Send(1), Send(2), Send(3)]],
        "D sent 1, D sent 2, D sent 3, C got 3, A got 1, B got 2",
        "The receiver that has waited longest gets the first value, although runnext lets the last \
         one run first.",
    );
    expect(
        0,
        &[&[Send(1)], &[Send(2)], &[Send(3)], &[Recv, Recv, Recv]],
        "D got 1, D got 2, D got 3, C sent 3, A sent 1, B sent 2",
        "The sender that has waited longest is served first.",
    );
}

pub fn a_full_buffer_takes_in_a_waiting_senders_value() {
    let rule = "A receive from a full buffer takes its oldest value. The place that this frees goes \
                at once to the\nsender that has waited longest, whose send is then over.";
    expect(
        2,
        &[&[Send(1), Send(2), Send(3)], &[Send(4)], &[Recv; 4]],
        "A sent 1, A sent 2, C got 1, C got 2, C got 3, C got 4, B sent 4, A sent 3",
        rule,
    );
    expect(
        1,
        &[&[Send(1), Send(2)], &[Recv, Send(3)]],
        "A sent 1, B got 1, A sent 2",
        rule,
    );
}

pub fn a_closed_channel_gives_up_what_it_holds() {
    expect(
        3,
        &[&[Send(1), Send(2), Close, Recv, Close, Recv, Recv]],
        "A sent 1, A sent 2, A closed, A got 1, A closed, A got 2, A got None",
        "Values that were in the buffer can still be received after close. Only then comes None.",
    );
    expect(
        1,
        &[&[Close, Send(1), Recv]],
        "A closed, A was given back 1, A got None",
        "A send on a closed channel fails, even if the buffer has room.",
    );
}

pub fn close_ends_every_wait() {
    expect(
        0,
        &[&[Recv], &[Close, Close]],
        "B closed, B closed, A got None",
        "close wakes a waiting receiver, once, and its call returns None.",
    );
    expect(
        1,
        &[&[Send(1), Send(2)], &[Close, Recv, Recv]],
        "A sent 1, B closed, B got 1, B got None, A was given back 2",
        "close wakes a waiting sender, which gets its value back. Nobody can receive that value.",
    );
}

pub fn close_wakes_in_gos_order() {
    let rule = "After close, the oldest waiter runs first, and then the others from newest to \
                oldest. Each G that\nyou ready goes into runnext, and pushes the one before it to \
                the ring's tail.";
    expect(
        0,
        &[&[Recv], &[Recv], &[Recv], &[Close]],
        "D closed, A got None, C got None, B got None",
        rule,
    );
    expect(
        0,
        &[&[Send(1)], &[Send(2)], &[Send(3)], &[Close]],
        "D closed, A was given back 1, C was given back 3, B was given back 2",
        rule,
    );
}

pub fn close_does_not_undo_a_call_that_was_served() {
    let rule = "A was served before the channel closed, and only ran afterwards. So a goroutine that \
                wakes cannot tell\nhow its call ended from whether the channel is closed now.";
    let served_then_closed: [(&[&[Call]], _); 2] = [
        (&[&[Send(1)], &[Recv, Close]], "B got 1, B closed, A sent 1"),
        (&[&[Recv], &[Send(1), Close]], "B sent 1, B closed, A got 1"),
    ];
    for (goroutines, expected) in served_then_closed {
        expect(0, goroutines, expected, rule);
    }
}
