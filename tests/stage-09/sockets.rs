//! Real sockets for the scene's Gs to wait on.

use std::io::Write;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use support::poll::{PollDesc, PollSide, PollState, Poller};
use support::sync::Relaxed;
use support::{G, GStatus};

use super::scene::Scene;

/// A G that is parked until its socket is readable.
pub struct Reader {
    pub g: &'static G,
    pub desc: Arc<PollDesc>,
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

    pub fn poller(&self) -> &Poller {
        self.sched.netpoll.poller()
    }

    /// Takes one event from the poller, if it has any, with none of the stage's code.
    pub fn take_event(&self) -> bool {
        let mut buffer = MaybeUninit::uninit();
        let epoll = self.poller().as_fd().as_raw_fd();
        // SAFETY: the buffer has room for one event.
        unsafe { libc::epoll_wait(epoll, buffer.as_mut_ptr(), 1, 0) == 1 }
    }

    /// Adds `fd` to the poller. What is true of it already, such as that a new socket is writable,
    /// is not reported.
    pub fn watch(&self, fd: BorrowedFd<'_>) -> Arc<PollDesc> {
        let (_, desc) = self.poller().open(fd).unwrap();
        self.take_event();
        desc
    }

    /// A new G that is parked on `side`.
    pub fn park_on(&self, side: &PollSide, id: usize) -> &'static G {
        let g = self.g(id, GStatus::Waiting);
        side.state.store(PollState::Parked(g), Relaxed);
        self.sched.netpoll.waiters.fetch_add(1, Relaxed);
        g
    }

    pub fn reader(&self, id: usize) -> Reader {
        let (socket, peer) = UnixStream::pair().unwrap();
        let desc = self.watch(socket.as_fd());
        Reader {
            g: self.park_on(&desc.read, id),
            desc,
            peer,
            _socket: socket,
        }
    }
}
