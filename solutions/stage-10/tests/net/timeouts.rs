//! Timeouts: set before a call, changed during one, and shared by calls that take turns.

use std::io::ErrorKind::{InvalidInput, TimedOut};
use std::time::Instant;

use crate::*;

#[test]
fn a_timeout_set_during_a_call_ends_it() {
    check(|| {
        let (listener, (client, _server)) = (listen(), pair());
        let handle = listener.try_clone().unwrap();
        let accepted = start(move || handle.accept());
        let (read, written) = (start_on(&client, read_byte), start_on(&client, flood));
        until_waiting(3);
        listener.set_accept_timeout(Some(MOMENT)).unwrap();
        client.set_read_timeout(Some(MOMENT)).unwrap();
        client.set_write_timeout(Some(MOMENT)).unwrap();
        let errors = [kind(accepted()), kind(read()), kind(written())];
        assert_eq!(errors, [TimedOut; 3]);
    });
}

#[test]
fn a_shortened_timeout_counts_from_the_change() {
    check(|| {
        let (client, _server) = pair();
        client.set_read_timeout(Some(HOUR)).unwrap();
        let read = start_on(&client, |it| (kind(read_byte(it)), Instant::now()));
        until_waiting(1);
        gmp::sleep(2 * MOMENT);
        let changed = Instant::now();
        client.set_read_timeout(Some(MOMENT)).unwrap();
        let (error, ended) = read();
        assert_eq!(error, TimedOut);
        assert!(ended >= changed + MOMENT);
    });
}

#[test]
fn a_timeout_that_is_lengthened_or_removed_no_longer_ends_the_call() {
    check(|| {
        for later in [None, Some(HOUR), Some(Duration::MAX)] {
            // On a busy machine the first timeout may end before it is changed. Then try a longer.
            for first in (0..).map(|doublings| MOMENT * (1 << doublings)) {
                let ((client, server), began) = (pair(), Instant::now());
                client.set_read_timeout(Some(first)).unwrap();
                let read = start_on(&client, read_byte);
                gmp::sleep(first / 4);
                client.set_read_timeout(later).unwrap();
                if began.elapsed() < first {
                    gmp::sleep(2 * first);
                    send_byte(&server, 7);
                    assert_eq!(read().unwrap(), 7);
                    break;
                }
            }
        }
    });
}

#[test]
fn a_read_behind_another_handles_read_times_out() {
    check(|| {
        let (client, _server) = pair();
        let first = start_on(&client, read_byte);
        until_waiting(1);
        client.set_read_timeout(Some(MOMENT)).unwrap();
        assert_eq!([kind(read_byte(&client)), kind(first())], [TimedOut; 2]);
    });
}

/// If each one's time began with its turn, these would take 200 s, and the test would be ended.
#[test]
fn queued_reads_time_out_together() {
    check(|| {
        let (client, _server) = pair();
        client.set_read_timeout(Some(20 * MOMENT)).unwrap();
        let reads = Vec::from_iter((0..2000).map(|_| start_on(&client, read_byte)));
        assert!(reads.into_iter().all(|read| kind(read()) == TimedOut));
    });
}

#[test]
fn a_reader_that_keeps_trying_does_not_overtake_a_queued_one() {
    check(|| {
        let (client, server) = pair();
        let eager = start_on(&client, |it| [(); 2].map(|()| read_byte(it).unwrap()));
        until_waiting(1);
        let queued = start_on(&client, read_byte);
        until_waiting(2);
        (&server).write_all(&[1, 2, 3]).unwrap();
        assert_eq!((eager(), queued().unwrap()), ([1, 3], 2));
    });
}

#[test]
fn a_timeout_in_one_direction_leaves_the_other_alone() {
    check(|| {
        let (client, server) = pair();
        let read = start_on(&client, read_byte);
        until_waiting(1);
        client.set_write_timeout(Some(MOMENT)).unwrap();
        assert_eq!(kind(flood(&client)), TimedOut);
        send_byte(&server, 7);
        assert_eq!(read().unwrap(), 7);
    });
}

#[test]
fn no_timeout_ends_early_however_short() {
    check(|| {
        let (client, server) = pair();
        for nanos in [1, 2, 50, 750, 5_000, 250_000, 1_000_000, 3_000_000] {
            let (timeout, began) = (Duration::from_nanos(nanos), Instant::now());
            client.set_read_timeout(Some(timeout)).unwrap();
            assert_eq!(kind(read_byte(&client)), TimedOut);
            assert!(began.elapsed() >= timeout);
        }
        client.set_read_timeout(None).unwrap();
        send_byte(&server, 7);
        assert_eq!(read_byte(&client).unwrap(), 7);
    });
}

#[test]
fn the_longest_timeout_is_kept_and_zero_is_refused() {
    check(|| {
        let listener = listen();
        let address = listener.local_addr().unwrap();
        let client = TcpStream::connect_timeout(&address, Duration::MAX).unwrap();
        assert_eq!(client.write_timeout().unwrap(), None);
        client.set_read_timeout(Some(Duration::MAX)).unwrap();
        let refusal = client.set_read_timeout(Some(Duration::ZERO));
        assert_eq!(kind(refusal), InvalidInput);
        assert_eq!(client.read_timeout().unwrap(), Some(Duration::MAX));
    });
}

#[test]
fn an_accepted_connection_does_not_inherit_the_listeners_timeout() {
    check(|| {
        let listener = listen();
        listener.set_accept_timeout(Some(HOUR)).unwrap();
        let _client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        assert_eq!(listener.accept().unwrap().0.read_timeout().unwrap(), None);
    });
}

#[test]
fn timeouts_that_change_all_the_time_lose_no_byte() {
    check(|| {
        let (client, server) = pair();
        let changers = [(); 3].map(|()| {
            start_on(&client, |it| {
                let timeouts = [Some(Duration::from_micros(2)), None, Some(HOUR)];
                let cycle = timeouts.into_iter().cycle();
                cycle
                    .take_while(|&t| it.set_read_timeout(t).is_ok())
                    .for_each(|_| gmp::gosched());
            })
        });
        for byte in 0..50 {
            let read = start_on(&client, |it| {
                loop {
                    match read_byte(it) {
                        Err(error) if error.kind() == TimedOut => {}
                        result => break result,
                    }
                }
            });
            gmp::gosched();
            send_byte(&server, byte);
            assert_eq!(read().unwrap(), byte);
        }
        client.close();
        changers.into_iter().for_each(|ended| ended());
    });
}
