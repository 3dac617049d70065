//! What a check may need of the machine. Where that is refused, the check is skipped and not failed.

use std::fs::File;
use std::net::{TcpListener, TcpStream};
use std::sync::{Mutex, RwLock};
use std::{io, mem, ptr, thread};

use support::os::memory;

/// Something that a container, a sandbox or a `ulimit` may refuse.
struct Need {
    name: &'static str,
    /// Words in the errors that its refusal causes.
    signs: &'static [&'static str],
    /// Tries it, with none of the learner's code.
    probe: fn() -> io::Result<()>,
}

/// The amounts are above what any check uses, so a wrong answer that exhausts one still fails.
const NEEDS: [Need; 6] = [
    Need {
        name: "membarrier(2), which is needed from stage 07 on",
        signs: &["membarrier"],
        probe: || {
            let command = libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED;
            // SAFETY: the call takes no pointers.
            succeeded(unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0)
        },
    },
    Need {
        name: "512 open files (see `ulimit -n`)",
        signs: &["Too many open files"],
        probe: || {
            io::Result::<Vec<_>>::from_iter((0..512).map(|_| File::open("/dev/null"))).map(drop)
        },
    },
    Need {
        name: "8 GiB of address space (see `ulimit -v` and vm.overcommit_memory)",
        signs: &[
            "Cannot allocate memory",
            "memory allocation of",
            "create a thread",
        ],
        // SAFETY: nothing uses the new mapping.
        probe: || memory::map(8 << 30).map(|addresses| unsafe { memory::unmap(addresses) }),
    },
    Need {
        name: "512 threads (see `ulimit -u` and the cgroup's pids.max)",
        signs: &["create a thread", "spawn thread"],
        probe: start_threads,
    },
    Need {
        name: "epoll(7) or eventfd(2)",
        signs: &["os error", "Os {"],
        probe: || {
            // SAFETY: the calls take no pointers, and close only what they have opened.
            succeeded(unsafe {
                let made = [libc::epoll_create1(0), libc::eventfd(0, 0)];
                made.map(|fd| fd >= 0 && libc::close(fd) == 0) == [true; 2]
            })
        },
    },
    Need {
        name: "TCP connections on 127.0.0.1",
        signs: &["os error", "Os {"],
        probe: || {
            let listener = TcpListener::bind("127.0.0.1:0")?;
            TcpStream::connect(listener.local_addr()?).map(drop)
        },
    },
];

/// Why a failure is the machine's, if it `mentions` a need that this process is refused too.
pub(crate) fn explain(mentions: impl Fn(&str) -> bool) -> Option<String> {
    let mut suspects = (NEEDS.iter()).filter(|need| need.signs.iter().any(|sign| mentions(sign)));
    // Two probes at once would compete for the same limit.
    static PROBING: Mutex<()> = Mutex::new(());
    let _alone = PROBING.lock();
    let (need, error) = suspects.find_map(|need| Some((need, (need.probe)().err()?)))?;
    Some(format!("this machine refuses {}: {error}", need.name))
}

/// Skips the check if it cannot have a timer. The runtime does without one and reports no error.
pub fn skip_without_cpu_timers() {
    // SAFETY: the pointers are null or to a local. The timer is never started.
    let made = unsafe {
        libc::timer_create(
            libc::CLOCK_THREAD_CPUTIME_ID,
            ptr::null_mut(),
            &mut mem::zeroed(),
        )
    };
    if let Err(error) = succeeded(made == 0) {
        crate::skip(&format!("this machine refuses timer_create(2): {error}"));
    }
}

fn start_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let _closed = gate.write();
        let start = || thread::Builder::new().spawn_scoped(scope, || drop(gate.read()));
        (0..512).try_for_each(|_| start().map(drop))
    })
}

fn succeeded(it_did: bool) -> io::Result<()> {
    it_did.then_some(()).ok_or_else(io::Error::last_os_error)
}
