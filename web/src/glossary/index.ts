// What each column and fact means, by view and by its name in JSON.
import type { Column } from "../api/protocol";
import { COUNTERS } from "./counters";
import { EVENTS } from "./events";
import { GC } from "./gc";
import { DIFF, HEAP } from "./heap";
import { INFO } from "./info";
import { JIT } from "./jit";
import { LOCKS } from "./locks";
import { REQUESTS } from "./requests";
import { STACKS } from "./stacks";

/** Where a view gives a name several meanings, "name/Title" tells one from the others. */
export type Glossary = Readonly<Record<string, string>>;

const COMMON: Glossary = {
  pid: "The id of the process.",
  tid: "The id of the thread.",
  from_ms: "Where it starts, in ms from the start of the trace.",
  to_ms: "Where it ends, in ms from the start of the trace.",
  command_line: "How the process was started.",
  "(leads)": "Where the row leads. Enter follows the first link, and the row's menu (M) has more.",
};

const BY_VIEW: Readonly<Record<string, Glossary>> = {
  counters: COUNTERS,
  diff: DIFF,
  events: EVENTS,
  gc: GC,
  heap: HEAP,
  info: INFO,
  jit: JIT,
  locks: LOCKS,
  requests: REQUESTS,
  stacks: STACKS,
};

export function explain(view: string, { name, title }: Column): string | undefined {
  const terms = { ...COMMON, ...BY_VIEW[view] };
  const key = [`${name}/${title}`, name].find((each) => Object.hasOwn(terms, each));
  return key && terms[key];
}
