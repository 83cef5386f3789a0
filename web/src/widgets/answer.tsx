// The parts that every answer has: its wait, its failure, its facts and its remarks.
import type { ComponentChildren } from "preact";
import type { Answer, Fact, Quality } from "../api/protocol";
import type { Asking, Reply } from "../api/use-answer";
import { explain } from "../glossary";
import { NOT_RECORDED, printable, sentence, spellWithUnit } from "../text/format";
import { Icon } from "./icon";
import "./answer.css";

/** The scope bar and the pages' own controls already show these. */
const ECHOED_FACTS = new Set(
  "process thread from_ms to_ms lock request activity event where text route drill".split(" "),
);

/** The page has a box for each of these options. */
function withControls(text: string): string {
  const option =
    /(?<=^| )--(process|thread|from|to|include|exclude|fold|group|activity|where|text)(?= )/g;
  return text.replace(option, (_, name) => `“${sentence(name)}”`);
}

/** A sentence from the server, with what it puts in backticks as code. */
export function Prose({ text }: { text: string }) {
  const pieces = printable(text).split("`");
  return (
    <>
      {pieces.map((piece, i) => (i % 2 ? <code key={piece}>{piece}</code> : withControls(piece)))}
    </>
  );
}

export function Blank({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="blank">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ text }: { text: string }) {
  return (
    <p class="remark problem" role="alert">
      <Icon name="warning" />
      <span>
        <Prose text={sentence(text)} />
      </span>
    </p>
  );
}

interface AnsweredProps {
  asking: Asking;
  children: (reply: Reply) => ComponentChildren;
}

/** Shows the answer once there is one. An earlier one is faded for as long as it stands in. */
export function Answered({ asking, children }: AnsweredProps) {
  const { reply, error, isBusy, progress } = asking;
  const absence = reply?.answer.quality.not_recorded;
  return (
    <div class="answered" aria-busy={isBusy}>
      {progress !== null && (
        <label class="progress">
          Reading the trace
          <progress value={progress} />
        </label>
      )}
      {error && <Problem text={error} />}
      {reply && absence && isAbsent(reply.answer) ? (
        <Blank title="Not recorded">
          <Prose text={absence} />
        </Blank>
      ) : (
        reply && children(reply)
      )}
    </div>
  );
}

/** Whether an answer lacks what it is about, and has nothing else to show. */
export function isAbsent(answer: Answer): boolean {
  const lacksSubject = answer.table.row_count === 0 || answer.facts[0]?.is_recorded === false;
  return Boolean(answer.quality.not_recorded) && lacksSubject && !hasFigures(answer);
}

function hasFigures(answer: Answer): boolean {
  const isFilled = (fact: Fact) =>
    !fact.title && Array.isArray(fact.value) && fact.value.length > 0;
  return (
    answer.facts.some(isFilled) || answer.parts.some((part) => part.title && part.row_count > 0)
  );
}

export function shownFacts(answer: Answer): Fact[] {
  return answer.facts.filter((fact) => fact.title && !ECHOED_FACTS.has(fact.name));
}

interface FactsProps {
  view: string;
  facts: readonly Fact[];
  /** Large figures under their names, in place of one line. */
  asTiles?: boolean;
}

export function Facts({ view, facts, asTiles }: FactsProps) {
  return (
    <dl class={asTiles ? "facts tiles" : "facts"}>
      {facts.map((fact) => (
        <div key={fact.name} data-fact={fact.name} data-help={explain(view, fact)}>
          <dt>{fact.title}</dt>
          <dd class={fact.is_recorded ? "" : "absent"}>
            {fact.is_recorded ? spellWithUnit(fact.value, fact.type) : NOT_RECORDED}
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Warnings stand in full. Notes take one line until they are opened. */
export function Remarks({ quality }: { quality: Quality }) {
  const [first, ...others] = [quality.not_recorded ?? [], quality.notes].flat();
  return (
    <>
      {quality.warnings.map((text) => (
        <p key={text} class="remark warning">
          <Icon name="warning" />
          <span>
            <Prose text={text} />
          </span>
        </p>
      ))}
      {first && (
        <details class="notes">
          <summary class="remark">
            <Icon name="info" />
            <span>
              <Prose text={first} />
            </span>
            {others.length > 0 && <b>{others.length} more</b>}
          </summary>
          {others.map((text) => (
            <p key={text} class="remark">
              <Icon name="info" />
              <span>
                <Prose text={text} />
              </span>
            </p>
          ))}
        </details>
      )}
    </>
  );
}
