//! What the kernel and the peer can do to a socket.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;
use std::{iter, thread};

use harness::{panic_message, run, runtime, wait_until};
use socket2::SockRef;
use support::net::TcpStream;
use support::poll::{Cause, PollSide, SocketCall};
use support::trace::Event;
use support::{M, Steps, Trace};

use super::{connect, listen, read_byte, sched, send_byte, start, until_parked};

pub fn spurious_readiness_is_harmless(steps: &'static Steps) {
    static REAL: OnceLock<&Steps> = OnceLock::new();
    static WAITS: AtomicUsize = AtomicUsize::new(0);
    /// A call for which three waits out of four find news that is false.
    struct Misled<'a>(&'a mut dyn SocketCall);
    impl SocketCall for Misled<'_> {
        fn attempt(&mut self) -> io::Result<()> {
            self.0.attempt()
        }

        fn starts_empty(&self) -> bool {
            self.0.starts_empty()
        }

        fn next_wait(&mut self, m: &M) -> Option<&PollSide> {
            let side = self.0.next_wait(m)?;
            if WAITS.fetch_add(1, Relaxed) % 4 < 3 {
                (m.steps.netpollunblock)(side, Cause::Io);
            }
            Some(side)
        }
    }
    let mut lying = **REAL.get_or_init(|| steps);
    lying.entries.when_ready = |rt, call| (REAL.wait().when_ready)(rt, &mut Misled(call));
    let received = run(Box::leak(Box::new(lying)), 1, || {
        let listener = listen();
        let address = listener.local_addr().unwrap();
        let received = start(move || read_byte(&listener.accept()?.0));
        until_parked(1);
        let client = TcpStream::connect(address).unwrap();
        while WAITS.load(Relaxed) < 8 {
            support::sleep(super::MOMENT);
        }
        send_byte(&client, 7);
        received()
    });
    assert_eq!(received.unwrap(), 7, "accept and read each wait again");
}

/// A signal ends `epoll_wait` with EINTR, even if its handler asks for calls to be restarted.
pub fn a_signal_in_the_poller_is_harmless(steps: &'static Steps) {
    let trace = Trace::new(usize::MAX);
    let runtime = runtime(steps).trace(&trace);
    let main = move || {
        let (listener, sched) = (listen(), sched());
        let mut peer = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (server, _) = listener.accept().unwrap();
        let signaller = thread::spawn(move || {
            wait_until("an M has gone back to the poller five times", || {
                sched.allm().iter().for_each(|m| m.thread.interrupt());
                let events = trace.records().into_iter().map(|it| it.event);
                events.filter(|&it| it == Event::PollBlock).count() > 5
            });
            peer.write_all(&[7]).unwrap();
        });
        let received = read_byte(&server);
        signaller.join().unwrap();
        received
    };
    // SAFETY: it uses no thread-locals.
    let received = unsafe { runtime.run(main) };
    assert_eq!(
        received.unwrap(),
        7,
        "the reader never hears of the signals"
    );
}

pub fn a_peers_reset_is_an_error(steps: &'static Steps) {
    // Rust programs ignore SIGPIPE by default, which would hide one.
    // SAFETY: the default action needs no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let errors = run(steps, 1, || {
        let (client, mut server) = connect(&listen());
        let errors = start(move || [read_byte(&server).err(), server.write(&[1]).err()]);
        until_parked(1);
        let abortive = Some(Duration::ZERO);
        SockRef::from(&client).set_linger(abortive).unwrap();
        drop(client);
        errors().map(|error| error.map(|error| error.kind()))
    });
    let expected = [ErrorKind::ConnectionReset, ErrorKind::BrokenPipe].map(Some);
    assert_eq!(errors, expected, "a waiting read, and then a write");
}

/// Guards against the reuse of poll records: an event that was fetched for one socket, and
/// delivered after another has taken its descriptor's number.
pub fn a_reused_descriptor_hears_nothing_of_the_old_socket(steps: &'static Steps) {
    run(steps, 1, || {
        let poller = sched().netpoll.poller();
        let (old, _peer) = UnixStream::pair().unwrap();
        let (number, (old_token, _)) = (old.as_raw_fd(), poller.open(old.as_fd()).unwrap());
        poller.close(old.as_fd(), old_token);
        // `dup2` closes and reuses the number in one step, so no other thread can take it.
        let (new, _peer) = UnixStream::pair().unwrap();
        // SAFETY: `old` owns the number, and goes on owning it.
        assert_eq!(unsafe { libc::dup2(new.as_raw_fd(), number) }, number);
        let (new_token, _) = poller.open(old.as_fd()).unwrap();

        let told = [old_token, new_token].map(|token| {
            let hang_up = libc::epoll_event {
                events: libc::EPOLLHUP as u32,
                u64: token.0,
            };
            let mut told = false;
            poller.with_desc(hang_up, |_| told = true);
            told
        });
        assert_eq!(told, [false, true], "only the new socket's event counts");

        let (client, _server) = connect(&listen());
        let waiting = client.try_clone().unwrap();
        let heard = start(move || read_byte(&waiting));
        until_parked(1);
        client.close();
        drop(client);
        let (newcomer, server) = connect(&listen());
        send_byte(&server, 7);
        let error = heard().unwrap_err().kind();
        assert_eq!(error, ErrorKind::NotConnected, "the old waiter's socket");
        assert_eq!(read_byte(&newcomer).unwrap(), 7, "the newcomer's data");
    });
}

/// Lowers this process's limit, and takes every descriptor that is left.
fn hoard_descriptors() -> Vec<File> {
    let limit = libc::rlimit {
        rlim_cur: 64,
        rlim_max: 64,
    };
    // SAFETY: the call only reads `limit`.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &limit) }, 0);
    iter::from_fn(|| File::open("/dev/null").ok()).collect()
}

pub fn running_out_of_descriptors_names_the_limit(steps: &'static Steps) {
    harness::Need::Files.require();
    let errors = run(steps, 1, || {
        let listener = listen();
        let address = listener.local_addr().unwrap();
        let client = TcpStream::connect(address).unwrap();
        let hoard = hoard_descriptors();
        let errors = [listener.accept().err(), TcpStream::connect(address).err()];
        drop(hoard);
        send_byte(&client, 7);
        let (server, _) = listener.accept().expect("the listener still works");
        assert_eq!(read_byte(&server).unwrap(), 7, "the client was not lost");
        errors.map(|error| error?.raw_os_error())
    });
    let rule = "accept and connect each give the kernel's error";
    assert_eq!(errors, [Some(libc::EMFILE); 2], "{rule}");
    let hoard = hoard_descriptors();
    let message = panic_message(|| run(steps, 1, || {}));
    drop(hoard);
    let named = message.as_ref().is_some_and(|it| it.contains("ulimit -n"));
    assert!(named, "the error should name the limit: {message:?}");
}
