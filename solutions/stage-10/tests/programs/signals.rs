//! The runtime's handler for SIGSEGV, in programs that have their own ideas about signals.

use std::ffi::c_int;
use std::hint::black_box;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{env, mem, ptr, thread};

use solution_10 as gmp;

use crate::command;

/// Runs the calling test again in a new process, where it calls `program`. Returns the signal that
/// ended that process, and what it printed on standard error.
fn crash(program: fn()) -> (Option<c_int>, String) {
    const IS_CHILD: &str = "GMP_TEST_IS_CHILD";
    if env::var_os(IS_CHILD).is_some() {
        // SAFETY: all zeros is a valid limit, which turns core files off.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed()) };
        program();
        panic!("the program did not crash");
    }
    let mut child = command(env::current_exe().unwrap());
    child.args(["--exact", thread::current().name().unwrap()]);
    let output = child.env(IS_CHILD, "1").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    (output.status.signal(), stderr)
}

fn run(main: fn()) {
    // SAFETY: no goroutine here uses a thread-local.
    unsafe { gmp::Runtime::new().procs(1).run(main) }
}

fn read(address: usize) {
    // SAFETY: none. The process is meant to end here.
    unsafe { ptr::with_exposed_provenance::<u8>(address).read_volatile() };
}

/// A program that takes its signals by `sigwait` or `signalfd` may start by blocking them all.
#[test]
fn an_overflow_is_named_though_the_program_blocks_every_signal() {
    fn recurse() {
        if black_box(true) {
            recurse();
        }
        black_box(());
    }
    let (signal, stderr) = crash(|| {
        // SAFETY: the set is a local, filled before use.
        unsafe {
            let mut all = mem::zeroed();
            libc::sigfillset(&mut all);
            libc::pthread_sigmask(libc::SIG_BLOCK, &all, ptr::null_mut());
        }
        run(recurse);
    });
    assert_eq!(signal, Some(libc::SIGABRT), "{stderr}");
    assert!(stderr.contains("stack overflow: goroutine 1"), "{stderr}");
}

/// A crash reporter may just return, and count on `SA_RESETHAND` to make the next fault fatal.
#[test]
fn an_earlier_one_shot_handler_runs_once() {
    extern "C" fn report(_: c_int) {
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        support::os::write_to_stderr("reported\n");
        if HAS_RUN.swap(true, Relaxed) {
            std::process::abort();
        }
    }
    let ending = crash(|| {
        // SAFETY: all zeros is a valid `sigaction`, and the handler has the plain signature.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            action.sa_sigaction = report as *const () as usize;
            action.sa_flags = libc::SA_RESETHAND;
            libc::sigaction(libc::SIGSEGV, &action, ptr::null_mut());
        }
        run(|| read(8));
    });
    assert_eq!(ending, (Some(libc::SIGSEGV), "reported\n".to_owned()));
}

/// On x86-64, the kernel gives 0 as the address of this fault, as it does for a misaligned stack.
#[test]
fn a_wild_pointer_is_not_called_null() {
    fn go_wild(_: usize, _: usize) -> usize {
        read(0xdead << 48);
        0
    }
    gmp::growable! { fn start(x: word) { x = rust go_wild(0, 0); } }
    let ending = crash(|| {
        run(|| {
            gmp::go_growable(start, [0]);
            gmp::Chan::<()>::new(0).recv();
        });
    });
    assert_eq!(ending, (Some(libc::SIGSEGV), String::new()));
}
