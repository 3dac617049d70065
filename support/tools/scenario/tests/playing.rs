//! The player calls a deadlock or a misuse exactly when there is one.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use scenario::Player;

/// Why a scenario stops, if it does. Its two bodies have semicolons between their statements.
/// Channel 0 is unbuffered and channel 1 holds one value. `main` starts at line 5.
fn complaint(main: &str, other: &str) -> String {
    let text = format!("phase 1;chan 0 0;chan 1 1;body main;{main};end;body other;{other};end");
    let player = Player::new(text.replace(';', "\n").parse().unwrap(), 10, |_| {});
    let runtime = gmp::Runtime::new().procs(1).preempt(false);
    // SAFETY: no goroutine of a scenario uses a thread-local.
    let run = || unsafe { runtime.run(|| Arc::new(player).play()) };
    let ended = panic::catch_unwind(AssertUnwindSafe(run));
    ended.map_or_else(|it| *it.downcast().unwrap(), |()| "finished".into())
}

#[test]
fn a_scenario_stops_where_go_would() {
    #[rustfmt::skip]
    let cases = [
        ("send 1; recv 1; send 1; send 1", "", "g0 is sending at line 8"),
        ("go other 2; gosched; send 0", "recv 0", "blocked\n  g1 is receiving at line 10"),
        ("go other; send 0; send 0", "drain 0", "blocked\n  g1 is receiving at line 10"),
        ("go other; gosched; close 0", "recv 0; recv 0", "finished"),
        ("close 0; send 0", "", "line 6: g0 sends on channel 0, which is closed"),
        ("close 0; close 0", "", "already closed"),
        ("go other; gosched; close 0", "send 0", "while g1 is sending"),
        ("done 3", "", "takes wait group 3 below zero"),
        ("add 3 2; go other 2; wait 3", "done 3", "finished"),
        ("add 3 2; go other; wait 3", "done 3", "g0 is waiting at line 7"),
        ("add 3 1; go other; wait 3", "done 3; add 3 1", "reused before g0's `wait` returned"),
    ];
    for (main, other, expected) in cases {
        let complaint = complaint(main, other);
        assert!(complaint.contains(expected), "{main}: {complaint}");
    }
}
