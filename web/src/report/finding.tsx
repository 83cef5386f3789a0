// A sentence on what stands out, with the way on from it.
import type { ComponentChildren } from "preact";
import { type Lead, toStacks } from "../state/leads";
import { Prose } from "../widgets/answer";
import { LeadLink } from "../widgets/panel";

/** A note whose last sentence holds a command for stacks. */
const ADVICE = /^(.*\.) [^.`]*`perfglass stacks FILE((?: --[a-z]+ [\w-]+)+)`[^.]*\.$/;

export function Finding({ lead, children }: { lead: Lead; children: ComponentChildren }) {
  return (
    <p class="finding">
      <span>{children}</span>
      <LeadLink lead={lead} isButton />
    </p>
  );
}

export function isAdvice(note: string): boolean {
  return ADVICE.test(note);
}

/** The note, with a link in place of its command. */
export function Advice({ note }: { note: string }) {
  const [, text = "", command = ""] = ADVICE.exec(note) ?? [];
  const pairs = command.split(" --").slice(1);
  const options = Object.fromEntries(pairs.map((pair) => pair.split(" ")));
  const label = options.source === "alloc" ? "See who allocates them" : "See the stacks";
  return (
    <Finding lead={{ label, changes: toStacks(options, { thread: null }) }}>
      <Prose text={text} />
    </Finding>
  );
}
