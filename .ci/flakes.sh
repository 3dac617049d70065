# shellcheck shell=bash
# `.ci/run flakes` runs every stage's checks over and over. It is too slow to be one of STEPS.

# Stages before this one start no threads.
FIRST_THREADED_STAGE=4

# repeat COUNT TITLE COMMAND...: stops at the first failure, and shows it.
repeat() {
  local count=$1 title=$2 round output
  shift 2
  for ((round = 1; round <= count; round++)); do
    output=$("$@" 2>&1) || fail "$title, in run $round:"$'\n'"$output"
  done
  echo "$title: $count of $count"
}

# on_a_poor_machine COMMAND...
on_a_poor_machine() (
  ulimit -n 1024
  GMP_GUARD_MARKERS=off "$@"
)

# beside_a_hog COMMAND...: the hog competes for the same two cores.
beside_a_hog() (
  taskset --cpu-list 0,1 sha256sum /dev/zero &
  # shellcheck disable=SC2064 # $! is to be read now.
  trap "kill $!" EXIT
  taskset --cpu-list 0,1 "$@"
)

# Loom's models are left out: they explore the same interleavings every time.
step_flakes() {
  local folder number checks
  for folder in solutions/stage-*; do
    number=${folder##*-}
    checks=(cargo test --quiet --locked --package "solution-$number" --test checks)
    "${checks[@]}" --no-run
    repeat 10 "stage-$number on one core" taskset --cpu-list 0 "${checks[@]}"
    repeat 10 "stage-$number beside a hog" beside_a_hog "${checks[@]}"
    repeat 10 "stage-$number with 1,024 descriptors and no guard markers" on_a_poor_machine "${checks[@]}"
    repeat $((10#$number < FIRST_THREADED_STAGE ? 10 : 100)) "stage-$number on two cores" \
      taskset --cpu-list 0,1 "${checks[@]}"
  done
}
