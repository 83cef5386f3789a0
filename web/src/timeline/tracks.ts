// The table of the timeline's tracks.
import type { Question } from "../api/protocol";
import { asList, asNumber, asText, type Row } from "../api/rows";
import { question, type Range } from "../state/scope";
import { seriesColour } from "../state/theme";

export interface Track {
  name: string;
  title: string;
  help: string;
  /** Series are stacked bars unless they are levels, which are drawn as lines. */
  isLevel?: boolean;
  /** The least value that fills the height, so that a trifle does not look like a peak. */
  leastTop?: number;
  colour: (row: Row, index: number) => string;
  /** Where its name leads. */
  page: string;
  source?: string;
}

const always = (colour: string) => () => colour;

export const CPU: Track = {
  name: "cpu",
  leastTop: 1,
  title: "CPU",
  help: "Busy cores, with a colour for each process",
  colour: (_, index) => seriesColour(index),
  page: "stacks",
  source: "cpu",
};

export const TRACKS: readonly Track[] = [
  {
    name: "gc",
    leastTop: 10,
    title: "GC pauses",
    help: "The share of time paused: gen 0 in green, gen 1 in amber, gen 2 in red",
    colour: (row) => `gen-${/\d/.exec(asText(row.name))?.[0] ?? 2}`,
    page: "gc",
  },
  {
    name: "heap",
    title: "Heap size",
    help: "The managed heap, as collections show it",
    isLevel: true,
    colour: (_, index) => seriesColour(index + 3),
    page: "gc",
  },
  {
    name: "alloc",
    title: "Allocation",
    help: "Bytes allocated on the managed heap each second",
    colour: always("series-2"),
    page: "stacks",
    source: "alloc",
  },
  {
    name: "contention",
    leastTop: 1,
    title: "Contention",
    help: "How many threads were waiting for a lock, on average",
    colour: always("series-1"),
    page: "locks",
  },
  {
    name: "exceptions",
    title: "Exceptions",
    help: "Throws each second",
    colour: always("series-4"),
    page: "stacks",
    source: "exceptions",
  },
  {
    name: "requests",
    title: "Requests",
    help: "Requests that ended each second",
    colour: always("series-5"),
    page: "requests",
  },
  {
    name: "latency",
    title: "Latency",
    help: "The median and the slowest of the requests that ended",
    isLevel: true,
    colour: (row) => (row.name === "max" ? "series-4" : "series-5"),
    page: "requests",
  },
];

/** What all tracks share. */
export interface Axis {
  range: Range;
  buckets: number;
  /** The bucket under the pointer, or null. */
  pointed: number | null;
}

export function trackQuestion(name: string, { range, buckets }: Axis, top = 0): Question {
  const args = { track: name, buckets, from: range.from, to: range.to, top };
  return question(
    "timeline",
    Object.entries(args).map(([key, value]) => [key, String(value)]),
    ["process"],
  );
}

export function valuesOf(row: Row): number[] {
  return asList(row.values).map(asNumber);
}
