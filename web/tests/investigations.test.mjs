// From a symptom on a report's page to the code behind it, on live recordings.
import assert from "node:assert/strict";
import { test } from "node:test";
import { bank, churn, deadlock, shop } from "./support/recordings.mjs";
import {
  assertShows,
  assertTableIs,
  commandLine,
  factOf,
  follow,
  footCommand,
  link,
  press,
  rowsOf,
  stateOf,
  table,
  view,
} from "./support/session.mjs";

const rangeOf = (page) => ["--from", stateOf(page).get("from"), "--to", stateOf(page).get("to")];
const text = (page, fact) => page.locator(`main [data-fact=${fact}] dd`).first().textContent();

test("contention leads from the worst interval to the worst thread to its stacks", async (t) => {
  const { trace, truth } = bank();
  const page = await view(t, [trace]);
  await follow(link(page, "Locks"));
  assertShows(await text(page, "wait_ms"), commandLine("locks", trace).summary.wait_ms, "wait");

  await follow(link(page, "Intervals"));
  await follow(page.getByRole("button", { name: "Waits" }));
  const intervals = commandLine("locks", trace, "--view", "intervals", "--sort", "count");
  await assertTableIs(page, intervals);
  await follow(link(table(page), "Threads"));
  assert.equal(Number(stateOf(page).get("from")), intervals.rows[0].from_ms);

  await follow(page.getByRole("button", { name: "Waits" }));
  const threads = commandLine(
    "locks",
    trace,
    "--view",
    "threads",
    "--sort",
    "count",
    ...rangeOf(page),
  );
  await assertTableIs(page, threads);
  const auditor = truth.threads.find((thread) => thread.name === "auditor");
  assert.equal(threads.rows[0].tid, auditor.tid);

  await follow(link(table(page), "Stacks"));
  const stacks = commandLine(
    "stacks",
    trace,
    "--source",
    "contention",
    "--view",
    "tree",
    "--open",
    "hot",
    "--thread",
    auditor.tid,
    ...rangeOf(page),
  );
  await assertTableIs(page, stacks);
  assertShows(await text(page, "total"), threads.rows[0].wait_ms, "the thread's wait");
  assert.ok(
    (await rowsOf(table(page))).some((row) => row.name.includes("Contend.Bank.CheckRecord")),
  );
});

test("gen 2 pauses lead to the method that allocates large objects", async (t) => {
  const { trace } = churn();
  const page = await view(t, [trace]);
  await follow(link(page, "GC"));
  const { summary } = commandLine("gc", trace);
  assert.equal(await factOf(page, "count"), summary.count);
  assertShows(await text(page, "total_pause_ms"), summary.total_pause_ms, "pause");

  const generations = page.getByRole("grid", { name: "By generation" });
  await follow(generations.getByRole("link", { name: "Collections" }).nth(2));
  const collections = commandLine("gc", trace, "--view", "collections", "--generation", 2);
  await assertTableIs(page, collections);

  await page.goBack();
  await follow(link(page, "See who allocates them"));
  await assertTableIs(
    page,
    commandLine(
      "stacks",
      trace,
      "--source",
      "alloc",
      "--view",
      "callers",
      "--focus",
      "LargeObject",
      "--open",
      "hot",
    ),
  );
  const chain = ["LargeObject", "Type Churn.Pixel[]", "Churn!Churn.Reports.Render()"];
  const names = async () => (await rowsOf(table(page))).slice(0, 3).map((row) => row.name);
  assert.deepEqual(await names(), chain);

  // One collection leads to what was allocated since the one before it.
  await page.goBack();
  await follow(generations.getByRole("link", { name: "Collections" }).nth(2));
  await follow(table(page).getByRole("link", { name: "Large objects" }).nth(3));
  await assertTableIs(page, await footCommand(page));
  assert.deepEqual(await names(), chain);
});

test("a deadlock shows its threads, and leads to the stack of each", async (t) => {
  const { trace } = deadlock();
  const page = await view(t, [trace], "page=locks");
  const [cycle] = commandLine("locks", trace).summary.deadlocks;
  const cards = page.locator(".deadlock article");
  assert.deepEqual(
    await cards.locator("h3").allTextContents(),
    cycle.map(({ name, tid }) => `${name} (${tid})`),
  );
  await follow(link(cards, "Stacks"));
  assertShows(await text(page, "total"), cycle[0].wait_ms, "the wait");
});

test("the slowest request leads to where its time went", async (t) => {
  const { trace } = shop();
  const page = await view(t, [trace], "page=requests");
  const [slowest] = commandLine("requests", trace).summary.slowest;
  await follow(link(page.getByRole("grid", { name: "Slowest" }), "Stacks"));
  await assertTableIs(
    page,
    commandLine("stacks", trace, "--request", slowest.number, "--view", "tree", "--open", "hot"),
  );
  assert.ok(Math.abs((await factOf(page, "total")) - slowest.ms) < 0.05 * slowest.ms);
});

test("events are chosen, sorted and scrolled, and Alt+S shows their stacks", async (t) => {
  const { trace } = churn();
  const page = await view(t, [trace], "page=events");
  const all = commandLine("events", trace, "--columns", "Count");
  await page.keyboard.press("End");
  await table(page)
    .locator(`[aria-rowindex="${all.rows.length + 1}"]:not(.is-missing)`)
    .waitFor();
  await assertTableIs(page, all);

  await page.getByRole("searchbox").fill("AllocationSampled");
  await follow(page.getByRole("checkbox", { name: "AllocationSampled" }));
  await page.getByLabel("Columns", { exact: true }).fill("ObjectSize");
  await press(page, "Enter");
  await follow(page.getByRole("button", { name: "ObjectSize", exact: true }));
  const largest = commandLine(
    "events",
    trace,
    "--event",
    "AllocationSampled",
    "--columns",
    "ObjectSize",
    "--sort",
    "ObjectSize",
  );
  await assertTableIs(page, largest);

  await table(page).focus();
  await press(page, "Alt+s");
  assert.equal(await factOf(page, "total"), 1);
  assert.match(
    (await rowsOf(table(page)))[2].name,
    new RegExp(`^Thread \\(${largest.rows[0].tid}\\)`),
  );
  await assertTableIs(page, await footCommand(page));
});
