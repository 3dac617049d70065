//! `GOMAXPROCS` and `GODEBUG`.

use std::io::{self, Write};
use std::process::Command;
use std::thread;

use solution_10 as gmp;

use crate::{command, figures, path, succeed};

/// What Go 1.26.3 printed for `GODEBUG=schedtrace=20` on two Ps, and with `scheddetail=1`.
const GO_SUMMARY: &str = "SCHED 27ms: gomaxprocs=2 idleprocs=0 threads=4 spinningthreads=0 needspinning=1 idlethreads=1 runqueue=1 [ 0 1 ] schedticks=[ 5 4 ]";
const GO_DETAIL: &str = "\
SCHED 39ms: gomaxprocs=2 idleprocs=0 threads=4 spinningthreads=0 needspinning=1 idlethreads=1 runqueue=0 gcwaiting=false nmidlelocked=0 stopwait=0 sysmonwait=false
  P0: status=1 schedtick=2 syscalltick=0 m=0 runqsize=1 gfreecnt=0 timerslen=1
  M0: p=0 curg=9 mallocing=0 throwing=0 preemptoff= locks=0 dying=0 spinning=false blocked=false lockedg=nil
  G1: status=4(sleep) m=nil lockedm=nil";

/// A line with all its values taken out.
fn shape(line: &str) -> String {
    let line = match (line.split_once('('), line.rsplit_once(')')) {
        (Some((before, _)), Some((_, after))) => format!("{before}(){after}"),
        _ => line.to_owned(),
    };
    let line = ["true", "false", "nil"]
        .iter()
        .fold(line, |line, word| line.replace(word, ""));
    line.replace(|character: char| character.is_ascii_digit(), "")
}

/// The different shapes of `text`'s lines, in order of first appearance.
fn shapes(text: &str) -> Vec<String> {
    text.lines().map(shape).fold(Vec::new(), |mut seen, shape| {
        if !seen.contains(&shape) {
            seen.push(shape);
        }
        seen
    })
}

/// What `pool`, which has two Ps and lasts half a second, prints on standard error.
fn traced(godebug: &str) -> String {
    succeed(command(path("pool")).env("GODEBUG", godebug)).1
}

#[test]
fn schedtrace_has_gos_format() {
    assert_eq!(
        shapes(&traced("gctrace=1, SchedTrace=20")),
        shapes(GO_SUMMARY)
    );
}

#[test]
fn scheddetail_has_gos_format() {
    assert_eq!(
        shapes(&traced("schedtrace=100,scheddetail=1")),
        shapes(GO_DETAIL)
    );
}

#[test]
fn scheddetail_shows_locked_goroutines_and_free_gs() {
    let runtime = gmp::Runtime::new().procs(1).preempt(false);
    let look = || {
        (0..3).for_each(|_| gmp::go(|| {}));
        gmp::go(|| {
            gmp::lock_os_thread();
            gmp::Chan::<()>::new(0).recv();
        });
        gmp::goyield();
        gmp::lock_os_thread();
        let sched = support::getm().unwrap().sched;
        loop {
            let text = sched.schedtrace();
            if text.contains("nmidlelocked=1") {
                return text;
            }
            thread::yield_now();
        }
    };
    // SAFETY: no goroutine uses a thread-local.
    let text = unsafe {
        runtime
            .configure(|config| config.scheddetail = true)
            .run(look)
    };
    assert_eq!(figures(&text, "gfreecnt"), [3]);
    for fact in [
        "lockedg=5\n",
        "lockedg=1\n",
        "G5: status=4(chan receive) m=nil lockedm=0\n",
        "G1: status=2() m=2 lockedm=2\n",
    ] {
        assert!(text.contains(fact), "{fact} is not in:\n{text}");
    }
}

#[test]
fn asyncpreemptoff_lets_a_loop_keep_its_p() {
    let (report, _) = succeed(command(path("busy")).env("GODEBUG", "asyncpreemptoff=1"));
    assert_eq!(figures(&report, "retakes"), [0, 0]);
}

#[test]
fn a_bad_value_is_named() {
    let settings = [
        ("GOMAXPROCS", "0"),
        ("GOMAXPROCS", "many"),
        ("GOMAXPROCS", "1025"),
        ("GODEBUG", "schedtrace=-1"),
        ("GODEBUG", "scheddetail"),
    ];
    for (name, value) in settings {
        let output = command(path("leak")).env(name, value).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && output.stdout.is_empty());
        assert!(
            message.contains(name) && message.contains(&format!("{value:?}")),
            "{message}"
        );
    }
}

/// Runs `busy` after the words of `launcher`, with `GOMAXPROCS` empty and then set. The default
/// must be one P.
fn defaults_to_one_p(launcher: impl Fn() -> Command) {
    if !launcher()
        .arg("true")
        .output()
        .is_ok_and(|it| it.status.success())
    {
        let (test, tool) = (thread::current(), launcher());
        let (test, tool) = (test.name().unwrap(), tool.get_program().display());
        let note = format!("{test} is skipped: this system refuses {tool}\n");
        // Not `eprintln!`, whose text is hidden unless the test fails.
        return io::stderr().write_all(note.as_bytes()).unwrap();
    }
    for (setting, procs) in [("", 1), (" 3 ", 3)] {
        let (report, _) = succeed(launcher().arg(path("busy")).env("GOMAXPROCS", setting));
        assert_eq!(
            figures(&report, "procs")[1],
            procs,
            "GOMAXPROCS={setting:?}"
        );
    }
}

#[test]
fn the_default_follows_the_cpu_affinity() {
    defaults_to_one_p(|| {
        let mut launcher = command("taskset");
        launcher.args(["--cpu-list", "0"]);
        launcher
    });
}

/// Guards against a P for every core of the host, which gets a container throttled. The quota is a
/// mock, in both of the kernel's layouts, on a file system that only the test's process sees.
#[test]
fn the_default_follows_the_cgroups_quota() {
    const MOCK: &str = r#"
        mount -t tmpfs mock /sys/fs/cgroup
        cd /sys/fs/cgroup
        v1=cpu$(grep -E '[:,]cpu[:,]' /proc/self/cgroup | cut -d: -f3)
        v2=.$(grep '^0::' /proc/self/cgroup | cut -d: -f3)
        mkdir -p "$v1" "$v2"
        echo 100000 | tee "$v1/cpu.cfs_quota_us" >"$v1/cpu.cfs_period_us"
        echo cpu | tee cgroup.controllers >"$v2/cgroup.controllers"
        echo 100000 100000 >"$v2/cpu.max"
        exec "$0""#;
    defaults_to_one_p(|| {
        let mut launcher = command("unshare");
        launcher.args(["--map-root-user", "--mount", "sh", "-ec", MOCK]);
        launcher
    });
}
