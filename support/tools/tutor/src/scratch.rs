//! A copy of one reference stage under `.workbook/`, to be changed and given to the real checks.
//!
//! Cargo builds the reference, and rustc then builds the copy against the very same libraries. As
//! a member of the workspace the copy would change `Cargo.lock`, and as a workspace of its own it
//! would make cargo build the runtime, the harness and every earlier stage a second time.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use course::region::Source;
use course::verdict::Verdict;
use course::{ExerciseId, StageId, Tree, files};
use serde_json::Value;

use crate::Tutor;
use crate::checks::{self, Build, Checks, Kind};
use crate::processor::Processor;

/// A folder that stands in for a stage's `src`.
pub struct Scratch<'a> {
    tutor: &'a Tutor,
    stage: StageId,
    /// Named from the workbook's root.
    pub folder: PathBuf,
    built: PathBuf,
    processor: Processor,
    /// What cargo said of the reference's libraries, for each [`Kind`].
    artifacts: [OnceCell<Vec<Value>>; 2],
}

impl<'a> Scratch<'a> {
    /// The copy in `.workbook/GROUP/NAME`, which need not exist yet. The copies of one group share
    /// a build folder, so that each reuses the last one's work: check only one of them at a time.
    pub fn at(tutor: &'a Tutor, stage: StageId, group: &str, name: &str) -> Self {
        let path = tutor.state_path(group).join(name);
        Self {
            tutor,
            stage,
            folder: crate::term::short_path(&tutor.workbook, &path),
            built: tutor.target_folder().join("scratch").join(group),
            processor: Processor::Native,
            artifacts: Default::default(),
        }
    }

    /// The same copy, to be built for `processor`.
    pub fn on(self, processor: Processor) -> Self {
        Self { processor, ..self }
    }

    /// Copies the reference, with `changed` in place of the files of the same paths. It overwrites
    /// whatever is there.
    pub fn fill(&self, changed: &[Source]) -> Result<()> {
        let workbook = &self.tutor.workbook;
        for path in workbook.source_paths(Tree::Reference, self.stage)? {
            let text = match changed.iter().find(|source| source.path == path) {
                Some(source) => source.text.clone(),
                None => files::read(&workbook.path(&path))?,
            };
            files::write(&workbook.path(self.copy_of(&path)?), text)?;
        }
        Ok(())
    }

    /// Where one of the reference's files is in the copy. Both are named from the root.
    pub fn copy_of(&self, reference: &Path) -> Result<PathBuf> {
        let src = Tree::Reference.folder(self.stage).join("src");
        Ok(self.folder.join(reference.strip_prefix(src)?))
    }

    /// Runs one kind of an exercise's checks on the copy. There are no verdicts if it has none of
    /// that kind. Code that does not compile is an error, after the compiler has said why.
    pub fn check(&self, exercise: ExerciseId, kind: Kind) -> Result<Vec<Verdict>> {
        self.check_until(exercise, kind, |_| false)
    }

    /// As [`check`](Self::check), but if a verdict is `enough`, it returns only that.
    pub fn check_until(
        &self,
        exercise: ExerciseId,
        kind: Kind,
        enough: impl Fn(&Verdict) -> bool,
    ) -> Result<Vec<Verdict>> {
        if kind == Kind::Loom && !checks::has_models(self.tutor, self.stage)? {
            return Ok(Vec::new());
        }
        let checks = self.build(kind)?;
        let is_wanted = |name: &String| checks::split_name(name).0 == exercise.to_string();
        let (wanted, others): (Vec<_>, Vec<_>) =
            checks.describe()?.into_iter().partition(is_wanted);
        checks.run_until(&wanted, &others, enough)
    }

    /// The [`checks::failure`] of the first of an exercise's checks to fail.
    pub fn first_failure(&self, exercise: ExerciseId, kind: Kind) -> Result<Option<String>> {
        let verdicts = self.check_until(exercise, kind, |it| checks::failure(it).is_some())?;
        Ok(verdicts.iter().find_map(checks::failure))
    }

    /// Whether the compiler accepts the copy. It prints nothing.
    pub fn compiles(&self) -> Result<bool> {
        succeeds(self.library_build(Kind::Ordinary)?.stderr(Stdio::null()))
    }

    /// Builds the stage's checks program around the copy.
    pub fn build(&self, kind: Kind) -> Result<Checks> {
        let name = Tree::Reference.library(self.stage);
        let reference = Tree::Reference.folder(self.stage);
        let program = self.output_folder(kind).join("checks");
        let mut program_build = self.rustc(kind)?;
        program_build
            .arg("--cfg=test")
            .arg(format!("--extern={name}={}", self.library(kind).display()))
            .args(self.processor.linker_flag()?)
            .arg(reference.join("tests/checks.rs"))
            .arg("-o")
            .arg(&program);
        ensure!(
            succeeds(&mut self.library_build(kind)?)? && succeeds(&mut program_build)?,
            "{} did not build: see the errors above",
            self.folder.display()
        );
        Checks::at(program, self.tutor.workbook.path(reference), self.processor)
    }

    fn output_folder(&self, kind: Kind) -> PathBuf {
        let suffix = if kind == Kind::Loom { "-loom" } else { "" };
        let architecture = self.processor.architecture();
        (self.built).join(format!("{}-{architecture}{suffix}", self.stage))
    }

    fn library(&self, kind: Kind) -> PathBuf {
        let name = Tree::Reference.library(self.stage);
        self.output_folder(kind).join(format!("lib{name}.rlib"))
    }

    fn library_build(&self, kind: Kind) -> Result<Command> {
        let name = Tree::Reference.library(self.stage);
        let mut rustc = self.rustc(kind)?;
        rustc.args(["--crate-type=lib", "--crate-name", &name]);
        rustc.arg(self.folder.join("lib.rs"));
        rustc.arg("-o").arg(self.library(kind));
        Ok(rustc)
    }

    /// Has cargo build the reference, the first time.
    fn artifacts(&self, kind: Kind) -> Result<&[Value]> {
        let known = &self.artifacts[kind as usize];
        if let Some(artifacts) = known.get() {
            return Ok(artifacts);
        }
        let build = Build {
            processor: self.processor,
            ..Build::REFERENCE
        };
        let artifacts = checks::artifacts(self.tutor, self.stage, build, kind)?;
        Ok(known.get_or_init(|| artifacts))
    }

    /// The compiler, set up as cargo would, with every library but the one that the copy replaces.
    fn rustc(&self, kind: Kind) -> Result<Command> {
        let built = self.output_folder(kind);
        fs::create_dir_all(&built).with_context(|| format!("cannot create {}", built.display()))?;
        let workbook = &self.tutor.workbook;
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        rustc
            .current_dir(workbook.root())
            // By this name, the harness takes it for neither the reference nor the code in stages/.
            .env("CARGO_PKG_NAME", "scratch")
            .env(
                "CARGO_MANIFEST_DIR",
                workbook.path(Tree::Reference.folder(self.stage)),
            )
            .args([
                "--edition=2024",
                "-Awarnings",
                "-Cdebuginfo=line-tables-only",
            ])
            .arg(format!(
                "-Cincremental={}",
                built.join("incremental").display()
            ))
            .args(kind.rustflags().split_whitespace())
            .args(self.processor.target_flag())
            .args(self.library_flags(self.artifacts(kind)?));
        Ok(rustc)
    }

    fn library_flags(&self, artifacts: &[Value]) -> BTreeSet<String> {
        let libraries = artifacts.iter().filter_map(|artifact| {
            let file = Path::new(artifact["filenames"][0].as_str()?);
            let name = artifact["target"]["name"].as_str()?;
            Some((name, file, file.parent()?))
        });
        let mut flags = BTreeSet::new();
        for (name, file, folder) in libraries {
            // What serves a macro is built for this machine, whatever the rest is built for.
            let is_for_processor = self.processor.has_built(file);
            if file.extension() == Some("rlib".as_ref())
                && name != Tree::Reference.library(self.stage)
            {
                flags.insert(format!("-Ldependency={}", folder.display()));
                flags.extend(
                    is_for_processor.then(|| format!("--extern={name}={}", file.display())),
                );
            }
        }
        flags
    }
}

fn succeeds(rustc: &mut Command) -> Result<bool> {
    Ok(rustc.status().context("cannot start rustc")?.success())
}
