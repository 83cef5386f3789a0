// All that one event holds.
import type { Value } from "../api/protocol";
import { asText, type Row } from "../api/rows";
import { go } from "../state/location";
import { printable, spell } from "../text/format";
import { IconButton } from "../widgets/icon";
import { fieldsOf } from "./fields";
import { keyOfField, onlyChanges } from "./options";

const PROPERTIES = ["time_ms", "pid", "tid", "activity_id"];

function Field({ name, value }: { name: string; value: Value }) {
  const only = onlyChanges(name, value);
  const label = `Only events with this ${printable(name)}`;
  return (
    <div>
      <dt>{printable(name)}</dt>
      <dd>
        <span>{spell(value, "field")}</span>
        {only && <IconButton icon="filter" label={label} onClick={() => go(only)} />}
      </dd>
    </div>
  );
}

export function Details({ row }: { row: Row | undefined }) {
  return (
    <section class="event-details" aria-label="The chosen event">
      {row && (
        <>
          <h2>{printable(asText(row.name))}</h2>
          <p class="muted">{printable(asText(row.provider))}</p>
          <dl>
            {fieldsOf(row).map(([name, value]) => (
              <Field key={name} name={keyOfField(name)} value={value} />
            ))}
          </dl>
          <dl>
            {PROPERTIES.filter((name) => row[name] !== null).map((name) => (
              <Field key={name} name={name} value={row[name] ?? null} />
            ))}
          </dl>
        </>
      )}
    </section>
  );
}
