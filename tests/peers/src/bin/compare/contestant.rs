//! Building and running the programs that are compared.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Contestant {
    Ours,
    Go,
    Tokio,
    May,
    /// Shown for interest. It is not a peer: its tasks cannot wait.
    Pocket,
}

/// The figures that one run printed, by name.
pub type Figures = HashMap<String, f64>;

/// For one run of one contestant. The slowest takes a few seconds at the usual size.
const TIME_LIMIT: &str = "120s";

impl Contestant {
    pub const ALL: [Self; 5] = [Self::Ours, Self::Go, Self::Tokio, Self::May, Self::Pocket];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ours => "gmp",
            Self::Go => "Go",
            Self::Tokio => "tokio",
            Self::May => "may",
            Self::Pocket => "pocket",
        }
    }

    /// Its program is beside this one.
    fn program(self) -> Result<PathBuf> {
        Ok(std::env::current_exe()?.with_file_name(self.name().to_lowercase()))
    }

    pub fn run(self, workload: &str, sizes: [usize; 3]) -> Result<Figures> {
        /// The exit code of timeout(1) when the time runs out.
        const TIMED_OUT: i32 = 124;
        // A peer can hang: may has been seen to, in `echo` on two threads.
        let output = Command::new("timeout")
            .args(["--foreground", TIME_LIMIT])
            .arg(self.program()?)
            .arg(workload)
            .args(sizes.map(|size| size.to_string()))
            .output()
            .with_context(|| format!("cannot start {}", self.name()))?;
        ensure!(
            output.status.code() != Some(TIMED_OUT),
            "it had not finished after {TIME_LIMIT}"
        );
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}",
            complaint.trim().lines().take(2).collect::<String>()
        );
        let figure = |word: &str| {
            let (name, value) = word.split_once('=').context("a figure is name=value")?;
            Ok((name.to_owned(), value.parse()?))
        };
        String::from_utf8(output.stdout)?
            .split_whitespace()
            .map(figure)
            .collect()
    }
}

/// Builds every contestant. Returns Go's version, or `None` if Go is not installed.
pub fn build() -> Result<Option<String>> {
    let home = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut cargo = Command::new(env!("CARGO"));
    let built = cargo
        .args(["build", "--release", "--bins"])
        .current_dir(home)
        .status()?;
    ensure!(built.success(), "the Rust contestants did not build");

    let version = match Command::new("go").args(["env", "GOVERSION"]).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        output => String::from_utf8(output?.stdout)?,
    };
    let mut go = Command::new("go");
    go.args(["build", "-o"]).arg(Contestant::Go.program()?);
    let built = go.current_dir(home.join("go")).status()?;
    ensure!(
        built.success(),
        "Go's contestant did not build: it needs Go 1.26"
    );
    Ok(Some(version.trim().to_owned()))
}
