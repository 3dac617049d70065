// The board, which shows where everything is after one step; and the life of one G.

/** A longer queue shows this many Gs from its front, and half as many from its back. */
const QUEUE_FRONT = 8;
/** A longer life shows this many periods, around the current step. */
const MOST_PERIODS = 12;

/** @param {World} world @param {Step} step @param {RunHistory} history */
function board(world, step, history) {
  /** @type {Set<number | null>} */
  const arrived = new Set(
    (step.changes ?? []).flatMap((change) => {
      if (change.of === "Timer") return [];
      return change.of === "Runnext" ? [change.g] : change.added;
    }),
  );
  if (step.event.kind === "Run") arrived.add(step.event.g);
  /** @param {number} g */
  const show = (g) => chip(g, arrived.has(g) ? "arrived" : "");
  const ps = world.ps.slice(0, MOST_LANES).map((_, id) => pCard(world, id, history, show));
  const hidden = [world.ps, world.ms].some((all) => all.length > MOST_LANES);
  return [
    el("div", "cards", ...ps),
    el(
      "div",
      "card shared",
      row("global queue", "global", queue(world.global.all, world.global.head, show)),
      ...waitingRows(world, show),
      row("threads", "threads", threads(world, step)),
    ),
    hidden && el("p", "quiet", `Only the first ${MOST_LANES} Ps and ${MOST_LANES} Ms are shown.`),
  ];
}

/** @typedef {(g: number) => HTMLElement} Show */

/** @param {string} label @param {string} className @param {Child[]} contents */
function row(label, className, contents) {
  const items = contents.length > 0 ? contents : [el("span", "quiet", "empty")];
  return el("div", `row ${className}`, el("span", "label", label), el("div", "items", ...items));
}

/** @param {number[]} all @param {number} head @param {Show} show @returns {Child[]} */
function queue(all, head, show) {
  const back = all.length - QUEUE_FRONT / 2;
  const between = back - head - QUEUE_FRONT;
  if (between <= 1) return all.slice(head).map(show);
  return [
    ...all.slice(head, head + QUEUE_FRONT).map(show),
    el("span", "quiet", `… ${figure(between)} more …`),
    ...all.slice(back).map(show),
    el("span", "quiet", `${figure(all.length - head)} in all`),
  ];
}

/** @param {World} world @param {number} id @param {RunHistory} history @param {Show} show */
function pCard(world, id, history, show) {
  const { m, runnext, ring, timer } = world.ps[id];
  const { kind, text, g } = activityOfP(world, id);
  const stack = g === undefined ? undefined : world.stacks.get(g);
  const running = g === undefined ? [el("span", "quiet", "nothing")] : [show(g)];
  if (stack) running.push(el("span", "quiet", `on a stack of ${kibibytes(stack)}`));
  const due = timer === null ? el("span", "quiet", "none") : `due at ${duration(timer)}`;
  return el(
    "div",
    `card processor ${kind}`,
    el(
      "div",
      "heading",
      el("b", "p", `P${id}`),
      m !== undefined && el("b", "m", `M${m}`),
      el("span", "quiet", text),
    ),
    row("running", "current", running),
    history.usesRings && row("runnext", "runnext", runnext === null ? [] : [show(runnext)]),
    history.usesRings && row("ring", "ring", queue(ring.all, ring.head, show)),
    history.usesTimers && row("next timer", "timer", [due]),
  );
}

/** @param {World} world @param {Show} show */
function waitingRows(world, show) {
  /** @type {Map<WaitReason, number[]>} */
  const groups = new Map();
  for (const [g, reason] of world.waiting) {
    if (!groups.get(reason)?.push(g)) groups.set(reason, [g]);
  }
  if (groups.size === 0) return [row("waiting", "waiting", [el("span", "quiet", "nobody")])];
  return [...groups].map(([reason, gs]) =>
    row("waiting", "waiting", [...queue(gs, 0, show), el("span", "quiet", WAITS[reason])]),
  );
}

/** @param {World} world @param {Step} step */
function threads(world, step) {
  return world.ms.slice(0, MOST_LANES).map((m, id) => {
    const { kind, text, g } = activityOfM(m);
    const classes = `thread ${kind} ${id === step.m ? "acting" : ""}`;
    return el("span", classes, el("b", "m", `M${id}`), text, g !== undefined && chip(g));
  });
}

/** @param {RunHistory} history @param {number} g @param {number} now @param {() => void} close */
function life(history, g, now, close) {
  const periods = history.lives.get(g) ?? [];
  const { times, migrations } = history.totals(g);
  const current = lastIndex(periods.length, (index) => periods[index].step <= now);
  const first = Math.max(0, Math.min(current - MOST_PERIODS / 2, periods.length - MOST_PERIODS));
  const lines = periods.slice(first, first + MOST_PERIODS).map((period, index) => {
    const isNow = first + index === current && period.step <= now;
    const when = el("span", "label", duration(history.steps[period.step].at));
    const line = el("button", `moment ${isNow ? "now" : ""}`, when, sentence(history, period.step));
    line.dataset.step = String(period.step);
    return line;
  });
  /** @param {string} value @param {string} label */
  const total = (value, label) => el("div", "", el("b", "", value), el("span", "quiet", label));
  const part = `Moments ${figure(first + 1)} to ${figure(first + lines.length)} of ${figure(periods.length)}.`;
  return el(
    "div",
    "card life",
    el("div", "heading", el("b", "", `The life of G${g}`), button("×", "Close", close)),
    el(
      "div",
      "totals",
      ...[...times].map(([words, ns]) => total(duration(ns), words)),
      total(figure(migrations), migrations === 1 ? "migration" : "migrations"),
    ),
    ...lines,
    periods.length > MOST_PERIODS && el("p", "quiet", part),
  );
}

