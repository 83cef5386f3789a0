// A table that fills the heap page.
import type { Question } from "../api/protocol";
import type { Row } from "../api/rows";
import { useAnswer } from "../api/use-answer";
import type { GridProps } from "../grid/grid";
import { pageSorting, sortArguments } from "../grid/header";
import { ReplyGrid } from "../grid/tables";
import { frameCell } from "../stacks/frame-cell";
import type { Lead } from "../state/leads";
import { useMainAnswer } from "../state/status";
import { Answered, Facts, Remarks, shownFacts } from "../widgets/answer";

interface ListProps {
  label: string;
  question: Question;
  /** The column that the view sorts by. */
  order: string;
  leads: (row: Row) => Lead[];
  cell?: GridProps["cell"];
}

export function HeapList({ label, question, order, leads, cell = frameCell }: ListProps) {
  const asking = useAnswer({ ...question, args: [...question.args, ...sortArguments("heap")] });
  useMainAnswer(asking.reply?.answer);
  return (
    <Answered asking={asking}>
      {(reply) => (
        <>
          <div class="report-facts">
            <Facts view={question.view} facts={shownFacts(reply.answer)} />
          </div>
          <Remarks quality={reply.answer.quality} />
          {reply.answer.table.row_count > 0 ? (
            <ReplyGrid
              {...{ reply, label, leads, cell }}
              sorting={pageSorting("heap", order)}
              takesFocus
            />
          ) : (
            <p class="nothing">There are none.</p>
          )}
        </>
      )}
    </Answered>
  );
}
