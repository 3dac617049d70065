//! A timed mock interview: spoken questions, two predictions, and a function from a blank page.

mod coding;
mod spoken;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anstream::println;
use anyhow::Result;
use course::StageId;
use fastrand::Rng;
use practice::prediction::Prediction;
use practice::score::Score;

use crate::Tutor;
use crate::practising::{self, Console, Stop, paragraph, prediction};
use crate::term::{self, BOLD, DIM, WAITING};

const PREDICTIONS: usize = 2;
/// The stages whose rules decide a prediction: runnext and the ring, and the global queue.
const STAGE_OF_ORDERS: [&str; 2] = ["3", "4"];
/// Shares of the time. The spoken questions get the rest.
const PREDICTING_SHARE: f64 = 0.2;
const CODING_SHARE: f64 = 1.0 / 3.0;
const TIME_FOR_A_SPOKEN_QUESTION: Duration = Duration::from_secs(210);
const MOST_MINUTES: f64 = 240.0;

#[derive(clap::Args)]
pub struct Arguments {
    /// How long it lasts, up to 240
    #[arg(long, default_value = "45", value_parser = minutes)]
    minutes: f64,
    /// Leave out the function to write
    #[arg(long)]
    no_rust: bool,
    /// Choose the questions in the same way again
    #[arg(long)]
    seed: Option<u64>,
}

fn minutes(text: &str) -> Result<f64, String> {
    let minutes = text
        .trim()
        .parse()
        .ok()
        .filter(|&it| it > 0.0 && it <= MOST_MINUTES);
    minutes.ok_or(format!("give a number above 0 and up to {MOST_MINUTES}"))
}

struct Interview<'a> {
    tutor: &'a Tutor,
    console: Console,
    score: Score,
}

pub fn run(tutor: &Tutor, arguments: &Arguments) -> Result<ExitCode> {
    let mut random = arguments.seed.map_or_else(Rng::new, Rng::with_seed);
    let length = Duration::from_secs_f64(arguments.minutes * 60.0);
    let task = (!arguments.no_rust)
        .then(|| coding::choose(tutor, &mut random))
        .transpose()?;
    let reserved = length.mul_f64(PREDICTING_SHARE + task.as_ref().map_or(0.0, |_| CODING_SHARE));
    let count = (length - reserved)
        .div_duration_f64(TIME_FOR_A_SPOKEN_QUESTION)
        .ceil();
    let questions = spoken::choose(tutor, count as usize, &mut random)?;
    let drills = choose_predictions(tutor, &mut random)?;

    println!("{BOLD}Mock interview: {} min{BOLD:#}", arguments.minutes);
    paragraph(&format!(
        "Up to {} to answer aloud and mark yourself, {PREDICTIONS} programs to predict{}. The \
         clock is running. To stop early and see your score, type q.",
        term::count(questions.len(), "question"),
        if task.is_some() {
            ", and one function to write"
        } else {
            ""
        }
    ));
    let mut interview = Interview {
        tutor,
        console: Console::new(),
        score: Score::default(),
    };
    interview.console.deadline = Some(Instant::now() + length);
    let talked = interview
        .talk(&questions, reserved)
        .and_then(|()| interview.predict(&drills));
    let ending = match (talked, task) {
        (Ok(()), Some(task)) => interview.code(&task).unwrap_or_else(|error| {
            term::error(&error);
            Err(Stop::Quit)
        }),
        _ => talked,
    };
    match ending {
        Ok(()) => println!(),
        Err(Stop::OutOfTime) => println!("{WAITING}Time is up.{WAITING:#}\n"),
        Err(Stop::Quit) => println!("Stopped early.\n"),
    }
    practising::print_score(tutor, &interview.score);
    Ok(ExitCode::SUCCESS)
}

/// They are stored ones, so that the interview starts at once and on any system.
fn choose_predictions(tutor: &Tutor, random: &mut Rng) -> Result<Vec<(StageId, Prediction)>> {
    let seeds = prediction::stored_seeds(tutor, random);
    let load = |seed| {
        let drill = prediction::load(tutor, seed)?;
        let yields = drill.source.contains("Gosched");
        Ok((STAGE_OF_ORDERS[usize::from(yields)].parse()?, drill))
    };
    seeds.into_iter().take(PREDICTIONS).map(load).collect()
}

impl Interview<'_> {
    fn heading(&self, title: &str) {
        let left = self.console.time_left().as_secs_f64().round() as u64;
        println!(
            "\n{BOLD}{title}{BOLD:#}  {DIM}{}:{:02} left{DIM:#}\n",
            left / 60,
            left % 60
        );
    }

    fn predict(&mut self, drills: &[(StageId, Prediction)]) -> Result<(), Stop> {
        for (number, (stage, drill)) in (1..).zip(drills) {
            self.heading(&format!("Prediction {number} of {}", drills.len()));
            let right = prediction::ask(self.tutor, &self.console, drill)?;
            self.score
                .add("Predicting the order", *stage, right.into(), 1);
        }
        Ok(())
    }
}
