//! Channels. Compare `runtime/chan_test.go` and `test/chan`.

use std::sync::Arc;

use gmp::{Closed, WaitGroup};

use crate::*;

const CAPACITIES: [usize; 4] = [0, 1, 2, 17];

fn filled(capacity: usize) -> Chan<usize> {
    let chan = Chan::new(capacity);
    (0..capacity).for_each(|n| chan.send(n).unwrap());
    chan
}

#[test]
fn a_receive_waits_while_it_is_empty() {
    run_both(|| {
        for capacity in CAPACITIES {
            let chan = Chan::new(capacity);
            let receiver = start_with(&chan, |chan| chan.recv());
            until_parked(1);
            assert_eq!(try_recv(&chan), None);
            assert!(try_send(&chan, 7), "a receiver is waiting");
            assert_eq!(chan.len(), 0, "the value went straight to the receiver");
            assert_eq!(receiver.join(), Some(7));
        }
    });
}

#[test]
fn a_send_waits_while_it_is_full() {
    run_both(|| {
        for capacity in CAPACITIES {
            let chan = filled(capacity);
            let sender = start_with(&chan, move |chan| chan.send(capacity));
            until_parked(1);
            assert!(!try_send(&chan, 99));
            assert_eq!(try_recv(&chan), Some(Some(0)));
            assert_eq!(chan.len(), capacity, "the sender took the freed place");
            assert_eq!(sender.join(), Ok(()));
            assert!(chan.iter().take(capacity).eq(1..=capacity));
        }
    });
}

#[test]
fn len_counts_the_buffer_and_capacity_never_changes() {
    run_both(|| {
        for capacity in CAPACITIES {
            let chan = filled(capacity);
            chan.close();
            for left in (0..=capacity).rev() {
                assert_eq!((chan.len(), chan.capacity()), (left, capacity));
                assert_eq!(chan.is_empty(), left == 0);
                chan.recv();
            }
        }
    });
}

#[test]
fn a_closed_channel_drains_and_refuses_more() {
    run_both(|| {
        for capacity in CAPACITIES {
            let chan = filled(capacity);
            chan.close();
            chan.close();
            assert_eq!(chan.send(99), Err(Closed(99)));
            assert!(chan.iter().eq(0..capacity));
            assert_eq!((chan.recv(), try_recv(&chan)), (None, Some(None)));
        }
    });
}

#[test]
fn a_close_wakes_every_receiver_and_sender() {
    run_both(|| {
        for capacity in CAPACITIES {
            let (empty, full) = (Chan::<u8>::new(capacity), filled(capacity));
            let receivers = [(); 3].map(|()| start_with(&empty, |chan| chan.recv()));
            let senders = [7, 8].map(|n| start_with(&full, move |chan| chan.send(n)));
            until_parked(5);
            empty.close();
            full.close();
            assert_eq!(receivers.map(Job::join), [None; 3]);
            assert_eq!(senders.map(Job::join), [Err(Closed(7)), Err(Closed(8))]);
            assert!(full.iter().eq(0..capacity));
        }
    });
}

#[test]
fn values_arrive_in_order() {
    run_both(|| {
        for capacity in CAPACITIES {
            let chan = Chan::new(capacity);
            start_with(&chan, |chan| (0..200).for_each(|n| chan.send(n).unwrap()));
            assert!(chan.iter().take(200).eq(0..200));
        }
    });
}

#[test]
fn waiters_are_served_in_the_order_in_which_they_came() {
    run_both(|| {
        let chan = Chan::new(0);
        for n in 1..=5 {
            start_with(&chan, move |chan| chan.send(n));
            until_parked(n);
        }
        assert!(chan.iter().take(5).eq(1..=5));
        let receivers = [1, 2, 3].map(|n| {
            let receiver = start_with(&chan, |chan| chan.recv());
            until_parked(n);
            receiver
        });
        (1..=3).for_each(|n| chan.send(n).unwrap());
        assert_eq!(receivers.map(Job::join), [1, 2, 3].map(Some));
    });
}

#[test]
fn many_senders_and_receivers_pass_each_value_once() {
    run_both(|| {
        for capacity in CAPACITIES {
            let (chan, senders) = (Chan::new(capacity), WaitGroup::new());
            for first in 0..4 {
                let (chan, mut values) = (chan.clone(), (first..2000).step_by(4));
                senders.go(move || values.try_for_each(|n| chan.send(n)).unwrap());
            }
            start_with(&chan, move |chan| {
                senders.wait();
                chan.close();
            });
            let mut received = in_parallel(5, move |_| Vec::from_iter(chan.iter())).concat();
            received.sort_unstable();
            assert!(received.into_iter().eq(0..2000));
        }
    });
}

/// It holds a value until it is closed, so at no moment would a receive wait.
#[test]
fn a_close_leaves_no_gap_for_a_receive_that_does_not_wait() {
    run(4, || {
        for _ in 0..500 {
            let chan = filled(1);
            let other = start_with(&chan, |chan| try_recv(&chan));
            chan.close();
            let values = [chan.recv(), other.join().expect("it was always ready")];
            assert!(values == [Some(0), None] || values == [None, Some(0)]);
        }
    });
}

#[test]
fn a_long_chain_of_goroutines_passes_a_value_along() {
    run_both(|| {
        let first = Chan::new(0);
        let last = (0..1000).fold(first.clone(), |inbox, _| {
            let outbox = Chan::new(0);
            start_with(&outbox, move |to| to.send(inbox.recv().unwrap() + 1));
            outbox
        });
        first.send(0).unwrap();
        assert_eq!(last.recv(), Some(1000));
    });
}

#[test]
fn a_sieve_of_goroutines_finds_the_primes() {
    run_both(|| {
        let mut numbers = Chan::new(0);
        start_with(&numbers, |out| (2..).try_for_each(|n| out.send(n)));
        let primes = [(); 25].map(|()| {
            let inbox = std::mem::replace(&mut numbers, Chan::new(0));
            let prime: u32 = inbox.recv().unwrap();
            start_with(&numbers, move |out| {
                let mut others = inbox.iter().filter(|n| n % prime != 0);
                others.try_for_each(|n| out.send(n))
            });
            prime
        });
        assert_eq!((primes[24], primes.iter().sum()), (97, 1060));
    });
}

#[test]
fn values_of_no_size_are_counted() {
    run_both(|| {
        let chan = Chan::new(2);
        assert_eq!([(); 3].map(|()| try_send(&chan, ())), [true, true, false]);
        chan.close();
        assert_eq!(chan.iter().count(), 2);
    });
}

#[test]
fn every_value_is_dropped_once() {
    run(1, || {
        let (value, chan) = (Arc::new(()), Chan::new(2));
        for _ in 0..3 {
            try_send(&chan, value.clone());
        }
        assert_eq!(Arc::strong_count(&value), 3, "the unsent one is dropped");
        chan.recv();
        assert_eq!(Arc::strong_count(&value), 2);
        drop(chan);
        assert_eq!(Arc::strong_count(&value), 1, "the buffer is dropped");
    });
}

/// Just eight of these would fill a stack, and a debug build keeps every copy that the code makes.
#[test]
fn a_value_of_32_kib_fits_the_default_stack() {
    const SIZE: usize = 32 << 10;
    type Big = [u8; SIZE];
    let senders: [fn(Chan<Big>) -> bool; 2] = [
        |chan| chan.send([7; SIZE]).is_ok(),
        |chan| select! { send(chan, [7; SIZE]) -> sent => sent.is_ok() },
    ];
    let receivers: [fn(Chan<Big>) -> u8; 2] = [
        |chan| chan.recv().unwrap()[SIZE - 1],
        |chan| select! { recv(chan) -> value => value.unwrap()[SIZE - 1] },
    ];
    run(1, move || {
        for (capacity, send, receive) in
            (0..8).map(|n| (n / 4, senders[n / 2 % 2], receivers[n % 2]))
        {
            // The receiver is first to wait, and then the senders are.
            let chan = Chan::new(capacity);
            let early = start_with(&chan, receive);
            until_parked(1);
            let sent = [(); 3].map(|()| start_with(&chan, send));
            until_parked(2 - capacity);
            let late = [(); 2].map(|()| start_with(&chan, receive));
            assert_eq!((early.join(), late.map(Job::join)), (7, [7; 2]));
            assert_eq!(sent.map(Job::join), [true; 3]);
        }
    });
    run(1, || {
        let chan = Chan::new(1);
        chan.send([7; SIZE]).unwrap();
        let value: Big = chan.recv().unwrap();
        assert_eq!(value[SIZE - 1], 7);
        chan.close();
        assert!(!start(move || chan.send([7; SIZE]).is_ok()).join());
    });
}

#[test]
fn a_channel_is_shared_safely_as_the_number_of_ps_changes() {
    run(1, || {
        let chan = Chan::new(2);
        let total = start_with(&chan, |chan| chan.iter().sum::<usize>());
        let to = chan.clone();
        in_parallel(4, move |sender| {
            for n in 0..200 {
                if sender == 0 && n % 20 == 0 {
                    gmp::set_procs(if n % 40 == 0 { 3 } else { 1 });
                }
                to.send(n).unwrap();
            }
        });
        chan.close();
        assert_eq!(total.join(), 4 * (0..200).sum::<usize>());
    });
}
