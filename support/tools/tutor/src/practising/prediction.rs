//! Choosing and asking a predict-the-output drill.

use std::io::{self, IsTerminal};
use std::process::Stdio;

use anstream::{eprintln, println};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use practice::prediction::{self, Prediction, STORED_SEEDS};
use practice::typed;

use super::{Console, Stop, history, item, paragraph};
use crate::term::{self, BAD, BOLD, DIM, GOOD};
use crate::{Tutor, cargo, system};

/// New seeds stay short enough to type.
const LAST_SEED: u64 = 99_999;

/// A seed whose drill this system can show.
pub fn choose_seed(tutor: &Tutor, random: &mut Rng) -> u64 {
    if system::require_supported().is_ok() {
        return random.u64(STORED_SEEDS + 1..=LAST_SEED);
    }
    stored_seeds(tutor, random)[0]
}

/// The stored drills' seeds, those most in need of practice first.
pub fn stored_seeds(tutor: &Tutor, random: &mut Rng) -> Vec<u64> {
    let mut seeds = Vec::from_iter(1..=STORED_SEEDS);
    history::load(tutor).prioritise(&mut seeds, |&seed| key(seed), random);
    seeds
}

fn key(seed: u64) -> String {
    format!("order/{seed}")
}

/// A seed's drill: the stored one, or else one made on the reference runtime.
pub fn load(tutor: &Tutor, seed: u64) -> Result<Prediction> {
    let mut stored = prediction::stored(&tutor.workbook)?.into_iter();
    if let Some(drill) = stored.find(|drill| drill.seed == seed) {
        return Ok(drill);
    }
    system::require_supported()
        .with_context(|| format!("only seeds 1 to {STORED_SEEDS} work on this system"))?;
    let mut cargo = cargo::command(tutor);
    cargo.args(["run", "--quiet", "--package", "scenario"]);
    if io::stderr().is_terminal() {
        eprintln!("{DIM}Making a program, which can take a minute the first time...{DIM:#}");
    }
    cargo
        .args(["--", "drill", &seed.to_string()])
        .stderr(Stdio::inherit());
    let output = cargo.output().context("cannot start cargo")?;
    ensure!(
        output.status.success(),
        "cannot make the drill: see the errors above"
    );
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Shows the program, takes an answer and explains the true one. Returns whether they agree.
pub fn ask(tutor: &Tutor, console: &Console, drill: &Prediction) -> Result<bool, Stop> {
    println!("{}", drill.source);
    let answer = console.ask_or_pass("What does it print?", typed::order)?;
    let right = answer.as_ref() == Some(&drill.order);
    history::record(tutor, key(drill.seed), right);

    let printed = prediction::printed(&drill.order);
    let truth = format!("It prints {BOLD}{printed}{BOLD:#}.");
    match answer {
        None => println!("\n{truth}\n"),
        Some(_) if right => println!("\n{GOOD}Right.{GOOD:#} {truth}\n"),
        Some(answer) => {
            let yours = prediction::printed(&answer);
            println!("\n{BAD}No.{BAD:#} {truth}\n     You said {yours}.\n");
        }
    }
    paragraph(prediction::KEY);
    println!();
    for (number, turn) in (1..).zip(&drill.turns) {
        item(&format!("{number:>2}. "), &turn.story);
        println!("    {DIM}{}{DIM:#}", turn.queues);
    }
    let again = term::command(&format!("drill order --seed {}", drill.seed));
    println!("\nThis one again: {again}");
    Ok(right)
}
