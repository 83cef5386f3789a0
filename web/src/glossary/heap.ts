import type { Glossary } from ".";

export const HEAP: Glossary = {
  objects: "How many objects the snapshot holds.",
  "bytes/Heap": "The size of all its objects, without the free space between them.",
  unreachable_bytes:
    "Objects to which the snapshot shows no path from a root. Nothing retains them.",
  process_name: "The process that the snapshot is of.",
  taken_at:
    "When the snapshot was taken: in UTC if it ends in Z, or else in that machine's local time.",
  type: "The name or pattern that chose the types.",
  selected_bytes: "The size of the objects that the filters leave.",
  selected_objects: "How many objects the filters leave.",
  name: "A type, or a root in brackets.",
  count: "How many objects there are.",
  bytes: "Their own size, without what they refer to.",
  percent: "That size as a share of the whole.",
  gen0_bytes: "The bytes in generation 0, which have survived no collection.",
  gen1_bytes: "The bytes in generation 1.",
  gen2_bytes: "The bytes in generation 2, where what lives long ends up.",
  large_bytes: "The bytes on the large object heap.",
  pinned_bytes: "The bytes on the pinned object heap.",
  generation: "The generation, if the snapshot says.",
  retained_bytes:
    "What only it keeps alive, itself included. For a type, that of all its objects, with no byte counted twice. Rows overlap.",
  retained_percent: "Retained bytes, as a share of the heap.",
  retained_together_bytes:
    "What freeing all these objects at once would release. It includes what they share.",
  id: "The object's number in this snapshot.",
  address: "Where the object was in memory.",
  own_bytes: "The object's own size.",
  dominator: "The id of the nearest object or root that is on every path to it.",
  dominator_name: "The type of that object, or the name of that root.",
  holds: "Whether the reference keeps the object alive. A weak handle does not.",
  roots: "How many roots reach the object.",
  primary: "Whether it is on the path that memory is charged along, as in PerfView.",
  references: "How many references there are between the two types.",
  min_depth:
    "The least depth of such a reference in the tree of paths, which prefers static fields to short ways.",
  // Of a heap as stacks.
  total: "The size of the objects that the patterns leave.",
  role: "Whether the row holds the focus, is the focus, or is held by it.",
  exclusive: "Exclusive: the objects' own size.",
  exclusive_percent: "Their own size, as a share of the total.",
  exclusive_count: "How many objects there are.",
  inclusive: "Inclusive: their size with that of all below them in this tree.",
  inclusive_percent: "Inclusive size, as a share of the total.",
  inclusive_count: "How many objects that is.",
  inclusive_average: "Inclusive size divided by inclusive count.",
  fold: "The part of the exclusive size that came from folded objects.",
  fold_count: "How many objects were folded into it.",
};

export const DIFF: Glossary = {
  name: "A type, or a root in brackets. What did not change is left out.",
  total: "How much the heap grew, or the chosen types in it.",
  count: "How many more objects there are.",
  exclusive: "How much the objects' own size grew, in bytes.",
  exclusive_count: "How many more objects there are.",
  inclusive: "How much more it keeps alive, in bytes. Rows overlap.",
  base_bytes: "The bytes in the first snapshot.",
  test_bytes: "The bytes in the last snapshot.",
  rises: "In how many of the steps from one snapshot to the next it grew. A leak grows in all.",
  trend: "The bytes in each snapshot.",
  root: "The root at the start of the path. Point at it for the whole path.",
  holder: "The type that refers to these objects on that path.",
};
