//! 7.8: sysmon's decision, for every combination of the facts, and then in whole passes.

use support::Mode::{self, Runtime, Syscall, User};
use support::Tenure::{Held, Wanted};
use support::sync::Relaxed;
use support::{Config, Nanos};

use super::watch::{Watch, ms};
use crate::stage::decide::{Action, Facts, decide};
use crate::stage::retake::Verdict;
use crate::stage::sysmon::LONGEST_SLEEP;

fn every_case() -> impl Iterator<Item = Facts> {
    let slices = [Verdict::Leave, Verdict::Preempt, Verdict::Retake];
    (0..3 * 3 * 8).map(move |case| Facts {
        mode: [Runtime, User, Syscall][case / 24],
        slice: slices[case / 8 % 3],
        call_is_too_slow: case & 4 != 0,
        may_take_from_own_code: case & 2 != 0,
        is_worth_a_thread: case & 1 != 0,
    })
}

/// In each case that `applies` picks, the decision must be one of `allowed`.
#[track_caller]
fn expect(applies: impl Fn(&Facts) -> bool, allowed: &[Action], why: &str) {
    for facts in every_case().filter(applies) {
        let action = decide(facts);
        assert!(
            allowed.contains(&action),
            "{why}.\nYou chose {action:?}, given {facts:#?}"
        );
    }
}

fn is_in_a_slow_call(facts: &Facts) -> bool {
    facts.mode == Syscall && facts.call_is_too_slow
}

fn has_ignored_the_request(facts: &Facts, mode: Mode) -> bool {
    facts.mode == mode && facts.slice == Verdict::Retake
}

pub fn a_slow_call_loses_its_p_whatever_its_slice() {
    let why = "A thread in a slow call cannot answer a request, and has no use for its P. Taking \
               that waits for no slice, and costs no thread that the call has not cost already";
    expect(is_in_a_slow_call, &[Action::Take], why);
}

pub fn a_slice_with_time_left_is_left_alone() {
    let has_time = |facts: &Facts| facts.slice == Verdict::Leave && !is_in_a_slow_call(facts);
    let why = "The slice has time left, and this is no slow call";
    expect(
        |it| has_time(it) && !it.call_is_too_slow,
        &[Action::Leave],
        why,
    );
    let why = "The count of system calls also stands still when none is being made, so \
               call_is_too_slow means nothing unless the M is in one";
    expect(has_time, &[Action::Leave], why);
}

pub fn a_slice_that_is_over_is_first_asked_for() {
    let why = "Whatever code it is running, an M whose slice is over must be asked, and only asked. \
               That costs nothing, and it cannot ignore a request that was never made";
    let is_over = |facts: &Facts| facts.slice == Verdict::Preempt && !is_in_a_slow_call(facts);
    expect(is_over, &[Action::Ask], why);
}

pub fn an_m_in_the_runtime_is_never_robbed() {
    let why = "An M inside the runtime may be using its P, so the P cannot be taken. If it has \
               ignored the request, it is stuck, and sysmon must say so";
    expect(
        |it| has_ignored_the_request(it, Runtime),
        &[Action::ReportStuck],
        why,
    );
}

pub fn a_spared_call_still_ends_with_its_slice() {
    let why = "A call that was spared as quick cannot outstay the slice. may_take_from_own_code and \
               is_worth_a_thread are about a goroutine's own code, and this M is in a system call";
    expect(
        |it| has_ignored_the_request(it, Syscall),
        &[Action::Take],
        why,
    );
}

pub fn a_hog_is_taken_only_if_allowed_and_worth_it() {
    use Action::{Ask, Leave, Take};
    for (is_allowed, is_worth_it, allowed, why) in [
        (
            true,
            true,
            &[Take][..],
            "This hog has ignored the request, and nothing else will stop it",
        ),
        (
            true,
            false,
            &[Leave],
            "The hog keeps its thread, so its P needs a new one, and here that is not worth it. Its flag is up already",
        ),
        (
            false,
            true,
            &[Ask],
            "Force is not allowed here. Ask again, since the M may be on another goroutine by now",
        ),
        (false, false, &[Ask, Leave], "Force is not allowed here"),
    ] {
        let applies = |facts: &Facts| {
            has_ignored_the_request(facts, User)
                && (facts.may_take_from_own_code, facts.is_worth_a_thread)
                    == (is_allowed, is_worth_it)
        };
        expect(applies, allowed, why);
    }
}

/// Guards against a slice that lasts twice as long because sysmon has backed off.
pub fn a_slice_ends_on_time() {
    let mut watch = Watch::new(Config::with_procs(1));
    let next_pass = |watch: &mut Watch, now| {
        let wanted = watch.pass_at(now).look_again.since(Nanos(0));
        wanted.min(now + LONGEST_SLEEP)
    };
    // The worst case: a slice begins just after a pass.
    let mut now = next_pass(&mut watch, ms(0));
    watch.scene.p.schedtick.store(1, Relaxed);
    let asked_at = loop {
        let next = next_pass(&mut watch, now);
        if watch.scene.tenure() == Wanted || now > ms(100) {
            break now;
        }
        now = next;
    };
    assert!(
        (ms(10)..=ms(13)).contains(&asked_at),
        "a 10 ms slice should be asked to end within 10 to 13 ms, but it ran for {asked_at:?}"
    );
}

pub fn a_p_that_keeps_switching_is_left_alone() {
    let mut watch = Watch::new(Config::with_procs(1));
    for pass in 0..20 {
        watch.scene.p.schedtick.store(pass / 2, Relaxed);
        watch.pass_at(ms(6) * pass);
        let tenure = watch.scene.tenure();
        assert_eq!(tenure, Held, "no schedtick was seen for 10 ms");
    }
}

/// Guards against a deadlock: the M may be waiting for a lock that a frozen thread holds.
pub fn an_m_that_overstays_in_the_runtime_is_stuck() {
    let mut watch = Watch::new(Config::with_procs(1));
    watch.scene.m.mode.store(Mode::Runtime, Relaxed);
    let stuck = [0, 10, 11].map(|time| watch.pass_at(ms(time)).stuck);
    assert_eq!(
        stuck,
        [false, false, true],
        "it is stuck once it has ignored a request"
    );
}
