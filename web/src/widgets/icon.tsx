// Line drawings on a grid of 16.
const RING = "M8 14.5a6.5 6.5 0 1 0 0-13 6.5 6.5 0 0 0 0 13z";
const LENS = "M7 12a5 5 0 1 0 0-10 5 5 0 0 0 0 10zM10.7 10.7l3.3 3.3M5 7h4";

const PATHS = {
  check: `${RING}M5.2 8.2l2 2 3.6-4`,
  chevron: "M6 4l4 4-4 4",
  close: "M4 4l8 8M12 4l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  down: "M4 6l4 4 4-4",
  up: "M4 10l4-4 4 4",
  filter: "M2.5 3.5h11l-4.2 5v4l-2.6 1v-5z",
  help: `${RING}M6.2 6.3a1.85 1.85 0 1 1 2.7 1.6c-.6.4-.9.7-.9 1.4M8 11.3v.2`,
  info: `${RING}M8 7.5v4M8 4.8v.2`,
  moon: "M13.5 9.5a6 6 0 0 1-7-7 6 6 0 1 0 7 7z",
  more: "M3 8h.6M7.7 8h.6M12.4 8h.6",
  note: "M3 2.5h10V10l-3.5 3.5H3zM9.5 13.5V10H13M5.5 5.5h5M5.5 8H8",
  save: "M4 2.5h8v11l-4-3-4 3z",
  stacks: "M2 3.5h12M2 8h8M2 12.5h4",
  sun: "M8 11a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM8 1v1.5M8 13.5V15M1 8h1.5M13.5 8H15M3 3l1 1M12 12l1 1M3 13l1-1M12 4l1-1",
  warning: "M8 2l6.5 11.5h-13zM8 6.5v3.2M8 11.5v.2",
  "zoom-in": `${LENS}M7 5v4`,
  "zoom-out": LENS,
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  onClick: (event: MouseEvent) => void;
}

export function IconButton({ icon, label, ...rest }: IconButtonProps) {
  return (
    <button type="button" class="plain" aria-label={label} data-help={label} {...rest}>
      <Icon name={icon} />
    </button>
  );
}
