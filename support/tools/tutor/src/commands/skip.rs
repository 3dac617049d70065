//! Puts the reference's answer to one exercise into the learner's files.

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;
use course::region::Source;

use crate::lock::Lock;
use crate::progress::Progress;
use crate::{Tutor, answers, edit, term};

#[derive(clap::Args)]
pub struct Arguments {
    /// The exercise, such as 5.2
    exercise: String,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let id = tutor.course.find_exercise(&arguments.exercise)?.1.id;
    let lock = Lock::take(tutor)?;
    let edits = answers::rewritten(&tutor.workbook, id, Source::body)?;
    edit::apply(tutor, &lock, &format!("skip-{id}"), edits)?;
    Progress::update_locked(tutor, &lock, |progress| {
        progress.record(id).skipped = Some(answers::answer_digest(&tutor.workbook, id));
    });
    println!("Exercise {id} now has the reference's answer, and is marked as skipped.");
    println!(
        "To try it yourself later: {}",
        term::command(&format!("reset {id}"))
    );
    Ok(ExitCode::SUCCESS)
}
