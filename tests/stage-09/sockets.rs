//! Real sockets for the scene's Gs to wait on.

use std::io::Write;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use support::poll::PollState;
use support::sync::Relaxed;
use support::{G, GStatus};

use super::scene::Scene;

/// A G that is parked until its socket is readable.
pub struct Reader {
    pub g: &'static G,
    peer: UnixStream,
    _socket: UnixStream,
}

impl Reader {
    pub fn send_data(&self) {
        (&self.peer).write_all(b"!").unwrap();
    }
}

impl Scene {
    pub fn with_poller(procs: usize) -> Self {
        let scene = Self::new(procs);
        scene.sched.netpollinit();
        scene
    }

    pub fn reader(&self, id: usize) -> Reader {
        let (socket, peer) = UnixStream::pair().unwrap();
        let netpoll = &self.sched.netpoll;
        let (_, desc) = netpoll.poller().open(socket.as_fd()).unwrap();
        // A new socket is writable, and that one event would end the first wait in the poller.
        netpoll.poller().poll(None, |_| {});
        let g = self.g(id, GStatus::Waiting);
        desc.read.state.store(PollState::Parked(g), Relaxed);
        netpoll.waiters.fetch_add(1, Relaxed);
        Reader {
            g,
            peer,
            _socket: socket,
        }
    }
}
