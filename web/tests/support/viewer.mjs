// Starting perfglass and a browser, for the tests, the benchmark and the README's picture.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../../", import.meta.url));
export const PERFGLASS = process.env.PERFGLASS ?? `${ROOT}build/sanitized/perfglass`;
export const SCREEN = { width: 1280, height: 720 };

export function launchBrowser() {
  const found = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]);
  return chromium.launch({
    executablePath: String(found).trim(),
    args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}

/** Gives the URL, the pid, and `stop`, which gives the exit status. */
export async function startViewer(files, { program = PERFGLASS, env = {} } = {}) {
  const server = spawn(program, ["view", "--no-open", ...files], {
    env: { ...process.env, ...env },
  });
  let messages = "";
  server.stderr.on("data", (text) => {
    messages += text;
  });
  const closed = once(server, "close");
  const [url] = await Promise.race([once(createInterface(server.stdout), "line"), closed]);
  if (typeof url !== "string") throw new Error(`perfglass view ended: ${messages}`);
  const stop = async () => {
    server.kill();
    const [status] = await closed;
    return { status, messages };
  };
  return { url, pid: server.pid, stop };
}

/** Waits until the page has every answer that it asked for, and has drawn them. */
export function settle(page) {
  return page.evaluate(async () => {
    const isBusy = () =>
      !document.querySelector("main") || document.querySelector("[aria-busy=true], .is-missing");
    for (let calm = 0; calm < 3; calm = isBusy() ? 0 : calm + 1)
      await new Promise(requestAnimationFrame);
  });
}

/** Drags across part of an element's width, given as fractions. */
export async function dragAcross(locator, from, to) {
  const { x, y, width } = await locator.boundingBox();
  const { mouse } = locator.page();
  await mouse.move(x + from * width, y + 8);
  await mouse.down();
  await mouse.move(x + to * width, y + 8, { steps: 3 });
  await mouse.up();
}
