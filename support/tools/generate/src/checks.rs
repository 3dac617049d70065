//! The names of an exercise's checks, read from their source so that the book builds quickly, and
//! on systems where the runtime does not.

use anyhow::Result;
use course::{ExerciseId, Workbook, files};

/// Every name registered as `checks!("5.1": one, another)` in the stage's folder of `tests/`.
pub fn names(workbook: &Workbook, id: ExerciseId) -> Result<Vec<String>> {
    let folder = workbook.path(format!("tests/{}", id.stage()));
    let mut names = Vec::new();
    for file in files::list(&folder)?
        .iter()
        .filter(|file| files::is_rust(file))
    {
        let text = files::read(&folder.join(file))?;
        let code = text.lines().filter_map(|line| line.split("//").next());
        let code: String = code.flat_map(str::split_whitespace).collect();
        for rest in code.split(&format!("checks!(\"{id}\":")).skip(1) {
            let list = rest.split_once(')').map_or(rest, |(list, _)| list);
            names.extend(list.split_terminator(',').map(String::from));
        }
    }
    Ok(names)
}
