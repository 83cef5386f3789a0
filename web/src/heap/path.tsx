// A chain of references from a root to an object.
import { useState } from "preact/hooks";
import type { Value } from "../api/protocol";
import { asList, asNumber, asText, type Row } from "../api/rows";
import { splitName, withoutNamespaces } from "../stacks/frame";
import { href } from "../state/location";
import { printable, spell } from "../text/format";
import { toHeap } from "./state";

/** A longer path shows only its root and its end, until it is opened. */
const MOST_STEPS = 7;
const FRAMEWORK = /^(System|Microsoft|mscorlib)\b/;

function Step({ step }: { step: Row }) {
  const name = asText(step.name);
  const id = asText(step.id);
  const isRoot = name.startsWith("[");
  const repeats = asNumber(step.repeats);
  return (
    <li class={isRoot ? "is-root" : FRAMEWORK.test(name) ? "" : "is-own"}>
      <a
        href={href(id ? toHeap("objects", { object: id }) : toHeap("holders", { type: name }))}
        data-help={printable(name)}
      >
        {isRoot ? printable(name) : withoutNamespaces(splitName(name)[0])}
      </a>
      {repeats > 1 && (
        <span class="muted" data-help="The path passes through this many of them">
          {` × ${spell(repeats, "count")}`}
        </span>
      )}
    </li>
  );
}

export function Path({ steps }: { steps: Value | undefined }) {
  const [isOpen, setIsOpen] = useState(false);
  const all = asList(steps).map((step, i) => (
    <Step key={i} step={typeof step === "string" ? { name: step } : (step as Row)} />
  ));
  const hidden = isOpen || all.length <= MOST_STEPS ? 0 : all.length - MOST_STEPS + 1;
  return (
    <ol class="heap-path" aria-label="Path from a root">
      {all[0]}
      {hidden > 0 && (
        <li>
          <button type="button" class="plain" onClick={() => setIsOpen(true)}>
            {hidden} more
          </button>
        </li>
      )}
      {all.slice(1 + hidden)}
    </ol>
  );
}
