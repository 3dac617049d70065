//! 7.1: how long sysmon sleeps.

use super::scene::Scene;
use crate::stage::sysmon::{Backoff, may_hibernate};

/// The sleeps after so many quiet passes, in microseconds.
fn quiet(backoff: &mut Backoff, passes: usize) -> Vec<u128> {
    Vec::from_iter((0..passes).map(|_| backoff.after_pass(false).as_micros()))
}

pub fn sleeps_double_after_fifty_quiet_passes() {
    let mut backoff = Backoff::START;
    assert_eq!(
        quiet(&mut backoff, 50),
        [20; 50],
        "the first 50 quiet passes each sleep 20 µs"
    );
    assert_eq!(
        quiet(&mut backoff, 10),
        [40, 80, 160, 320, 640, 1280, 2560, 5120, 10_000, 10_000],
        "from the 51st quiet pass the sleep doubles, up to 10 ms (these are µs)"
    );
    for _ in 0..70_000 {
        let sleep = backoff.after_pass(false).as_micros();
        assert_eq!(sleep, 10_000, "while the quiet lasts, it stays at 10 ms");
    }
}

pub fn a_find_starts_the_count_again() {
    let mut fresh = Backoff::START;
    let from_the_start = quiet(&mut fresh, 55);
    for before in [0, 30, 53, 100] {
        let mut backoff = Backoff::START;
        quiet(&mut backoff, before);
        let sleep = backoff.after_pass(true).as_micros();
        assert_eq!(sleep, 20, "a pass that finds a blocked thread sleeps 20 µs");
        assert_eq!(
            quiet(&mut backoff, 55),
            from_the_start,
            "a find after {before} quiet passes resets both the count and the sleep"
        );
    }
}

pub fn hibernates_only_when_nothing_runs() {
    for (idle, stray, why) in [
        (0, false, "both Ps are busy, so sysmon must watch them"),
        (1, false, "one P is busy, so sysmon must watch it"),
        (
            2,
            true,
            "a stray may start computing, with no P to wake sysmon",
        ),
        (2, false, "every P is idle and there are no strays"),
    ] {
        let Scene { sched, m, .. } = Scene::new(2).lost();
        sched
            .allp()
            .take(idle)
            .for_each(|p| sched.lock().pidleput(p));
        sched.lock().strays.extend(stray.then_some(m));
        let expected = idle == 2 && !stray;
        assert_eq!(may_hibernate(&sched), expected, "{why}");
        let asleep = sched.lock().sysmon_asleep;
        assert_eq!(asleep, expected, "sysmon_asleep must match the answer");
    }
}

pub fn hibernation_counts_the_ps_of_the_moment() {
    let Scene { sched, p, .. } = Scene::new(2).lost();
    sched.set_gomaxprocs(1);
    sched.lock().pidleput(p);
    assert!(
        may_hibernate(&sched),
        "the only P is idle. Count Ps with sched.gomaxprocs(): config.procs is only how many there were at first"
    );
}
