//! Channels and `select!`.

use support::{Chan, Closed, select};

use crate::model;

/// Two channels in order of address, which is what `Debug` shows. `select!` locks in that order,
/// and loom needs it to be the same in every execution.
fn pair() -> (Chan<u8>, Chan<u8>) {
    let mut pair = [Chan::new(0), Chan::new(0)];
    pair.sort_by_key(|chan| format!("{chan:?}"));
    pair.into()
}

#[test]
fn a_sender_and_a_receiver_always_meet() {
    model(|world| {
        let chan = Chan::new(0);
        let sender = world.go_with(&chan, |chan| chan.send(1));
        assert_eq!((chan.recv(), sender.join()), (Some(1), Ok(())));
    });
}

#[test]
fn a_full_buffer_keeps_the_order() {
    model(|world| {
        let chan = Chan::new(1);
        let sender = world.go_with(&chan, |chan| [1, 2, 3].map(|n| chan.send(n)));
        assert!(chan.iter().take(3).eq([1, 2, 3]));
        assert_eq!(sender.join(), [Ok(()); 3]);
    });
}

#[test]
fn in_a_race_with_close_a_value_is_received_or_given_back() {
    model(|world| {
        let chan = Chan::new(0);
        let sender = world.go_with(&chan, |chan| chan.send(1));
        let receiver = world.go_with(&chan, |chan| chan.recv());
        chan.close();
        let outcome = (sender.join(), receiver.join());
        assert!(matches!(
            outcome,
            (Ok(()), Some(1)) | (Err(Closed(1)), None)
        ));
    });
}

#[test]
fn of_two_senders_only_one_wins_a_select() {
    model(|world| {
        let (a, b) = pair();
        let senders = [&a, &b].map(|chan| world.go_with(chan, |chan| chan.send(1)));
        let loser = select! {
            recv(a) -> value => value.map(|_| &b),
            recv(b) -> value => value.map(|_| &a),
        };
        assert_eq!(loser.expect("the winner gave its value").recv(), Some(1));
        assert_eq!(senders.map(|it| it.join()), [Ok(()); 2]);
    });
}

#[test]
fn a_close_and_a_send_wake_a_select_once() {
    model(|world| {
        let (a, b) = pair();
        let closer = world.go_with(&a, |a| a.close());
        let sender = world.go_with(&b, |b| b.send(1));
        select! {
            recv(a) -> value => assert_eq!((value, b.recv()), (None, Some(1))),
            recv(b) -> value => assert_eq!(value, Some(1)),
        }
        assert_eq!((closer.join(), sender.join()), ((), Ok(())));
    });
}

#[test]
fn two_selects_in_opposite_orders_agree_on_one_channel() {
    model(|world| {
        let channels = pair();
        let sender = world.go_with(&channels, |(a, b)| {
            select! { send(a, 1) -> _ => 1, send(b, 2) -> _ => 2 }
        });
        let (a, b) = channels;
        let received = select! { recv(b) -> value => value, recv(a) -> value => value };
        assert_eq!(received, Some(sender.join()));
    });
}

#[test]
fn a_select_that_has_lost_on_a_channel_hides_no_waiter_behind_it() {
    model(|world| {
        let channels = pair();
        let selecting = world.go_with(&channels, |(a, b)| {
            select! { recv(a) -> value => value, recv(b) -> value => value }
        });
        let (a, b) = channels;
        let behind = world.go_with(&b, |b| b.recv());
        a.send(1).unwrap();
        b.send(2).unwrap();
        assert_eq!((selecting.join(), behind.join()), (Some(1), Some(2)));
    });
}
