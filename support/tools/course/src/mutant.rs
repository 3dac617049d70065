//! Mutants: small changes to the reference's answers, made by a program and not by a person.
//!
//! cargo-mutants changes operators and whole bodies. It never leaves a step out or weakens an
//! ordering, which is how most schedulers go wrong, so this adds both.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::region::Source;
use crate::{ExerciseId, Workbook};

/// The mutants that change nothing that a contract asks for, each with the reason.
pub const HARMLESS: &str = "tests/wrong/harmless.toml";

/// What made a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// cargo-mutants did.
    CargoMutants,
    /// One statement or instruction is left out.
    Omission,
    /// One memory ordering is weaker.
    Ordering,
}

/// One of the reference's files, with one change inside an exercise.
pub struct Mutant {
    /// The exercise whose checks should fail.
    pub exercise: ExerciseId,
    /// What made it.
    pub origin: Origin,
    /// Says what the change is. It has no line number, so it outlives edits elsewhere.
    pub name: String,
    /// The changed file.
    pub source: Source,
}

/// An entry of `cargo mutants --list --json`.
#[derive(Deserialize)]
pub struct Listed {
    file: PathBuf,
    span: Range<Position>,
    replacement: String,
}

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Deserialize)]
struct Position {
    line: usize,
    column: usize,
}

/// The mutants of `reference`: those `listed` that fall in its exercises, and our own.
pub fn all_of(reference: &Source, listed: &[Listed]) -> Result<Vec<Mutant>> {
    let lines = Vec::from_iter(reference.text.lines());
    let mut changes = Vec::new();
    for entry in listed.iter().filter(|entry| entry.file == reference.path) {
        let Range { start, end } = entry.span;
        let before = lines[start.line - 1].chars().take(start.column - 1);
        let after = lines[end.line - 1].chars().skip(end.column - 1);
        let text = before.chain(entry.replacement.chars()).chain(after);
        changes.push((
            Origin::CargoMutants,
            start.line..end.line + 1,
            text.collect(),
        ));
    }
    for (number, line) in (1..).zip(&lines) {
        let variants = variants_of(line).into_iter();
        changes.extend(variants.map(|(origin, text)| (origin, number..number + 1, text)));
    }
    changes.sort_by_key(|(_, replaced, _)| replaced.start);

    let mut mutants = Vec::new();
    for (origin, replaced, text) in changes {
        let Some(region) = reference.region_at(replaced.start) else {
            continue;
        };
        let change = match text.trim() {
            "" => format!("without {}", lines[replaced.start - 1].trim()),
            changed => changed.into(),
        };
        let mut lines = lines.clone();
        lines.splice(replaced.start - 1..replaced.end - 1, [text.as_str()]);
        mutants.push(Mutant {
            exercise: region.exercise,
            origin,
            name: format!("{} {}: {change}", region.exercise, region.name),
            source: Source::parse(reference.path.clone(), lines.join("\n"))?,
        });
    }
    Ok(mutants)
}

/// Our own changes to one line. Some will not compile, and the compiler is left to say which.
fn variants_of(line: &str) -> Vec<(Origin, String)> {
    let code = line.trim();
    if code.starts_with("//") {
        return Vec::new();
    }
    let mut variants = Vec::new();
    let is_instruction = code.starts_with('"') && code.ends_with("\",");
    if code.ends_with(';') || is_instruction {
        variants.push((Origin::Omission, String::new()));
    }
    // A fence may not be `Relaxed`, and the next one down from `SeqCst` is the likely mistake.
    let weaker = [
        ("Acquire", "Relaxed"),
        ("Release", "Relaxed"),
        ("AcqRel", "Relaxed"),
        ("SeqCst", "support::sync::AcqRel"),
    ];
    for (strong, weak) in weaker {
        for (at, _) in line.match_indices(strong) {
            let text = [&line[..at], weak, &line[at + strong.len()..]].concat();
            variants.push((Origin::Ordering, text));
        }
    }
    variants
}

/// The names of the mutants in [`HARMLESS`].
pub fn harmless(workbook: &Workbook) -> Result<HashSet<String>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct File {
        harmless: Vec<Group>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Group {
        why: String,
        mutants: Vec<String>,
    }
    let text = workbook.text(HARMLESS)?;
    let file: File = toml::from_str(&text).with_context(|| format!("cannot load {HARMLESS}"))?;
    let mut names = HashSet::new();
    for Group { why, mutants } in file.harmless {
        ensure!(
            !why.is_empty(),
            "{HARMLESS} gives no reason for {mutants:?}"
        );
        names.extend(mutants);
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_inside_an_exercise_is_changed() {
        let code =
            "a(é + 1);\n// BEGIN EXERCISE 1.1 f\n// Release;\nb(é + 1, Release);\n// END EXERCISE";
        let plus_on = |line| Listed {
            file: "a.rs".into(),
            span: Position { line, column: 5 }..Position { line, column: 6 },
            replacement: "-".into(),
        };
        let reference = Source::parse("a.rs".into(), code.into()).unwrap();
        let mutants = all_of(&reference, &[plus_on(1), plus_on(4)]).unwrap();
        assert_eq!(
            Vec::from_iter(mutants.iter().map(|it| it.name.as_str())),
            [
                "1.1 f: b(é - 1, Release);",
                "1.1 f: without b(é + 1, Release);",
                "1.1 f: b(é + 1, Relaxed);"
            ]
        );
        assert_eq!(mutants[0].source.text, code.replace("b(é +", "b(é -"));
    }
}
