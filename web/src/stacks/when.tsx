// The When column as a chart. docs/stacks.md gives the meaning of its characters.
import { go } from "../state/location";
import { type Range, rangeChanges, roundedRange } from "../state/scope";
import { partOf, useDrag } from "../widgets/drag";

const HEIGHT = 16;

/** In tenths of the scale, at the middle of the character's step. */
function levelOf(character: string): number {
  if (character === "_") return 0;
  if (character === "." || character === "o") return 0.05;
  return character === "*" ? 35 : Number.parseInt(character, 36) + 0.5 || 0;
}

export function highestLevel(charts: readonly string[]): number {
  return Math.max(1, ...[...new Set(charts.join(""))].map(levelOf));
}

interface WhenProps {
  text: string;
  /** The level that fills the height, which all rows share. */
  highest: number;
  range: Range;
}

export function When({ text, highest, range }: WhenProps) {
  const { span, onPointerDown } = useDrag((dragged, width) => {
    if (dragged)
      go(rangeChanges(roundedRange(partOf(range, dragged), (range.to - range.from) / width)));
  });
  const bars = [...text].map((character, i) => {
    const level = levelOf(character);
    const height = Math.max(Math.min(level / highest, 1) * HEIGHT, 1);
    return level > 0 ? `M${i} ${HEIGHT}v-${height.toFixed(1)}h.8V${HEIGHT}z` : "";
  });
  return (
    <svg
      class="when"
      role="img"
      aria-label={text}
      viewBox={`0 0 ${text.length} ${HEIGHT}`}
      preserveAspectRatio="none"
      onPointerDown={onPointerDown}
    >
      <path d={bars.join("")} />
      {span && (
        <rect
          x={span.from * text.length}
          width={(span.to - span.from) * text.length}
          height={HEIGHT}
        />
      )}
    </svg>
  );
}
