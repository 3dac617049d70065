//! Which processor the checks are built for.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const LINKER: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER";
const RUNNER: &str = "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER";

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Processor {
    /// This machine's.
    #[default]
    Native,
    /// aarch64, with the linker and the emulator that cargo's own variables name.
    Emulated,
}

impl Processor {
    /// Its name, as in `aarch64.rs`.
    pub fn architecture(self) -> &'static str {
        match self {
            Self::Native => env::consts::ARCH,
            Self::Emulated => "aarch64",
        }
    }

    /// The flag that has cargo or rustc build for it.
    pub fn target_flag(self) -> Option<String> {
        (self == Self::Emulated).then(|| format!("--target={AARCH64}"))
    }

    /// Whether cargo built `file` for it, which shows in the folder that cargo chose.
    pub fn has_built(self, file: &Path) -> bool {
        self == Self::Native || file.iter().any(|folder| folder == AARCH64)
    }

    /// The flag that gives rustc the linker that cargo would use.
    pub fn linker_flag(self) -> Result<Option<String>> {
        let flag = || Ok(format!("-Clinker={}", variable(LINKER)?));
        (self == Self::Emulated).then(flag).transpose()
    }

    /// The words that go before a program's name to start it.
    pub fn emulator(self) -> Result<Vec<String>> {
        let runner = (self == Self::Emulated).then(|| variable(RUNNER));
        let runner = runner.transpose()?.unwrap_or_default();
        Ok(runner.split_whitespace().map(String::from).collect())
    }
}

fn variable(name: &str) -> Result<String> {
    env::var(name).with_context(|| format!("{name} is needed. `just ci aarch64` sets it up"))
}
