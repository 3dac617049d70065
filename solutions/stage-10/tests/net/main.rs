//! The finished runtime's TCP, on loopback. Most cases are behaviours that the tests of Go's `net`
//! package require. A learner's checks have only the few that can catch a fault in an exercise.

#![cfg(not(loom))]

mod closing;
mod descriptors;
mod end_of_run;
mod timeouts;
mod transfer;

use std::fmt::Debug;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use gmp::net::{TcpListener, TcpStream};
use solution_10 as gmp;
use support::sync::Relaxed;
use support::{GStatus, InRuntime};

const MOMENT: Duration = Duration::from_millis(5);
/// A timeout this long never ends during a test.
const HOUR: Duration = Duration::from_secs(3600);

/// The tests count the process's descriptors and bind its ports again, so they run one at a time.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs `test` on one P, and then on four.
fn check(test: fn()) {
    let _alone = alone();
    run(1, test);
    run(4, test);
}

fn run<T: Send + 'static>(procs: usize, main: impl FnOnce() -> T + Send + 'static) -> T {
    let watched = || {
        gmp::go(|| {
            gmp::sleep(Duration::from_secs(60));
            panic!("the test hangs:\n{}", gmp::dump());
        });
        main()
    };
    // SAFETY: no goroutine here uses a thread-local.
    unsafe { gmp::Runtime::new().procs(procs).run(watched) }
}

/// Starts a goroutine, and returns a function that waits for its result.
fn start<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> impl FnOnce() -> T {
    let result = gmp::Chan::new(1);
    let sender = result.clone();
    gmp::go(move || drop(sender.send(work())));
    move || result.recv().unwrap()
}

/// As [`start`], for work on another handle to `stream`.
fn start_on<T: Send + 'static>(
    stream: &TcpStream,
    work: fn(&TcpStream) -> T,
) -> impl FnOnce() -> T + use<T> {
    let handle = stream.try_clone().unwrap();
    start(move || work(&handle))
}

/// Yields until `count` goroutines are parked, besides the one that [`run`] puts to sleep.
fn until_waiting(count: usize) {
    let waiting = || {
        let rt = InRuntime::enter();
        let gs = rt.m().sched.allgs();
        gs.filter(|g| g.status.load(Relaxed) == GStatus::Waiting)
            .count()
    };
    while waiting() <= count {
        gmp::gosched();
    }
}

fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

/// Both ends of a new connection.
fn pair() -> (TcpStream, TcpStream) {
    let listener = listen();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (client, listener.accept().unwrap().0)
}

fn read_byte(mut stream: &TcpStream) -> io::Result<u8> {
    let mut byte = [0];
    stream.read_exact(&mut byte).map(|()| byte[0])
}

fn send_byte(mut stream: &TcpStream, byte: u8) {
    stream.write_all(&[byte]).unwrap();
}

/// Writes until that fails.
fn flood(mut stream: &TcpStream) -> io::Result<u64> {
    io::copy(&mut io::repeat(0), &mut stream)
}

#[track_caller]
fn kind<T: Debug>(result: io::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

fn open_descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}
