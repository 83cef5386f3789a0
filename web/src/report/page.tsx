// The layout that GC, JIT, Locks and Requests share.
import type { Argument } from "../api/protocol";
import { type Reply, useAnswer } from "../api/use-answer";
import { sortArguments } from "../grid/header";
import { choicesOf, parameterOf } from "../state/catalog";
import { get, go } from "../state/location";
import { useMainAnswer } from "../state/status";
import { sentence, titleOfName } from "../text/format";
import { Answered, Facts, Remarks, shownFacts } from "../widgets/answer";
import { Select, Tabs, TextBox } from "../widgets/controls";
import { ScopeRemark } from "../widgets/scope-remark";
import { MainTable } from "./main-table";
import { ReportOverview } from "./overview";
import { type Filter, filtersOf, type Report, reportQuestion, toTable } from "./report";
import "./report.css";

function FilterBox({ view, filter }: { view: string; filter: Filter }) {
  const { name, label, values, placeholder, isNumber } = filter;
  const stateKey = `${view}.${name}`;
  const help = parameterOf(view, name)?.summary;
  if (!values) return <TextBox {...{ stateKey, label, help, placeholder, isNumber }} />;
  const options = ["", ...values].map((value) => ({ value, label: value || "all", help }));
  const onChoose = (value: string) => go({ [stateKey]: value });
  return <Select label={label} value={get(stateKey)} options={options} onChoose={onChoose} />;
}

function Toolbar({ report, table }: { report: Report; table: string }) {
  const { view } = report;
  const tabs = [{ name: "", summary: null }, ...choicesOf(view, "view")].map((choice) => ({
    label: titleOfName(choice.name || "overview"),
    help: choice.summary && sentence(choice.summary),
    changes: toTable(view, choice.name),
    isCurrent: choice.name === table,
  }));
  return (
    <div class="toolbar report-toolbar">
      <Tabs label="Tables" tabs={tabs} />
      <span class="spacer" />
      {filtersOf(report, table).map((filter) => (
        <FilterBox key={filter.name} view={view} filter={filter} />
      ))}
    </div>
  );
}

function OneTable({ report, reply, table }: { report: Report; reply: Reply; table: string }) {
  const { answer } = reply;
  return (
    <>
      <div class="report-facts">
        <Facts view={report.view} facts={shownFacts(answer)} />
        {report.Findings && <report.Findings answer={answer} table={table} />}
      </div>
      <Remarks quality={answer.quality} />
      <MainTable key={table} report={report} reply={reply} table={table} />
    </>
  );
}

export function ReportPage({ report }: { report: Report }) {
  const { view, overview } = report;
  const table = get(`${view}.view`);
  const usual: Argument[] =
    overview.sort && !table && !get(`${view}.sort`) ? [["sort", overview.sort]] : [];
  const asking = useAnswer(reportQuestion(report, table, [...usual, ...sortArguments(view)]));
  useMainAnswer(asking.reply?.answer);
  return (
    <>
      <Toolbar report={report} table={table} />
      <ScopeRemark scope={report.scope} />
      <Answered asking={asking}>
        {(reply) => {
          // While the next answer is on its way, this one is still of the table before.
          const shown = Object.fromEntries(reply.question.args).view;
          return shown ? (
            <OneTable report={report} reply={reply} table={shown} />
          ) : (
            <ReportOverview report={report} reply={reply} />
          );
        }}
      </Answered>
    </>
  );
}
