//! What `growable!` says about the statements that a newcomer writes first. The test compiles this
//! very file again, with the mistakes switched on.
#![cfg(not(loom))]
#![allow(unexpected_cfgs)]

use std::process::Command;

#[cfg(mistakes)]
support::growable! {
    fn sum_as_argument(m: word, n: word, count: pointer) {
        n = call sum_as_argument(m, n - 1, count);
    }
    fn call_as_argument(n: word) { n = call call_as_argument(call_as_argument(n)); }
    fn call_with_no_result(n: word) { call call_with_no_result(n); }
    fn returned_call(n: word) { return call returned_call(n); }
    fn three_things(count: pointer) { *count = *count + 1; }
}

#[test]
fn each_mistake_gets_the_rule_that_it_breaks() {
    let output = Command::new(env!("CARGO"))
        .args(["rustc", "--quiet", "--offline", "--test", "growable_errors"])
        .args(["--message-format=short", "--", "--cfg", "mistakes"])
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let count = |text| errors.matches(text).count();
    assert_eq!(count("no rules expected"), 0, "{errors}");
    assert_eq!(count("work out any other in a local first"), 2, "{errors}");
    assert_eq!(count("does one thing"), 3, "{errors}");
}
