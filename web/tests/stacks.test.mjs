// The stack viewer and the timeline, on a recording of examples/spike.c.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import {
  assertTableIs,
  change,
  commandLine,
  copied,
  example,
  factOf,
  folder,
  follow,
  footCommand,
  numberOf,
  press,
  record,
  rowsOf,
  show,
  stateOf,
  table,
  type,
  view,
} from "./support/session.mjs";
import { dragAcross, ROOT, settle } from "./support/viewer.mjs";

const { trace, truth } = record("spike", example("spike"));
const HOT = "spike!sort_by_insertion";
const CALM = "spike!checksum_request";

const names = async (page) => (await rowsOf(table(page))).map((row) => row.name);
const rowNamed = (page, name) =>
  table(page).locator(".grid-row", { has: page.locator(`[data-help="${name}"]`) });
const tab = (page, name) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name, exact: true });

/** Where the CPU lane is drawn fullest, as a user would see it: a fifth of its width. */
function fullestPart(page) {
  return page.locator("[data-track=cpu] canvas").evaluate((canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    const ink = (x) =>
      data.filter(
        (level, i) =>
          i % 4 === 3 && level > 0 && Math.abs(((i >> 2) % width) - x - width / 10) < width / 10,
      ).length;
    const starts = Array.from({ length: 41 }, (_, i) => i / 50);
    const inks = starts.map((start) => ink(start * width));
    return starts[inks.indexOf(Math.max(...inks))];
  });
}

test("a CPU spike is narrowed to one thread and its hot method", async (t) => {
  const page = await view(t, [trace]);
  await follow(
    page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name: "Stacks" }),
  );
  await assertTableIs(page, commandLine("stacks", trace));

  const start = await fullestPart(page);
  await change(page, () => dragAcross(page.locator(".timeline-surface"), start, start + 0.2));
  const range = ["--from", stateOf(page).get("from"), "--to", stateOf(page).get("to")];
  await assertTableIs(page, commandLine("stacks", trace, ...range));

  await follow(page.getByRole("button", { name: "Zoom in" }));
  await follow(page.getByRole("button", { name: "Processes and threads" }));
  const busiest = page.locator("[data-track=thread] a").first();
  assert.equal(await busiest.textContent(), `indexer ${truth.tid}`);
  await follow(busiest);
  const expected = commandLine("stacks", trace, ...range, "--thread", truth.tid);
  await assertTableIs(page, expected);
  assert.deepEqual((await footCommand(page)).rows, expected.rows);
  const [top] = await rowsOf(table(page));
  assert.equal(top.name, HOT);
  assert.ok(numberOf(top.exclusive_percent) > 90);

  await follow(page.getByRole("button", { name: "Clear time" }));
  assert.ok(Math.abs((await factOf(page, "total")) - truth.cpu_ms) < 0.1 * truth.cpu_ms);
});

test("each view shows what its command prints, sorted either way", async (t) => {
  const page = await view(t, [trace], "page=stacks");
  await rowNamed(page, HOT).click();
  for (const name of ["Callers", "Caller-Callee", "Callees", "Call Tree", "By Name"]) {
    await follow(tab(page, name));
    await assertTableIs(page, await footCommand(page));
    assert.equal(stateOf(page).get("stacks.focus"), /^Calle/.test(name) ? HOT : null);
  }
  const header = page.getByRole("button", { name: "Inc Ct" });
  await follow(header);
  await assertTableIs(page, commandLine("stacks", trace, "--sort", "inclusive-count"));
  await follow(header);
  await assertTableIs(page, commandLine("stacks", trace, "--sort", "inclusive-count", "--reverse"));
});

test("PerfView's keys and the menu change the patterns, and Back undoes each", async (t) => {
  const page = await view(t, [trace], "page=stacks");
  const whole = commandLine("stacks", trace);
  const hot = whole.rows.find((row) => row.name === HOT);
  const undo = async () => {
    await change(page, () => page.goBack());
    await assertTableIs(page, whole);
    await rowNamed(page, HOT).click();
  };
  await rowNamed(page, HOT).click();
  await press(page, "Alt+i");
  assert.equal(await factOf(page, "total"), hot.inclusive);
  await undo();
  await press(page, "Alt+e");
  assert.equal(await factOf(page, "total"), whole.summary.total - hot.inclusive);
  await undo();
  await press(page, "Alt+r");
  assert.equal(Number(stateOf(page).get("from")), Number(hot.first_ms.toFixed(3)));
  await undo();

  await rowNamed(page, HOT).click({ button: "right" });
  await follow(page.getByRole("menuitem", { name: "Fold into its callers" }));
  assert.ok(!(await names(page)).includes(HOT));
  assert.equal(await factOf(page, "total"), whole.summary.total);
  await undo();

  await press(page, "Alt+g");
  assert.equal((await names(page))[0], "module spike");
  await press(page, "Control+Shift+d");
  const own = await factOf(page, "total");
  assert.equal(own, commandLine("stacks", trace, "--preset", "modules").rows[0].exclusive);
  await press(page, "Alt+u");
  assert.deepEqual((await names(page)).slice(0, 2).sort(), [CALM, HOT]);
  assert.equal(await factOf(page, "total"), own);
  await assertTableIs(page, await footCommand(page));
});

test("the tree opens and closes from the keyboard, and Find opens the way to a match", async (t) => {
  const page = await view(t, [trace], "page=stacks&stacks.view=tree");
  await press(page, "ArrowLeft");
  assert.deepEqual(await names(page), ["ROOT"]);
  await press(page, "*");
  await assertTableIs(page, commandLine("stacks", trace, "--view", "tree"));

  await show(page, "page=stacks&stacks.view=tree");
  assert.ok(!(await names(page)).includes(CALM));
  await page.keyboard.press("Control+f");
  await page.keyboard.type("checksum_request");
  await press(page, "Enter");
  const chosen = table(page).locator("[aria-selected=true]");
  assert.match(await chosen.textContent(), /checksum_request/);
  assert.match(await page.locator(".find output").textContent(), /^3 found/);
  const first = await chosen.getAttribute("aria-rowindex");
  await page.keyboard.press("F3");
  await settle(page);
  assert.match(await chosen.textContent(), /checksum_request/);
  assert.notEqual(await chosen.getAttribute("aria-rowindex"), first);
});

test("the flame graph zooms, and inverts to the hot method", async (t) => {
  const page = await view(t, [trace], "page=stacks&stacks.view=flame&stacks.inverted=1");
  const [top] = commandLine("stacks", trace).rows;
  const status = page.locator(".flame-status output");
  const canvas = page.locator(".flame canvas");
  await canvas.click({ position: { x: 20, y: 28 } });
  await settle(page);
  assert.ok(
    (await status.textContent()).startsWith(
      `${top.name.split("!")[1]} Inclusive ${top.exclusive}.0 ms`,
    ),
  );
  const chosen = await status.textContent();

  await press(page, "Enter");
  await page.keyboard.press("ArrowUp");
  await canvas.click({ position: { x: 1200, y: 28 } });
  await settle(page);
  assert.equal(await status.textContent(), chosen);
  await press(page, "Escape");
  assert.equal(stateOf(page).get("stacks.zoom"), null);
});

test("dragging across When selects that part of the time", async (t) => {
  const page = await view(t, [trace], "page=stacks&from=1000&to=3000");
  await change(page, () => dragAcross(page.locator(".when").first(), 0.25, 0.5));
  assert.ok(Math.abs(stateOf(page).get("from") - 1500) <= 30);
  assert.ok(Math.abs(stateOf(page).get("to") - 2000) <= 30);
});

test("a bad pattern is a message in place of the table", async (t) => {
  const page = await view(t, [trace], "page=stacks");
  await type(page, "Include", "@(unclosed");
  assert.match(await page.getByRole("alert").textContent(), /Bad pattern '@\(unclosed'/);
  assert.equal(await table(page).count(), 0);
  await type(page, "Include", "insertion");
  await assertTableIs(page, commandLine("stacks", trace, "--include", "insertion"));
});

test("rows are copied as text, and as the command line's CSV", async (t) => {
  const page = await view(t, [trace], "page=stacks");
  await page.keyboard.press("Shift+ArrowDown");
  const lines = (await copied(page, () => page.keyboard.press("Control+c"))).trimEnd().split("\n");
  assert.deepEqual(lines.map((line) => line.split(/ +/).at(-1)).sort(), ["Name", CALM, HOT]);
  await page.keyboard.press("m");
  const csv = await copied(page, () =>
    page.getByRole("menuitem", { name: "Copy the table as CSV" }).click(),
  );
  assert.equal(csv, await footCommand(page, "csv"));
});

test("presets and notes outlast the server, and a note leads back to its view", async (t) => {
  const page = await view(
    t,
    [trace],
    "page=stacks&stacks.exclude=checksum&stacks.preset=modules&from=100",
  );
  const rows = await rowsOf(table(page));
  await page.getByRole("button", { name: "Save as a preset" }).click();
  await page.getByRole("dialog").getByLabel("Name").fill("No checksums");
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.keyboard.press("F2");
  await page.getByLabel("New note").fill("The <b>indexer</b> sorts badly");
  await page.keyboard.press("Control+Enter");
  await page.locator("article").waitFor();

  const later = await view(t, [trace], "page=stacks");
  await change(later, () =>
    later.getByRole("combobox", { name: "Preset" }).selectOption("Saved: No checksums"),
  );
  await assertTableIs(
    later,
    commandLine("stacks", trace, "--exclude", "checksum", "--preset", "modules"),
  );
  await later.keyboard.press("F2");
  assert.equal(await later.locator("article p").textContent(), "The <b>indexer</b> sorts badly");
  await follow(later.getByRole("link", { name: "Show in Stacks" }));
  await later.keyboard.press("F2");
  await settle(later);
  assert.deepEqual(await rowsOf(table(later)), rows);
});

test("names that are HTML stay text, on every page and in a second file", async (t) => {
  const program = `${folder}/<b>markup`;
  execFileSync("cc", ["-O2", "-pthread", "-o", program, `${ROOT}tests/programs/markup.c`]);
  const page = await view(t, [trace, record("<u>trace", [program]).trace], "page=stacks&threads=1");
  await change(page, () =>
    page.getByRole("combobox", { name: "File" }).selectOption("<u>trace.nettrace"),
  );
  const name = "<b>markup!<img src=x onerror=alert(1)>";
  assert.equal((await names(page))[0], name);
  assert.match(
    await page.locator("[data-track=thread] a").first().textContent(),
    /^<i>thread<\/i> \d+$/,
  );
  await table(page).locator(".frame-name").first().hover();
  assert.equal(await page.getByRole("tooltip").textContent(), name);
  await table(page).focus();
  await press(page, "Alt+i");
  await assertTableIs(page, await footCommand(page));
  for (const state of [
    "page=overview",
    "page=events",
    "page=stacks&stacks.view=tree",
    "page=stacks&stacks.view=flame",
  ]) {
    await show(page, `file=1&threads=1&${state}`);
    assert.equal(await page.locator("img:not([src='icon.svg']), i, u").count(), 0);
  }
});

test("the chosen row stays chosen when the range moves it, and a box takes seconds", async (t) => {
  const page = await view(t, [trace], "page=stacks&to=1s");
  await type(page, "To", "1.2 s");
  assert.equal(stateOf(page).get("to"), "1200");
  await rowNamed(page, CALM).click();
  await show(page, "page=stacks&from=1500&to=2000");
  assert.equal((await names(page))[0], HOT);
  await press(page, "Alt+i");
  assert.equal(await page.getByLabel("Include").inputValue(), `“${CALM}”`);
});
