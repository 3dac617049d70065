// The layout of a recording, which ../src/lib.rs documents. Only tsc reads this file.

/**
 * @typedef {object} Recording
 * @property {number} format
 * @property {string} title
 * @property {number} procs
 * @property {number} lost
 * @property {number} start
 * @property {{step: number, expected: Happening | null} | null} difference
 * @property {Step[]} steps
 */

/**
 * @typedef {object} Step
 * @property {number} at
 * @property {number} [m]
 * @property {number} [p]
 * @property {number} [g]
 * @property {Happening} event
 * @property {Change[]} [changes]
 */

/**
 * @typedef {{of: "Global", added: number[], taken: number}
 *   | {of: "Ring", p: number, added: number[], taken: number}
 *   | {of: "Runnext", p: number, g: number | null}
 *   | {of: "Timer", p: number, due: number | null}} Change
 */

/**
 * @typedef {"Global" | "Resumed" | "Runnext" | "Ring" | "Fairness" | "Stolen" | "Tied"
 *   | "Netpoll"} Source
 * @typedef {"Parked" | "ChanReceive" | "ChanSend" | "Select" | "WaitGroup" | "Mutex"
 *   | "ReadLock" | "WriteLock" | "Sleep" | "Io"} WaitReason
 */

/**
 * The runtime's `Event`. A browser already has that name.
 * @typedef {{kind: "Stop" | "Yield" | "Exit" | "Sleep" | "SyscallEnter" | "SyscallExit"
 *     | "TimerStart" | "PollBlock"}
 *   | {kind: "Spawn" | "Ready", g: number}
 *   | {kind: "Run", g: number, from: Source}
 *   | {kind: "Park", reason: WaitReason}
 *   | {kind: "Overflow" | "Poll", count: number}
 *   | {kind: "Steal", victim: number, count: number}
 *   | {kind: "Spin", spinning: boolean}
 *   | {kind: "Idle" | "Busy" | "Handoff" | "TimerFire", p: number}
 *   | {kind: "Wake" | "Retake", m: number, p: number}
 *   | {kind: "NewThread" | "Preempt", m: number}
 *   | {kind: "Tie", g: number, m: number}
 *   | {kind: "StackMove", from: number, to: number}
 *   | {kind: "Resize", procs: number}
 *   | {kind: "Log" | "Name", text: string}} Happening
 */
