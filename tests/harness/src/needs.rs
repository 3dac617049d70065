//! What a check may need of the machine. Where that is refused, the check is skipped and not failed.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::sync::{Mutex, RwLock};
use std::{io, ptr, thread};

use support::os::{memory, register_for_membarrier};

use Need::*;

/// Something that a container, a sandbox or a `ulimit` may refuse. Its amount is more than any
/// check uses, and less than any usual limit, so a wrong answer that uses it all up still fails.
#[derive(Clone, Copy)]
pub enum Need {
    Membarrier,
    Files,
    Addresses,
    Threads,
    Epoll,
    Loopback,
    CpuTimer,
}

/// Words in the errors that each refusal causes.
const SIGNS: [(Need, &[&str]); 6] = [
    (Membarrier, &["membarrier"]),
    (Files, &["Too many open files"]),
    (
        Addresses,
        &[
            "Cannot allocate memory",
            "memory allocation of",
            "create a thread",
        ],
    ),
    (Threads, &["create a thread", "spawn thread"]),
    (Epoll, &["network poller"]),
    (Loopback, &["os error", "Os {"]),
];

/// Why a failure is the machine's, if it `mentions` a need that this process is refused too.
pub(crate) fn explain(mentions: impl Fn(&str) -> bool) -> Option<String> {
    let is_suspect = |(_, signs): &&(Need, &[&str])| signs.iter().any(|sign| mentions(sign));
    SIGNS
        .iter()
        .filter(is_suspect)
        .find_map(|(need, _)| need.refusal())
}

impl Need {
    /// Skips the check if this is refused. Only for a check that would then fail with no such error.
    pub fn require(self) {
        if let Some(reason) = self.refusal() {
            crate::skip(&reason);
        }
    }

    /// Tries it, with none of the learner's code.
    fn refusal(self) -> Option<String> {
        // Two tries at once would compete for the same limit.
        static TRYING: Mutex<()> = Mutex::new(());
        let _alone = TRYING.lock();
        let (name, result) = match self {
            Membarrier => ("membarrier(2), which preemption needs", register()),
            Files => ("512 open files (see `ulimit -n`)", open_files()),
            Addresses => ("8 GiB of addresses (see `ulimit -v`)", map_addresses()),
            Threads => (
                "512 threads (see `ulimit -u` and pids.max)",
                start_threads(),
            ),
            Epoll => ("epoll(7) or eventfd(2)", open_poller()),
            Loopback => ("TCP connections on 127.0.0.1", connect()),
            CpuTimer => ("timer_create(2)", create_timer()),
        };
        Some(format!("this machine refuses {name}: {}", result.err()?))
    }
}

fn register() -> io::Result<()> {
    let answer = register_for_membarrier().as_ref();
    answer.copied().map_err(io::Error::other)
}

fn open_files() -> io::Result<()> {
    io::Result::<Vec<_>>::from_iter((0..512).map(|_| File::open("/dev/null"))).map(drop)
}

fn map_addresses() -> io::Result<()> {
    // SAFETY: nothing uses the new mapping.
    memory::map(8 << 30).map(|addresses| unsafe { memory::unmap(addresses) })
}

fn start_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        let start = || thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
        (0..512).try_for_each(|_| start().map(drop))
    })
}

fn open_poller() -> io::Result<()> {
    // SAFETY: the calls take no pointers, and close only what they have opened.
    unsafe {
        check(libc::close(check(libc::epoll_create1(0))?))?;
        check(libc::close(check(libc::eventfd(0, 0))?)).map(drop)
    }
}

fn connect() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    TcpStream::connect(listener.local_addr()?).map(drop)
}

fn create_timer() -> io::Result<()> {
    let (clock, mut timer) = (libc::CLOCK_THREAD_CPUTIME_ID, ptr::null_mut());
    // SAFETY: the call only writes to `timer`, which is never started.
    check(unsafe { libc::timer_create(clock, ptr::null_mut(), &mut timer) }).map(drop)
}

fn check(result: i32) -> io::Result<i32> {
    (result >= 0)
        .then_some(result)
        .ok_or_else(io::Error::last_os_error)
}
