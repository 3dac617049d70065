//! `close` and `shutdown`, as the caller, its other goroutines and the peer see them.

use std::io::ErrorKind::{BrokenPipe, ConnectionReset, NotConnected, UnexpectedEof};
use std::net::Shutdown;

use socket2::SockRef;

use crate::*;

/// A connection whose server has a small buffer that cannot grow. If it had room left, more data
/// would arrive and provoke a reset, even from a socket that had only been shut down.
fn narrow_pair() -> (TcpStream, TcpStream) {
    let listener = listen();
    SockRef::from(&listener).set_recv_buffer_size(4096).unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (client, listener.accept().unwrap().0)
}

#[test]
fn a_close_ends_the_peers_blocked_write() {
    check(|| {
        let (client, server) = narrow_pair();
        let written = start_on(&client, flood);
        until_waiting(1);
        server.close();
        assert!(matches!(kind(written()), ConnectionReset | BrokenPipe));
    });
}

#[test]
fn it_does_so_while_the_descriptor_is_borrowed() {
    check(|| {
        let (client, server) = narrow_pair();
        let (borrowed, written) = (SockRef::from(&server), start_on(&client, flood));
        until_waiting(1);
        server.close();
        assert!(matches!(kind(written()), ConnectionReset | BrokenPipe));
        let (_newcomer, _its_peer) = pair();
        let error = borrowed.local_addr().unwrap_err();
        assert_eq!(error.raw_os_error(), Some(libc::ENOTSOCK));
    });
}

#[test]
fn a_close_ends_the_peers_blocked_read_after_the_data() {
    check(|| {
        let (client, server) = pair();
        let received = start(move || io::read_to_string(client));
        until_waiting(1);
        (&server).write_all(b"last words").unwrap();
        server.close();
        assert_eq!(received().unwrap(), "last words");
    });
}

#[test]
fn a_close_without_lingering_is_a_reset_and_not_the_end_of_the_stream() {
    check(|| {
        let (client, server) = pair();
        let abortive = Some(Duration::ZERO);
        SockRef::from(&server).set_linger(abortive).unwrap();
        server.close();
        assert_eq!(kind(read_byte(&client)), ConnectionReset);
    });
}

#[test]
fn a_close_ends_calls_that_wait_or_queue_whatever_their_timeout() {
    check(|| {
        let (client, _server) = pair();
        client.set_read_timeout(Some(HOUR)).unwrap();
        let reads = [(); 3].map(|()| start_on(&client, read_byte));
        let writes = [(); 3].map(|()| start_on(&client, flood));
        until_waiting(6);
        client.close();
        assert_eq!(reads.map(|read| kind(read())), [NotConnected; 3]);
        assert_eq!(writes.map(|write| kind(write())), [NotConnected; 3]);
    });
}

#[test]
fn every_call_fails_after_a_close_and_closing_again_is_harmless() {
    check(|| {
        let (mut client, server) = pair();
        send_byte(&server, 7);
        client.close();
        let (newcomer, its_peer) = pair();
        client.close();
        let errors = [
            kind(client.read(&mut [0])),
            kind(client.read(&mut [])),
            kind(client.peek(&mut [0])),
            kind(client.write(&[0])),
            kind(client.shutdown(Shutdown::Both)),
            kind(client.local_addr()),
            kind(client.set_nodelay(false)),
            kind(client.set_read_timeout(Some(HOUR))),
        ];
        assert_eq!(errors, [NotConnected; 8]);
        assert_eq!(format!("{client:?}"), "TcpStream(closed)");
        drop(client);
        send_byte(&its_peer, 8);
        assert_eq!(read_byte(&newcomer).unwrap(), 8);
    });
}

#[test]
fn a_close_frees_the_descriptor_though_handles_remain() {
    check(|| {
        let (client, _server) = pair();
        let before = open_descriptors();
        client.close();
        assert_eq!(open_descriptors(), before - 1);
    });
}

#[test]
fn a_closed_listener_accepts_no_queued_client_and_frees_its_port() {
    check(|| {
        let listener = listen();
        let address = listener.local_addr().unwrap();
        let _queued = TcpStream::connect(address).unwrap();
        listener.close();
        assert_eq!(kind(listener.accept()), NotConnected);
        TcpListener::bind(address).unwrap();
    });
}

#[test]
fn a_close_that_races_with_calls_always_ends_them() {
    check(|| {
        for _ in 0..100 {
            let (listener, (client, _server)) = (listen(), pair());
            let (address, handle) = (listener.local_addr(), listener.try_clone().unwrap());
            let accepted = start(move || handle.accept());
            let (read, written) = (start_on(&client, read_byte), start_on(&client, flood));
            gmp::gosched();
            client.close();
            listener.close();
            TcpListener::bind(address.unwrap()).unwrap();
            let errors = [kind(accepted()), kind(read()), kind(written())];
            assert_eq!(errors, [NotConnected; 3]);
        }
    });
}

#[test]
fn shutting_down_reads_ends_a_blocked_read() {
    check(|| {
        let (client, _server) = pair();
        let read = start_on(&client, read_byte);
        until_waiting(1);
        client.shutdown(Shutdown::Read).unwrap();
        assert_eq!(kind(read()), UnexpectedEof);
    });
}

#[test]
fn shutting_down_writes_leaves_the_other_direction_open() {
    check(|| {
        let (client, server) = pair();
        client.shutdown(Shutdown::Write).unwrap();
        assert_eq!(kind(flood(&client)), BrokenPipe);
        assert_eq!(kind(read_byte(&server)), UnexpectedEof);
        send_byte(&server, 7);
        assert_eq!(read_byte(&client).unwrap(), 7);
    });
}
