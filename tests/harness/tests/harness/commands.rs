//! What each command prints, and how it exits.

use std::fs;

use crate::{assert_says, checks_of};

pub fn tests() -> Vec<(&'static str, fn())> {
    let tests = harness::checks!("":
        a_scenario_prints_only_its_log, a_stuck_or_misused_scenario_is_named_at_every_stage,
        a_call_made_too_early_names_its_stage, a_bad_file_is_refused,
        a_wrong_order_shows_the_rule_and_the_line, a_demo_survives_the_stage_before,
        only_the_learner_may_leave_a_to_do, output_is_shown_on_request,
    );
    tests.functions
}

fn run(subject: &str, arguments: &[&str]) -> (i32, String, String) {
    crate::run(&mut checks_of(subject, arguments))
}

fn only_the_learner_may_leave_a_to_do() {
    let (code, summary, _) = run("stage-00", &["is_unwritten"]);
    assert_says(&summary, &["0 passed; 0 failed; 1 ignored"]);
    assert_eq!(code, 0);
    assert_ne!(run("solution-00", &["is_unwritten"]).0, 0);
}

fn output_is_shown_on_request() {
    assert_eq!(run("stage-00", &["prints_and_passes"]).2, "");
    for flag in ["--nocapture", "--no-capture", "--show-output"] {
        let (_, _, shown) = run("stage-00", &["prints_and_passes", flag]);
        assert_says(&shown, &["6 * 7 = 42", "no newline"]);
    }
}

/// Plays a scenario whose lines are separated by semicolons.
fn play(scheduler: &str, lines: &str) -> (i32, String, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, lines.replace(';', "\n")).unwrap();
    run(scheduler, &["scenario", file.path().to_str().unwrap()])
}

fn a_scenario_prints_only_its_log() {
    let two_workers = "phase 1; body main; go w 2; end; body w; log hi; end";
    for (stage, log) in [
        ("01", "g1 hi\ng2 hi\n"),
        ("02", "g1 hi\ng2 hi\n"),
        ("10", "g2 hi\ng1 hi\n"),
    ] {
        assert_eq!(play(stage, two_workers), (0, log.to_owned(), String::new()));
    }
}

fn a_stuck_or_misused_scenario_is_named_at_every_stage() {
    for stage in ["02", "04", "10"] {
        for (main, other, complaint) in [
            ("recv 0", "recv 0", "g1 is receiving at line 9"),
            ("gosched", "send 0", "deadlock"),
            (
                "close 0",
                "send 0",
                "line 9: g1 sends on channel 0, which is closed",
            ),
            ("close 0", "close 0", "already closed"),
            ("wait 0", "done 0", "below zero"),
        ] {
            let text = format!(
                "phase 1; chan 0 0; body main; log a; go b; {main}; end; body b; {other}; end"
            );
            let (code, log, error) = play(stage, &text);
            assert_eq!((code, log.as_str()), (2, "g0 a\n"), "{text}: {error}");
            assert_says(&error, &[complaint]);
            assert!(!error.contains("panicked"), "{error}");
        }
    }
}

fn a_call_made_too_early_names_its_stage() {
    let (code, _, error) = play("01", "phase 1; body main; gosched; end");
    assert_eq!(code, 2);
    assert_says(&error, &["gosched needs stage 02"]);
}

fn a_bad_file_is_refused() {
    let (code, log, error) = play("04", "phase 1; body main; jump; end");
    assert_eq!((code, log.as_str()), (1, ""));
    assert_says(&error, &["line 3", "The choices are"]);
    let (code, _, error) = run("04", &["scenario", "absent.scn"]);
    assert_eq!(code, 1);
    assert_says(&error, &["absent.scn", "No such file"]);
}

fn a_wrong_order_shows_the_rule_and_the_line() {
    let (code, report, _) = run("without-runnext", &["open_scenarios"]);
    assert_ne!(code, 0);
    assert_says(
        &report,
        &[
            "06-overflow.scn",
            "runnext and the ring hold 257 Gs",
            "\n>     1  g",
        ],
    );
    let (_, report, _) = run("forgetful", &["open_scenarios"]);
    assert_says(
        &report,
        &[
            "It hung",
            "Suspect: a runnable G was lost",
            "01-runnext.scn",
        ],
    );
}

fn a_demo_survives_the_stage_before() {
    let (code, shown, _) = run("04", &["demo"]);
    assert_eq!(code, 0, "{shown}");
    let (before, after) = shown.split_once("== On stage 04 ==").expect(&shown);
    assert_says(
        before,
        &[
            "== On stage 03 ==",
            "It hung",
            "chan receive",
            "last events",
        ],
    );
    assert_eq!(after, "\nreceived 4\n");
    assert_eq!(run("forgetful", &["demo"]).0, 1);
}
