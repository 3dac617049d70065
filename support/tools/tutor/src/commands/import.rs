//! Brings the learner's work over from another copy of the workbook, usually an older release.
//! The other copy is only read.

use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use anyhow::{Context, Result, ensure};
use course::region::{Region, Source};
use course::{StageId, Tree, Workbook, files, starter};

use crate::progress::Lock;
use crate::{Tutor, edit, term};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of the copy that has your answers
    folder: PathBuf,
}

/// What can be brought over, and what the learner must move by hand.
#[derive(Default)]
struct Plan {
    files: Vec<(PathBuf, String)>,
    left_behind: Vec<String>,
}

pub fn run(tutor: &Tutor, Arguments { folder }: &Arguments) -> Result<ExitCode> {
    let full = folder
        .canonicalize()
        .with_context(|| format!("cannot open {}", folder.display()))?;
    let old = Workbook::around(&full)?;
    ensure!(
        old.root() != tutor.workbook.root().canonicalize()?,
        "{} is this copy of the workbook. Name the one that has your answers",
        folder.display()
    );
    let lock = Lock::take(tutor)?;
    let mut plan = Plan::default();
    for stage in old.solved_stages()? {
        plan.add_stage(&old, &tutor.workbook, stage)?;
    }
    let brought = term::count(plan.files.len(), "file");
    edit::apply(tutor, &lock, "import", plan.files)?;
    println!(
        "Brought over your work in {brought}. Check it: {}",
        term::command("test all")
    );
    if plan.left_behind.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    println!("\nCopy these by hand from {}:", folder.display());
    println!("{}", term::indent(&plan.left_behind.join("\n")));
    Ok(ExitCode::FAILURE)
}

impl Plan {
    fn add_stage(&mut self, old: &Workbook, new: &Workbook, stage: StageId) -> Result<()> {
        let (old_starter, new_starter) = (starter::files(old, stage)?, starter::files(new, stage)?);
        let paths = old.source_paths(Tree::Learner, stage)?;
        for path in paths.into_iter().filter(|path| files::is_rust(path)) {
            let text = files::read(&old.path(&path))?;
            match (old_starter.get(&path), new_starter.get(&path)) {
                (Some(was), _) if *was == files::normalize(&text) => {}
                (was, now) if was == now => self.files.push((path, text)),
                (Some(was), Some(now)) => {
                    let parse = |text: &str| Source::parse(path.clone(), files::normalize(text));
                    self.add_regions(&parse(&text)?, &parse(was)?, &parse(now)?);
                }
                _ => self
                    .left_behind
                    .push(format!("{}: this release has moved it", path.display())),
            }
        }
        Ok(())
    }

    /// The release changed the starter from `was` to `now`, so only what is in regions can move.
    fn add_regions(&mut self, work: &Source, was: &Source, now: &Source) {
        let mut written: Vec<_> = work
            .regions
            .iter()
            .filter(|each| !work.is_unwritten(each))
            .collect();
        let text = now.replace(|region| {
            let is_same =
                |each: &&Region| each.exercise == region.exercise && each.name == region.name;
            Some(work.body(written.remove(written.iter().position(is_same)?)))
        });
        self.files.push((work.path.clone(), text));

        let path = work.path.display();
        for Region { name, line, .. } in written {
            self.left_behind.push(format!(
                "{path}:{line}: this release has no region `{name}` here"
            ));
        }
        let outside = |source: &Source| source.replace(|_| Some(String::new()));
        if outside(work) != outside(was) {
            self.left_behind
                .push(format!("{path}: your edits outside the marked regions"));
        }
    }
}
