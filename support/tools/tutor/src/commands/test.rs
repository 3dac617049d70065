//! Runs checks: the ordinary ones, and then, if none fails, loom on the exercises that passed.

use std::process::ExitCode;

use anstream::println;
use anyhow::{Result, bail};
use course::{Exercise, Stage};

use crate::checks::{self, Build, Checks, Kind, belongs};
use crate::progress::{Checked, Progress};
use crate::report::{Report, Row, Total};
use crate::term::{self, BAD, GOOD};
use crate::{Tutor, answers};

#[derive(clap::Args)]
pub struct Arguments {
    /// A stage (stage-05, 5, stealing), an exercise (5.2), one check (5.2::its_name), or `all`.
    /// The default is the stage that you are on
    what: Option<String>,
    #[command(flatten)]
    pub build: Build,
}

/// What to check in one stage.
pub struct Selection<'a> {
    stage: &'a Stage,
    exercises: Vec<&'a Exercise>,
    check: Option<&'a str>,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let selections = select(tutor, arguments)?;
    checks::require_supported_system()?;
    if let ([only], false) = (&selections[..], arguments.build.solution) {
        let first = only.exercises.first().map(|exercise| exercise.id);
        Progress::update(tutor, |progress| progress.working_on = first);
    }
    let (mut unfinished, mut advice) = (Vec::new(), None);
    for selection in &selections {
        match check_stage(tutor, selection, arguments.build) {
            Ok(report) if report.passed() => continue,
            Ok(report) => advice = advice.or(report.advice()),
            Err(error) if selections.len() == 1 => return Err(error),
            Err(error) => term::error(&error),
        }
        unfinished.push(selection.stage.id.to_string());
    }
    if unfinished.is_empty() {
        println!(
            "{GOOD}Passed.{GOOD:#}{}",
            next_step(tutor, arguments.build, &selections)?
        );
        return Ok(ExitCode::SUCCESS);
    }
    if selections.len() > 1 {
        println!("{BAD}Not passed:{BAD:#} {}", unfinished.join(", "));
    }
    if let Some(advice) = advice {
        println!("{advice}");
    }
    Ok(ExitCode::FAILURE)
}

/// Works out what the arguments ask for.
pub fn select<'a>(tutor: &'a Tutor, arguments: &'a Arguments) -> Result<Vec<Selection<'a>>> {
    let whole = |stage: &'a Stage| Selection {
        stage,
        exercises: stage.exercises.iter().collect(),
        check: None,
    };
    let all = || tutor.course.stages.iter().map(whole).collect();
    Ok(match arguments.what.as_deref() {
        None => match Progress::load(tutor).next(tutor)? {
            Some((stage, _)) => vec![whole(stage)],
            None => all(),
        },
        Some(what) if what.eq_ignore_ascii_case("all") => all(),
        Some(what) if what.contains('.') => {
            let (id, check) = checks::split_name(what);
            let (stage, exercise) = tutor.course.find_exercise(id)?;
            let check = (!check.is_empty()).then_some(check);
            vec![Selection {
                stage,
                exercises: vec![exercise],
                check,
            }]
        }
        Some(what) => vec![whole(tutor.course.find_stage(what)?)],
    })
}

fn check_stage<'a>(tutor: &Tutor, selection: &Selection<'a>, build: Build) -> Result<Report<'a>> {
    // Taken before the build, so that a file saved meanwhile is not credited with this verdict.
    let digests = selection
        .exercises
        .iter()
        .map(|each| answers::code_digest(&tutor.workbook, each.id));
    let digests = digests.collect::<Result<Vec<_>>>()?;

    let rows = selection.exercises.iter().map(|&exercise| Row {
        exercise,
        verdicts: Vec::new(),
        awaits_loom: false,
    });
    let mut report = Report {
        stage: selection.stage,
        build,
        rows: rows.collect(),
        is_opened: false,
    };
    let mut names = run_kind(tutor, selection, Kind::Ordinary, &mut report)?;
    let wants_models = match selection.check {
        Some(_) => report.rows[0].verdicts.is_empty(),
        None => report.rows.iter().any(|row| row.total() == Total::Passed),
    };
    if wants_models && checks::has_models(tutor, selection.stage.id)? {
        if report.has_failed() {
            // Loom takes seconds, and the learner has something to fix already.
            report
                .rows
                .iter_mut()
                .for_each(|row| row.awaits_loom = true);
        } else {
            names.extend(run_kind(tutor, selection, Kind::Loom, &mut report)?);
        }
    }
    match selection.check {
        Some(check) if report.rows[0].verdicts.is_empty() => {
            let prefix = format!("{}::", report.rows[0].exercise.id);
            names.retain(|name| name.starts_with(&prefix));
            bail!(
                "there is no check `{check}`. The exercise has:\n  {}",
                names.join("\n  ")
            );
        }
        None if !build.solution => remember(tutor, &report, digests),
        _ => {}
    }
    report.print();
    Ok(report)
}

/// Adds one kind of verdict to the report, and returns the names of all checks of that kind.
fn run_kind(
    tutor: &Tutor,
    selection: &Selection,
    kind: Kind,
    report: &mut Report,
) -> Result<Vec<String>> {
    let stage = selection.stage;
    let checks = Checks::build(tutor, stage.id, report.build, kind)?;
    let names = checks.describe()?;
    if let Some(stray) = names
        .iter()
        .find(|name| !stage.exercises.iter().any(|each| belongs(each, name)))
    {
        bail!(
            "the check {stray} belongs to no exercise in book/course/{}.toml",
            stage.id
        );
    }
    let (wanted, others): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|name| {
        let is_open = |row: &Row| matches!(row.total(), Total::Passed | Total::NoChecks);
        report
            .rows
            .iter()
            .any(|row| belongs(row.exercise, name) && is_open(row))
            && selection
                .check
                .is_none_or(|check| check.eq_ignore_ascii_case(checks::split_name(name).1))
    });
    if !wanted.is_empty() {
        run_into(report, kind, &checks, &wanted, &others)?;
    }
    Ok(names)
}

/// Runs the `wanted` checks, and puts each verdict in its exercise's row.
fn run_into(
    report: &mut Report,
    kind: Kind,
    checks: &Checks,
    wanted: &[String],
    others: &[String],
) -> Result<()> {
    let mut heard = Vec::new();
    let verdicts = checks.run_until(wanted, others, |verdict| {
        heard.push(verdict.clone());
        report.open_early(wanted, &heard);
        false
    })?;
    for verdict in verdicts {
        let is_its = |row: &&mut Row| belongs(row.exercise, &verdict.exercise);
        let row = report.rows.iter_mut().find(is_its);
        let row = row.expect("a wanted check has a row");
        row.verdicts.push((kind, verdict));
    }
    Ok(())
}

fn remember(tutor: &Tutor, report: &Report, digests: Vec<String>) {
    Progress::update(tutor, |progress| {
        for (row, code) in report.rows.iter().zip(digests) {
            let passed = row.total() == Total::Passed;
            // Under --own, the fault may be in an earlier stage.
            if passed || (row.total() == Total::Failed && !report.build.own) {
                progress.record(row.exercise.id).checked = Some(Checked { code, passed });
            }
        }
    });
}

fn next_step(tutor: &Tutor, build: Build, selections: &[Selection]) -> Result<String> {
    if build.solution || selections.iter().any(|selection| selection.check.is_some()) {
        return Ok(String::new());
    }
    Ok(match Progress::load(tutor).next(tutor)? {
        Some((stage, id)) => format!(" Next: exercise {id}, in book/src/{}.md", stage.id),
        None => " That is every stage done.".into(),
    })
}
