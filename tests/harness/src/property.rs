//! Quick, repeatable property tests.

use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestError, TestRng, TestRunner};

use crate::child::{panics, tell};
use crate::message::Message;

const CASES: u32 = 64;
const SHRINK_STEPS: u32 = 2_000;
const COLUMNS: usize = 90;

/// Runs `test`, which fails by panicking, on the same 64 inputs every time. A failure shows `rule`
/// and the smallest failing input, as its `Debug` text. So does a crash or a hang, unshrunk.
pub fn property<S>(rule: &str, inputs: S, test: impl Fn(S::Value))
where
    S: Strategy,
{
    let config = Config {
        cases: CASES,
        max_shrink_iters: SHRINK_STEPS,
        failure_persistence: None,
        ..Config::default()
    };
    let attempt = |heading: &str, input: S::Value| {
        let text = wrap(&format!("{input:?}"));
        let context = format!("The rule: {rule}\n{heading}\n{text}");
        tell(&Message::Trying(Some(context)));
        test(input);
    };
    let seeded = TestRng::deterministic_rng(RngAlgorithm::XorShift);
    let result = TestRunner::new_with_rng(config, seeded).run(&inputs, |input| {
        panics::catch(|| attempt("The input:", input)).map_err(TestCaseError::fail)
    });
    match result {
        Ok(()) => tell(&Message::Trying(None)),
        Err(TestError::Abort(reason)) => panic!("could not generate inputs: {reason}"),
        Err(TestError::Fail(reason, smallest)) => {
            // Once more, uncaught, so that the report has the assertion's own words and place.
            attempt("The smallest input found that breaks it:", smallest);
            panic!("{reason}\n(This input does not fail every time.)");
        }
    }
}

/// Indents a long list and breaks it after commas.
fn wrap(text: &str) -> String {
    let mut lines = vec![String::from("  ")];
    for item in text.split_inclusive(", ") {
        match lines.last_mut() {
            Some(line) if line.len() + item.len() <= COLUMNS || line.trim().is_empty() => {
                line.push_str(item);
            }
            _ => lines.push(format!("   {item}")),
        }
    }
    let lines: Vec<_> = lines.iter().map(|line| line.trim_end()).collect();
    lines.join("\n")
}
