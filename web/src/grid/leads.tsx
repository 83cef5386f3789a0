// The last column of a grid, which links each row to where it leads.
import type { Lead } from "../state/leads";
import { href } from "../state/location";
import { Icon } from "../widgets/icon";
import { PADDING_PIXELS, type PlacedColumn } from "./columns";
import { textPixels } from "./measure";

export const LEADS_COLUMN = "(leads)";
const LINK_PIXELS = 22; // the arrow and the gap after it

/** Empty if no row has a link. It never shrinks below `before`. */
export function leadsColumn(
  leadsOfRows: readonly (readonly Lead[])[],
  before: readonly PlacedColumn[],
): PlacedColumn[] {
  const pixelsOf = (leads: readonly Lead[]) =>
    leads.reduce((sum, { link }) => sum + (link ? textPixels(link) + LINK_PIXELS : 0), 0);
  const widest = Math.max(0, ...leadsOfRows.map(pixelsOf));
  const pixels = Math.max(Math.ceil(widest) + PADDING_PIXELS, before[0]?.pixels ?? 0);
  return widest > 0
    ? [{ name: LEADS_COLUMN, title: "Go to", type: "section", rank: 0, pixels, isMain: false }]
    : [...before];
}

/** The keyboard reaches these through Enter and the row's menu. */
export function LeadLinks({ leads }: { leads: readonly Lead[] }) {
  return (
    <span class="leads">
      {leads.map(
        ({ link, label, changes }) =>
          link && (
            <a key={link} href={href(changes)} tabIndex={-1} data-help={label}>
              {link}
              <Icon name="chevron" />
            </a>
          ),
      )}
    </span>
  );
}
