//! The commands that only tell the learner things.

use crate::TUTOR;
use crate::sandbox::{Run, SUMS, Sandbox};

#[test]
fn the_map_names_the_next_step_from_any_folder() {
    let book = Sandbox::new();
    let output = book
        .command(TUTOR)
        .current_dir(book.root.join("stages/stage-02/src"))
        .output();
    let map = Run::from(output.unwrap())
        .exits(0)
        .says("> stage-01 sums Sums 0/2");
    map.says(&format!("Write {SUMS}:4 Check just test 1.1"));
}

#[test]
fn the_contents_set_the_order_and_the_page_whatever_the_numbers() {
    let book = Sandbox::new();
    let exercise = |id| format!("[[exercise]]\nid = '{id}'\ntitle = ''\nhints = []\n");
    let [first, second, third] = ["1.3", "1.1", "1.2"].map(exercise);
    let contents =
        format!("short = ''\ntitle = ''\nopens = ''\n{first}page = 'own'\n{second}{third}");
    book.write("book/course/stage-01.toml", &contents);
    book.tutor("map")
        .says("Next: exercise 1.3 Read book/src/own.md");
    book.tutor("skip 1.3 1.9").exits(2);
    book.tutor("map").says("Next: exercise 1.3");
    book.tutor("skip 1.3 1.1").exits(0);
    book.tutor("map")
        .says("Next: exercise 1.2 Read book/src/stage-01.md");
}

#[test]
fn a_skipped_extra_is_counted_with_the_extras() {
    let book = Sandbox::new();
    book.tutor("skip 1.1 1.2 1.3").exits(0);
    book.tutor("map")
        .says("2/2, 2 skipped extras 1/1, 1 skipped");
}

#[test]
fn help_groups_the_commands() {
    let help = Sandbox::new().tutor("help").exits(0).says("Learning: map");
    help.says("Interviews: quiz").says("Maintaining: audit");
}

#[test]
fn an_unknown_name_lists_the_choices() {
    let book = Sandbox::new();
    book.tutor("reset 7")
        .exits(2)
        .says("no stage `7`")
        .says("stage-02 products");
    book.tutor("hint 1.9")
        .exits(2)
        .says("no exercise `1.9`")
        .says("1.2 Negate");
    book.tutor("skip 1").exits(2).says("1.2 Negate");
}

#[test]
fn hints_come_one_more_at_a_time() {
    let book = Sandbox::new();
    book.tutor("hint 1.1")
        .says("first nudge")
        .omits("second nudge");
    book.tutor("hint 1.1")
        .says("first nudge")
        .says("second nudge")
        .omits("third nudge");
    book.tutor("hint 1.1")
        .says("third nudge")
        .says("just solution 1.1");
    book.tutor("hint 1.1").exits(0).says("Hint 3 of 3");
}

#[test]
fn solution_shows_both_answers_and_changes_nothing() {
    let book = Sandbox::new();
    book.answer("1.1", "n << 1");
    let before = book.read(SUMS);
    book.tutor("solution 1.1")
        .exits(0)
        .says("n << 1")
        .says("n + n")
        .omits("0 - n");
    assert_eq!(book.read(SUMS), before);
}
