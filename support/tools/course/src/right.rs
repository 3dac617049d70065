//! Second right answers: `tests/right/stage-NN/`. They were written from the chapters and starters
//! alone. `steal.txt` holds exercise regions, which stand in for those of the same names in `steal.rs`.

use anyhow::{Context, Result};

use crate::region::{Region, Source};
use crate::{StageId, Tree, Workbook, files};

/// The reference's files that have exercises, with every one answered in the other way.
pub fn load(workbook: &Workbook, stage: StageId) -> Result<Vec<Source>> {
    let sources = workbook.sources(Tree::Reference, stage)?.into_iter();
    let with_exercises = sources.filter(|source| !source.regions.is_empty());
    with_exercises
        .map(|source| answered(workbook, stage, source))
        .collect()
}

fn answered(workbook: &Workbook, stage: StageId, reference: Source) -> Result<Source> {
    let name = reference
        .path
        .strip_prefix(Tree::Reference.folder(stage).join("src"))?;
    let path = format!(
        "tests/right/{stage}/{}",
        name.with_extension("txt").display()
    );
    let answers = Source::parse(path.clone().into(), files::read(&workbook.path(&path))?)?;
    for region in &reference.regions {
        answers.counterpart(region)?;
    }
    let answer = |region: &Region| Some(answers.body(answers.counterpart(region).ok()?));
    Source::parse(reference.path.clone(), reference.replace(answer)).context(path)
}
