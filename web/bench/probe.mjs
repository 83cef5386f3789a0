// The clock inside the page, which keeps the driver's own delays out of the figures.

/** Runs in the page before its scripts, so it can use nothing else from this module. */
export function installProbe(table) {
  const PATIENCE_MS = 60_000;
  const find = (selector) => document.querySelector(selector);
  const nextFrame = () => new Promise(requestAnimationFrame);

  /** When the frame being prepared reaches the screen, which Element Timing tells of new text. */
  function presented() {
    const mark = document.createElement("div");
    mark.textContent = ".";
    mark.style.cssText = "position: fixed; top: 0; left: 0; z-index: 9999; pointer-events: none";
    mark.setAttribute("elementtiming", "mark");
    document.body.append(mark);
    return new Promise((resolve, reject) => {
      setTimeout(() => reject(new Error("No frame was presented.")), PATIENCE_MS);
      new PerformanceObserver((list, observer) => {
        observer.disconnect();
        mark.remove();
        resolve(list.getEntries()[0].renderTime);
      }).observe({ type: "element" });
    });
  }

  async function firstFrameWith(isShown) {
    const limit = performance.now() + PATIENCE_MS;
    while ((await nextFrame()) < limit) {
      const problem = find("main [role=alert]");
      if (problem) throw new Error(problem.textContent);
      if (isShown()) return presented();
    }
    throw new Error(`The page did not show what was expected at ${location.hash}`);
  }

  const hasCpuFigures = () =>
    /\d/.test(find("main .grid-row [data-column^=exclusive]")?.textContent);
  const command = () => find(".command-bar code")?.textContent;
  const isComplete = () =>
    find(`${table} .grid-row, .flame canvas`) && !find("main [aria-busy=true], .is-missing");

  let frames = null;
  async function film(log) {
    while (frames === log) {
      const time = await nextFrame();
      const row = find(`${table} .grid-row`)?.ariaRowIndex;
      log.push({ time, row: Number(row), isBlank: Boolean(find(".is-missing")) });
    }
  }

  globalThis.probe = {
    /** In ms since 1970. It is watched for only on the default page. */
    firstScreen:
      location.protocol === "http:" &&
      !location.hash &&
      firstFrameWith(hasCpuFigures).then((time) => performance.timeOrigin + time),

    /** The command at the foot of the page changes with the answer that is drawn. */
    expectAnswer(type) {
      const before = command();
      const isNew = () => command() && command() !== before && isComplete();
      this.answered = new Promise((resolve) =>
        addEventListener(type, resolve, { capture: true, once: true }),
      ).then(async (event) => (await firstFrameWith(isNew)) - event.timeStamp);
    },

    async startFilm() {
      frames = [];
      film(frames);
      await nextFrame();
    },

    stopFilm() {
      const log = frames;
      frames = null;
      return log;
    },
  };
}
