//! What a check can say about itself.

use std::thread;
use std::time::Duration;

use course::verdict::Outcome;

use super::{finish, panics, tell};
use crate::machine::emulated;
use crate::message::{Expectation, Message};

/// Ends the check as skipped. `reason` says what this machine lacks.
pub fn skip(reason: &str) -> ! {
    let reason = reason.to_owned();
    finish(Outcome::Skipped { reason })
}

/// Skips the check under an emulator. `reason` says what the emulator cannot do.
pub fn skip_if_emulated(reason: &str) {
    if emulated() {
        skip(&format!("under emulation, {reason}"));
    }
}

/// Names the likely cause of a crash or hang from here on. It is shown after "Suspect: ", and
/// replaces the one before.
pub fn suspect(cause: &str) {
    tell(&Message::Suspect(cause.to_owned()));
}

/// Lets this check compute for so long in all, and sleep for as long, before it counts as hung.
pub fn allow_seconds(seconds: u32) {
    tell(&Message::AllowSeconds(seconds));
}

/// Blocks this thread (not just the goroutine) until `happened` is true. If it never is, the
/// report says "It was waiting until `what`."
pub fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    tell(&Message::Awaiting(Some(what.to_owned())));
    while !happened() {
        thread::sleep(Duration::from_millis(1));
    }
    tell(&Message::Awaiting(None));
}

/// Runs `body`, which should panic, and returns the panic's message; `None` if it returned.
pub fn panic_message<R>(body: impl FnOnce() -> R) -> Option<String> {
    panics::catch(body).err()
}

/// Passes if `body` ends the process with a signal or a failing code, and each of `fragments` is
/// in what the process printed or panicked with.
pub fn expect_abort<R>(fragments: &[&str], body: impl FnOnce() -> R) {
    expect_end(None, fragments, body);
}

/// Like [`expect_abort`], for a process that should exit with `code`.
pub fn expect_exit<R>(code: i32, fragments: &[&str], body: impl FnOnce() -> R) {
    expect_end(Some(code), fragments, body);
}

fn expect_end<R>(code: Option<i32>, fragments: &[&str], body: impl FnOnce() -> R) {
    let fragments = fragments.iter().map(|&text| text.to_owned()).collect();
    tell(&Message::Expect(Expectation { code, fragments }));
    body();
    // The supervisor reads this as "the process lived on".
    finish(Outcome::Passed)
}
