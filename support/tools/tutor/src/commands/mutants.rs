//! Checks the checks against mistakes that nobody thought of: each mutant must fail its own
//! exercise, or be listed as harmless.

use std::collections::BTreeSet;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result, bail};
use course::mutant::{self, HARMLESS, Listed, Mutant, Origin};
use course::region::Source;
use course::verdict::Verdict;
use course::{ExerciseId, StageId, Tree};

use crate::scratch::Scratch;
use crate::{Tutor, cargo, system};

#[derive(clap::Args)]
pub struct Arguments {
    /// The stages to mutate. The default is all
    stages: Vec<String>,
    /// Try only the mutants whose names contain TEXT, such as 5.1
    #[arg(long, value_name = "TEXT", default_value = "")]
    only: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Killed,
    Harmless,
    /// It passed and is not listed as harmless, or it is listed and failed.
    Unexplained,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let harmless = mutant::harmless(&tutor.workbook)?;
    let mut endings = Vec::new();
    for stage in tutor.course.stages_or_all(&arguments.stages)? {
        let scratch = Scratch::at(tutor, stage.id, "mutants", &stage.id.to_string());
        let mut mutants = mutants_of(tutor, stage.id)?;
        mutants.retain(|mutant| mutant.name.contains(&arguments.only));
        require_clean_start(&scratch, &mutants)?;
        for mutant in mutants {
            scratch.fill(std::slice::from_ref(&mutant.source))?;
            if !scratch.compiles()? {
                continue;
            }
            let fails = first_failure(&scratch, mutant.exercise)?.is_some();
            let (ending, word) = match (fails, harmless.contains(&mutant.name)) {
                (true, false) => (Ending::Killed, "killed"),
                (false, true) => (Ending::Harmless, "harmless"),
                (false, false) => (Ending::Unexplained, "SURVIVED"),
                (true, true) => (Ending::Unexplained, "REFUSED"),
            };
            println!("{word:<9} {}", mutant.name);
            endings.push((mutant.origin, ending));
        }
    }
    summarise(&endings);
    if endings
        .iter()
        .all(|&(_, ending)| ending != Ending::Unexplained)
    {
        return Ok(ExitCode::SUCCESS);
    }
    println!("For each line in capitals, mend the checks or {HARMLESS}.");
    Ok(ExitCode::FAILURE)
}

fn mutants_of(tutor: &Tutor, stage: StageId) -> Result<Vec<Mutant>> {
    let mut cargo = cargo::command(tutor);
    cargo.args(["mutants", "--list", "--json", "--package"]);
    let output = system::output_of(cargo.arg(Tree::Reference.package(stage)))
        .context("this needs cargo-mutants (cargo install --locked cargo-mutants)")?;
    let listed: Vec<Listed> = serde_json::from_slice(&output)?;
    let sources = tutor.workbook.sources(Tree::Reference, stage)?;
    let mut mutants = Vec::new();
    for source in sources.into_iter().filter(Source::is_native) {
        mutants.extend(mutant::all_of(&source, &listed)?);
    }
    Ok(mutants)
}

/// A check that fails anyway would seem to kill every mutant.
fn require_clean_start(scratch: &Scratch, mutants: &[Mutant]) -> Result<()> {
    scratch.fill(&[])?;
    for exercise in BTreeSet::from_iter(mutants.iter().map(|mutant| mutant.exercise)) {
        if let Some(failure) = first_failure(scratch, exercise)? {
            bail!("the reference itself fails {failure}");
        }
    }
    Ok(())
}

fn first_failure(scratch: &Scratch, exercise: ExerciseId) -> Result<Option<String>> {
    let verdicts = scratch.check_all(exercise, |it| it.failure().is_some())?;
    Ok(verdicts.iter().find_map(Verdict::failure))
}

fn summarise(endings: &[(Origin, Ending)]) {
    let origins = [
        (Origin::CargoMutants, "from cargo-mutants"),
        (Origin::Omission, "with a step left out"),
        (Origin::Ordering, "with a weaker ordering"),
    ];
    for (origin, title) in origins {
        let count = |ending| endings.iter().filter(|&&it| it == (origin, ending)).count();
        let [killed, harmless, unexplained] =
            [Ending::Killed, Ending::Harmless, Ending::Unexplained].map(count);
        println!(
            "mutants {title}: {killed} killed, {harmless} harmless, {unexplained} unexplained"
        );
    }
}
