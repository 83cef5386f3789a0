// How a frame's name and kind are shown.
import { printable } from "../text/format";
import "./frame.css";

/** Each has a colour in theme.css. Any other kind of frame counts as the last. */
export const KINDS = [
  { name: "managed", title: "Managed" },
  { name: "native", title: "Native" },
  { name: "kernel", title: "Kernel" },
  { name: "gc", title: "GC" },
  { name: "other", title: "Other" },
] as const;

export function kindOf(name: unknown): (typeof KINDS)[number] {
  return KINDS.find((kind) => kind.name === name) ?? KINDS[4];
}

/**
 * The module goes last, so that methods line up, and with it any tag that tells two shortened names
 * apart. A name without a method stays whole.
 */
export function splitName(name: string): [method: string, module: string] {
  const [, module = "", method = name, tag = ""] =
    /^([^\s!(<]+)!(?![!\d]|\?$)(.+?)( #[\da-f]{5})?$/s.exec(name) ?? [];
  return [printable(method), printable(module + tag)];
}

/** "Shop.Cart<System.String>" as "Cart<String>". */
export function withoutNamespaces(type: string): string {
  return type.replace(/(?:\w+\.)+(?=\w)/g, "");
}

export function Swatch({ kind }: { kind: unknown }) {
  const { name, title } = kindOf(kind);
  return <span class={`swatch kind-${name}`} role="img" aria-label={title} />;
}

export function FrameName({ name, short, kind }: { name: string; short: string; kind: unknown }) {
  const [method, module] = splitName(short);
  return (
    <span class="frame-name" data-help={printable(name)}>
      <Swatch kind={kind} />
      <span class="frame-method">{method}</span>
      {module && <span class="frame-module">{module}</span>}
    </span>
  );
}
