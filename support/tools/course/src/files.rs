//! Reading and writing files, with errors that name them.

use std::fs::{self, File};
use std::hash::Hasher;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Reads a text file as it is.
pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a file that may not exist, and may not be text.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other
            .map(Some)
            .with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Replaces a file, or creates it and its folders. If the process is killed part-way, the file
/// has either all of its old contents or all of the new.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let attempt = || -> io::Result<()> {
        // Renaming over a symbolic link would replace the link and not the file behind it.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(ErrorKind::InvalidFilename.into());
        };
        fs::create_dir_all(folder)?;
        let draft = folder.join(format!(".{}.draft", name.display()));
        let mut file = File::create(&draft)?;
        file.write_all(contents.as_ref())?;
        file.sync_all()?;
        fs::rename(draft, &path)
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// Every file under `folder`, named from there, sorted. Hidden files are left out, and a folder
/// that does not exist has no files.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let context = || format!("cannot list {}", folder.display());
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        other => other.with_context(context)?,
    };
    let mut files = Vec::new();
    for entry in entries {
        let entry = entry.with_context(context)?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type().with_context(context)?.is_dir() {
            files.extend(list(&entry.path())?.iter().map(|file| name.join(file)));
        } else {
            files.push(name);
        }
    }
    files.sort();
    Ok(files)
}

/// Whether a path names a Rust file.
pub fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

/// Removes the differences that editors and git add: a byte-order mark, and CRLF line ends.
pub fn normalize(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// A short digest of [normalized](normalize) text, the same on every machine and Rust version.
pub fn digest(text: &str) -> String {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(normalize(text).as_bytes());
    format!("{:016x}", hasher.finish())
}
