// A server and a browser for the length of one measurement.
import { readFileSync } from "node:fs";
import { launchBrowser, SCREEN, settle, startViewer } from "../tests/support/viewer.mjs";
import { installProbe } from "./probe.mjs";

/** The page's main table. */
export const TABLE = "main .grid.fills:not([aria-label='Kinds of event'])";

export async function withServer({ program, trace }, use) {
  const server = await startViewer([trace], { program });
  try {
    return await use(server);
  } finally {
    await server.stop();
  }
}

export async function withBrowser(use) {
  const browser = await launchBrowser();
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** With an empty cache. */
export async function newPage(browser) {
  const page = await browser.newPage({ viewport: SCREEN });
  await page.addInitScript(installProbe, TABLE);
  return page;
}

/** `use` gets a settled page in the plan's state, and the server. */
export function withPage(plan, use) {
  return withBrowser((browser) =>
    withServer(plan, async (server) => {
      const page = await newPage(browser);
      await page.goto(`${server.url}#${plan.state}`);
      await settle(page);
      return use(page, server);
    }),
  );
}

export function peakBytes({ pid }) {
  return 1024 * Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}

/** From the event of this type that `act` causes, to the frame that shows the new answer. */
export async function timeToAnswer(page, type, act) {
  await page.evaluate((type) => probe.expectAnswer(type), type);
  await act();
  return page.evaluate(() => probe.answered);
}
