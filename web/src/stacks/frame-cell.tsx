import { asText } from "../api/rows";
import type { CellPlace } from "../grid/grid";
import { printable } from "../text/format";
import { splitName } from "./frame";

/** A method reads as in the stack viewer, with its module last. */
export function frameCell({ row, index, column, source }: CellPlace) {
  const name = column.type === "frame" && asText(row[column.name]);
  if (!name) return undefined;
  const [method, module] = splitName(source.shortName(index, name));
  return (
    <span data-help={printable(name)}>
      {method}
      <span class="frame-module">{module}</span>
    </span>
  );
}
