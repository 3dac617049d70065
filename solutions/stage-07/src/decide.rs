//! sysmon's decision about one P. It reads no clock and changes nothing, so a check can try every case.

use support::Mode;

use crate::retake::Verdict;

/// What sysmon knows about a P and the M that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// Whose code the M is running.
    pub mode: Mode,
    /// What `syscall_is_too_slow` says of the latest system call on this P, which may be long over.
    pub call_is_too_slow: bool,
    /// What `judge_slice` says: the slice has time left, is over, or is over and the M has ignored
    /// the request to give way.
    pub slice: Verdict,
    /// Whether the settings, and the goroutine, allow a P to be taken from a goroutine's own code.
    pub may_take_from_own_code: bool,
    /// Whether that would do enough good to be worth the thread that it costs.
    pub is_worth_a_thread: bool,
}

/// What sysmon does about a P.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Nothing.
    Leave,
    /// Ask its M to give way.
    Ask,
    /// Take it from its M, and hand it off.
    Take,
    /// Note that its M has ignored a request, and is where no P can be taken from it.
    ReportStuck,
}

/// Decides what to do about a P.
///
/// - A system call that is too slow should not keep a P at all. Nothing else is disturbed while its
///   slice has time left.
/// - No slice outlasts its time unchallenged, and force is used only once asking has failed.
/// - An M inside the runtime may be using its P. One in a system call is not, and its thread is
///   spent already.
/// - Where force is not allowed, sysmon goes on asking: the M may be on another goroutine by now.
///   Where it is allowed but not worth it, sysmon does not nag.
pub fn decide(facts: Facts) -> Action {
    // BEGIN EXERCISE 7.8 decide
    match (facts.mode, facts.slice) {
        (Mode::Syscall, _) if facts.call_is_too_slow => Action::Take,
        (_, Verdict::Leave) => Action::Leave,
        (_, Verdict::Preempt) => Action::Ask,
        (Mode::Runtime, Verdict::Retake) => Action::ReportStuck,
        (Mode::Syscall, Verdict::Retake) => Action::Take,
        (Mode::User, Verdict::Retake) if !facts.may_take_from_own_code => Action::Ask,
        (Mode::User, Verdict::Retake) if facts.is_worth_a_thread => Action::Take,
        (Mode::User, Verdict::Retake) => Action::Leave,
    }
    // END EXERCISE
}
