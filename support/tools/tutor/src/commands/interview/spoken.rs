//! Questions that the learner answers aloud, and marks against a rubric.

use std::collections::HashMap;
use std::time::Duration;

use anstream::println;
use anyhow::Result;
use course::StageId;
use fastrand::Rng;
use practice::bank::{self, Spoken};
use practice::score::is_weak;
use practice::typed;

use super::Interview;
use crate::Tutor;
use crate::practising::{Stop, history, item, paragraph};
use crate::term::BOLD;

fn key(question: &Spoken) -> String {
    format!("spoken/{}", question.id)
}

/// The questions most in need of practice, spread over the stages, in the course's order.
pub fn choose(tutor: &Tutor, count: usize, random: &mut Rng) -> Result<Vec<(StageId, Spoken)>> {
    let mut all = bank::spoken(&tutor.workbook)?;
    history::load(tutor).prioritise(&mut all, key, random);
    let mut seen = HashMap::<StageId, usize>::new();
    let rank = |question: Spoken| {
        let stage = tutor
            .course
            .stages
            .iter()
            .find(|it| question.belongs_to(it.id))?
            .id;
        let place = seen.entry(stage).or_default();
        *place += 1;
        Some((*place, (stage, question)))
    };
    let mut ranked: Vec<_> = all.into_iter().filter_map(rank).collect();
    ranked.sort_by_key(|(place, _)| *place);
    let mut chosen: Vec<_> = ranked
        .into_iter()
        .take(count.max(1))
        .map(|it| it.1)
        .collect();
    chosen.sort_by_key(|(stage, _)| *stage);
    Ok(chosen)
}

impl Interview<'_> {
    /// Asks the questions, but starts no new one once only the `reserved` time is left.
    pub fn talk(
        &mut self,
        questions: &[(StageId, Spoken)],
        reserved: Duration,
    ) -> Result<(), Stop> {
        for (number, (stage, question)) in (1..).zip(questions) {
            if self.console.time_left() < reserved {
                println!("\nLet us move on.");
                break;
            }
            self.heading(&format!("Question {number} of {}", questions.len()));
            paragraph(&question.prompt);
            self.wait_for_speech()?;
            self.mark(*stage, question)?;
            if let Some(follow_up) = question.follow_ups.first() {
                println!();
                item("Follow-up: ", &follow_up.prompt);
                self.wait_for_speech()?;
                item("  ", &follow_up.answer);
            }
        }
        Ok(())
    }

    fn wait_for_speech(&self) -> Result<(), Stop> {
        self.console
            .ask("Answer aloud, then press Enter.", |_| Ok(()))?;
        println!();
        Ok(())
    }

    fn mark(&mut self, stage: StageId, question: &Spoken) -> Result<(), Stop> {
        item("  ", &question.short_answer);
        println!("\n{BOLD}A good answer{BOLD:#}");
        for (number, point) in (1..).zip(&question.rubric) {
            item(&format!("  {number}. "), point);
        }
        let possible = question.rubric.len();
        let prompt = "Which points did you make? (1 3, 1-3, all, none)";
        let made = self
            .console
            .ask(prompt, |line| typed::points(line, possible))?
            .len();
        history::record(self.tutor, key(question), !is_weak(made, possible));
        self.score.add(&question.topic, stage, made, possible);
        // Some of the rubric's points are made only in the deep answer.
        if made < possible {
            println!("\n{BOLD}In more depth{BOLD:#}");
            for (index, part) in question.deep_answer.split("\n\n").enumerate() {
                if index > 0 {
                    println!();
                }
                item("  ", part);
            }
        }
        Ok(())
    }
}
