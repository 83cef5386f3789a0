import type { Glossary } from ".";

export const LOCKS: Glossary = {
  contentions: "How many waits for a lock began in the time range.",
  count: "How many of the waits began in the time range or interval.",
  wait_ms:
    "The time spent waiting for locks, added up over threads and cut to the time range or interval.",
  max_ms: "The longest single wait, cut to the time range.",
  percent: "The share of all the waiting.",
  deadlock_count:
    "Cycles of threads that, at the end, had each waited at least 250 ms for a lock that the next one holds.",
  lock: "The runtime's id for the lock. It may be reused once the lock has been collected.",
  "name/Longest wait in": "The method that had the longest wait for this lock.",
  "name/Method": "The method that waited.",
  name: "The name of the thread.",
};
