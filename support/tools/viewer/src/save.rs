//! Writing a recording's two files, under a number that no earlier one has.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Recording;

/// Where a recording was written.
#[derive(Debug)]
pub struct Saved {
    /// The viewer's page.
    pub page: PathBuf,
    /// The Chrome trace JSON.
    pub chrome: PathBuf,
}

impl Recording {
    /// Writes `003-NAME.html` and `003-NAME.json` in `folder`, which it makes if need be. The
    /// highest number is the newest, and no file is ever replaced.
    pub fn save(&self, folder: &Path, name: &str) -> io::Result<Saved> {
        fs::create_dir_all(folder)?;
        let (page, chrome) = (self.to_page(), self.to_chrome_json());
        let mut number = highest_number(folder)?;
        loop {
            number += 1;
            let saved = Saved {
                page: folder.join(format!("{number:03}-{name}.html")),
                chrome: folder.join(format!("{number:03}-{name}.json")),
            };
            match write_new(&saved.page, &page).and_then(|()| write_new(&saved.chrome, &chrome)) {
                // Another program has just taken this number.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                written => return written.map(|()| saved),
            }
        }
    }
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    File::create_new(path)?.write_all(text.as_bytes())
}

fn highest_number(folder: &Path) -> io::Result<u64> {
    let numbers = fs::read_dir(folder)?.filter_map(|entry| {
        let name = entry.ok()?.file_name();
        name.to_str()?.split_once('-')?.0.parse::<u32>().ok()
    });
    Ok(numbers.max().map_or(0, u64::from))
}
