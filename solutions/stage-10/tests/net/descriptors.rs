//! Conversions to and from `std::net` and descriptors.

use std::fs::File;
use std::net;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd, OwnedFd};

use socket2::SockRef;

use crate::*;

#[test]
fn sockets_from_std_park_the_goroutine() {
    check(|| {
        let listener = TcpListener::from(net::TcpListener::bind("127.0.0.1:0").unwrap());
        let address = listener.local_addr().unwrap();
        let accepted = start(move || listener.accept());
        until_waiting(1);
        let client = TcpStream::from(net::TcpStream::connect(address).unwrap());
        let (server, _) = accepted().unwrap();
        let read = start_on(&client, read_byte);
        until_waiting(1);
        send_byte(&server, 7);
        assert_eq!(read().unwrap(), 7);
    });
}

#[test]
fn a_raw_descriptor_keeps_its_number_there_and_back() {
    check(|| {
        let (client, server) = pair();
        let number = client.as_raw_fd();
        assert_eq!(client.into_raw_fd(), number);
        // SAFETY: `into_raw_fd` gave it to us.
        let client = unsafe { TcpStream::from_raw_fd(number) };
        assert_eq!(client.as_raw_fd(), number);
        send_byte(&server, 7);
        assert_eq!(read_byte(&client).unwrap(), 7);
    });
}

#[test]
fn converting_one_handle_leaves_the_others_working() {
    check(|| {
        let (client, server) = pair();
        let mut converted = net::TcpStream::from(client.try_clone().unwrap());
        assert!(!SockRef::from(&converted).nonblocking().unwrap());
        converted.write_all(&[6]).unwrap();
        drop(converted);
        let read = start_on(&client, read_byte);
        until_waiting(1);
        send_byte(&server, read_byte(&server).unwrap() + 1);
        assert_eq!(read().unwrap(), 7);

        let listener = listen();
        drop(OwnedFd::from(listener.try_clone().unwrap()));
        listener.set_accept_timeout(Some(MOMENT)).unwrap();
        assert_eq!(kind(listener.accept()), ErrorKind::TimedOut);
    });
}

#[test]
fn a_closed_socket_converts_to_one_that_is_not_connected() {
    check(|| {
        let (client, _server) = pair();
        client.close();
        let (_newcomer, _its_peer) = pair();
        assert_eq!(
            kind(SockRef::from(&client).peer_addr()),
            ErrorKind::NotConnected
        );
        let converted = net::TcpStream::from(client);
        assert_eq!(kind(converted.peer_addr()), ErrorKind::NotConnected);
    });
}

#[test]
fn a_descriptor_that_epoll_refuses_gives_that_error_and_is_not_leaked() {
    check(|| {
        let before = open_descriptors();
        let stream = TcpStream::from(OwnedFd::from(File::open("/dev/null").unwrap()));
        let error = read_byte(&stream).unwrap_err();
        assert_eq!(error.raw_os_error(), Some(libc::EPERM));
        assert_eq!(open_descriptors(), before);
    });
}
