// From requests to where their time went.
import { asNumber, asText, type Row } from "../api/rows";
import { toTable } from "../report/report";
import { inMenu, type Lead, rangeAround, rangeLead, toStacks } from "../state/leads";
import { type Changes, freshPage, get } from "../state/location";
import { patternOfWhole } from "../text/exact";

function timeLead(label: string, options: Changes, scope: Changes = {}): Lead {
  const source = { source: "request-time", view: "tree", activity: get("requests.activity") };
  const changes = toStacks({ ...source, ...options }, { thread: null, ...scope });
  return { label, link: "Stacks", changes };
}

export function requestLeads(row: Row): Lead[] {
  const start = asNumber(row.start_ms);
  const end = start + asNumber(row.ms);
  const during = { process: asText(row.pid), thread: null, ...rangeAround(start, end) };
  // A time range would cut off some of the request's time.
  const whole = { from: null, to: null };
  const own = timeLead("Where this request's time went", { request: asText(row.number) }, whole);
  const cpu = { label: "Its process's CPU while it ran", changes: toStacks({}, during) };
  // A request's own stacks need thread time, which its own CPU time shows to be there.
  const hasTimes = typeof row.cpu_ms === "number";
  const stacks = hasTimes ? [own, cpu] : [{ ...cpu, link: "CPU" }, inMenu(own)];
  return [...stacks, rangeLead(start, end, "this request")];
}

export function routeLeads(row: Row): Lead[] {
  const route = asText(row.name);
  const changes = { ...toTable("requests", "list"), "requests.route": patternOfWhole(route) };
  return [
    timeLead("Where this route's time went", { only: patternOfWhole(`Activity ${route}`) }),
    { label: "The requests of this route", link: "Requests", changes },
  ];
}

export function intervalLeads(row: Row): Lead[] {
  const [from, to] = [asNumber(row.from_ms), asNumber(row.to_ms)];
  const range = { thread: null, ...rangeAround(from, to) };
  const changes = { ...toTable("requests", "list"), ...range };
  const ofRequests = [
    { label: "The requests in this interval", link: "Requests", changes },
    inMenu(timeLead("Where the time of all requests went in this interval", {}, range)),
  ];
  return [
    { label: "CPU stacks in this interval", link: "CPU", changes: toStacks({}, range) },
    ...(row.count || row.started || row.in_progress ? ofRequests : []),
    { label: "Collections in this interval", changes: { ...freshPage("gc"), ...range } },
    { label: "Locks in this interval", changes: { ...freshPage("locks"), ...range } },
    rangeLead(from, to, "this interval"),
  ];
}
