// The events page's state, and the questions that it makes.
import type { Argument, Question, Value } from "../api/protocol";
import { sortArguments } from "../grid/header";
import { argumentsOf, type Changes, get, getAll } from "../state/location";
import { question } from "../state/scope";

export const KINDS_KEY = "events.event";
/** The tests that a menu added. The box has its own. */
export const TESTS_KEY = "events.only";

/** Every event has these, so a field of the same name needs a prefix. */
const PROPERTIES = new Set(
  "time_ms second pid tid process thread provider name event_id event_version activity_id related_activity_id".split(
    " ",
  ),
);

export function filters(): Record<"event" | "where" | "text", string[]> {
  return {
    event: getAll(KINDS_KEY),
    where: [...getAll("events.where"), ...getAll(TESTS_KEY)],
    text: getAll("events.text"),
  };
}

export function filterArguments(): Argument[] {
  return Object.entries(filters()).flatMap(([name, values]) =>
    values.map((value) => [name, value] as const),
  );
}

export function listQuestion(): Question {
  const columns = argumentsOf("events", ["columns"]);
  return question("events", [...filterArguments(), ...columns, ...sortArguments("events")]);
}

export function keyOfField(name: string): string {
  return PROPERTIES.has(name) ? `fields.${name}` : name;
}

export function equalityTest(key: string, text: string): string {
  return /^[\w.-]+$/.test(text) ? `${key}=${text}` : `${key}="${text}"`;
}

/** Null if --where cannot ask for that. */
export function onlyChanges(key: string, value: Value | undefined): Changes | null {
  if (typeof value === "object" || value === undefined || /[=!<>~]/.test(key)) return null;
  const test = equalityTest(key, String(value));
  return { [TESTS_KEY]: [...new Set([...getAll(TESTS_KEY), test])] };
}

export function chosenColumns(): string[] {
  return get("events.columns")
    .split(",")
    .map((name) => name.trim())
    .filter(Boolean);
}

export function columnChanges(key: string): Changes {
  const chosen = chosenColumns();
  const next = chosen.includes(key) ? chosen.filter((each) => each !== key) : [...chosen, key];
  return { "events.columns": next.join(",") };
}
