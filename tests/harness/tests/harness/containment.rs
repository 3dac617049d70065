//! A check leaves nothing running, and is not blamed for what the machine refuses.

use std::fs;
use std::os::unix::process::CommandExt;
use std::time::{Duration, Instant};

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::{assert_says, checks_of, run};

pub fn tests() -> Vec<(&'static str, fn())> {
    harness::checks!("": no_process_outlives_its_check, a_refused_system_call_is_named).functions
}

fn no_process_outlives_its_check() {
    for (check, signal) in [
        ("leaves_a_process", None),
        ("waits_for_a_process", None),
        ("waits_for_a_process", Some(libc::SIGINT)),
        ("waits_for_a_process", Some(libc::SIGKILL)),
    ] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let pid = || fs::read_to_string(&file).unwrap();
        let mut command = checks_of("stage-00", &[check, "--logfile", "/dev/null"]);
        let mut supervisor = command.env("PID_FILE", file.path()).spawn().unwrap();
        harness::wait_until("the process had started", || pid().ends_with('\n'));
        // SAFETY: the call takes no pointers. Signal 0 does nothing.
        unsafe { libc::kill(supervisor.id() as i32, signal.unwrap_or(0)) };
        supervisor.wait().unwrap();
        // A dead process has no working folder, even before it is reaped.
        let (folder, since) = (format!("/proc/{}/cwd", pid().trim()), Instant::now());
        harness::wait_until("it had ended", || {
            assert!(
                since.elapsed() < Duration::from_secs(30),
                "{check}, {signal:?}"
            );
            fs::read_link(&folder).is_err()
        });
    }
}

fn a_refused_system_call_is_named() {
    // An emulator cannot filter its guest's system calls.
    if harness::emulated() {
        return;
    }
    for (call, checks, name) in [
        (libc::SYS_membarrier, "stage_07_a", "membarrier(2)"),
        (libc::SYS_timer_create, "is_frozen", "timer_create(2)"),
        (libc::SYS_epoll_create1, "stage_01", "epoll(7)"),
        (libc::SYS_socket, "descriptors", "TCP connections"),
    ] {
        let (allow, refuse) = (
            SeccompAction::Allow,
            SeccompAction::Errno(libc::EPERM as u32),
        );
        let arch = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new([(call, vec![])].into(), allow, refuse, arch);
        let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
        let apply = move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other);
        let mut command = checks_of("10", &[checks]);
        // SAFETY: when it succeeds, `apply` only makes system calls.
        let (code, report, _) = run(unsafe { command.pre_exec(apply) });
        assert_says(&report, &[&format!("skipped: this machine refuses {name}")]);
        assert_eq!(code, 0, "{report}");
    }
}
