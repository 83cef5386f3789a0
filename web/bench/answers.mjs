// What the server takes to compute each change, with no browser to share the cores.
import { withServer } from "./stage.mjs";

/** As the page asks for them. */
const PAGE_ROWS = 100;
const OUTLINES = ["tree", "callers", "callees"];

async function ask(server, view, options) {
  // The source is the one that TraceEvent has too.
  const all = {
    source: "samples",
    view,
    ...options,
    ...(OUTLINES.includes(view) && { open: "hot" }),
  };
  const request = {
    file: 0,
    view: "stacks",
    args: Object.entries(all),
    offset: 0,
    limit: PAGE_ROWS,
  };
  const response = await fetch(`${server.url}api/query`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Origin: new URL(server.url).origin },
    body: JSON.stringify({ ...request, slot: "bench" }),
  });
  if (!response.ok) throw new Error(await response.text());
  const answer = await response.json();
  if (answer.error) throw new Error(answer.error);
  return answer;
}

function figuresOf({ elapsed_ms, facts, table }, view, options) {
  const rows = table.rows.map((row) =>
    Object.fromEntries(table.columns.map(({ name }, i) => [name, row[i]])),
  );
  const first = rows.find((row) => row.role === "focus") ?? rows[0];
  return {
    ms: elapsed_ms,
    total: facts.find((fact) => fact.name === "total").value,
    top_exclusive: view === "by-name" ? first.exclusive : null,
    focus_inclusive: options.focus ? first.inclusive : null,
  };
}

export function answers(plan) {
  return withServer(plan, async (server) => {
    await ask(server, "by-name", {}); // reads the trace
    const figures = [];
    for (const options of plan.options)
      figures.push(figuresOf(await ask(server, plan.view, options), plan.view, options));
    return figures;
  });
}
