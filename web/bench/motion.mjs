// The pace of frames while a long table scrolls and a flame graph zooms.
import { settle } from "../tests/support/viewer.mjs";
import { peakBytes, TABLE, timeToAnswer, withPage } from "./stage.mjs";

/** A hard spin of the wheel: about six screens a second. */
const WHEEL_PIXELS_PER_SECOND = 3000;
const WHEEL_SECONDS = 4;
const JUMPS = 20;
const GOLDEN_RATIO = 0.618034;
/** From the table's top right corner to the thumb, below the scroll bar's arrow. */
const THUMB = { left: 6, down: 18 };

const DIVES = 4;
const ZOOMS_PER_DIVE = 4;
const MOST_DEPTH = 20;
/** Longer than the glide, which goes on if the detail comes first. */
const ZOOM_MS = 200;

async function filmed(page, act) {
  await page.evaluate(() => probe.startFilm());
  await act();
  await settle(page);
  return page.evaluate(() => probe.stopFilm());
}

function intervalsOf(frames) {
  return frames.slice(1).map((frame, i) => frame.time - frames[i].time);
}

/** The length of each run of frames in which a row had no content. */
function blanksOf(frames) {
  const edges = frames.filter((frame, i) => frame.isBlank !== (frames[i - 1]?.isBlank ?? false));
  return intervalsOf(edges).filter((_, i) => i % 2 === 0);
}

/** The browser makes the events, at a pace that does not wait for the page. */
async function spinWheel(page, { x, y, width, height }) {
  const session = await page.context().newCDPSession(page);
  return filmed(page, () =>
    session.send("Input.synthesizeScrollGesture", {
      x: x + width / 2,
      y: y + height / 2,
      yDistance: -WHEEL_PIXELS_PER_SECOND * WHEEL_SECONDS,
      speed: WHEEL_PIXELS_PER_SECOND,
      gestureSourceType: "mouse",
    }),
  );
}

async function jumpWithThumb(page, { x, y, width, height }) {
  const [barX, top] = [x + width - THUMB.left, y + THUMB.down];
  await page.mouse.move(barX, top);
  await page.mouse.down();
  const frames = await filmed(page, async () => {
    for (let jump = 1; jump <= JUMPS; jump++) {
      await page.mouse.move(barX, top + ((jump * GOLDEN_RATIO) % 1) * (height - 2 * THUMB.down));
      await settle(page);
    }
  });
  await page.mouse.up();
  return frames;
}

export function scrolling(plan) {
  return withPage(plan, async (page, server) => {
    const table = page.locator(TABLE);
    const rows = Number(await table.getAttribute("aria-rowcount")) - 1;
    const box = await table.boundingBox();
    const figures = {};
    for (const [name, move] of Object.entries({ wheel: spinWheel, "scroll bar": jumpWithThumb })) {
      const frames = await move(page, box);
      if (new Set(frames.map((frame) => frame.row)).size < JUMPS / 2)
        throw new Error(`The ${name} did not move the table at ${plan.state}`);
      figures[name] = {
        rows,
        frames_ms: intervalsOf(frames),
        waits_ms: blanksOf(frames),
        peak_bytes: peakBytes(server),
      };
      await table.press("Home");
      await table.evaluate((element) => element.scrollTo(0, 0));
      await settle(page);
    }
    return figures;
  });
}

/** Each dive goes down another branch, so only the way back out has been asked for before. */
export function zooming(plan) {
  return withPage({ ...plan, state: "page=stacks&stacks.view=flame" }, async (page, server) => {
    const [intervals, waits] = [[], []];
    const press = async (key, times) => {
      for (let i = 0; i < times; i++) await page.keyboard.press(key);
      await settle(page);
    };
    const zoom = async (key) => {
      const frames = await filmed(page, async () => {
        const answering = timeToAnswer(page, "keydown", () => page.keyboard.press(key));
        const [wait] = await Promise.all([answering, page.waitForTimeout(ZOOM_MS)]);
        waits.push(wait);
      });
      intervals.push(...intervalsOf(frames));
    };
    const chosen = () => page.locator(".flame-status output").textContent();

    for (let dive = 0; dive < DIVES; dive++) {
      await press("ArrowUp", MOST_DEPTH);
      for (let depth = 0; !(await chosen()).startsWith("step_"); depth++) {
        if (depth === MOST_DEPTH) throw new Error("The flame graph is not that of bench/paths.c.");
        await press("ArrowDown", 1);
      }
      await press("ArrowRight", dive);
      for (let level = 0; level < ZOOMS_PER_DIVE; level++) {
        await zoom("Enter");
        await press("ArrowDown", 1);
      }
      await zoom("Escape");
    }
    return { frames_ms: intervals, waits_ms: waits, peak_bytes: peakBytes(server) };
  });
}
