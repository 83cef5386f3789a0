import type { Glossary } from ".";

export const EVENTS: Glossary = {
  events: "How many events pass the selection.",
  kinds: "How many kinds of event there are among them.",
  count: "How many events of this kind the time range, process and thread hold.",
  time_ms: "When the event was written, in ms from the start of the trace.",
  provider: "The source of the event.",
  id: "The event's number within its provider.",
  name: "The kind of event.",
  activity_id: "The id of the activity, such as a request, in which the event was written.",
  fields: "The event's own fields, each with its value.",
};
