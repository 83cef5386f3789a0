// Values as people read them. A table's cells have the digits that the command line prints.
import type { Column, ColumnType, Value } from "../api/protocol";

export const NOT_RECORDED = "not recorded";
const UNDEFINED = "–";

const formats = new Map<string, Intl.NumberFormat>();

function fixed(number: number, decimals: number, useGrouping = true): string {
  const key = `${decimals} ${useGrouping}`;
  const format =
    formats.get(key) ??
    new Intl.NumberFormat("en-US", {
      minimumFractionDigits: decimals,
      maximumFractionDigits: decimals,
      roundingMode: "halfEven",
      useGrouping,
    });
  formats.set(key, format);
  return format.format(number);
}

// A cost that is there never reads as 0, so a small one gets more decimals.
function decimalsOf(number: number, type: ColumnType): number {
  const size = Math.abs(number);
  if (type === "measure" && !Number.isInteger(number))
    return Math.min(Math.max(3 - Math.floor(Math.log10(size)), 0), 17);
  const isScaled = type === "ms" || type === "megabytes";
  if (type === "time" || (isScaled && size > 0 && size < 0.05)) return 3;
  if (isScaled || type === "percent") return 1;
  return type !== "bytes" && size < 1000 && Math.abs(number - Math.round(number)) > 1e-6 ? 2 : 0;
}

/** Spells out the characters that would be invisible, or would reorder their neighbours. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

function member(value: Value, type: ColumnType): string {
  if (typeof value === "object" && value) return `[${group(value, type)}]`;
  const text = spell(value, type);
  return type === "field" && /^$|[ ,=[\]]/.test(text) ? `"${text}"` : text;
}

function group(value: Exclude<Value, string | number | boolean | null>, type: ColumnType): string {
  const entries = Object.entries(value) as [string, Value][];
  const label = (name: string) => (Array.isArray(value) ? "" : `${printable(name)}=`);
  return entries.map(([name, item]) => label(name) + member(item, type)).join(", ");
}

export function spell(value: Value | undefined, type: ColumnType): string {
  if (value === null || value === undefined || Number.isNaN(value)) return UNDEFINED;
  if (typeof value === "string") return printable(value);
  if (typeof value === "object")
    return group(value, type) || (type === "field" || Array.isArray(value) ? "" : NOT_RECORDED);
  if (typeof value === "boolean" || type === "id" || type === "field") return String(value);
  const number = type === "megabytes" ? value / 1e6 : value;
  return fixed(number, decimalsOf(number, type), type !== "time");
}

const UNITS: Partial<Record<ColumnType, string>> = {
  ms: " ms",
  time: " ms",
  bytes: " bytes",
  megabytes: " MB",
  percent: "%",
};

export function spellWithUnit(value: Value | undefined, type: ColumnType): string {
  return spell(value, type) + (Number.isFinite(value) ? (UNITS[type] ?? "") : "");
}

/** About three digits, for an axis or a label: "1.25 GB/s". */
export function brief(number: number, unit: string): string {
  if (Number.isNaN(number)) return UNDEFINED;
  const digits = (n: number) =>
    n.toLocaleString(
      "en-US",
      Math.abs(n) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
    );
  const perTime = /^(?:bytes|B|By)(\/s)?$/.exec(unit);
  if (perTime) {
    const power = Math.min(Math.max(Math.floor(Math.log10(Math.abs(number)) / 3), 0), 4);
    return `${digits(number / 1000 ** power)} ${["", "k", "M", "G", "T"][power]}B${perTime[1] ?? ""}`;
  }
  if (unit === "ms" && Math.abs(number) >= 1000) return `${digits(number / 1000)} s`;
  const suffix = { percent: "%", "%": "%", "/s": "/s", count: "", "": "" }[unit];
  return (
    digits(number) +
    (typeof suffix === "string"
      ? suffix
      : ` ${printable(digits(number) === "1" ? unit.replace(/^(core|thread)s$/, "$1") : unit)}`)
  );
}

/** A moment on an axis whose ticks are `stepMs` apart. */
export function spellTick(ms: number, stepMs: number): string {
  const [scale, unit] = stepMs >= 100 ? [1000, "s"] : [1, "ms"];
  return `${(ms / scale).toLocaleString("en-US", { maximumFractionDigits: 6 })} ${unit}`;
}

export function isNumeric(column: Column): boolean {
  return !["text", "frame", "section", "chart", "field"].includes(column.type);
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** "heap-counts" as "Heap counts". */
export function titleOfName(name: string): string {
  return sentence(name.replace(/[-_]/g, " "));
}
