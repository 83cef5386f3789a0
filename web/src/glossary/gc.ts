import type { Glossary } from ".";

function sizeTerms(prefix: string, name: string): Glossary {
  return {
    [`${prefix}_bytes`]: `The size of ${name} after the collection, free space included.`,
    [`${prefix}_survival_percent`]: `The share of ${name} that survived, if it was collected.`,
    [`${prefix}_fragmentation_percent`]: `Free space as a share of ${name} afterwards.`,
  };
}

export const GC: Glossary = {
  count: "How many collections began their pause in the time range.",
  "count/Objects": "How many objects of this type had their finalizer run.",
  total_pause_ms: "The pauses of these collections, added up.",
  max_pause_ms: "The longest pause of one collection.",
  mean_pause_ms: "The mean pause of a collection, in ms.",
  p50_pause_ms: "The median pause, in ms.",
  p95_pause_ms: "95% of the pauses were no longer than this many ms.",
  p99_pause_ms: "99% of the pauses were no longer than this many ms.",
  other_pause_ms:
    "Suspensions by the collector that belong to no collection, such as a change of heap count.",
  unfinished_pause_ms: "A pause that was still on when the recording of its process ended.",
  cpu_ms: "The CPU time of the collecting threads in these collections.",
  cpu_percent: "The collector's share of the CPU time in the time range.",
  pause_percent:
    "For a process, the share of its time in the range that it was paused. For a collection, its pause as a share of the time since the one before.",
  "pause_percent/Time paused":
    "The share of the process's recorded time in the range that it was paused.",
  allocated_bytes:
    "What was allocated between each collection and the one before. MB is 1,000,000 bytes.",
  allocation_mb_per_s: "What was allocated, divided by the time between the collections.",
  peak_bytes: "The largest size of the heap at a collection, free space included.",
  heap_after_bytes: "The size of the heap after the collection, free space included.",
  promoted_bytes: "What survived, in the generations that were collected.",
  min_pause_ms: "Collections with a shorter pause are left out.",
  number: "The collection's number in its process.",
  start_ms: "When the pause or the wait began, in ms from the start of the trace.",
  generation: "The oldest generation that was collected. Gen 2 collects the whole heap.",
  kind: "Blocking, background, or foreground: a blocking collection during a background one.",
  reason:
    "What triggered the collection or the wait. AllocSmall and AllocLarge are allocations of small and large objects; Induced is a call such as GC.Collect.",
  pause_ms:
    "From the request to suspend the threads until their restart. A background collection has two or more such spans.",
  suspend_ms: "The part of the pause spent waiting for threads to stop.",
  duration_ms: "The collection's own work, concurrent work included.",
  induced: "How many of them the program asked for, as with GC.Collect.",
  ...sizeTerms("gen0", "generation 0"),
  ...sizeTerms("gen1", "generation 1"),
  ...sizeTerms("gen2", "generation 2"),
  ...sizeTerms("loh", "the large object heap"),
  ...sizeTerms("poh", "the pinned object heap"),
  pinned_objects: "The pinned objects that the collection met.",
  heaps: "How many heaps the collector used.",
  heaps_before: "How many it used in the collection before.",
  memory_load_percent: "The share of physical memory in use, as the runtime read it.",
  method: "Whether the collection compacted the heap or only swept it.",
  requested_generation: "The generation that was asked for.",
  budget_generation: "The oldest generation that had spent its budget of allocation.",
  conditions: "What else made the collector choose this generation.",
  condition: "What made the collector choose the generation. A collection may have several.",
  name: "The name of the process.",
  "name/Type": "The type whose finalizer ran.",
  type_id: "The runtime's id for the type.",
  wait_ms: "How long the thread waited for a background collection.",
};
