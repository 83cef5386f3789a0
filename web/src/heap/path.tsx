// A chain of references from a root to an object.
import type { Value } from "../api/protocol";
import { asList, asNumber, asText, type Row } from "../api/rows";
import { splitName } from "../stacks/frame";
import { href } from "../state/location";
import { printable, spell } from "../text/format";
import { toHeap } from "./state";

function Step({ step }: { step: Row }) {
  const name = asText(step.name);
  const id = asText(step.id);
  const [type] = splitName(name);
  const repeats = asNumber(step.repeats);
  return (
    <li class={name.startsWith("[") ? "is-root" : ""}>
      <a
        href={href(id ? toHeap("object", { object: id }) : toHeap("holders", { type: name }))}
        data-help={printable(name)}
      >
        {type}
      </a>
      {repeats > 1 && <span class="muted"> × {spell(repeats, "count")}</span>}
    </li>
  );
}

export function Path({ steps }: { steps: Value | undefined }) {
  return (
    <ol class="heap-path" aria-label="Path from a root">
      {asList(steps).map((step, i) => (
        <Step key={i} step={typeof step === "string" ? { name: step } : (step as Row)} />
      ))}
    </ol>
  );
}
