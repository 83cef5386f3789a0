// Makes docs/viewer.png from a new recording of examples/Mix. `make screenshot` runs it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import {
  dragAcross,
  launchBrowser,
  PERFGLASS,
  ROOT,
  settle,
  startViewer,
} from "./support/viewer.mjs";

const folder = mkdtempSync(`${tmpdir()}/perfglass-picture-`);
process.chdir(folder);
const mix = [`${ROOT}build/tools/dotnet10`, "Mix.dll", "4"];
execFileSync(PERFGLASS, ["run", "-o", `${folder}/orders.nettrace`, "--", ...mix], {
  cwd: `${ROOT}build/examples/Mix`,
  stdio: "ignore",
});

const viewer = await startViewer(["orders.nettrace"]);
const browser = await launchBrowser();
try {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 800 },
    deviceScaleFactor: 1.5,
  });
  const state = new URLSearchParams({
    page: "stacks",
    "stacks.view": "flame",
    "stacks.preset": "merge-threads",
    "stacks.fold": "AllThreads;!clone3;!start_thread;!System.Threading.;CompilerServices.",
  });
  await page.goto(`${viewer.url}#${state}`);
  await settle(page);
  await dragAcross(page.locator(".timeline-surface"), 0.3, 0.8);
  await page.mouse.move(0, 0);
  await settle(page);
  await page.screenshot({ path: `${ROOT}docs/viewer.png` });
} finally {
  await browser.close();
  await viewer.stop();
  rmSync(folder, { recursive: true });
}
