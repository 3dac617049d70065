// A lane for each P and each M, along steps or along the clock.

/** A span narrower than one such part of the width is drawn as part of the next. */
const PARTS = 300;
/** A long recording opens with this many steps in view. */
const STEPS_IN_VIEW = 80;

const LEGEND = {
  running: "running",
  scheduling: "scheduling",
  spinning: "spinning",
  syscall: "in a system call",
  stranded: "without a P",
  polling: "in the poller",
};

class Timeline {
  byClock = false;
  now = 0;
  /** @type {number | undefined} */ selected;
  names = el("div", "names");
  tracks = el("div", "tracks");
  cursor = el("div", "cursor");
  scale = el("div", "scale quiet");
  axis = button("", "Switch between equal steps and real time", () => {
    this.byClock = !this.byClock;
    this.resize(this.size);
  });

  /**
   * @param {RunHistory} history
   * @param {{first: number, mark?: number}} steps The first step to show, and one to mark.
   * @param {(step: number) => void} seek
   */
  constructor(history, { first, mark }, seek) {
    this.history = history;
    this.first = first;
    this.mark = mark;
    /** The steps in view are `size` of them, starting with `from`. */
    this.from = first;
    this.size = Math.min(history.steps.length - first, STEPS_IN_VIEW);
    const tools = el(
      "div",
      "tools",
      this.axis,
      button("−", "Zoom out", () => this.resize(this.size * 3)),
      button("+", "Zoom in", () => this.resize(this.size / 3)),
    );
    const lanes = el("div", "lanes", this.names, el("div", "field", this.tracks, this.cursor));
    const footer = el("div", "footer", this.legend(), this.scale, tools);
    this.element = el("div", "timeline", lanes, footer);
    this.tracks.addEventListener("click", ({ clientX }) => {
      const { left, width } = this.tracks.getBoundingClientRect();
      seek(lastIndex(history.steps.length, (step) => this.x(step) <= (clientX - left) / width));
    });
    this.draw();
  }

  legend() {
    const used = new Set(this.history.mLanes.flatMap((lane) => lane.map((span) => span.kind)));
    const keys = Object.entries(LEGEND).filter(([kind]) => used.has(kind));
    return el("div", "legend quiet", ...keys.map(([kind, words]) => el("span", kind, words)));
  }

  /** Where a step begins, from 0 at the left of the view to 1 at its right. @param {number} step */
  x(step) {
    if (!this.byClock) return (step - this.from) / this.size;
    const [start, end] = [this.time(this.from), this.time(this.from + this.size)];
    return (this.time(step) - start) / (end - start || 1);
  }

  /** @param {number} step */
  time(step) {
    const { steps } = this.history;
    return steps[Math.min(step, steps.length - 1)].at;
  }

  /** Centres the view on the current step. @param {number} size */
  resize(size) {
    const end = this.history.steps.length;
    this.size = Math.min(Math.max(Math.round(size), 8), end - this.first);
    this.from = Math.max(this.first, Math.min(this.now - (this.size >> 1), end - this.size));
    this.draw();
  }

  /** @param {number} now @param {number | undefined} selected */
  show(now, selected) {
    const reselected = selected !== this.selected;
    [this.now, this.selected] = [now, selected];
    if (now < this.from || now >= this.from + this.size) this.resize(this.size);
    else if (reselected) this.draw();
    else this.moveCursor();
  }

  moveCursor() {
    this.cursor.style.left = `${100 * this.x(this.byClock ? this.now : this.now + 0.5)}%`;
  }

  draw() {
    const { pLanes, mLanes } = this.history;
    fill(
      this.names,
      ...pLanes.map((_, id) => el("b", "p", `P${id}`)),
      ...mLanes.map((_, id) => el("b", "m", `M${id}`)),
    );
    fill(this.tracks, ...[...pLanes, ...mLanes].map((lane) => this.track(lane)));
    const mark = this.mark ?? -1;
    if (mark >= this.from && mark < this.from + this.size) {
      this.tracks.appendChild(el("div", "mark")).style.left = `${100 * this.x(mark)}%`;
    }
    const [start, end] = [this.time(this.from), this.time(this.from + this.size)];
    fill(this.scale, `${duration(start)} to ${duration(end)}`);
    fill(this.axis, this.byClock ? "Real time" : "Equal steps");
    this.moveCursor();
  }

  /** @param {Span[]} lane */
  track(lane) {
    const track = el("div", "track");
    const end = this.from + this.size;
    let index = lastIndex(lane.length, (at) => lane[at].step <= this.from);
    let left = Math.max(0, this.x(lane[index].step));
    for (; index < lane.length && lane[index].step < end; index++) {
      const right = Math.min(1, this.x(lane[index + 1]?.step ?? end));
      if (right - left < 1 / PARTS) continue;
      track.append(this.span(lane[index], left, right));
      left = right;
    }
    return track;
  }

  /** @param {Span} span @param {number} left @param {number} right */
  span({ kind, text, g }, left, right) {
    const detail = text !== "running" && el("span", "detail", ` ${text}`);
    const chosen = g !== undefined && g === this.selected ? "selected" : "";
    const element = el("div", `span ${kind} ${chosen}`, g !== undefined && el("span", "", `G${g}`), detail);
    element.title = element.textContent ?? "";
    element.style.left = `${100 * left}%`;
    element.style.width = `${100 * (right - left)}%`;
    if (g !== undefined) element.dataset.g = String(g);
    return element;
  }
}

