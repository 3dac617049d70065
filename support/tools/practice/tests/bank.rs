//! The real question bank is complete, and cannot be beaten without knowing the answers.

use std::collections::HashSet;

use course::{Course, Workbook};
use practice::bank::{self, Choice, Level, Question};

/// Guessing earns 25%. Chance alone can lift a rule of thumb this far on a bank of this size.
const MOST_THAT_A_TRICK_MAY_EARN: f64 = 0.36;

fn workbook() -> Workbook {
    Workbook::current().unwrap()
}

fn by_stage() -> Vec<Vec<Question>> {
    let stages = Course::load(&workbook()).unwrap().stages;
    let load = |stage: &course::Stage| bank::questions(&workbook(), stage.id).unwrap();
    stages.iter().map(load).collect()
}

/// Fails if always taking one place in this arrangement of the options beats guessing.
fn assert_no_place_pays(what: &str, mut arrange: impl FnMut(&Question) -> Vec<&Choice>) {
    const ROUNDS: usize = 20;
    let questions = by_stage().concat();
    let mut right_at = [0.0; 4];
    for question in (0..ROUNDS).flat_map(|_| &questions) {
        let place = arrange(question).iter().position(|it| it.right).unwrap();
        right_at[place] += 1.0 / (ROUNDS * questions.len()) as f64;
    }
    assert!(
        right_at.iter().all(|&it| it <= MOST_THAT_A_TRICK_MAY_EARN),
        "by {what}, the right option falls at {right_at:.2?}"
    );
}

#[test]
fn position_gives_nothing_away() {
    let mut random = fastrand::Rng::with_seed(1);
    assert_no_place_pays("position", |question| question.shuffled(&mut random));
}

#[test]
fn length_gives_nothing_away() {
    let mut random = fastrand::Rng::with_seed(1);
    assert_no_place_pays("length, shortest first", |question| {
        let mut choices = question.shuffled(&mut random);
        choices.sort_by_key(|it| it.text.replace('`', "").chars().count());
        choices
    });
}

#[test]
fn every_stage_has_every_level_and_every_option_is_explained() {
    for questions in by_stage() {
        for level in [Level::Basic, Level::Intermediate, Level::Advanced] {
            assert!(
                questions.iter().any(|it| it.level == level),
                "{}",
                questions[0].id
            );
        }
    }
    let mut ids = HashSet::new();
    for Question {
        id,
        citations,
        choices,
        ..
    } in by_stage().concat()
    {
        let texts: HashSet<_> = choices.iter().map(|it| &it.text).collect();
        assert_eq!(texts.len(), 4, "{id}");
        assert!(choices.iter().all(|it| !it.explanation.is_empty()), "{id}");
        assert!(!citations.is_empty(), "{id}");
        assert!(ids.insert(id.clone()), "{id} occurs twice");
    }
    assert!(ids.len() >= 120);
}

#[test]
fn every_spoken_question_has_a_chapter_and_can_be_marked() {
    let stages = Course::load(&workbook()).unwrap().stages;
    let mut ids = HashSet::new();
    for question in bank::spoken(&workbook()).unwrap() {
        let id = &question.id;
        assert!(stages.iter().any(|it| question.belongs_to(it.id)), "{id}");
        assert!(
            question.rubric.len() <= 9,
            "{id}: points are typed as digits"
        );
        assert!(
            !question.follow_ups.is_empty() && !question.citations.is_empty(),
            "{id}"
        );
        assert!(ids.insert(id.clone()), "{id} occurs twice");
    }
    assert!(ids.len() >= 30);
}
