//! The referee calls a deadlock or a misuse exactly when there is one.

use scenario::{Error, Referee};

/// Channel 0 is unbuffered and channel 1 holds one value.
fn with_goroutines(count: usize) -> Referee {
    let text = "phase 1\nchan 0 0\nchan 1 1\nbody main\nend";
    let mut referee = Referee::new(&text.parse().unwrap());
    (1..count).for_each(|_| referee.spawn());
    referee
}

#[track_caller]
fn assert_called(result: Result<(), Error>, expected: &str) {
    let error = result.expect_err(expected).to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_send_blocks_only_when_the_buffer_is_full() -> Result<(), Error> {
    let mut referee = with_goroutines(1);
    referee.send(0, 5, 1)?;
    referee.recv(0, 6, 1)?;
    referee.send(0, 7, 1)?;
    assert_called(referee.send(0, 8, 1), "g0 is sending at line 8");
    Ok(())
}

#[test]
fn the_last_running_goroutine_can_leave_a_deadlock_behind() -> Result<(), Error> {
    let mut referee = with_goroutines(3);
    referee.recv(1, 5, 0)?;
    referee.recv(2, 5, 0)?;
    referee.send(0, 9, 0)?;
    referee.exit()?;
    assert_called(referee.exit(), "blocked\n  g2 is receiving at line 5");
    Ok(())
}

#[test]
fn closing_frees_receivers_and_happens_once() -> Result<(), Error> {
    let mut referee = with_goroutines(2);
    referee.recv(1, 5, 0)?;
    referee.close(0, 6, 0)?;
    referee.exit()?;
    referee.recv(1, 7, 0)?;
    assert_called(referee.send(1, 8, 0), "line 8: g1 sends on channel 0");
    assert_called(referee.close(1, 9, 0), "already closed");
    Ok(())
}

#[test]
fn closing_under_a_sender_is_a_misuse() -> Result<(), Error> {
    let mut referee = with_goroutines(2);
    referee.send(1, 5, 0)?;
    assert_called(referee.close(0, 6, 0), "while g1 is sending");
    Ok(())
}

#[test]
fn wait_groups_follow_gos_rules() -> Result<(), Error> {
    let mut referee = with_goroutines(2);
    assert_called(referee.done(0, 4, 3), "takes wait group 3 below zero");
    referee.add(3, 1);
    referee.wait(1, 5, 3)?;
    referee.done(0, 6, 3)?;
    referee.waited(1, 5, 3)?;
    referee.add(3, 1);
    referee.wait(0, 8, 3)?;
    assert_called(
        referee.waited(1, 5, 3),
        "reused before g1's `wait` returned",
    );
    assert_called(referee.exit(), "g0 is waiting at line 8");
    Ok(())
}
