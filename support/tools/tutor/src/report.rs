//! The verdicts on one stage, and how they are shown.

use anstream::{print, println};
use course::verdict::{Outcome, Verdict};
use course::{Exercise, Stage};

use crate::checks::{Build, Kind, belongs, full_name};
use crate::term::{self, BAD, BOLD, DIM, GOOD, WAITING};

/// The verdicts on the exercises that were asked for.
pub struct Report<'a> {
    pub stage: &'a Stage,
    pub build: Build,
    pub rows: Vec<Row<'a>>,
    /// Whether the heading and the first failure have been printed.
    pub is_opened: bool,
}

/// The verdicts on one exercise.
pub struct Row<'a> {
    pub exercise: &'a Exercise,
    pub verdicts: Vec<(Kind, Verdict)>,
    /// Its stage's loom models were put off, because another exercise had already failed.
    pub awaits_loom: bool,
}

/// What an exercise's verdicts add up to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Total<'a> {
    Passed,
    /// Its ordinary checks passed, and loom has not been asked.
    SoFar,
    Failed,
    ToDo {
        exercise: &'a str,
        place: &'a str,
    },
    /// Nothing judged it, which must never count as a pass.
    NoChecks,
}

impl Row<'_> {
    pub fn total(&self) -> Total<'_> {
        if self.verdicts.is_empty() {
            return Total::NoChecks;
        }
        if self.failures().next().is_some() {
            return Total::Failed;
        }
        let to_do = self
            .verdicts
            .iter()
            .find_map(|(_, verdict)| match &verdict.outcome {
                Outcome::ToDo { exercise, place } => Some(Total::ToDo { exercise, place }),
                _ => None,
            });
        to_do.unwrap_or(if self.awaits_loom {
            Total::SoFar
        } else {
            Total::Passed
        })
    }

    fn failures(&self) -> impl Iterator<Item = (&Verdict, &str)> {
        (self.verdicts.iter()).filter_map(|(_, verdict)| with_its_message(verdict))
    }

    fn passes(&self, kind: Kind) -> usize {
        let counts =
            |(of, verdict): &&(Kind, Verdict)| *of == kind && verdict.outcome == Outcome::Passed;
        self.verdicts.iter().filter(counts).count()
    }

    fn detail(&self) -> String {
        match self.total() {
            Total::Passed => {
                let counts = [(Kind::Ordinary, "check"), (Kind::Loom, "loom model")];
                let counts = counts.iter().filter(|(kind, _)| self.passes(*kind) > 0);
                let counts = counts.map(|(kind, noun)| term::count(self.passes(*kind), noun));
                counts.collect::<Vec<_>>().join(", ")
            }
            Total::SoFar => {
                let passes = term::count(self.passes(Kind::Ordinary), "check");
                format!("{passes}; loom runs when none fails")
            }
            Total::Failed => {
                let all = term::count(self.verdicts.len(), "check");
                format!("{} of {all} failed", self.failures().count())
            }
            Total::ToDo { exercise, place } if exercise == self.exercise.id.to_string() => {
                place.into()
            }
            Total::ToDo { exercise, place } => format!("needs {exercise}, at {place}"),
            Total::NoChecks => "it has no checks".into(),
        }
    }

    fn print(&self, width: usize) {
        let (style, word) = match self.total() {
            Total::Passed => (GOOD, "passed"),
            Total::SoFar => (WAITING, "so far"),
            Total::ToDo { .. } => (WAITING, "to do"),
            Total::Failed | Total::NoChecks => (BAD, "FAILED"),
        };
        let (id, title, detail) = (self.exercise.id, title(self.exercise), self.detail());
        println!("  {style}{word:6}{style:#}  {id}  {title:width$}  {DIM}{detail}{DIM:#}");
        for (_, Verdict { check, outcome, .. }) in &self.verdicts {
            match outcome {
                Outcome::Failed { .. } => println!("            failed: {check}"),
                Outcome::Skipped { reason } => println!("            skipped: {check} ({reason})"),
                Outcome::Passed | Outcome::ToDo { .. } => {}
            }
        }
    }
}

/// A verdict and its message, if it is a failure.
fn with_its_message(verdict: &Verdict) -> Option<(&Verdict, &str)> {
    match &verdict.outcome {
        Outcome::Failed { message } => Some((verdict, message)),
        _ => None,
    }
}

/// An exercise's title, which says so if it is an extra.
pub fn title(exercise: &Exercise) -> String {
    format!(
        "{}{}",
        exercise.title,
        if exercise.extra { " (extra)" } else { "" }
    )
}

impl Report<'_> {
    /// The rows that decide the result. An extra counts in the reference, or if asked for alone.
    fn required(&self) -> impl Iterator<Item = &Row<'_>> {
        let all = self.build.solution || self.rows.len() == 1;
        self.rows
            .iter()
            .filter(move |row| all || !row.exercise.extra)
    }

    pub fn has_failed(&self) -> bool {
        self.required().any(|row| row.total() == Total::Failed)
    }

    pub fn passed(&self) -> bool {
        self.required().all(|row| row.total() == Total::Passed)
    }

    /// Prints the first failure as soon as no other can come before it. One mistake can hang many
    /// later checks, and the learner may as well be reading meanwhile.
    pub fn open_early(&mut self, wanted: &[String], heard: &[Verdict]) {
        if self.is_opened {
            return;
        }
        let names = self
            .required()
            .flat_map(|row| wanted.iter().filter(|name| belongs(row.exercise, name)));
        let failure = names
            .map_while(|name| heard.iter().find(|verdict| full_name(verdict) == *name))
            .find_map(with_its_message);
        if failure.is_some() {
            self.print_opening(failure);
            self.is_opened = true;
        }
    }

    fn print_opening(&self, failure: Option<(&Verdict, &str)>) {
        let flags = self.build.flags();
        println!(
            "{BOLD}{}: {}{BOLD:#}{flags}\n",
            self.stage.id, self.stage.title
        );
        if let Some((verdict, message)) = failure {
            let name = full_name(verdict);
            println!("{BAD}FAILED{BAD:#} {name}");
            print!("{}", term::indent(message));
            println!(
                "\nRun this check again: {}\n",
                term::command(&format!("test {name}{flags}"))
            );
        }
    }

    /// The first failure in full, and then a line for each exercise.
    pub fn print(&self) {
        if !self.is_opened {
            let rows = self.required().chain(&self.rows);
            self.print_opening(rows.flat_map(Row::failures).next());
        }
        let width = self
            .rows
            .iter()
            .map(|row| title(row.exercise).chars().count())
            .max();
        for row in &self.rows {
            row.print(width.unwrap_or(0));
        }
        println!();
    }

    /// What to do about the first required exercise that has not passed.
    pub fn advice(&self) -> Option<String> {
        let is_settled = |row: &&Row| matches!(row.total(), Total::Passed | Total::SoFar);
        let row = self.required().find(|row| !is_settled(row))?;
        let (step, id) = match row.total() {
            Total::ToDo { exercise, place } => (
                format!("write exercise {exercise}, at {place}"),
                exercise.into(),
            ),
            _ => (
                format!("fix exercise {}", row.exercise.id),
                row.exercise.id.to_string(),
            ),
        };
        Some(format!(
            "Next: {step}\nStuck? {}",
            term::command(&format!("hint {id}"))
        ))
    }
}
