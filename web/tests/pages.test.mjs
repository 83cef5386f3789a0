// What holds for every page, with data and without.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible, assertExplained } from "./support/manners.mjs";
import { churn, shop } from "./support/recordings.mjs";
import {
  assertTableIs,
  folder,
  follow,
  footCommand,
  record,
  show,
  table,
  view,
} from "./support/session.mjs";

const PAGES = ["overview", "stacks", "gc", "jit", "locks", "requests", "counters", "events"];

/** A collection needs a program that allocates, and the rest come from a service. */
const stateOfPage = (name) => `page=${name}&file=${name === "gc" ? 1 : 0}`;

test("every page fits 1280x720, has accessible names, and has contrast in both themes", async (t) => {
  const page = await view(t, [shop().trace, churn().trace]);
  for (const name of PAGES) {
    await show(page, stateOfPage(name));
    await assertAccessible(page);
  }
});

test("every table is its command's, and every column and fact explains itself", async (t) => {
  const page = await view(t, [shop().trace, churn().trace]);
  for (const name of PAGES) {
    await show(page, stateOfPage(name));
    await assertExplained(page);
    const tabs = await page.getByRole("navigation", { name: "Tables" }).getByRole("link").all();
    for (const tab of tabs.slice(1)) {
      await follow(tab);
      await assertExplained(page);
      if (await table(page).count()) await assertTableIs(page, await footCommand(page));
    }
  }
});

test("a page with no data says what records it", async (t) => {
  const page = await view(t, [record("native", ["true"], ["--profile", "gc-collect"]).trace]);
  for (const name of PAGES.filter((each) => !["overview", "events"].includes(each))) {
    await show(page, `page=${name}`);
    assert.match(
      await page.locator("main .blank").textContent(),
      /^Not recorded.*perfglass run/,
      name,
    );
  }
});

test("a file that breaks off says so, and shows what it holds", async (t) => {
  const whole = readFileSync(churn().trace);
  writeFileSync(`${folder}/cut.nettrace`, whole.subarray(0, whole.length / 2));
  const page = await view(t, [`${folder}/cut.nettrace`]);
  for (const name of ["overview", "stacks"]) {
    await show(page, `page=${name}`);
    assert.match(
      await page.locator("main .warning").first().textContent(),
      /the file is truncated/,
    );
  }
  await assertTableIs(page, await footCommand(page));
});

test("a link that makes no sense gives a message", async (t) => {
  const page = await view(t, [churn().trace]);
  for (const state of ["from=soon", "process=nobody", "file=7", "page=gc&gc.view=nothing"]) {
    await show(page, state);
    assert.ok(await page.getByRole("alert").count(), state);
  }
});
