// What each column and fact means, by view and by its name in JSON.
import { STACKS } from "./stacks";

export type Glossary = Readonly<Record<string, string>>;

const COMMON: Glossary = {
  pid: "The id of the process.",
  tid: "The id of the thread.",
  from_ms: "Where it starts, in ms from the start of the trace.",
  to_ms: "Where it ends, in ms from the start of the trace.",
  command_line: "How the process was started.",
};

const BY_VIEW: Readonly<Record<string, Glossary>> = { stacks: STACKS };

export function explain(view: string, name: string): string | undefined {
  return [BY_VIEW[view], COMMON].find((terms) => terms && Object.hasOwn(terms, name))?.[name];
}
