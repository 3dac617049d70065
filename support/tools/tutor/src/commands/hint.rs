//! Shows the hints seen so far, and one more.

use std::process::ExitCode;

use anstream::println;
use anyhow::Result;

use crate::Tutor;
use crate::progress::Progress;
use crate::term::{self, BOLD};

#[derive(clap::Args)]
pub struct Arguments {
    /// The exercise, such as 5.2
    exercise: String,
    /// Show every hint at once
    #[arg(long)]
    all: bool,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let (_, exercise) = tutor.course.find_exercise(&arguments.exercise)?;
    let (id, total) = (exercise.id, exercise.hints.len());
    let mut shown = if arguments.all { total } else { 1 };
    Progress::update(tutor, |progress| {
        let seen = &mut progress.record(id).hints_seen;
        *seen = shown.max(seen.saturating_add(1)).min(total);
        shown = *seen;
    });

    println!("{BOLD}Exercise {id}: {}{BOLD:#}\n", exercise.title);
    for (number, hint) in (1..=shown).zip(&exercise.hints) {
        println!("Hint {number} of {total}");
        println!("{}", term::indent(hint));
    }
    if shown < total {
        println!("For the next one: {}", term::command(&format!("hint {id}")));
    } else {
        println!(
            "That is all of them. To see the answer: {}",
            term::command(&format!("solution {id}"))
        );
    }
    Ok(ExitCode::SUCCESS)
}
