// Draws the part of a flame graph that is in sight.
import type { Range } from "../state/scope";
import { themeValue } from "../state/theme";
import type { Size } from "../widgets/size";
import type { Box, Layout } from "./flame-layout";
import { KINDS, withoutNamespaces } from "./frame";

export const LEVEL_PIXELS = 19;
const LEAST_LABEL_PIXELS = 28;
const LETTER_PIXELS = 6.3;

export interface Scene {
  layout: Layout;
  size: Size;
  sight: Range;
  scrollTop: number;
  chosen: Box | undefined;
  /** The frames above this depth only lead to the one that is zoomed. */
  zoomDepth: number;
  isFinding: boolean;
}

function cut(text: string, letters: number): string {
  return text.length <= letters ? text : `${text.slice(0, letters - 1)}…`;
}

/** Gives up the arguments and then the namespace before it cuts the name itself. */
function fitted(label: string, letters: number): string {
  if (label.length <= letters) return label;
  if (/\w<.*>(\[,*\])*$/.test(label)) return cut(withoutNamespaces(label), letters);
  // "Type+<Read>d__4.MoveNext" is the body of the async method "Type.Read".
  const method = label.replace(/(?<=.)\(.*/s, "").replace(/\+<(\w+)>d__\d+\.MoveNext$/, ".$1");
  const parts = / \(|!\?$/.test(label) ? [label] : method.split(".");
  while (parts.length > 1 && parts.join(".").length > letters) parts.shift();
  return cut(parts.join("."), letters);
}

export function paintFlame(context: CanvasRenderingContext2D, scene: Scene): void {
  const { layout, size, sight, scrollTop } = scene;
  const colours = new Map<string, string>(
    KINDS.map(({ name }) => [name, themeValue(`kind-${name}`)]),
  );
  const ink = themeValue("on-kind");
  const scale = size.width / (sight.to - sight.from);
  const place = (box: Box) => {
    const left = Math.max((box.from - sight.from) * scale, 0);
    const right = Math.min((box.to - sight.from) * scale, size.width);
    return { x: left, y: box.depth * LEVEL_PIXELS - scrollTop + 1, width: right - left };
  };
  context.font = `12px ${themeValue("font")}`;
  context.textBaseline = "middle";
  const first = Math.floor(scrollTop / LEVEL_PIXELS);
  for (const level of layout.levels.slice(
    first,
    first + Math.ceil(size.height / LEVEL_PIXELS) + 1,
  )) {
    for (const box of level) {
      const { x, y, width } = place(box);
      if (width < 0.3) continue;
      const isFaint = scene.isFinding ? !box.row.found : box.depth < scene.zoomDepth;
      context.globalAlpha = isFaint ? 0.35 : 1;
      context.fillStyle = colours.get(box.kind) ?? "";
      context.fillRect(x, y, width > 2 ? width - 1 : width * 0.75, LEVEL_PIXELS - 1);
      if (width < LEAST_LABEL_PIXELS) continue;
      context.globalAlpha = isFaint ? 0.7 : 1;
      context.fillStyle = ink;
      const room = width - 8;
      context.fillText(
        fitted(box.label, Math.floor(room / LETTER_PIXELS)),
        x + 4,
        y + LEVEL_PIXELS / 2,
        room,
      );
    }
  }
  if (!scene.chosen) return;
  const { x, y, width } = place(scene.chosen);
  context.globalAlpha = 1;
  context.strokeStyle = themeValue("text");
  context.lineWidth = 1.5;
  if (width > 0)
    context.strokeRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 1), LEVEL_PIXELS - 2.5);
}
