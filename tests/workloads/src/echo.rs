//! Messages there and back, on many loopback connections.

use std::io::{Read, Write};

use support::net::{TcpListener, TcpStream};
use support::{Chan, go};

use crate::contest::message;
use crate::{share, together};

/// The clients' ends of some connections. A goroutine echoes at the other end of each.
pub struct Echo<S> {
    clients: Chan<S>,
    count: usize,
}

/// Both ends of a new connection, through the poller.
pub fn connection() -> [TcpStream; 2] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    [client, listener.accept().unwrap().0]
}

impl<S: Read + Write + Send + 'static> Echo<S> {
    /// Makes `count` connections with `connect`.
    pub fn new(count: usize, connect: fn() -> [S; 2]) -> Self {
        let clients = Chan::new(count);
        for [client, mut server] in (0..count).map(|_| connect()) {
            go(move || {
                let mut buffer = [0; 1024];
                while let Ok(len @ 1..) = server.read(&mut buffer) {
                    server.write_all(&buffer[..len]).unwrap();
                }
            });
            clients.send(client).unwrap();
        }
        Self { clients, count }
    }

    /// Echoes `n` messages of `BYTES` bytes, shared evenly between the connections.
    pub fn round<const BYTES: usize>(&self, n: usize) {
        let (clients, count) = (self.clients.clone(), self.count);
        together(count, move |index| {
            let (mut client, mut buffer) = (clients.recv().unwrap(), [0; 1024]);
            for number in 1..=share(n, count, index) {
                let sent = &message(number)[..BYTES];
                client.write_all(sent).unwrap();
                let mut got = 0;
                while got < BYTES {
                    let more = client.read(&mut buffer[got..]).unwrap();
                    assert!(more > 0, "the server has gone");
                    got += more;
                }
                assert_eq!(&buffer[..BYTES], sent);
            }
            clients.send(client).unwrap();
        });
    }
}
