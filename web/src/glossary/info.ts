import type { Glossary } from ".";

export const INFO: Glossary = {
  heap_snapshots: "How many times the trace holds a whole heap. The Heap page shows them.",
  format: "The file's format.",
  version: "The version of that format.",
  start_time: "When the recording began, in UTC.",
  duration_ms: "The length of the whole trace.",
  stop_reason: "Why the recording ended.",
  events: "All events in the file, samples included.",
  processes: "How many the trace holds. One that starts another program counts again.",
  threads: "How many threads were seen, at any time.",
  kernel_sources: "The stack sources that --kernel-events has added to this trace.",
  cpus: "The CPUs of the machine that was recorded.",
  pointer_size: "The size of an address in the trace.",
  name: "The name that the trace gives it.",
  process: "The name of the thread's process.",
  cpu_ms: "Its CPU time in the time range.",
  start_ms: "When the process was first seen, in ms from the start of the trace.",
  end_ms: "When its recording ended, in ms from the start of the trace.",
  kind: "Whether the module is a .NET assembly, a native file or part of the kernel.",
  path: "Where the module was loaded from.",
};
