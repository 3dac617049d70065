//! Makes sure that Cargo builds the bytes that are on disk.
//!
//! Cargo rebuilds a file only if its time is later than the last build's. But `cp -p`, `mv` and
//! `tar` bring in other bytes with an old time. So the tutor keeps a stamp of each source file
//! beside the builds, and gives the present time to any that has changed without getting it.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use course::{Tree, files};

use crate::{Tutor, cargo};

/// The given code that every checks program is built from.
const GIVEN: [&str; 3] = ["support/runtime", "tests/harness", "tests/behaviour"];

/// A file's digest, and the time of its last change of any kind, which no program can set. The
/// second shows a file that was replaced and then put back between two of the tutor's builds.
type Stamp = (String, (i64, i64));

/// Brings up to date the times of the given code, of every stage, and of the files in `more`.
pub fn refresh(tutor: &Tutor, more: Option<&Path>) -> Result<()> {
    let mut folders = Vec::from_iter(GIVEN.iter().map(Path::new).chain(more).map(PathBuf::from));
    for stage in tutor.course.stages.iter().map(|stage| stage.id) {
        folders.extend([Tree::Learner, Tree::Reference].map(|tree| tree.folder(stage)));
        folders.push(format!("tests/{stage}").into());
    }
    let path = cargo::target_folder(tutor)?.join("source-stamps.json");
    let mut record = open_locked(&path).with_context(|| format!("cannot write {path:?}"))?;
    let mut text = Vec::new();
    record.read_to_end(&mut text)?;
    let mut stamps: BTreeMap<String, Stamp> = serde_json::from_slice(&text).unwrap_or_default();
    let last_build = record.metadata()?.modified()?;

    for folder in folders {
        for file in files::list(&tutor.workbook.path(&folder))? {
            let name = folder.join(file).display().to_string();
            let path = tutor.workbook.path(&name);
            // Cargo will report a file that it needs and cannot read.
            let (Ok(bytes), Ok(metadata)) = (fs::read(&path), fs::metadata(&path)) else {
                continue;
            };
            let digest = files::digest(&String::from_utf8_lossy(&bytes));
            let mut stamp = (digest, changed_at(&metadata));
            let known = stamps.get(&name);
            let is_old =
                is_backdated(&metadata)? || known.is_some() && metadata.modified()? < last_build;
            if is_old && known != Some(&stamp) {
                match File::open(&path).and_then(|file| file.set_modified(SystemTime::now())) {
                    Ok(()) => stamp.1 = changed_at(&fs::metadata(&path)?),
                    // A copy that is not ours to change can still be checked as it is.
                    Err(_) if known.is_none_or(|known| known.0 == stamp.0) => {}
                    error => error.with_context(|| format!("cannot update the time of {name}"))?,
                }
            }
            stamps.insert(name, stamp);
        }
    }
    record.set_len(0)?;
    Ok(record.write_all(&serde_json::to_vec(&stamps)?)?)
}

fn open_locked(path: &Path) -> std::io::Result<File> {
    path.parent().map(fs::create_dir_all).transpose()?;
    let mut options = File::options();
    let file = options.read(true).append(true).create(true).open(path)?;
    file.lock()?;
    Ok(file)
}

/// Whether the file arrived here more than a second after the time that it claims.
fn is_backdated(metadata: &Metadata) -> Result<bool> {
    let claimed = metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH);
    Ok(changed_at(metadata).0 > claimed.unwrap_or_default().as_secs() as i64 + 1)
}

#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> (i64, i64) {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec())
}

#[cfg(not(unix))]
fn changed_at(_: &Metadata) -> (i64, i64) {
    unreachable!("the checks are built only on Linux")
}
