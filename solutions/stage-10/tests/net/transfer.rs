//! Moving bytes: many buffers at once, none at all, and many goroutines on one socket.

use std::io::{IoSlice, IoSliceMut};

use crate::*;

#[test]
fn vectored_calls_use_every_buffer() {
    check(|| {
        let (mut client, mut server) = pair();
        let parts = ["ab", "", "cde", "f"].map(|part| IoSlice::new(part.as_bytes()));
        assert_eq!(client.write_vectored(&parts).unwrap(), 6);
        let (mut head, mut tail) = ([0; 2], [0; 6]);
        let mut buffers = [&mut head[..], &mut [], &mut tail].map(IoSliceMut::new);
        assert_eq!(server.read_vectored(&mut buffers).unwrap(), 6);
        assert_eq!((&head, &tail), (b"ab", b"cdef\0\0"));
    });
}

#[test]
fn more_buffers_than_the_kernel_takes_make_a_short_call() {
    check(|| {
        let (mut client, mut server) = pair();
        let parts = [[IoSlice::new(b""); 2000], [IoSlice::new(b"x"); 2000]].concat();
        assert_eq!(client.write_vectored(&parts).unwrap(), 1024);
        assert_eq!(client.write_vectored(&parts).unwrap(), 1024);
        let mut bytes = [0; 2048];
        let empty = (0..2000).map(|_| IoSliceMut::new(&mut []));
        let mut buffers = Vec::from_iter(empty.chain(bytes.chunks_mut(1).map(IoSliceMut::new)));
        // The first read fills all that it was given, so the second must not wait for more.
        assert_eq!(server.read_vectored(&mut buffers).unwrap(), 1024);
        assert_eq!(server.read_vectored(&mut buffers).unwrap(), 1024);
    });
}

#[test]
fn a_vectored_write_to_a_peer_that_has_gone_is_an_error() {
    check(|| {
        let (mut client, _) = pair();
        let mut writes = (0..).map(|_| client.write_vectored(&[IoSlice::new(b"x"); 2]));
        let error = writes.find_map(Result::err).unwrap();
        assert_eq!(error.raw_os_error(), Some(libc::EPIPE));
    });
}

#[test]
fn an_empty_read_returns_at_once_even_behind_a_blocked_one() {
    check(|| {
        let (mut client, _server) = pair();
        let _blocked = start_on(&client, read_byte);
        until_waiting(1);
        assert_eq!(client.read(&mut []).unwrap(), 0);
        assert_eq!(client.read_vectored(&mut []).unwrap(), 0);
        assert_eq!(client.write(&[]).unwrap(), 0);
    });
}

#[test]
fn a_peek_waits_and_leaves_the_data() {
    check(|| {
        let (client, server) = pair();
        let peeked = start_on(&client, |it| it.peek(&mut [0; 8]));
        until_waiting(1);
        send_byte(&server, 7);
        assert_eq!((peeked().unwrap(), read_byte(&client).unwrap()), (1, 7));
    });
}

#[test]
fn readers_of_one_stream_get_each_byte_once() {
    check(|| {
        let (client, server) = pair();
        let until_the_end =
            |it: &TcpStream| Vec::from_iter((0..).map_while(|_| read_byte(it).ok()));
        let readers = [(); 8].map(|()| start_on(&client, until_the_end));
        (0..=255).for_each(|byte| send_byte(&server, byte));
        server.close();
        let mut received = readers.map(|bytes| bytes()).concat();
        received.sort();
        assert_eq!(received, Vec::from_iter(0..=255));
    });
}

#[test]
fn acceptors_of_one_listener_get_each_client_once() {
    check(|| {
        let listener = listen();
        let acceptors = [(); 4].map(|()| {
            let handle = listener.try_clone().unwrap();
            start(move || {
                let clients = handle.incoming().map_while(Result::ok);
                clients.map(|client| send_byte(&client, 7)).count()
            })
        });
        for _ in 0..50 {
            let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            assert_eq!(read_byte(&client).unwrap(), 7);
        }
        listener.close();
        assert_eq!(acceptors.map(|count| count()).iter().sum::<usize>(), 50);
    });
}
