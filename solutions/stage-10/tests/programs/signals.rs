//! The runtime's signal handlers, in programs that have their own ideas about signals.

use std::ffi::c_int;
use std::hint::black_box;
use std::io::{self, Read};
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{env, mem, ptr, thread};

use libc::{SIGABRT, SIGSEGV, SIGURG, SIGUSR1};
use solution_10 as gmp;
use support::os::write_to_stderr;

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

/// Installs `handler` as a program would before it starts the runtime.
fn install(signal: c_int, handler: extern "C" fn(c_int), flags: c_int, mask: &[c_int]) {
    // SAFETY: all zeros is a valid `sigaction`, and the handler has the plain signature.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as usize;
        action.sa_flags = flags;
        for &masked in mask {
            libc::sigaddset(&mut action.sa_mask, masked);
        }
        libc::sigaction(signal, &action, ptr::null_mut());
    }
}

fn raise(signal: c_int) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::raise(signal) };
}

/// A handler that prints which of three signals are blocked while it runs.
extern "C" fn print_mask(_: c_int) {
    // SAFETY: all zeros is a valid set, which the call fills in.
    let mask = unsafe {
        let mut mask = mem::zeroed();
        libc::pthread_sigmask(libc::SIG_BLOCK, ptr::null(), &mut mask);
        mask
    };
    for (signal, name) in [(SIGSEGV, "SEGV "), (SIGURG, "URG "), (SIGUSR1, "USR1 ")] {
        // SAFETY: the set is a local.
        if unsafe { libc::sigismember(&mask, signal) } == 1 {
            write_to_stderr(name);
        }
    }
    write_to_stderr("| ");
}

/// Raises each of the runtime's signals twice, and then aborts.
fn raise_both_twice() {
    for signal in [SIGURG, SIGURG, SIGSEGV, SIGSEGV] {
        raise(signal);
    }
    std::process::abort();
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
    assert_eq!(signal, Some(SIGABRT), "{stderr}");
    assert!(stderr.contains("stack overflow: goroutine 1"), "{stderr}");
}

/// A crash reporter may just return, and count on `SA_RESETHAND` to make the next fault fatal.
#[test]
fn an_earlier_one_shot_handler_runs_once() {
    extern "C" fn report(_: c_int) {
        static HAS_RUN: AtomicBool = AtomicBool::new(false);
        write_to_stderr("reported\n");
        if HAS_RUN.swap(true, Relaxed) {
            std::process::abort();
        }
    }
    let ending = crash(|| {
        install(SIGSEGV, report, libc::SA_RESETHAND, &[]);
        run(|| read(8));
    });
    assert_eq!(ending, (Some(SIGSEGV), "reported\n".to_owned()));
}

#[test]
fn an_earlier_handler_runs_with_its_mask_and_its_own_signal_blocked() {
    let ending = crash(|| {
        install(SIGURG, print_mask, 0, &[SIGUSR1]);
        install(SIGSEGV, print_mask, 0, &[]);
        run(raise_both_twice);
    });
    let masks = "URG USR1 | URG USR1 | SEGV | SEGV | ";
    assert_eq!(ending, (Some(SIGABRT), masks.to_owned()));
}

/// A handler that leaves by `longjmp`, or faults on purpose, needs its signal to stay unblocked.
#[test]
fn sa_nodefer_leaves_the_signal_unblocked() {
    let ending = crash(|| {
        install(SIGURG, print_mask, libc::SA_NODEFER, &[]);
        install(SIGSEGV, print_mask, libc::SA_NODEFER, &[SIGUSR1]);
        run(raise_both_twice);
    });
    assert_eq!(ending, (Some(SIGABRT), "| | USR1 | USR1 | ".to_owned()));
}

#[test]
fn a_mask_that_names_the_signal_outweighs_sa_nodefer() {
    let ending = crash(|| {
        install(SIGURG, print_mask, libc::SA_NODEFER, &[SIGURG]);
        install(SIGSEGV, print_mask, libc::SA_NODEFER, &[SIGSEGV]);
        run(raise_both_twice);
    });
    let masks = "URG | URG | SEGV | SEGV | ";
    assert_eq!(ending, (Some(SIGABRT), masks.to_owned()));
}

/// By default, SIGURG is ignored and SIGSEGV ends the process.
#[test]
fn after_a_one_shot_handler_a_raised_signal_has_its_default_effect() {
    let ending = crash(|| {
        install(SIGURG, print_mask, libc::SA_RESETHAND, &[]);
        install(SIGSEGV, print_mask, libc::SA_RESETHAND, &[]);
        run(raise_both_twice);
    });
    assert_eq!(ending, (Some(SIGSEGV), "URG | SEGV | ".to_owned()));
}

#[test]
fn a_handler_without_sa_restart_still_interrupts_a_system_call() {
    extern "C" fn do_nothing(_: c_int) {}
    let ending = crash(|| {
        install(SIGURG, do_nothing, 0, &[]);
        run(|| ());
        let (mut reader, _writer) = io::pipe().unwrap();
        // SAFETY: the call has no arguments.
        let this_thread = unsafe { libc::pthread_self() };
        thread::spawn(move || {
            for _ in 0..10_000 {
                // SAFETY: that thread lives until the process ends.
                unsafe { libc::pthread_kill(this_thread, SIGURG) };
                thread::sleep(Duration::from_millis(1));
            }
            std::process::abort();
        });
        let error = reader.read(&mut [0]).unwrap_err();
        write_to_stderr(&format!("{:?}", error.kind()));
        std::process::abort();
    });
    assert_eq!(ending, (Some(SIGABRT), "Interrupted".to_owned()));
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
    assert_eq!(ending, (Some(SIGSEGV), String::new()));
}
