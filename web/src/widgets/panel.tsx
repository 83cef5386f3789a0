import type { ComponentChildren } from "preact";
import type { Lead } from "../state/leads";
import { href } from "../state/location";
import { Icon } from "./icon";
import "./panel.css";

export function LeadLink({ lead, isButton }: { lead: Lead; isButton?: boolean }) {
  return (
    <a class={isButton ? "lead-link button" : "lead-link"} href={href(lead.changes)}>
      {lead.label}
      <Icon name="chevron" />
    </a>
  );
}

interface PanelProps {
  title: string;
  help?: string;
  class?: string;
  /** Stands opposite the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** A titled box on a page that has several. */
export function Panel({ title, help, class: kind = "", aside, children }: PanelProps) {
  return (
    <section class={`panel ${kind}`} aria-label={title}>
      <header>
        <h2 data-help={help}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}
