//! `.workbook/practice.json`. It is saved after every answer, so an interruption loses nothing.

use std::fs;

use anyhow::{Context, Result};
use course::files;
use practice::history::History;

use crate::lock::Lock;
use crate::{Tutor, term};

pub const FILE: &str = "practice.json";

/// The history so far. Practice goes on without it, after a warning, if it cannot be had.
pub fn load(tutor: &Tutor) -> History {
    let attempt = || match read(tutor)? {
        Ok(history) => Ok(history),
        Err(_) => read_or_set_aside(tutor, &Lock::take(tutor)?),
    };
    attempt().unwrap_or_else(|error: anyhow::Error| {
        term::warn(&format!("cannot use your practice history: {error:#}"));
        History::default()
    })
}

/// Changes the file as it is now, so that two terminals do not undo each other's answers.
pub fn update(tutor: &Tutor, change: impl FnOnce(&mut History)) -> Result<()> {
    let lock = Lock::take(tutor)?;
    let mut history = read_or_set_aside(tutor, &lock)?;
    change(&mut history);
    files::write(
        &tutor.state_path(FILE),
        serde_json::to_vec_pretty(&history)?,
    )
}

/// Saves one answer. Failing to is only a warning, so that a read-only copy stays useful.
pub fn record(tutor: &Tutor, key: String, right: bool) {
    if let Err(error) = update(tutor, |history| history.record(key, right)) {
        term::warn(&format!("your answer was not saved: {error:#}"));
    }
}

/// The outer error is a file that cannot be read, and the inner one a file that is damaged.
fn read(tutor: &Tutor) -> Result<Result<History>> {
    let bytes = files::read_if_present(&tutor.state_path(FILE))?;
    Ok(bytes.map_or(Ok(History::default()), |bytes| History::parse(&bytes)))
}

fn read_or_set_aside(tutor: &Tutor, _lock: &Lock) -> Result<History> {
    read(tutor)?.or_else(|damage| {
        let path = tutor.state_path(FILE);
        let mut names = (1..).map(|n| tutor.state_path(&format!("practice.damaged-{n}.json")));
        let aside = names
            .find(|name| !name.exists())
            .expect("numbers do not run out");
        fs::rename(&path, &aside).with_context(|| format!("cannot move {}", path.display()))?;
        term::warn(&format!(
            "your practice history is damaged ({damage:#}). It is now {}, and a new one begins.",
            term::short_path(&tutor.workbook, &aside).display()
        ));
        Ok(History::default())
    })
}
