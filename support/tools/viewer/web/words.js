// One plain sentence for each step.

/** @type {Record<WaitReason, string>} */
const WAITS = {
  Parked: "to be woken",
  ChanReceive: "to receive from a channel",
  ChanSend: "to send on a channel",
  Select: "in a select",
  WaitGroup: "for a wait group",
  Mutex: "for a mutex",
  ReadLock: "to lock for reading",
  WriteLock: "to lock for writing",
  Sleep: "for a timer",
  Io: "for a socket",
};

/** @type {Record<Source, string>} */
const SOURCES = {
  Global: "from the global queue",
  Resumed: "again, without putting it in a queue",
  Runnext: "from runnext",
  Ring: "from the front of the ring",
  Fairness: "from the global queue, by the 61 check",
  Stolen: "straight from its theft",
  Tied: "on the thread that it is locked to",
  Netpoll: "from the poller",
};

/** A steal of more Gs than this gives their number, and not their names. */
const MOST_NAMES = 4;

/** @param {Status} status */
function statusWords({ is, reason }) {
  if (reason) return `waiting ${WAITS[reason]}`;
  return is === "syscall" ? "in a system call" : is;
}

/** @param {number} bytes */
const kibibytes = (bytes) => `${figure(bytes / 1024)} KiB`;

/** @param {RunHistory} history @param {number} index */
function sentence(history, index) {
  const step = history.steps[index];
  /** @param {number | undefined} id */
  const nameOfM = (id) => (id === undefined ? "The program" : history.end.m(id).name || `M${id}`);
  const m = nameOfM(step.m);
  const who = {
    m,
    p: step.p === undefined ? m : `P${step.p}`,
    g: step.g === undefined ? m : `G${step.g}`,
  };
  const words = aboutGs(step, history.facts[index], who) ?? aboutMsAndPs(step, who);
  return `${words}.`;
}

/** @typedef {{g: string, m: string, p: string}} Names */

/** @param {Step} step @param {Facts} facts @param {Names} who */
function aboutGs(step, { cause, place, loot = [] }, { g, m, p }) {
  const { event } = step;
  switch (event.kind) {
    case "Spawn":
    case "Ready": {
      const did = `${g} ${event.kind === "Spawn" ? "started" : "woke"} G${event.g}`;
      return place ? `${did}, which went to ${place}${displaced(step, event.g)}` : did;
    }
    case "Run":
      return `${p} ran G${event.g} ${SOURCES[event.from]}`;
    case "Stop":
      return `${g} ${stopping(cause)}${place ? `, and went to ${place}` : ""}`;
    case "Yield":
    case "Park":
    case "Exit":
      return `${g} ${stopping(event)}`;
    case "Steal": {
      const named = loot.length === event.count && loot.length <= MOST_NAMES;
      const list = new Intl.ListFormat("en-GB").format(loot.map((id) => `G${id}`));
      return `${p} found nothing and stole ${named ? list : count(event.count, "G")} from P${event.victim}`;
    }
    case "Overflow":
      return `${p}'s ring was full, so ${count(event.count, "G")} went to the global queue`;
    case "SyscallEnter":
      return `${g} began a system call, which may block ${m}`;
    case "SyscallExit":
      return `${g}'s system call returned${step.p === undefined ? `, and ${m} needs a P` : ""}`;
    case "Tie":
      return `G${event.g} queued for a P, though only M${event.m} can carry on with it`;
    case "StackMove":
      return `${g}'s stack moved from ${kibibytes(event.from)} to ${kibibytes(event.to)}`;
    case "TimerStart":
      return `${g} set a timer on ${p}`;
    case "Log":
      return `${g} logged “${event.text}”`;
  }
}

/** @param {Happening | undefined} cause */
function stopping(cause) {
  switch (cause?.kind) {
    case "Yield":
      return "yielded";
    case "Park":
      return `parked, to wait ${WAITS[cause.reason]}`;
    case "Exit":
      return "ended";
    case "Preempt":
      return "gave way as it was asked";
    case "StackMove":
      return "paused while its stack moved";
    case "SyscallExit":
      return "stopped after its system call";
    default:
      return "stopped";
  }
}

/** @param {Step} step @param {number} newcomer */
function displaced({ changes = [] }, newcomer) {
  if (!changes.some((change) => change.of === "Runnext" && change.g === newcomer)) return "";
  const moved = changes.flatMap((change) => (change.of === "Ring" ? change.added : []));
  return moved.length === 1 ? ` and pushed G${moved[0]} to the back of the ring` : "";
}

/** @param {Step} step @param {Names} who */
function aboutMsAndPs(step, { m }) {
  const { event } = step;
  switch (event.kind) {
    case "Spin":
      return `${m} ${event.spinning ? "began spinning, to look for work" : "stopped spinning"}`;
    case "Idle":
      return `${m} put P${event.p} on the idle list`;
    case "Busy":
      return `${m} took P${event.p} off the idle list`;
    case "Sleep":
      return `${m} went to sleep`;
    case "Wake":
      return `${m} gave P${event.p} to ${event.m === step.m ? "itself" : `M${event.m}`}`;
    case "NewThread":
      return `${m} started a new thread, M${event.m}`;
    case "Name":
      return `M${step.m} began work as ${event.text}`;
    case "Handoff":
      return `${m} handed off P${event.p}`;
    case "Preempt":
      return `${m} asked M${event.m} to give way`;
    case "Retake":
      return `${m} took P${event.p} away from M${event.m}`;
    case "TimerFire":
      return `${m} fired one of P${event.p}'s timers`;
    case "PollBlock":
      return `${m} had nothing to run, and began to wait in the poller`;
    case "Poll":
      return `${m}'s poll made ${count(event.count, "G")} runnable`;
    case "Resize":
      return `With the world stopped, ${m} changed the number of Ps to ${event.procs}`;
    default:
      return `${m} recorded ${event.kind}`;
  }
}

/** @param {Happening | null} expected */
function differenceWords(expected) {
  let theirs = "had finished";
  if (expected?.kind === "Run") theirs = `ran G${expected.g} ${SOURCES[expected.from]}`;
  if (expected?.kind === "Log") theirs = `logged “${expected.text}”`;
  return `This is the first step that differs. Here the reference ${theirs}.`;
}

