//! What the parser accepts, and what it says about the rest.

use course::Workbook;
use scenario::{Op, Scenario, generate, limits, recorded};

const PLAIN: &str = "phase 3\nchan 0 2\nbody main\n  go worker 2 # two\n  recv 0\nend\n\
                     body worker\n  send 0\n  log Sent\nend\n";

fn parse(text: &str) -> Scenario {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let error = text.parse::<Scenario>().expect_err(expected).to_string();
    assert!(error.starts_with(expected), "{error}");
}

fn in_main(statements: &str) -> String {
    format!("phase 1\nbody main\n{statements}\nend\nbody idle\nend\n")
}

#[test]
fn reads_declarations_and_statements() {
    let scenario = parse(PLAIN);
    assert_eq!((scenario.phase, scenario.main), (3, 0));
    assert_eq!(scenario.capacities, [2]);
    let main: Vec<_> = scenario.bodies[0]
        .iter()
        .map(|it| (it.line, &it.op))
        .collect();
    let expected = [(4, &Op::Go { body: 1, count: 2 }), (5, &Op::Recv(0))];
    assert_eq!(main, expected);
    assert_eq!(scenario.bodies[1][1].op, Op::Log("Sent".to_owned()));
}

#[test]
fn how_the_file_was_saved_makes_no_difference() {
    for text in [
        PLAIN.replace('\n', "\r\n"),
        format!("\u{feff}{PLAIN}"),
        PLAIN.replace(' ', "\t"),
        PLAIN.replace(' ', "\u{a0}"),
        PLAIN.trim_end().to_owned(),
        PLAIN.to_uppercase().replace("SENT", "Sent"),
        PLAIN.replace("go worker", "Go Worker"),
    ] {
        assert_eq!(parse(&text), parse(PLAIN), "{text:?}");
    }
    assert_refused(&PLAIN.replace('\n', "\r"), "line 1: a bare carriage return");
}

#[test]
fn names_that_differ_only_in_case_stay_apart() {
    let text = "phase 1\nbody main\ngo AB\nend\nbody ab\nend\nbody AB\nend";
    assert_eq!(parse(text).bodies[0][0].op, Op::Go { body: 2, count: 1 });
    assert_refused(&text.replace("go AB", "go Ab"), "line 3: no body is named");
}

#[test]
fn a_bad_statement_is_named_with_the_choices() {
    for (statement, message) in [
        (
            "yield",
            "\"yield\" means nothing here. The choices are: go BODY [N], log",
        ),
        ("log two words", "`log` is written `log WORD`"),
        (
            "go idel",
            "no body is named \"idel\". The choices are: [\"main\", \"idle\"]",
        ),
        (
            "go idle -1",
            "a count must be a number from 0 to 99999, not \"-1\"",
        ),
        ("wait 16", "a wait group must be a number from 0 to 15"),
        ("send 0", "no channel is declared yet"),
    ] {
        assert_refused(&in_main(statement), &format!("line 3: {message}"));
    }
}

#[test]
fn a_bad_outline_is_named() {
    for (text, message) in [
        ("# nothing", "there are no statements"),
        ("body main\nend", "line 1: a scenario starts with `phase N`"),
        (
            "phase 61",
            "line 1: the phase must be a number from 0 to 60",
        ),
        ("phase 1", "no body is named \"main\""),
        (
            "phase 1\nchan 1 0",
            "line 2: channels are numbered in order",
        ),
        ("phase 1\nlog early", "line 2: \"log\" means nothing here"),
        (
            "phase 1\nbody main\nbody b\nend",
            "line 2: this `body` has no `end`",
        ),
        (
            "phase 1\nbody a\nend\nbody a\nend",
            "line 4: body \"a\" is defined twice",
        ),
    ] {
        assert_refused(text, message);
    }
}

#[test]
fn a_body_that_starts_itself_is_refused_only_if_it_would() {
    assert_refused(&in_main("go main"), "line 3: body \"main\" starts itself");
    let indirect = "phase 1\nbody main\ngo a\nend\nbody a\ngo b\nend\nbody b\ngo a\nend";
    assert_refused(indirect, "line 9: body \"a\" starts itself");
    parse(&in_main("go main 0\nrepeat 0\ngo main\nend"));
}

#[test]
fn limits_hold_exactly() {
    parse(&in_main("go idle 99999\ngo idle"));
    let crowd = in_main("go idle 99999\ngo idle 2");
    assert_refused(&crowd, "line 4: this starts more than 100000 goroutines");

    let nested = |depth, count| {
        in_main(&(format!("repeat {count}\n").repeat(depth) + &"end\n".repeat(depth)))
    };
    parse(&nested(limits::NESTING, 1));
    assert_refused(&nested(50_000, 1), "line 19: `repeat` may nest at most 16");
    assert_refused(
        &nested(16, 99_999),
        "body \"main\" leads to more than 1000000",
    );

    assert_refused(&"#".repeat(limits::BYTES + 1), "a scenario may be at most");
    let long_word = in_main(&format!("log {}", "x".repeat(limits::WORD + 1)));
    assert_refused(&long_word, "line 3: a word may be at most");
}

#[test]
fn the_longest_chain_of_bodies_is_read() {
    let chain = |length: usize| {
        let links = (1..length - 1).map(|n| format!("body b{n}\ngo b{}\nend\n", n + 1));
        let (links, last) = (links.collect::<String>(), length - 1);
        format!("phase 1\nbody main\ngo b1\nend\n{links}body b{last}\nend")
    };
    assert_eq!(parse(&chain(limits::BODIES)).bodies.len(), limits::BODIES);
    assert_refused(
        &chain(limits::BODIES + 1),
        "line 3002: more than 1000 bodies",
    );
}

#[test]
fn every_stored_and_generated_scenario_is_valid() {
    let open = recorded::open_scenarios(Workbook::current().unwrap().root()).unwrap();
    assert_eq!(open.len(), 12);
    for file in open {
        Scenario::read(&file).unwrap();
    }
    for seed in 0..recorded::SEEDS {
        parse(&generate(seed));
    }
}
