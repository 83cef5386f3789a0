// What a test does as a user would: record a program, open it, and read the page.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { launchBrowser, PERFGLASS, ROOT, SCREEN, settle, startViewer } from "./viewer.mjs";

export const folder = mkdtempSync(join(tmpdir(), "perfglass-viewer-"));
const browser = await launchBrowser();

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

function output(program, args, options = {}) {
  return String(execFileSync(program, args, { stdio: "pipe", maxBuffer: 1 << 28, ...options }));
}

export function example(name, ...args) {
  const path = `${ROOT}build/examples/${name}`;
  return /^[A-Z]/.test(name)
    ? [`${ROOT}build/tools/dotnet10`, `${path}/${name}.dll`, ...args]
    : [path, ...args];
}

/** Gives the trace, and the last line that the program printed, which is its own account. */
export function record(name, command, options = []) {
  const trace = join(folder, `${name}.nettrace`);
  const printed = output(PERFGLASS, ["run", "-o", trace, ...options, "--", ...command]).trim();
  return { trace, truth: printed && JSON.parse(printed.split("\n").at(-1)) };
}

/** Snapshots of the Leak example, which grows between them, each with its own account. */
export async function snapshotLeak(count) {
  const [program, ...args] = example("Leak", "steps");
  const leak = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const snapshots = [];
  try {
    for await (const line of createInterface(leak.stdout)) {
      const truth = JSON.parse(line.replace("ready", ""));
      const file = join(folder, `leak-${snapshots.length}.gcdump`);
      output(PERFGLASS, ["snapshot", String(truth.pid), "-o", file]);
      if (snapshots.push({ file, truth }) === count) break;
      leak.stdin.write("\n");
    }
  } finally {
    leak.stdin.end();
  }
  return snapshots;
}

export function commandLine(...args) {
  return JSON.parse(output(PERFGLASS, [...args.map(String), "--format", "json"]));
}

/** A page on these traces. The test fails on any error in its console, or an unclean exit. */
export async function view(test, files, state = "") {
  const viewer = await startViewer(files, {
    env: { XDG_CONFIG_HOME: folder, XDG_DATA_HOME: folder },
  });
  const context = await browser.newContext({
    viewport: SCREEN,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const page = await context.newPage();
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("request", (request) => {
    if (!request.url().startsWith(viewer.url)) complaints.push(`fetched ${request.url()}`);
  });
  test.after(async () => {
    await context.close();
    const { status, messages } = await viewer.stop();
    assert.deepEqual(complaints, []);
    assert.equal(status, 0, messages);
  });
  await page.goto(`${viewer.url}#${state}`);
  await settle(page);
  return page;
}

export function stateOf(page) {
  return new URLSearchParams(new URL(page.url()).hash.slice(1));
}

export async function show(page, state) {
  await page.goto(page.url().replace(/#.*|$/, `#${state}`));
  await settle(page);
}

/** Does something that changes the URL, and waits for the page that follows. */
export async function change(page, action) {
  const place = (url) => String(url).replace(/&?row=\d+/, "");
  const before = place(page.url());
  await action();
  await page.waitForURL((url) => place(url) !== before);
  await settle(page);
}

export function press(page, key) {
  return change(page, () => page.keyboard.press(key));
}

export function link(within, name) {
  return within.getByRole("link", { name, exact: true }).first();
}

export function follow(link) {
  return change(link.page(), () => link.click());
}

export async function type(page, label, text) {
  await page.getByLabel(label, { exact: true }).fill(text);
  await press(page, "Enter");
}

/** The page's main table. */
export function table(page) {
  return page.locator("main .grid.fills").last();
}

/** The rows in sight, with each cell's text by its column. A frame has its whole name. */
export function rowsOf(grid) {
  return grid
    .locator(".grid-row")
    .evaluateAll((rows) =>
      rows.map((row) =>
        Object.fromEntries(
          [...row.children].map((cell) => [
            cell.dataset.column,
            cell.querySelector(".frame-name")?.dataset.help ?? cell.textContent,
          ]),
        ),
      ),
    );
}

export function numberOf(text) {
  return Number.parseFloat(text.replaceAll(",", ""));
}

export async function factOf(page, name) {
  return numberOf(await page.locator(`main [data-fact=${name}] dd`).first().textContent());
}

/** The figure on the page is the given one, rounded to the digits that it shows. */
export function assertShows(text, number, what) {
  const decimals = /\.(\d+)/.exec(text)?.[1].length ?? 0;
  assert.ok(
    Math.abs(numberOf(text) - number) <= 0.500001 / 10 ** decimals,
    `${what}: ${text} on the page, ${number} on the command line`,
  );
}

/** Every figure and name in sight in the main table is that of the answer. */
export async function assertTableIs(page, answer) {
  const rows = await rowsOf(table(page));
  const first =
    Number(await table(page).locator(".grid-row").first().getAttribute("aria-rowindex")) - 2;
  assert.equal(Number(await table(page).getAttribute("aria-rowcount")) - 1, answer.rows.length);
  let compared = 0;
  for (const [i, row] of rows.entries()) {
    for (const [column, text] of Object.entries(row)) {
      const value = answer.rows[first + i][column];
      const scale = column.endsWith("_bytes") && text.includes(".") ? 1e6 : 1;
      if (typeof value === "number") assertShows(text, value / scale, `${column} of row ${i}`);
      else if (column === "name" && answer.summary.source) assert.equal(text, value);
      compared += typeof value === "number";
    }
  }
  assert.ok(compared > 0);
}

/** Runs the command at the foot of the page, through a shell as if it had been pasted. */
export async function footCommand(page, format = "json") {
  const command = await page.locator(".command-bar code").textContent();
  const env = { ...process.env, PATH: `${dirname(PERFGLASS)}:${process.env.PATH}` };
  const printed = output("bash", ["-c", `${command} --format ${format}`], { env });
  return format === "json" ? JSON.parse(printed) : printed;
}

export async function copied(page, action) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await action();
  for (;;) {
    const text = await page.evaluate(() => navigator.clipboard.readText());
    if (text) return text;
  }
}
