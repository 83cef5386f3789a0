// How long a user waits: for the first screen, and for the rows after each change.
import { dragAcross, settle } from "../tests/support/viewer.mjs";
import {
  newPage,
  peakBytes,
  TABLE,
  timeToAnswer,
  withBrowser,
  withPage,
  withServer,
} from "./stage.mjs";

export function starts(plan) {
  return withBrowser(async (browser) => {
    const start = async () => {
      const page = await newPage(browser);
      const began = Date.now();
      return withServer(plan, async (server) => {
        await page.goto(server.url, { waitUntil: "commit" });
        const shown = await page.evaluate(() => probe.firstScreen);
        await page.close();
        return shown - began;
      });
    };
    await start(); // fills the page cache, and lets the browser finish starting
    const times = [];
    while (times.length < plan.count) times.push(await start());
    return times;
  });
}

async function typePattern(page, { kind, options }) {
  await page.getByLabel(new RegExp(`^${kind}$`, "i")).fill(options[kind]);
  await settle(page);
  return timeToAnswer(page, "keydown", () => page.keyboard.press("Enter"));
}

function dragRange(page, { span }) {
  const surface = page.locator(".timeline-surface");
  return timeToAnswer(page, "pointerup", () => dragAcross(surface, ...span));
}

/** The change's own method may be out of sight, so each turn takes the next row instead. */
async function showCallers(page, _change, turn) {
  await page.locator(TABLE).focus();
  await page.keyboard.press("Home");
  for (let row = 0; row <= turn; row++) await page.keyboard.press("ArrowDown");
  await settle(page);
  return timeToAnswer(page, "keydown", () => page.keyboard.press("F10"));
}

export function changes(plan) {
  const state = `page=stacks&stacks.view=${plan.view}`;
  return withPage({ ...plan, state }, async (page, server) => {
    const times = [];
    for (const [i, change] of plan.changes.entries()) {
      const make = { range: dragRange, focus: showCallers }[change.kind] ?? typePattern;
      const turn = plan.changes.slice(0, i).filter(({ kind }) => kind === change.kind).length;
      times.push(await make(page, change, turn));
      await page.goBack();
      await settle(page);
    }
    return { times_ms: times, peak_bytes: peakBytes(server) };
  });
}
