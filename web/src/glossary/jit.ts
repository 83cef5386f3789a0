import type { Glossary } from ".";

const TIER = "The level of optimization, under the runtime's name.";
const TRIGGER =
  "Foreground means that a caller waited for the code; the others ran in the background.";
const MODULE = "The module of the compiled method.";

export const JIT: Glossary = {
  count:
    "How many compilations began in the time range. A method that is compiled again counts again.",
  "count/Calls": "How many calls were not inlined for this reason.",
  total_ms: "The wall-clock time of all compilations, with any wait for a CPU.",
  ms: "The wall-clock time of compiling, with any wait for a CPU.",
  percent: "The share of the time of all compilations.",
  start_ms: "When the compilation began, in ms from the start of the trace.",
  il_bytes: "The size of the intermediate language that was compiled, in bytes.",
  native_bytes: "The size of the machine code that was made, in bytes.",
  tier: TIER,
  "name/Tier": TIER,
  trigger: TRIGGER,
  "name/Trigger": TRIGGER,
  module: MODULE,
  "name/Module": MODULE,
  name: "The method that was compiled.",
  method: "The method that was being compiled.",
  "name/Call of": "The method that the JIT thought of inlining.",
  reason: "Inlined, or the JIT's reason against it.",
  "name/Reason": "The JIT's reason against inlining.",
  inlined: "How many calls were inlined.",
  not_inlined: "How many calls the JIT decided not to inline.",
};
