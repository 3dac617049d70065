// Drives the viewer in headless Chromium. `.ci/run viewer` prepares what this needs:
// GMP_PAGES names a folder with the book, new replays, and two pages from `just trace`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const pages = process.env.GMP_PAGES ?? assert.fail("GMP_PAGES is not set: use `.ci/run viewer`");
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/**
 * Runs `body` on a page, which must report no error and ask nothing of the network.
 * @param {string} url @param {(page: Page) => Promise<void>} body
 */
async function visit(url, body) {
  const page = await browser.newPage({ offline: true });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
  page.on("request", (it) => it.url().startsWith("http") && faults.push(`asked for ${it.url()}`));
  await page.goto(url);
  await body(page);
  assert.deepEqual(faults, []);
  await page.close();
}

/** @param {string} path */
const file = (path) => pathToFileURL(`${pages}/${path}`).href;
/** @param {Page} page @param {string} selector */
const text = (page, selector) => page.locator(selector).first().innerText();
/** @param {Page} page @param {string} selector */
const gs = (page, selector) => page.locator(`${selector} .chip`).allInnerTexts();

/** A whole page that holds a new replay. @param {string} name @param {Partial<Recording>} edits */
function pageOfReplay(name, edits = {}) {
  const recording = JSON.parse(readFileSync(`${pages}/replays/${name}.json`, "utf8"));
  const json = JSON.stringify({ ...recording, ...edits });
  const page = readFileSync(`${pages}/words.html`, "utf8");
  return page.replace(/(?<=application\/json">).*(?=<\/script>)/, () => json);
}

/** Steps forward until the sentence matches. @param {Page} page @param {RegExp} wanted */
async function stepTo(page, wanted) {
  while (!wanted.test(await text(page, ".said"))) {
    const before = await text(page, ".counter");
    await page.keyboard.press("ArrowRight");
    assert.notEqual(await text(page, ".counter"), before, `no step says ${wanted}`);
  }
}

test("a chapter's replay steps both ways, and does not turn the page", () =>
  visit(file("book/stage-05.html"), async (page) => {
    await page.getByRole("button", { name: "Next", exact: true }).click();
    await stepTo(page, /^P1 found nothing and stole G3 and G4 from P0\.$/);
    assert.deepEqual(await gs(page, ".ring"), ["G5", "G3"]);
    await page.keyboard.press("ArrowLeft");
    assert.deepEqual(await gs(page, ".ring"), ["G3", "G4", "G5"]);
    assert.deepEqual(await gs(page, ".runnext"), ["G6"]);
    await page.locator(".ring .chip").first().click();
    assert.match(await text(page, ".life"), /The life of G3[^]*queued[^]*migrations[^]*G3 ended/);
    await page.keyboard.press("Escape");
    assert.equal(await page.locator(".life").count(), 0);
    await page.setViewportSize({ width: 360, height: 700 });
    // The book's sidebar takes a moment to slide away.
    const fits = () => [...document.querySelectorAll(".gmp")].every((it) => it.scrollWidth <= it.clientWidth);
    await page.waitForFunction(fits);
    assert.match(page.url(), /stage-05\.html$/);
  }));

test("every step of each new replay has a sentence, and shows no G in two queues", async () => {
  for (let stage = 1; stage <= 10; stage++) {
    const name = `stage-${String(stage).padStart(2, "0")}`;
    await visit("about:blank", async (page) => {
      await page.setContent(pageOfReplay(name));
      const steps = await page.evaluate(() => {
        /** @param {string} selector */
        const all = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent);
        const slider = /** @type {HTMLInputElement} */ (document.querySelector(".slider"));
        return Array.from({ length: Number(slider.max) - slider.valueAsNumber + 1 }, () => {
          const seen = { said: all(".said")[0], queued: all(":is(.ring, .runnext, .global) .chip") };
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
          return seen;
        });
      });
      assert.ok(steps.length > 10, name);
      for (const { said, queued } of steps) {
        assert.doesNotMatch(said, /undefined|NaN|recorded/, name);
        assert.equal(new Set(queued).size, queued.length, `${name}: ${said}`);
      }
    });
  }
});

test("the longest trace says that it was cut, and reaches its last step", (context) =>
  visit(file("long.html"), async (page) => {
    // Processor time, because the clock would measure whatever else the machine is doing.
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    await page.reload();
    const { metrics } = await tools.send("Performance.getMetrics");
    const seconds = metrics.find(({ name }) => name === "TaskDuration")?.value;
    context.diagnostic(`opening 100,000 events took ${seconds} s of the main thread's time`);
    assert.match(await text(page, ".notice"), /first 100,000 events, and lost the [\d,]+ after/);
    await page.keyboard.press("End");
    assert.match(await text(page, ".counter"), /^step ([\d,]{6,}) of \1,/);
    await page.getByRole("button", { name: "real time" }).click();
    for (let zoom = 0; zoom < 8; zoom++) await page.getByRole("button", { name: "Zoom out" }).click();
    assert.ok((await page.locator(".span").count()) < 1000, "narrow spans are merged");
  }));

test("words from a scenario, and its file's name, stay text", () =>
  visit(file("words.html"), async (page) => {
    assert.match(await text(page, "h1"), /^<i>words\.scn/);
    await stepTo(page, /logged “g0 <\/script><img>&amp;”/);
    assert.equal(await page.locator("img, i").count(), 0);
  }));

test("a trace opens at its first difference from the reference", () =>
  visit("about:blank", async (page) => {
    /** @type {Happening} */
    const expected = { kind: "Run", g: 7, from: "Ring" };
    await page.setContent(pageOfReplay("stage-03", { difference: { step: 2, expected } }));
    assert.equal(await text(page, ".said"), "P0 ran G1 from runnext.");
    assert.match(await text(page, ".differs"), /the reference ran G7 from the front of the ring/);
    assert.equal(await page.locator(".mark").count(), 1);
  }));
