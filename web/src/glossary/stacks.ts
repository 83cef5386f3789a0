import type { Glossary } from ".";

export const STACKS: Glossary = {
  name: "A method, a group of them, a thread or a process. Its colour tells managed, native, kernel and GC code apart.",
  role: "Whether the row calls the focus, is the focus, or is called by it.",
  exclusive: "Exclusive: the cost of the samples that end in this frame, without its callees.",
  exclusive_percent:
    "Exclusive cost, as a share of the total that the selection and patterns leave.",
  exclusive_count: "How many samples end in this frame.",
  inclusive: "Inclusive: the cost of this frame and of all that it calls.",
  inclusive_percent:
    "Inclusive cost, as a share of the total that the selection and patterns leave.",
  inclusive_count: "How many samples pass through this frame.",
  inclusive_average: "Inclusive cost divided by inclusive count.",
  fold: "The part of the exclusive cost that came from folded callees.",
  fold_count: "How many of the exclusive samples came from folded callees.",
  first_ms: "When the row's first sample starts, in ms from the start of the trace.",
  last_ms: "When the row's last sample ends, in ms from the start of the trace.",
  when: "The row's inclusive cost over the time range. Drag across it to select a time.",
  counter: "The counter whose events the samples stand for.",
  counters: "The counters of which the trace has samples.",
  total: "The cost of all samples that the selection and patterns leave.",
  count: "How many of them there are.",
  broken_percent: "The share of the total whose stack could not be followed to its thread's start.",
  unnamed_percent: "The share of the total that ends in code without a symbol.",
  gc_percent: "The share of this CPU time that went to garbage collection.",
  jit_percent: "The share of this CPU time that went to compiling methods.",
  lock_spin_percent: "The share of this CPU time that went to spinning on contended locks.",
  found_percent: "The share of the total whose stack holds a frame that Find matches.",
};
