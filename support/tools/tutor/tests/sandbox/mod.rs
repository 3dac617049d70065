//! A private copy of the fixture workbook, and a program to run in it. The generator's tests use it too.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use course::{Workbook, files};
use tempfile::TempDir;

/// The learner's file in the first stage.
pub const SUMS: &str = "stages/stage-01/src/sched.rs";
/// The reference's.
pub const SUMS_REFERENCE: &str = "solutions/stage-01/src/sched.rs";

pub struct Sandbox {
    pub folder: TempDir,
    pub root: PathBuf,
}

/// How a program ended, and all that it printed.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    /// Every test runs in a path with spaces, accents and a quote, and without git.
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("mon cahier d'été");
        fs::create_dir(&root).unwrap();
        let workbook = Workbook::current().unwrap();
        let fixture = workbook.path("support/tools/tutor/tests/fixture/.");
        let copy = Command::new("cp")
            .arg("-R")
            .args([&fixture, &root])
            .status();
        assert!(copy.unwrap().success());
        Self { folder, root }
    }

    /// Its `PATH` starts with the program under test, and then the sandbox's own `bin`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let tested = env::var(concat!("CARGO_BIN_EXE_", env!("CARGO_PKG_NAME"))).unwrap();
        let first = [Path::new(&tested).with_file_name(""), self.root.join("bin")];
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths(first.into_iter().chain(env::split_paths(&inherited)));
        let mut command = Command::new(program.as_ref());
        command.env("PATH", path.unwrap());
        for inherited in ["CARGO_ENCODED_RUSTFLAGS", "CLICOLOR_FORCE", "RUSTFLAGS"] {
            command.env_remove(inherited);
        }
        command
            .current_dir(&self.root)
            .env("CARGO_TARGET_DIR", "target")
            .env("XDG_CACHE_HOME", self.folder.path())
            .env("GMP_STARTED_BY_JUST", "1");
        command
    }

    pub fn read(&self, path: &str) -> String {
        files::read(&self.root.join(path)).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        files::write(&self.root.join(path), contents).unwrap();
    }

    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} lacks {from}");
        self.write(path, text.replace(from, to));
    }

    /// Writes `code` in place of an exercise's placeholder.
    pub fn answer(&self, exercise: &str, code: &str) {
        let path = format!("stages/stage-0{}/src/sched.rs", &exercise[..1]);
        self.edit(
            &path,
            &format!("support::todo_exercise!(\"{exercise}\")"),
            code,
        );
    }

    /// Rewrites every file as a checkout on Windows has it, and the learner's as Notepad saves it.
    pub fn use_windows_line_ends(&self) {
        for file in files::list(&self.root).unwrap() {
            let file = file.to_str().unwrap();
            self.write(file, self.read(file).replace('\n', "\r\n"));
        }
        self.write(SUMS, format!("\u{feff}{}", self.read(SUMS)));
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The text is in the output, however it is spaced.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.has(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(
            !self.has(text),
            "`{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    fn has(&self, text: &str) -> bool {
        let words = self
            .stdout
            .split_whitespace()
            .chain(self.stderr.split_whitespace());
        words.collect::<Vec<_>>().join(" ").contains(text)
    }
}
