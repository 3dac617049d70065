//! The names of checks.

use anyhow::Result;

use crate::{ExerciseId, StageId, Workbook, files};

/// The exercise and the check in a full name, such as `5.1::takes_half`.
pub fn split_name(name: &str) -> (&str, &str) {
    name.split_once("::").unwrap_or((name, ""))
}

/// Whether a full name, or its first half, is one of `exercise`'s.
pub fn belongs(exercise: ExerciseId, name: &str) -> bool {
    exercise.to_string() == split_name(name).0
}

/// Every name in a `checks!("5.1": one, another)` of the stage's folder in `tests/`, models included.
///
/// They are read from the source for those who cannot wait for a build, or cannot make one: the
/// book, and the tutor when it decides whether to build for loom.
pub fn registered(workbook: &Workbook, id: ExerciseId) -> Result<Vec<String>> {
    let mut names = Vec::new();
    let code = bare_code(workbook, id.stage())?;
    for rest in code.split(&format!("checks!(\"{id}\":")).skip(1) {
        let list = rest.split_once(')').map_or(rest, |(list, _)| list);
        names.extend(list.split_terminator(',').map(String::from));
    }
    Ok(names)
}

/// Whether the checks that run whole programs count towards this exercise.
pub fn runs_whole_programs(workbook: &Workbook, id: ExerciseId) -> Result<bool> {
    Ok(bare_code(workbook, id.stage())?.contains(&format!("last_exercise:\"{id}\"")))
}

/// The source of a stage's checks, without comments or white space.
fn bare_code(workbook: &Workbook, stage: StageId) -> Result<String> {
    let folder = workbook.path(format!("tests/{stage}"));
    let mut bare = String::new();
    for file in files::list(&folder)?.iter().filter(|it| files::is_rust(it)) {
        let text = files::read(&folder.join(file))?;
        let code = text.lines().filter_map(|line| line.split("//").next());
        bare.extend(code.flat_map(str::split_whitespace));
    }
    Ok(bare)
}
