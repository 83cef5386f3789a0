// The events viewer.
import { useAnswer } from "../api/use-answer";
import { getAll, toggled } from "../state/location";
import { useMainAnswer } from "../state/status";
import { printable } from "../text/format";
import { Answered } from "../widgets/answer";
import { Chip, TextBox } from "../widgets/controls";
import { Histogram } from "./histogram";
import { Kinds } from "./kinds";
import { Listing } from "./listing";
import { listQuestion, TESTS_KEY } from "./options";
import "./page.css";

function Filters() {
  return (
    <div class="toolbar event-filters">
      <TextBox
        stateKey="events.where"
        label="Where"
        placeholder="Depth>=2"
        help="A field, one of = != < <= > >= or ~ and !~ for a pattern, and a value"
      />
      <TextBox
        stateKey="events.text"
        label="Text"
        placeholder="Timeout"
        help="A pattern, searched for in each event's name and fields"
      />
      <TextBox
        stateKey="events.columns"
        label="Columns"
        placeholder="Size,TypeName"
        help="The fields that get a column each, with commas between them; * is all"
      />
      {getAll(TESTS_KEY).map((test) => (
        <Chip key={test} label="Only" changes={toggled(TESTS_KEY, test)}>
          {printable(test)}
        </Chip>
      ))}
    </div>
  );
}

export function EventsPage() {
  const asking = useAnswer(listQuestion());
  useMainAnswer(asking.reply?.answer);
  return (
    <div class="events">
      <Kinds />
      <div class="event-main">
        <Filters />
        {!asking.error && <Histogram />}
        <Answered asking={asking}>{(reply) => <Listing reply={reply} />}</Answered>
      </div>
    </div>
  );
}
