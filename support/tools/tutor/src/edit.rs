//! The one way that a command changes the learner's files: back up first, then write.

use std::fs;
use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result};
use course::files;

use crate::lock::Lock;
use crate::{Tutor, term};

/// What to do to a file.
pub enum Change {
    Write(String),
    /// Make it a copy of the file at this full path.
    Copy(PathBuf),
    Remove,
}

impl From<String> for Change {
    fn from(text: String) -> Self {
        Self::Write(text)
    }
}

impl Change {
    /// Whether it would change a file that holds `old`.
    fn alters(&self, old: Option<&[u8]>) -> Result<bool> {
        let text = old.and_then(|old| str::from_utf8(old).ok());
        Ok(match self {
            Self::Write(new) => text.map(files::normalize) != Some(files::normalize(new)),
            Self::Copy(from) => files::read_if_present(from)?.as_deref() != old,
            Self::Remove => old.is_some(),
        })
    }
}

/// Changes files, named from the root, and returns how many it had to. None is touched until every
/// one has a backup, and the backup's name, which ends in `label`, has been printed.
pub fn apply(
    tutor: &Tutor,
    _lock: &Lock,
    label: &str,
    edits: impl IntoIterator<Item = (PathBuf, impl Into<Change>)>,
) -> Result<usize> {
    let backup = next_backup(tutor, label)?;
    let mut changes = Vec::new();
    for (path, change) in edits {
        let (full, change): (_, Change) = (tutor.workbook.path(&path), change.into());
        let old = files::read_if_present(&full)?;
        if change.alters(old.as_deref())? {
            if old.is_some() {
                files::copy(&full, &backup.join(&path)).context("nothing was changed")?;
            }
            changes.push((path, change));
        }
    }
    if backup.exists() {
        let name = term::short_path(&tutor.workbook, &backup);
        println!("Your files as they were are saved in {}", name.display());
    }
    for (path, change) in &changes {
        let full = tutor.workbook.path(path);
        match change {
            Change::Write(text) => files::write(&full, text)?,
            Change::Copy(from) => files::copy(from, &full)?,
            Change::Remove => {
                fs::remove_file(&full).with_context(|| format!("cannot remove {path:?}"))?;
            }
        }
        println!("  changed {}", path.display());
    }
    Ok(changes.len())
}

/// Backups are numbered, so they sort by age and none replaces another.
fn next_backup(tutor: &Tutor, label: &str) -> Result<PathBuf> {
    let folder = tutor.state_path("backups");
    let number = |file: &PathBuf| file.to_str()?.split_once('-')?.0.parse::<u64>().ok();
    let last = files::list(&folder)?
        .iter()
        .filter_map(number)
        .max()
        .unwrap_or(0);
    Ok(folder.join(format!("{:03}-{label}", last + 1)))
}
