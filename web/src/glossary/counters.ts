import type { Glossary } from ".";

export const COUNTERS: Glossary = {
  series_count: "How many counters have a reading in the selection. Each set of tags counts apart.",
  points: "How many readings they have together.",
  group: "The EventSource or meter, and its process.",
  label: "The counter's name, with its tags. A ticked one keeps its chart.",
  kind: "A gauge is a reading and a rate is for each second; a mean or a histogram sums up many values.",
  unit: "The unit of the row's figures, as the program declared it.",
  mean: "For a gauge, the mean of its readings; for a rate, over the whole time; otherwise of all values.",
  min: "The lowest reading or value.",
  max: "The highest reading or value.",
  last: "The last reading in the time range.",
  worst_p99:
    "The highest 99th percentile of any one interval. Those of intervals cannot be merged.",
  count: "How many values were measured.",
  sum: "All that was added up, until the last reading.",
  trend: "The readings over the time range, on the row's own scale.",
};
