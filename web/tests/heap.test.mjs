// From a growing heap to the field that holds it, on live snapshots.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible, assertExplained } from "./support/manners.mjs";
import {
  assertTableIs,
  change,
  commandLine,
  factOf,
  follow,
  footCommand,
  link,
  numberOf,
  press,
  record,
  rowsOf,
  show,
  snapshotLeak,
  stateOf,
  table,
  view,
} from "./support/session.mjs";

const snapshots = await snapshotLeak(3);
const files = snapshots.map(({ file }) => file);
const [first, last] = [snapshots[0].truth, snapshots[2].truth];
const FIELD = `[static var ${last.field}]`;

const panel = (page, name) => page.getByRole("region", { name, exact: true });

test("the suspect is the field, and the growth is its arrays", async (t) => {
  const page = await view(t, files);
  const [suspect] = commandLine("heap", files[2], "--view", "suspects").rows;
  assert.match(suspect.sentence, new RegExp(`static field ${last.field} `));
  assert.equal(await panel(page, "Suspects").locator("p").first().textContent(), suspect.sentence);

  await follow(link(page, "See what grew"));
  await assertTableIs(page, commandLine("diff", ...files));
  const [type] = await rowsOf(table(page));
  assert.ok(type.name.startsWith(last.type), type.name);

  await change(page, () => page.getByLabel("By").selectOption("paths"));
  const [path] = await rowsOf(table(page));
  assert.equal(path.root, FIELD);
  assert.equal(numberOf(path.exclusive), last.bytes - first.bytes);
  await assertTableIs(page, await footCommand(page));

  await follow(link(table(page), "Holders"));
  const shortest = panel(page, "Shortest paths from roots").locator("article").first();
  assert.equal(numberOf(await shortest.locator("b").textContent()), last.bytes);
  assert.equal(await shortest.getByRole("listitem").first().textContent(), FIELD);
});

test("an array leads through its referrers to the field", async (t) => {
  const page = await view(t, [files[2]]);
  await follow(link(panel(page, "Suspects"), "Open"));
  await follow(link(panel(page, "References"), "Open"));
  assert.equal(await factOf(page, "own_bytes"), last.bytes / last.count);
  const names = [];
  for (let step = 0; step < 3; step++) {
    const referrers = await rowsOf(panel(page, "Referrers"));
    names.push(referrers[0].name);
    await follow(link(panel(page, "Referrers"), "Open"));
  }
  assert.match(names.join(" "), /^System.Int32\[\]\[\].*List<System.Int32\[\]>/);
  assert.equal(names[2], FIELD);
  assert.ok((await factOf(page, "retained_bytes")) > last.bytes);
});

test("the icicle is the dominator tree, and zooms", async (t) => {
  const page = await view(t, [files[2]]);
  const status = page.locator(".flame-status output");
  for (let step = 0; step < 3; step++) await page.locator(".flame").press("ArrowDown");
  const [field] = commandLine("heap", files[2], "--view", "retained", "--type", FIELD).rows;
  const shown = `${FIELD} Inclusive ${field.retained_bytes.toLocaleString("en-US")} bytes`;
  assert.ok((await status.textContent()).startsWith(shown), await status.textContent());
  await press(page, "Enter");
  assert.ok(stateOf(page).get("heap.zoom"));
});

test("every part of the heap's pages is accessible, explained and its command's", async (t) => {
  const page = await view(t, files);
  const tabs = ["", "types", "retained", "objects", "growth", "growth&heap.view=retained"];
  const others = ["heap.tab=holders&heap.type=Leak.Product", "heap.tab=objects&heap.object=0"];
  const stacks = ["page=stacks", "page=stacks&stacks.source=retained&stacks.view=tree"];
  for (const state of [...tabs.map((tab) => `heap.tab=${tab}`), ...others, ...stacks]) {
    await show(page, state);
    await assertExplained(page);
    if (/=$|growth$|holders/.test(state)) await assertAccessible(page);
    if (await table(page).count()) await assertTableIs(page, await footCommand(page));
  }
});

test("a trace without a snapshot says what takes one", async (t) => {
  const page = await view(t, [record("no-heap", ["true"]).trace], "page=heap");
  assert.match(await page.locator("main .blank").textContent(), /perfglass snapshot/);
});
