//! Second right answers: `tests/right/stage-NN/`. They were written from the chapters and starters
//! alone. `steal.txt` holds exercise regions, which stand in for those of the same names in `steal.rs`.

use anyhow::{Context, Result, ensure};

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
    let answer = |wanted: &Region| {
        let is_it = |it: &&Region| it.exercise == wanted.exercise && it.name == wanted.name;
        answers
            .regions
            .iter()
            .find(is_it)
            .map(|it| answers.body(it))
    };
    for region in &reference.regions {
        ensure!(
            answer(region).is_some(),
            "{path} has no answer for `{}`",
            region.name
        );
    }
    Source::parse(reference.path.clone(), reference.replace(answer)).context(path)
}
