// What every page owes its reader.
import assert from "node:assert/strict";
import axe from "axe-core";
import { settle } from "./viewer.mjs";

async function violations(page, rules) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  const found = await page.evaluate((runOnly) => window.axe.run({ runOnly }), rules);
  return found.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.html.slice(0, 160)}`),
  );
}

/** It fits the screen, has accessible names, and has contrast in both themes. */
export async function assertAccessible(page) {
  assert.deepEqual(await violations(page, ["wcag2a", "wcag2aa"]), [], page.url());
  const overflow = await page.evaluate(() => {
    const { scrollWidth, scrollHeight } = document.documentElement;
    return [scrollWidth - innerWidth, scrollHeight - innerHeight];
  });
  assert.deepEqual(overflow, [0, 0], page.url());
  await page.emulateMedia({ colorScheme: "dark" });
  await settle(page);
  assert.deepEqual(await violations(page, ["color-contrast"]), [], `${page.url()}, dark`);
  await page.emulateMedia({ colorScheme: "light" });
}

/** It shows no error, and every column and fact explains itself. */
export async function assertExplained(page) {
  const mute = page.locator("[role=columnheader]:not([data-help]), [data-fact]:not([data-help])");
  assert.deepEqual(await mute.allTextContents(), [], page.url());
  assert.deepEqual(await page.getByRole("alert").allTextContents(), [], page.url());
}
