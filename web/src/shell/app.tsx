import { useEffect } from "preact/hooks";
import { isCutOff } from "../api/client";
import { catalog } from "../state/catalog";
import { go, href } from "../state/location";
import { fileIndex, isSnapshotFile } from "../state/scope";
import { copy, mainAnswer, message } from "../state/status";
import { switchTheme, theme } from "../state/theme";
import { printable, spellWithUnit } from "../text/format";
import { Timeline } from "../timeline/timeline";
import { Select } from "../widgets/controls";
import { focusMain } from "../widgets/focus";
import { IconButton } from "../widgets/icon";
import { Menu } from "../widgets/menu";
import { useShortcuts } from "../widgets/shortcuts";
import { Tooltip } from "../widgets/tooltip";
import { Help, isHelpOpen } from "./help";
import { areNotesOpen, Notes } from "./notes";
import { currentPage, pagesOfFile } from "./pages";
import "./app.css";

/** These name things in one trace, so another does not inherit them. */
const OF_ONE_FILE = [
  "from",
  "to",
  "zoom",
  "process",
  "thread",
  "stacks.lock",
  "stacks.request",
  "stacks.drill",
  "stacks.zoom",
  "stacks.open",
  "stacks.where",
  "stacks.snapshot",
  "heap.snapshot",
  "heap.object",
  "heap.zoom",
  "events.only",
  "counters.chart",
];

function FileChoice() {
  const { files } = catalog.value;
  const file = files[fileIndex()];
  if (files.length === 1 && file)
    return <h1 data-help={printable(file.path)}>{printable(file.name)}</h1>;
  const isAmbiguous = new Set(files.map((each) => each.name)).size < files.length;
  return (
    <Select
      label="File"
      value={String(fileIndex())}
      options={files.map(({ name, path }, i) => ({
        value: String(i),
        label: isAmbiguous ? path : name,
        help: path,
      }))}
      onChoose={(index) =>
        go({
          ...Object.fromEntries(OF_ONE_FILE.map((key) => [key, null])),
          file: index,
        })
      }
    />
  );
}

function TopBar() {
  const toggleNotes = () => {
    areNotesOpen.value = !areNotesOpen.value;
  };
  const showHelp = () => {
    isHelpOpen.value = true;
  };
  useShortcuts([
    { label: "Notes", key: "F2", run: toggleNotes },
    ...["F1", "?"].map((key) => ({ label: "Help", key, run: showHelp })),
    ...pagesOfFile().map(({ name, title }, i) => ({
      label: title,
      key: String(i + 1),
      run: () => go({ page: name }),
    })),
  ]);
  const isDark = theme.value === "dark";
  return (
    <header class="top-bar">
      <span class="brand">
        <img src="icon.svg" alt="" />
        perfglass
      </span>
      <nav aria-label="Pages">
        {pagesOfFile().map((page) => (
          <a
            key={page.name}
            href={href({ page: page.name })}
            aria-current={page === currentPage() ? "page" : undefined}
            data-help={page.help}
          >
            {page.title}
          </a>
        ))}
      </nav>
      <span class="spacer" />
      <FileChoice />
      <IconButton icon="note" label="Notes (F2)" onClick={toggleNotes} />
      <IconButton
        icon={isDark ? "sun" : "moon"}
        label={isDark ? "Light theme" : "Dark theme"}
        onClick={switchTheme}
      />
      <IconButton icon="help" label="Keys and patterns (F1)" onClick={showHelp} />
    </header>
  );
}

function CommandBar() {
  const answer = mainAnswer.value;
  return (
    <footer class="command-bar">
      {answer && (
        <>
          <IconButton
            icon="copy"
            label="Copy the command that gives this answer"
            onClick={() => copy(answer.command, "the command")}
          />
          <code>{answer.command}</code>
        </>
      )}
      <span class="spacer" />
      <output>{message.value}</output>
      {answer && !message.value && (
        <span data-help="How long this answer took to compute">
          {spellWithUnit(answer.elapsed_ms, "ms")}
        </span>
      )}
    </footer>
  );
}

export function App() {
  const page = currentPage();
  const file = fileIndex();
  const name = catalog.value.files[file]?.name ?? "";
  useEffect(() => {
    document.title = `${page.title} · ${printable(name)} · perfglass`;
  }, [page, name]);
  useEffect(focusMain, [page]);
  return (
    <div class="app">
      <TopBar />
      {isCutOff.value && (
        <p class="cut-off" role="alert">
          <span>
            The server did not answer, so parts of this page are missing. Is{" "}
            <code>perfglass view</code> still running?
          </span>
          <button type="button" onClick={() => location.reload()}>
            Try again
          </button>
        </p>
      )}
      {!isSnapshotFile() && <Timeline key={file} />}
      <div class="app-body" key={`body ${file}`}>
        <main aria-label={page.title} tabIndex={-1}>
          <page.component />
        </main>
        {areNotesOpen.value && <Notes />}
      </div>
      <CommandBar />
      <Help />
      <Menu />
      <Tooltip />
    </div>
  );
}
