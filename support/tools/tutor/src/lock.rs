//! Two commands that change the learner's files take turns.

use std::fs::{self, File, TryLockError};

use anstream::eprintln;
use anyhow::{Context, Result};

use crate::Tutor;

/// The right to change the learner's files and state. The system releases it when the process
/// ends, however it ends, so an interrupted command leaves nothing to clean up.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Waits for any other command that is changing them.
    pub fn take(tutor: &Tutor) -> Result<Self> {
        let path = tutor.state_path("lock");
        let attempt = || -> Result<File> {
            fs::create_dir_all(tutor.state_path(""))?;
            let file = File::create(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => {
                    eprintln!("Waiting for another command to finish...");
                    file.lock()?;
                }
                other => other?,
            }
            Ok(file)
        };
        let _file = attempt().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { _file })
    }
}
