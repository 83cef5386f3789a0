// The first screen: what the trace holds, how far to trust it, and where to go next.
import type { Answer, Fact } from "../api/protocol";
import { useAnswer } from "../api/use-answer";
import { question } from "../state/scope";
import { useMainAnswer } from "../state/status";
import { spellWithUnit } from "../text/format";
import { Facts, Remarks, shownFacts } from "../widgets/answer";
import { Icon } from "../widgets/icon";
import { Cards } from "./cards";
import { Census, useCensus } from "./census";
import { Hot, useCpu } from "./hot";
import "./page.css";

/** The count of `info` includes that of `cpu`. */
const LOSS_WARNING = /lost while recording/;

function isWorthRoom(fact: Fact): boolean {
  return fact.is_recorded && !["version", "pointer_size", "kernel_sources"].includes(fact.name);
}

/** `info` warns of all that the file lacks, and `cpu` of its stacks. */
function DataQuality({ info, cpu }: { info: Answer; cpu: Answer | undefined }) {
  const own = (cpu ?? info).quality;
  const stackWarnings = own.warnings.filter((text) => !LOSS_WARNING.test(text));
  const quality = {
    ...own,
    not_recorded: null,
    warnings: [...new Set([...info.quality.warnings, ...stackWarnings])],
    notes: [...new Set([...info.quality.notes, ...own.notes])],
  };
  const { broken_percent: broken, unnamed_percent: unnamed } = quality;
  const stacks = [
    quality.estimated && "CPU time is an estimate.",
    broken !== null &&
      `Of the CPU time, ${spellWithUnit(broken, "percent")} has broken stacks and ` +
        `${spellWithUnit(unnamed, "percent")} is in unnamed code.`,
  ].filter(Boolean);
  return (
    <section aria-label="Data quality">
      {info.quality.warnings.length === 0 && (
        <p class="remark is-well">
          <Icon name="check" />
          The file is whole, and no event was lost or damaged.
        </p>
      )}
      {stacks.length > 0 && (
        <p class="remark">
          <Icon name="info" />
          {stacks.join(" ")}
        </p>
      )}
      <Remarks quality={quality} />
    </section>
  );
}

export function OverviewPage() {
  const info = useAnswer(question("info", [], []), { limit: 1 }).reply?.answer;
  const cpu = useCpu();
  const census = useCensus();
  useMainAnswer(census.reply?.answer);
  return (
    <div class="board overview">
      {info && (
        <div class="panel trace-facts">
          <Facts view="info" facts={shownFacts(info).filter(isWorthRoom)} />
          <DataQuality info={info} cpu={cpu.reply?.answer} />
        </div>
      )}
      <div class="overview-columns">
        <div class="overview-tables">
          <Hot asking={cpu} />
          <Census asking={census} />
        </div>
        <Cards info={info} />
      </div>
    </div>
  );
}
