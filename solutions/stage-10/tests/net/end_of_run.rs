//! Sockets that are still open when `run` returns.

use std::net;
use std::os::fd::AsRawFd;
use std::panic;
use std::sync::mpsc;

use socket2::SockRef;

use crate::*;

/// Starts a goroutine that accepts for ever, and returns its address.
fn accept_for_ever(listener: TcpListener) -> net::SocketAddr {
    let address = listener.local_addr().unwrap();
    gmp::go(move || listener.incoming().for_each(drop));
    until_waiting(1);
    address
}

#[test]
fn an_abandoned_accept_loop_leaves_no_port_and_no_descriptor() {
    let (_alone, before) = (alone(), open_descriptors());
    let address = run(2, || accept_for_ever(listen()));
    for _ in 0..3 {
        run(2, move || {
            accept_for_ever(TcpListener::bind(address).unwrap())
        });
    }
    assert_eq!(open_descriptors(), before);
}

#[test]
fn a_run_that_ends_in_a_panic_frees_them_too() {
    let (_alone, before) = (alone(), open_descriptors());
    let ending = panic::catch_unwind(|| {
        run(2, || {
            panic::resume_unwind(Box::new(accept_for_ever(listen())))
        })
    });
    assert_eq!(open_descriptors(), before);
    let address = ending.unwrap_err().downcast::<net::SocketAddr>().unwrap();
    net::TcpListener::bind(*address).unwrap();
}

#[test]
fn the_peer_of_an_abandoned_goroutine_sees_the_end_of_the_stream() {
    let _alone = alone();
    let peer = run(2, || {
        let (client, server) = pair();
        gmp::go(move || drop(read_byte(&server)));
        until_waiting(1);
        net::TcpStream::from(client)
    });
    peer.set_read_timeout(Some(Duration::from_secs(60)))
        .unwrap();
    assert_eq!(io::read_to_string(peer).unwrap(), "");
}

#[test]
fn goroutines_that_are_busy_with_sockets_leave_none_open() {
    let (_alone, before) = (alone(), open_descriptors());
    for _ in 0..10 {
        run(4, || {
            let rounds = gmp::Chan::new(8);
            for rounds in [(); 4].map(|()| rounds.clone()) {
                gmp::go(move || {
                    loop {
                        let (client, server) = pair();
                        send_byte(&client, 7);
                        rounds.send(read_byte(&server).unwrap()).unwrap();
                    }
                });
            }
            assert!(rounds.iter().take(20).all(|byte| byte == 7));
        });
    }
    // A thread that was in a goroutine's own code keeps the poller until it gets a core again.
    harness::wait_until("every descriptor is closed", || {
        open_descriptors() == before
    });
}

#[test]
fn a_handle_that_outlives_the_run_never_touches_a_reused_number() {
    let _alone = alone();
    let (client, server) = run(1, pair);
    let newcomers = [(); 8].map(|()| net::TcpListener::bind("127.0.0.1:0").unwrap());
    assert_eq!(kind(client.local_addr()), ErrorKind::NotConnected);
    let number = server.as_raw_fd();
    assert!(newcomers.iter().all(|it| it.as_raw_fd() != number));
    drop((client, server));
    assert!(newcomers.iter().all(|it| it.local_addr().is_ok()));
}

/// A plain thread may hold a `BorrowedFd` for as long as it holds the handle.
#[test]
fn a_borrowed_number_stays_reserved_but_its_port_is_freed() {
    let (_alone, before) = (alone(), open_descriptors());
    let (sender, handles) = mpsc::channel();
    let address = run(1, move || {
        let listener = listen();
        sender
            .send((listener.as_raw_fd(), listener.try_clone().unwrap()))
            .unwrap();
        listener.local_addr().unwrap()
    });
    let (number, handle) = handles.recv().unwrap();
    let successor = net::TcpListener::bind(address).unwrap();
    assert_eq!(handle.as_raw_fd(), number);
    assert!(SockRef::from(&handle).local_addr().is_err());
    drop((handle, successor));
    assert_eq!(open_descriptors(), before);
}

#[test]
fn a_socket_converted_to_std_outlives_the_run() {
    let _alone = alone();
    let listener = run(1, || net::TcpListener::from(listen()));
    assert!(!SockRef::from(&listener).nonblocking().unwrap());
    let client = net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    assert_eq!(listener.accept().unwrap().1, client.local_addr().unwrap());
}
