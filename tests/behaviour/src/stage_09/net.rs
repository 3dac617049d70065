//! TCP, on loopback.

use std::io::{self, ErrorKind, Read, Write};
use std::iter;
use std::net::Shutdown;
use std::time::Instant;

use harness::{run, suspect};
use socket2::SockRef;
use support::net::TcpStream;
use support::{Steps, sleep};

use super::{MOMENT, connect, listen, read_byte, send_byte, start, until_parked};

/// A connection whose client cannot write much before the server reads.
fn narrow_connection() -> (TcpStream, TcpStream) {
    let (client, server) = connect(&listen());
    let socket = SockRef::from(&client);
    socket.set_send_buffer_size(128 << 10).unwrap();
    (client, server)
}

/// Writes until that fails.
fn flood(mut stream: &TcpStream) -> io::Result<u64> {
    io::copy(&mut io::repeat(0), &mut stream)
}

pub fn short_writes_lose_nothing(steps: &'static Steps) {
    run(steps, 2, || {
        let (mut client, mut server) = narrow_connection();
        // A prime period, so that a piece which is repeated or dropped shows.
        let data = Vec::from_iter(0..251).repeat(16 << 10);
        let taken = client.write(&data).unwrap();
        assert!(taken < data.len(), "4 MB cannot fit in the kernel's buffer");
        let received = start(move || {
            let mut received = Vec::new();
            server.read_to_end(&mut received).map(|_| received)
        });
        client.write_all(&data[taken..]).unwrap();
        drop(client);
        assert!(received().unwrap() == data, "the bytes changed on the way");
    });
}

/// The kernel reports one edge for both, so a reader that waits again would wait for ever.
pub fn data_and_the_end_of_the_stream_may_arrive_together(steps: &'static Steps) {
    suspect("after a short read, the reader waits for an edge that has been and gone");
    let received = run(steps, 1, || {
        let (mut client, server) = connect(&listen());
        let received = start(move || io::read_to_string(server));
        until_parked(1);
        client.write_all(b"goodbye").unwrap();
        client.shutdown(Shutdown::Write).unwrap();
        received()
    });
    assert_eq!(received.unwrap(), "goodbye", "the data, and then the end");
}

pub fn a_close_ends_every_wait(steps: &'static Steps) {
    let errors = run(steps, 2, || {
        let (listener, (client, _server)) = (listen(), narrow_connection());
        let readers = [(); 2].map(|()| {
            let client = client.try_clone().unwrap();
            start(move || read_byte(&client).unwrap_err())
        });
        let (writing, accepting) = (client.try_clone().unwrap(), listener.try_clone().unwrap());
        let writer = start(move || flood(&writing).unwrap_err());
        let acceptor = start(move || accepting.accept().unwrap_err());
        until_parked(4);
        client.close();
        listener.close();
        let [first, second] = readers.map(|error| error());
        [first, second, writer(), acceptor()].map(|error| error.kind())
    });
    let rule = "two readers, a writer and an acceptor each hear of the close";
    assert_eq!(errors, [ErrorKind::NotConnected; 4], "{rule}");
}

#[track_caller]
fn times_out<T>(call: impl FnOnce() -> io::Result<T>) {
    let began = Instant::now();
    let error = call().err().map(|error| error.kind());
    assert_eq!(
        error,
        Some(ErrorKind::TimedOut),
        "nothing else could end it"
    );
    assert!(began.elapsed() >= MOMENT, "it gave up early");
}

pub fn calls_time_out_and_the_socket_still_works(steps: &'static Steps) {
    run(steps, 1, || {
        let (listener, (client, server)) = (listen(), narrow_connection());
        listener.set_accept_timeout(Some(MOMENT)).unwrap();
        times_out(|| listener.accept());
        client.set_write_timeout(Some(MOMENT)).unwrap();
        times_out(|| flood(&client));
        client.set_read_timeout(Some(MOMENT)).unwrap();
        times_out(|| read_byte(&client));
        times_out(|| read_byte(&client));

        client.set_read_timeout(None).unwrap();
        let received = start(move || read_byte(&client));
        sleep(2 * MOMENT);
        send_byte(&server, 7);
        assert_eq!(received().unwrap(), 7, "old deadlines end no later call");
    });
}

pub fn a_connect_may_be_refused_or_time_out(steps: &'static Steps) {
    run(steps, 1, || {
        // The listener has gone, but this connection keeps its port from anyone else.
        let (_client, server) = connect(&listen());
        let error = TcpStream::connect(server.local_addr().unwrap()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ConnectionRefused, "nobody listens");

        // The kernel ignores new clients while the queue of a listener is full.
        let listener = listen();
        SockRef::from(&listener).listen(0).unwrap();
        let address = listener.local_addr().unwrap();
        let attempts = iter::repeat_with(|| TcpStream::connect_timeout(&address, MOMENT));
        times_out(|| attempts.take(100).collect::<io::Result<Vec<_>>>());
    });
}
