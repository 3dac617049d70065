//! Any text is either refused with a line that exists, or becomes a scenario that is safe to play.
#![no_main]

use scenario::{Op, PERIOD, Scenario, Statement, WAIT_GROUPS, limits};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match text.parse::<Scenario>() {
        Err(error) => {
            let error = error.to_string();
            if let Some((line, _)) = error
                .strip_prefix("line ")
                .and_then(|it| it.split_once(':'))
            {
                assert!((1..=text.lines().count()).contains(&line.parse().unwrap()));
            }
        }
        Ok(scenario) => {
            assert!(scenario.phase < PERIOD && scenario.main < scenario.bodies.len());
            for body in &scenario.bodies {
                check_indices(&scenario, body, 0);
            }
            let with_crlf = text.lines().collect::<Vec<_>>().join("\r\n");
            assert_eq!(with_crlf.parse().ok(), Some(scenario));
        }
    }
});

fn check_indices(scenario: &Scenario, block: &[Statement], depth: usize) {
    assert!(depth <= limits::NESTING);
    for statement in block {
        match statement.op {
            Op::Go { body, .. } => assert!(body < scenario.bodies.len()),
            Op::Send(chan) | Op::Recv(chan) | Op::Drain(chan) | Op::Close(chan) => {
                assert!(chan < scenario.capacities.len());
            }
            Op::Add { group, .. } | Op::Done(group) | Op::Wait(group) => {
                assert!(group < WAIT_GROUPS);
            }
            Op::Repeat { ref block, .. } => check_indices(scenario, block, depth + 1),
            Op::Log(_) | Op::Gosched => {}
        }
    }
}
