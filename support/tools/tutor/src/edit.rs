//! The one way that a command changes the learner's files: back up first, then write.

use std::fs;
use std::path::PathBuf;

use anstream::println;
use anyhow::{Context, Result};
use course::files;

use crate::progress::Lock;
use crate::{Tutor, term};

/// New contents for a file, named from the root, or `None` to remove it.
pub struct Edit {
    pub path: PathBuf,
    pub text: Option<String>,
}

impl From<(PathBuf, String)> for Edit {
    fn from((path, text): (PathBuf, String)) -> Self {
        Self {
            path,
            text: Some(text),
        }
    }
}

/// Makes the edits that change anything. No file is touched until every one has a backup, and the
/// backup's name, which ends in `label`, has been printed.
pub fn apply(
    tutor: &Tutor,
    _lock: &Lock,
    label: &str,
    edits: impl IntoIterator<Item = impl Into<Edit>>,
) -> Result<()> {
    let backup = next_backup(tutor, label)?;
    let mut changes = Vec::new();
    for edit in edits.into_iter().map(Into::<Edit>::into) {
        let old = files::read_if_present(&tutor.workbook.path(&edit.path))?;
        let old_text = old
            .as_deref()
            .map(|old| files::normalize(&String::from_utf8_lossy(old)));
        if old_text != edit.text.as_deref().map(files::normalize) {
            if let Some(old) = old {
                files::write(&backup.join(&edit.path), old).context("nothing was changed")?;
            }
            changes.push(edit);
        }
    }
    if backup.exists() {
        let name = term::short_path(&tutor.workbook, &backup);
        println!("Your files as they were are saved in {}", name.display());
    }
    for Edit { path, text } in changes {
        let full = tutor.workbook.path(&path);
        match text {
            Some(text) => files::write(&full, text)?,
            None => fs::remove_file(&full).with_context(|| format!("cannot remove {path:?}"))?,
        }
        println!("  changed {}", path.display());
    }
    Ok(())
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
