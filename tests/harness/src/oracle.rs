//! Playing scenarios on a stage, and the checks that one P runs goroutines in the very order that real Go does.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use scenario::{Player, Scenario, generate, recorded};
use support::Steps;

use crate::child::{fail, panics};
use crate::machine::workbook_root;
use crate::{allow_seconds, stage_number, suspect};

/// Lines shown on each side of the first difference.
const CONTEXT: usize = 3;

/// A scenario's log, and why it stopped if it did not finish: a deadlock, a misused channel or wait
/// group, or a panic in the scheduler.
pub(crate) fn play(scenario: Scenario, steps: &'static Steps) -> (String, Result<(), String>) {
    let player = Arc::new(Player::new(scenario, stage_number(), |_| {}));
    let (runtime, shared) = (crate::runtime(steps).preempt(false), Arc::clone(&player));
    // SAFETY: no goroutine of a scenario uses a thread-local.
    let ended = panics::catch(|| unsafe { runtime.run(move || shared.play()) });
    (player.log(), ended)
}

pub fn open_scenarios_run_in_gos_order(steps: &'static Steps) {
    for file in recorded::open_scenarios(workbook_root()).expect("tests/oracle/open") {
        let text = fs::read_to_string(&file).expect("a scenario");
        let gos = fs::read_to_string(file.with_extension("out")).expect("Go's log");
        let name = file
            .strip_prefix(workbook_root())
            .unwrap_or(&file)
            .display();
        let ours = log_of(&name.to_string(), &text, steps);
        if let Some(difference) = first_difference(&ours, &gos) {
            let comment = text.lines().map_while(|line| line.strip_prefix('#'));
            let rule: String = comment.map(|line| format!("\n {line}")).collect();
            fail(format!(
                "{name} runs in another order than on Go.\n\nThe rule that it shows:{rule}\n\n\
                 {difference}\n\n{}",
                offer_trace(&name.to_string())
            ));
        }
    }
}

pub fn generated_scenarios_run_in_gos_order(steps: &'static Steps) {
    allow_seconds(20);
    let summaries = recorded::summaries(workbook_root()).expect("Go's logs");
    for (seed, gos) in (0..).zip(summaries) {
        let text = generate(seed);
        let ours = log_of(&format!("generated scenario {seed}"), &text, steps);
        if recorded::summary(seed, &ours) != gos {
            fail(save_for_comparison(seed, &text, &ours));
        }
    }
}

fn log_of(name: &str, text: &str, steps: &'static Steps) -> String {
    suspect(&format!("a runnable G was lost, or ran twice, in {name}."));
    match play(text.parse().expect("a valid scenario"), steps) {
        (log, Ok(())) => log,
        (_, Err(error)) => fail(format!("{name} did not finish: {error}")),
    }
}

fn offer_trace(file: &str) -> String {
    format!(
        "To see the queues at the first step that differs from the reference:\n  \
         just trace {} {file}",
        stage_number()
    )
}

/// The two logs side by side, around the first line that differs.
fn first_difference(ours: &str, gos: &str) -> Option<String> {
    let (ours, gos): (Vec<_>, Vec<_>) = (ours.lines().collect(), gos.lines().collect());
    let length = ours.len().max(gos.len());
    let first = (0..length).find(|&index| ours.get(index) != gos.get(index))?;
    let mut table = format!("   line  {:20}  Go", "this scheduler");
    for index in first.saturating_sub(CONTEXT)..length.min(first + CONTEXT + 1) {
        let mark = if index == first { '>' } else { ' ' };
        let [ours, gos] = [&ours, &gos].map(|log| *log.get(index).unwrap_or(&"(ended)"));
        table += &format!("\n{mark} {:5}  {ours:20}  {gos}", index + 1);
    }
    Some(table)
}

/// Only a digest of Go's log is stored, so the comparison is with the reference, which matches it.
fn save_for_comparison(seed: u64, text: &str, log: &str) -> String {
    let folder = Path::new(".workbook/scenarios");
    let stage = stage_number();
    let scenario = folder.join(format!("generated-{seed}.scn"));
    let ours = folder.join(format!("generated-{seed}.stage-{stage:02}.log"));
    let root = workbook_root();
    let saved = fs::create_dir_all(root.join(folder))
        .and_then(|()| fs::write(root.join(&scenario), text))
        .and_then(|()| fs::write(root.join(&ours), log));
    let next_step = match saved {
        Ok(()) => format!(
            "To compare Go's order (<) with this scheduler's (>):\n  \
             just scenario {} | diff - {}\n{}",
            scenario.display(),
            ours.display(),
            offer_trace(&scenario.to_string_lossy())
        ),
        Err(error) => format!("Could not save it in {}: {error}", folder.display()),
    };
    format!(
        "Generated scenario {seed} runs in another order than on Go. If an open scenario fails \
         too, start there:\neach of those shows one rule.\n\n{next_step}"
    )
}
