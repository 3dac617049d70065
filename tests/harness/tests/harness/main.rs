//! The harness's own tests. They start this same program again, as a checks program.

#[cfg(not(loom))]
mod commands;
#[cfg(not(loom))]
mod containment;
#[cfg_attr(loom, path = "sample_models.rs")]
mod samples;
#[cfg(not(loom))]
mod schedulers;

use std::env;
use std::process::Command;

use course::verdict::{Outcome, REPORT_VARIABLE, Verdict};
use libtest_mimic::{Arguments, Trial};

/// Says what this program checks: the samples, as if in the package of that name, or a scheduler.
const SUBJECT: &str = "SUBJECT";

/// A check that ends in some way on purpose, how its verdict starts, and what else that says.
/// Words after a `!` must not be there.
type Sample = (&'static str, fn(), &'static [&'static str]);

/// Lists samples, each as `name: check => verdict`.
#[macro_export]
macro_rules! samples {
    ($($name:ident: $check:expr => $verdict:expr,)+) => {
        pub const ALL: &[$crate::Sample] = &[$((stringify!($name), || $check, &$verdict)),+];
    };
}

fn main() {
    match env::var(SUBJECT).map(|name| &*name.leak()) {
        Ok(package) if package.ends_with("-00") => {
            let functions = samples::ALL.iter().map(|it| (it.0, it.1)).collect();
            harness::main_checks(vec![harness::Checks {
                package,
                exercise: "0.1",
                functions,
            }]);
        }
        #[cfg(not(loom))]
        Ok(name) => schedulers::be_checks_program(name),
        _ => {
            let samples = samples::ALL
                .iter()
                .map(|it| trial(it.0, || gets_its_verdict(it)));
            #[cfg(not(loom))]
            let samples = samples.chain(
                [commands::tests(), containment::tests()]
                    .concat()
                    .into_iter()
                    .map(|it| trial(it.0, it.1)),
            );
            libtest_mimic::run(&Arguments::from_args(), samples.collect()).exit()
        }
    }
}

fn trial(name: &str, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || {
        test();
        Ok(())
    })
}

/// The checks program, in surroundings that must make no difference.
fn checks_of(subject: &str, arguments: &[&str]) -> Command {
    let mut command = harness::this_program();
    command.args(arguments).env(SUBJECT, subject);
    command.envs([("RUST_BACKTRACE", "1"), ("LOOM_MAX_PERMUTATIONS", "1")]);
    command
}

/// The exit code, standard output and standard error.
fn run(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let code = output.status.code().expect("an exit code");
    (code, text(output.stdout), text(output.stderr))
}

#[track_caller]
fn assert_says(text: &str, fragments: &[&str]) {
    for fragment in fragments {
        match fragment.strip_prefix('!') {
            Some(absent) => assert!(!text.contains(absent), "{absent:?} is in:\n{text}"),
            None => assert!(text.contains(fragment), "no {fragment:?} in:\n{text}"),
        }
    }
}

fn gets_its_verdict((name, _, expected): &Sample) {
    let mut command = checks_of("stage-00", &["--exact", &format!("0.1::{name}")]);
    let (_, line, _) = run(command.env(REPORT_VARIABLE, "1"));
    let verdict = match serde_json::from_str::<Verdict>(&line).expect(&line).outcome {
        Outcome::Passed => "passed".to_owned(),
        Outcome::Failed { message } => format!("failed: {message}"),
        Outcome::ToDo { exercise, place } => format!("to do: {exercise} {place}"),
        Outcome::Skipped { reason } => format!("skipped: {reason}"),
    };
    if !(harness::emulated() && verdict.starts_with("skipped: under emulation")) {
        assert!(verdict.starts_with(expected[0]), "{verdict}");
        assert_says(&verdict, &[expected, &["!stack backtrace"][..]].concat());
    }
}
