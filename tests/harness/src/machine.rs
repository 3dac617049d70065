//! Where the checks are running.

use std::env::{self, consts::ARCH};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use course::Workbook;

/// The root of the workbook, which source locations are relative to. It is looked for on each run,
/// since a built workbook may be moved. Cargo and the tutor both set the variable.
pub(crate) fn workbook_root() -> &'static Path {
    static WORKBOOK: LazyLock<Workbook> = LazyLock::new(|| {
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let places = [package, env::current_exe().ok(), env::current_dir().ok()];
        let found = (places.iter().flatten()).find_map(|place| Workbook::around(place).ok());
        found.expect("run the checks from inside the workbook")
    });
    WORKBOOK.root()
}

/// Takes each `folder/..` out of a path. The checks are compiled by way of a stage's folder.
pub(crate) fn short_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

pub(crate) fn runner_variable() -> String {
    let arch = ARCH.to_uppercase();
    format!("CARGO_TARGET_{arch}_UNKNOWN_LINUX_GNU_RUNNER")
}

fn runner() -> String {
    env::var(runner_variable()).unwrap_or_default()
}

/// Whether this program runs under an emulator, such as `qemu-aarch64`.
pub fn emulated() -> bool {
    static EMULATED: LazyLock<bool> = LazyLock::new(|| {
        let kernel = fs::read_to_string("/proc/sys/kernel/arch");
        runner().contains("qemu") || kernel.is_ok_and(|arch| arch.trim() != ARCH)
    });
    *EMULATED
}

/// A command that starts this program again, through Cargo's runner if there is one: without
/// `binfmt_misc`, the kernel cannot start a program built for another processor.
pub fn this_program() -> Command {
    let program = env::current_exe().expect("the path of the checks program");
    let runner = runner();
    let mut words = runner.split_whitespace();
    let Some(emulator) = words.next() else {
        return Command::new(program);
    };
    let mut command = Command::new(emulator);
    command.args(words).arg(program);
    command
}

/// Has the kernel refuse this process any mapping that would take it past `bytes` in all.
pub fn limit_address_space(bytes: u64) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: bytes,
    };
    // SAFETY: the call only reads `limit`.
    let result = unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) };
    assert!(result == 0, "cannot lower the limit on the address space");
}

/// Reads a CPU-time clock, such as `libc::CLOCK_THREAD_CPUTIME_ID`. `None` if its owner has gone.
pub fn cpu_time(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call only writes through a pointer to a live local.
    let read = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
    read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// State `S` of proc_pid_stat(5). The state follows the thread's name, which is in parentheses.
pub(crate) fn is_asleep(thread: &Path) -> bool {
    let stat = fs::read_to_string(thread.join("stat")).unwrap_or_default();
    stat.rsplit_once(") ")
        .is_some_and(|(_, fields)| fields.starts_with('S'))
}

/// Whether the kernel has `m`'s thread asleep, as opposed to running or waiting for a core.
pub fn is_blocked(m: &support::M) -> bool {
    (m.thread.tid()).is_some_and(|tid| is_asleep(format!("/proc/self/task/{tid}").as_ref()))
}
