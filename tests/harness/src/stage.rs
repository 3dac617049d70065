//! A stage's checks program: its checks, its demo and the scenario player.

use std::io::{self, Write};
use std::path::Path;
use std::process;
use std::sync::OnceLock;

use course::verdict::Outcome;
use course::{ExerciseId, Tree, Workbook};
use scenario::Scenario;
use support::Steps;
use support::exercise::{TO_DO_EXIT_CODE, unwritten};

use crate::machine::workbook_root;
use crate::note::SUPERVISED;
use crate::registry::{Check, Checks, Suite};
use crate::suite::{refuse, with_arguments};
use crate::{allow_seconds, child, oracle, recorder, running, supervisor};

/// What `tests/stage-NN/mod.rs` hands to [`main`].
pub struct Stage {
    /// Counted from 1.
    pub number: u8,
    /// The scheduler under test.
    pub steps: &'static Steps,
    /// The scheduler on which the demo shows its failure: the stage before.
    pub previous: Option<&'static Steps>,
    /// Each exercise's checks, in the exercises' order.
    pub checks: Vec<Checks>,
    /// The behaviour checks for a stage's number: `behaviour::checks`.
    pub inherited: fn(u8) -> Vec<Inherited>,
    /// The last exercise that is not an extra. The behaviour checks count towards it.
    pub last_exercise: &'static str,
    /// Prints what a scheduler does with the stage's opening program.
    pub demo: fn(&'static Steps),
}

/// A behaviour check: one that runs on any table of steps.
pub struct Inherited {
    /// Its name, without the exercise.
    pub name: String,
    /// The check.
    pub body: fn(&'static Steps),
    /// Whether [`runtime`](crate::runtime) turns preemption on for it.
    pub preempted: bool,
}

static STAGE_NUMBER: OnceLock<u8> = OnceLock::new();

/// The stage that this check or demo is running on. A demo runs first on the stage before its own.
pub fn stage_number() -> u8 {
    *STAGE_NUMBER.get().expect("called from a check or a demo")
}

/// Runs the checks program, as its arguments say.
pub fn main(stage: Stage) {
    with_arguments(|arguments| {
        let on_previous = arguments == [SUPERVISED, "demo", "before"];
        STAGE_NUMBER.get_or_init(|| stage.number - u8::from(on_previous));
        match arguments {
            [SUPERVISED, "demo", _] => {
                let steps = stage.previous.filter(|_| on_previous);
                child::run_supervised(|| (stage.demo)(steps.unwrap_or(stage.steps)))
            }
            [SUPERVISED, "record", output] => {
                child::run_supervised(|| recorder::record(output, || (stage.demo)(stage.steps)))
            }
            [SUPERVISED, "record", output, file] => {
                child::run_supervised(|| recorder::record(output, || play_aloud(file, stage.steps)))
            }
            ["record", _] => process::exit(show(arguments)),
            ["record", _, file] => {
                // A scenario that cannot be read is refused here, and not reported as a crash.
                read_scenario(Path::new(file));
                process::exit(show(arguments))
            }
            ["record", ..] => refuse("usage: checks record OUTPUT [FILE]"),
            ["demo"] => demo(&stage),
            ["scenario", file] => print_log(Path::new(file), stage.steps),
            ["scenario", ..] => refuse("usage: checks scenario FILE"),
            _ => suite(stage).main(arguments),
        }
    });
}

fn suite(stage: Stage) -> Suite {
    let is_learners = stage
        .checks
        .iter()
        .any(|it| it.package.starts_with("stage-"));
    let mut suite = Suite::new(stage.checks);
    let checks = &mut suite.checks;
    let last = checks
        .iter()
        .rposition(|it| it.exercise == stage.last_exercise);
    let place = last.map_or(checks.len(), |index| index + 1);
    let inherited = (stage.inherited)(stage.number).into_iter();
    let inherited = inherited.map(|check| Check {
        exercise: stage.last_exercise,
        name: check.name,
        body: Box::new(move || {
            if is_learners {
                stop_if_unwritten(stage.last_exercise);
            }
            if check.preempted {
                running::PREEMPTED.get_or_init(|| ());
            }
            (check.body)(stage.steps);
        }),
    });
    checks.splice(place..place, inherited);
    suite
}

/// Ends the check as to do, if the learner has not written every exercise up to `last`.
///
/// A behaviour check may never reach the stage's new code. Passing on an untouched starter, it
/// would look like progress.
fn stop_if_unwritten(last: &str) {
    let last: ExerciseId = last.parse().expect("`last_exercise` is an exercise");
    let sources = Workbook::around(workbook_root())
        .and_then(|workbook| workbook.sources(Tree::Learner, last.stage()))
        .unwrap_or_else(|error| panic!("{error:#}"));
    let native = sources.iter().filter(|source| source.is_native());
    let first = native
        .flat_map(|source| source.regions.iter().map(move |region| (source, region)))
        .filter(|(source, region)| region.exercise <= last && source.is_unwritten(region))
        .min_by_key(|(_, region)| region.exercise);
    if let Some((source, region)) = first {
        let (exercise, file) = (region.exercise.to_string(), source.path.to_string_lossy());
        unwritten(&exercise, &file, region.line as u32 + 1);
    }
}

fn demo(stage: &Stage) {
    if stage.previous.is_some() {
        match stage.number - 1 {
            0 => println!("== Before stage 01 =="),
            previous => println!("== On stage {previous:02} =="),
        }
        // Failing is what the stage before is here to do.
        show(&["demo", "before"]);
        println!();
    }
    println!("== On stage {:02} ==", stage.number);
    process::exit(show(&["demo", "after"]));
}

/// Runs one side of the demo, or a recording, and returns the exit code that it deserves.
fn show(arguments: &[&str]) -> i32 {
    let (text, code) = match supervisor::run_demo(arguments) {
        Outcome::Passed => return 0,
        Outcome::Skipped { reason } => (format!("skipped: {reason}"), 0),
        Outcome::Failed { message } => (message, 1),
        Outcome::ToDo { exercise, place } => (
            format!("to do: exercise {exercise} at {place}"),
            TO_DO_EXIT_CODE,
        ),
    };
    println!("{text}");
    code
}

fn read_scenario(file: &Path) -> Scenario {
    Scenario::read(file).unwrap_or_else(|error| refuse(&format!("{}: {error}", file.display())))
}

/// Plays a scenario for its recording, which holds the log. Says only whether it finished.
fn play_aloud(file: &str, steps: &'static Steps) {
    allow_seconds(10);
    match oracle::play(read_scenario(Path::new(file)), steps).1 {
        Ok(()) => println!("{file} finished."),
        Err(error) => {
            recorder::save();
            child::fail(format!("{file} did not finish: {error}"))
        }
    }
}

fn print_log(file: &Path, steps: &'static Steps) {
    let name = file.display();
    let scenario = read_scenario(file);
    // The player returns a panic's message as its error.
    std::panic::set_hook(Box::new(|_| {}));
    let (log, ended) = oracle::play(scenario, steps);
    match io::stdout().write_all(log.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => refuse(&error.to_string()),
        _ => {}
    }
    if let Err(error) = ended {
        eprintln!("error: {name}: {error}");
        process::exit(2);
    }
}
