//! Builds a stage's checks program, and talks to it.

use std::env;
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anstream::eprint;
use anyhow::{Context, Result, ensure};
use course::verdict::{Outcome, REPORT_VARIABLE, Verdict};
use course::{Exercise, StageId, Tree, files};

use crate::Tutor;
use crate::processor::Processor;

/// Which code to run.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Build {
    /// Use the reference in solutions/, and not your code
    #[arg(long)]
    pub solution: bool,
    /// Build on your own earlier stages, and not on the reference's
    #[arg(long, conflicts_with = "solution")]
    pub own: bool,
    /// Build with optimisation
    #[arg(long)]
    pub release: bool,
    /// Record variables and types for a debugger, which the profiles leave out for speed.
    #[arg(skip)]
    pub variables: bool,
    #[arg(skip)]
    pub processor: Processor,
}

/// The checks program holds one or the other, by how it is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Ordinary,
    Loom,
}

impl Kind {
    /// The learner's own `RUSTFLAGS`, and what this kind adds.
    pub fn rustflags(self) -> String {
        let flags = env::var("RUSTFLAGS").unwrap_or_default();
        match self {
            Self::Ordinary => flags,
            Self::Loom => format!("{flags} --cfg loom").trim().into(),
        }
    }
}

/// A built checks program.
pub struct Checks {
    emulator: Vec<String>,
    program: PathBuf,
    package: PathBuf,
}

impl Build {
    /// The reference, unoptimised.
    pub const REFERENCE: Self = Self {
        solution: true,
        own: false,
        release: false,
        variables: false,
        processor: Processor::Native,
    };

    pub fn tree(self) -> Tree {
        if self.solution {
            Tree::Reference
        } else {
            Tree::Learner
        }
    }

    /// The flags that ask for this build, each after a space.
    pub fn flags(self) -> String {
        let flags = [
            (self.solution, " --solution"),
            (self.own, " --own"),
            (self.release, " --release"),
        ];
        flags
            .iter()
            .filter(|(on, _)| *on)
            .map(|(_, flag)| *flag)
            .collect()
    }
}

/// Fails, saying how to get there, on a system that the runtime does not support.
pub fn require_supported_system() -> Result<()> {
    ensure!(
        cfg!(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64")
        )),
        "this command runs the scheduler, which needs Linux on x86-64 or aarch64. On Windows, use \
         WSL2. On a Mac, open this folder in its dev container. book/src/setup.md has the steps."
    );
    Ok(())
}

/// The cargo that started the tutor, set to work in the workbook.
pub fn cargo(tutor: &Tutor) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(tutor.workbook.root());
    cargo
}

/// Runs a program in the learner's terminal, and passes on how it ended.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let name = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot start {name}"))?;
    let code = status
        .code()
        .with_context(|| format!("{name} ended with {status}"))?;
    Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
}

/// Whether a stage has loom models, which are worth a second build.
pub fn has_models(tutor: &Tutor, stage: StageId) -> Result<bool> {
    let files = files::list(&tutor.workbook.path(format!("tests/{stage}")))?;
    Ok(files
        .iter()
        .any(|file| file.to_string_lossy().starts_with("models")))
}

/// The name that a checks program knows a check by: `5.1::takes_half`.
pub fn full_name(verdict: &Verdict) -> String {
    format!("{}::{}", verdict.exercise, verdict.check)
}

/// The check's name and what went wrong, unless it passed or was skipped.
pub fn failure(verdict: &Verdict) -> Option<String> {
    let why = match &verdict.outcome {
        Outcome::Passed | Outcome::Skipped { .. } => return None,
        Outcome::Failed { message } => message,
        Outcome::ToDo { place, .. } => place,
    };
    Some(format!("{}:\n{why}", full_name(verdict)))
}

/// The two halves of a [`full_name`].
pub fn split_name(name: &str) -> (&str, &str) {
    name.split_once("::").unwrap_or((name, ""))
}

/// Whether a [`full_name`], or its first half, is one of `exercise`'s.
pub fn belongs(exercise: &Exercise, name: &str) -> bool {
    exercise.id.to_string() == split_name(name).0
}

/// Has cargo build a stage's checks program, and returns its JSON messages about what it made.
pub fn artifacts(
    tutor: &Tutor,
    stage: StageId,
    build: Build,
    kind: Kind,
) -> Result<Vec<serde_json::Value>> {
    require_supported_system()?;
    let package = build.tree().package(stage);
    let mut cargo = cargo(tutor);
    cargo.args([
        "test",
        "--no-run",
        "--test",
        "checks",
        "--package",
        &package,
    ]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.args((!io::stderr().is_terminal()).then_some("--quiet"));
    cargo.args(build.own.then_some("--features=own"));
    cargo.args(build.release.then_some("--release"));
    cargo.args(build.processor.target_flag());
    if build.variables {
        // Cargo keeps this build beside the usual one, and they share their dependencies.
        cargo.env("CARGO_PROFILE_DEV_DEBUG", "full");
        cargo.env("CARGO_PROFILE_RELEASE_DEBUG", "full");
    }
    if kind == Kind::Loom {
        // In a folder of its own, or each kind of build would throw the other away.
        cargo
            .arg("--target-dir")
            .arg(tutor.target_folder().join("loom"));
        cargo.env("RUSTFLAGS", kind.rustflags());
    }
    let output = cargo
        .stderr(Stdio::inherit())
        .output()
        .context("cannot start cargo")?;
    let under = if kind == Kind::Loom {
        " under loom"
    } else {
        ""
    };
    ensure!(
        output.status.success(),
        "{package} did not build{under}: see the errors above"
    );

    let messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    Ok(messages.map_while(Result::ok).collect())
}

impl Checks {
    /// A program that is already built, and the folder of the package that it checks.
    pub fn at(program: PathBuf, package: PathBuf, processor: Processor) -> Result<Self> {
        Ok(Self {
            emulator: processor.emulator()?,
            program,
            package,
        })
    }

    /// Has cargo build the program. The compiler's messages go straight to the learner.
    pub fn build(tutor: &Tutor, stage: StageId, build: Build, kind: Kind) -> Result<Self> {
        let package = build.tree().package(stage);
        let messages = artifacts(tutor, stage, build, kind)?;
        let program = messages.iter().find_map(|message| {
            (message["target"]["name"] == "checks")
                .then(|| message["executable"].as_str().map(PathBuf::from))?
        });
        let program = program.with_context(|| format!("{package} has no checks program"))?;
        let folder = tutor.workbook.path(build.tree().folder(stage));
        Self::at(program, folder, build.processor)
    }

    /// The program, to be run from the current folder.
    pub fn command(&self) -> Command {
        let words = self.emulator.iter().map(OsStr::new);
        let words = Vec::from_iter(words.chain([self.program.as_os_str()]));
        let mut command = Command::new(words[0]);
        command.args(&words[1..]);
        command.env("CARGO_MANIFEST_DIR", &self.package);
        command
    }

    /// The program in gdb, with Rust's pretty-printers, to be run from the current folder.
    pub fn in_debugger(&self) -> Command {
        let mut command = Command::new("rust-gdb");
        command.args(["-ex", "set print thread-events off"]);
        if cfg!(target_arch = "x86_64") {
            // The syntax that `naked_asm!` uses.
            command.args(["-ex", "set disassembly-flavor intel"]);
        }
        command.args(["--quiet", "--args"]).arg(&self.program);
        command.env("CARGO_MANIFEST_DIR", &self.package);
        command
    }

    /// The full names of all its checks.
    pub fn describe(&self) -> Result<Vec<String>> {
        let output = self
            .command()
            .arg("describe")
            .stderr(Stdio::inherit())
            .output()?;
        serde_json::from_slice(&output.stdout).with_context(|| {
            format!(
                "the checks program did not list its checks ({})",
                output.status
            )
        })
    }

    /// Runs the `wanted` checks and leaves out the `others`. There is a verdict for each one wanted,
    /// in that order: a check that never reported has failed.
    pub fn run(&self, wanted: &[String], others: &[String]) -> Result<Vec<Verdict>> {
        self.run_until(wanted, others, |_| false)
    }

    /// As [`run`](Self::run), but `enough` hears each verdict as it arrives. If it says so, the run
    /// stops there and returns only that one.
    pub fn run_until(
        &self,
        wanted: &[String],
        others: &[String],
        mut enough: impl FnMut(&Verdict) -> bool,
    ) -> Result<Vec<Verdict>> {
        let mut command = self.command();
        command.current_dir(&self.package).env(REPORT_VARIABLE, "1");
        command
            .arg("--exact")
            .args(others.iter().flat_map(|name| ["--skip", name]));
        let mut child = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()?;

        let mut reported: Vec<Verdict> = Vec::new();
        let output = child
            .stdout
            .take()
            .context("the checks program has no output")?;
        for line in BufReader::new(output).split(b'\n') {
            let Ok(verdict) = serde_json::from_slice(&line?) else {
                continue;
            };
            status_line("");
            if enough(&verdict) {
                // The checks that are still running notice that it has gone, and end.
                child.kill()?;
                child.wait()?;
                return Ok(vec![verdict]);
            }
            reported.push(verdict);
            status_line(&format!("{} of {} checks", reported.len(), wanted.len()));
        }
        status_line("");
        let status = child.wait()?;

        let verdict = |name: &String| {
            let found = reported.iter().find(|verdict| full_name(verdict) == *name);
            let (exercise, check) = split_name(name);
            let message =
                format!("This check never reported. The checks program ended with {status}.");
            found.cloned().unwrap_or(Verdict {
                exercise: exercise.into(),
                check: check.into(),
                outcome: Outcome::Failed { message },
            })
        };
        Ok(wanted.iter().map(verdict).collect())
    }
}

/// Overwrites the terminal's last line.
fn status_line(text: &str) {
    if io::stderr().is_terminal() {
        eprint!("\r{text:30}\r");
    }
}
