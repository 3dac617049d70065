//! The table of contents: `book/course/stage-NN.toml`, one file for each stage.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{ExerciseId, StageId, Workbook, files};

/// Every stage, in order.
#[derive(Debug)]
pub struct Course {
    /// The stages, lowest number first.
    pub stages: Vec<Stage>,
}

/// One stage of the course.
#[derive(Debug)]
pub struct Stage {
    /// Its number.
    pub id: StageId,
    /// A word that commands accept in place of the number, such as `stealing`.
    pub short: String,
    /// The title of its chapter.
    pub title: String,
    /// The failure that its demo shows on the stage before.
    pub opens: String,
    /// Its exercises, in the order that they are solved. One that was added later has a higher
    /// number, wherever it stands.
    pub exercises: Vec<Exercise>,
}

/// One exercise of a stage.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    /// Its number.
    pub id: ExerciseId,
    /// What the learner writes, in a few words.
    pub title: String,
    /// An extra is checked, but its stage passes without it.
    #[serde(default)]
    pub extra: bool,
    /// The name of the book's page that has it, if that is not its stage's chapter.
    page: Option<String>,
    /// Each gives away more than the one before.
    pub hints: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StageFile {
    short: String,
    title: String,
    opens: String,
    exercise: Vec<Exercise>,
}

impl Course {
    /// Reads every stage's file.
    pub fn load(workbook: &Workbook) -> Result<Self> {
        let folder = workbook.path(Workbook::CONTENTS);
        let mut stages = Vec::new();
        for file in files::list(&folder)? {
            let stem = file.to_str().and_then(|name| name.strip_suffix(".toml"));
            if let Some(id) = stem.and_then(|stem| stem.parse().ok()) {
                let path = folder.join(file);
                let stage = Stage::load(id, &path);
                stages.push(stage.with_context(|| format!("cannot load {}", path.display()))?);
            }
        }
        stages.sort_by_key(|stage| stage.id);
        Ok(Self { stages })
    }

    /// Finds a stage by its number or its short name. The error lists the choices.
    pub fn find_stage(&self, name: &str) -> Result<&Stage> {
        let id = name.parse().ok();
        let is_named =
            |stage: &&Stage| Some(stage.id) == id || stage.short.eq_ignore_ascii_case(name.trim());
        self.stages.iter().find(is_named).with_context(|| {
            let line = |stage: &Stage| format!("\n  {}  {}", stage.id, stage.short);
            let choices: String = self.stages.iter().map(line).collect();
            format!("there is no stage `{name}`. The stages are:{choices}")
        })
    }

    /// [Finds](Self::find_stage) each of the stages named, or gives them all if none is.
    pub fn stages_or_all(&self, names: &[String]) -> Result<Vec<&Stage>> {
        match names {
            [] => Ok(self.stages.iter().collect()),
            _ => names.iter().map(|name| self.find_stage(name)).collect(),
        }
    }

    /// Finds an exercise by its number. The error lists the choices.
    pub fn find_exercise(&self, name: &str) -> Result<(&Stage, &Exercise)> {
        let stage_name = name.split_once('.').map_or(name, |(stage, _)| stage);
        let stage = self.find_stage(stage_name)?;
        let id = name.parse().ok();
        let found = stage.exercises.iter().find(|each| Some(each.id) == id);
        let exercise = found.with_context(|| {
            let line = |each: &Exercise| format!("\n  {}  {}", each.id, each.title);
            let choices: String = stage.exercises.iter().map(line).collect();
            format!("there is no exercise `{name}`. {} has:{choices}", stage.id)
        })?;
        Ok((stage, exercise))
    }
}

impl Exercise {
    /// The book's page that has it, named from the root.
    pub fn page(&self) -> String {
        let chapter = self.id.stage().to_string();
        format!("book/src/{}.md", self.page.as_ref().unwrap_or(&chapter))
    }
}

impl Stage {
    /// How many of its exercises come before `id`.
    pub fn position(&self, id: ExerciseId) -> Option<usize> {
        self.exercises.iter().position(|each| each.id == id)
    }

    fn load(id: StageId, path: &Path) -> Result<Self> {
        let file: StageFile = toml::from_str(&files::normalize(&files::read(path)?))?;
        let ids = file.exercise.iter().map(|each| each.id);
        let distinct = BTreeSet::from_iter(ids.filter(|each| each.stage() == id));
        ensure!(
            distinct.len() == file.exercise.len(),
            "its exercises must be numbered {0}.1, {0}.2 and so on, each number once",
            id.number()
        );
        Ok(Self {
            id,
            short: file.short,
            title: file.title,
            opens: file.opens,
            exercises: file.exercise,
        })
    }
}
