import { get } from "../state/location";
import type { ScopeKey } from "../state/scope";
import { printable } from "../text/format";
import { Icon } from "./icon";

/** Says so when a thread is chosen and the page's figures are of whole processes. */
export function ScopeRemark({ scope }: { scope: readonly ScopeKey[] }) {
  if (!get("thread") || scope.includes("thread")) return null;
  return (
    <p class="remark warning">
      <Icon name="info" />
      These figures are of whole processes, so the choice of thread {printable(get("thread"))} does
      not narrow them.
    </p>
  );
}
