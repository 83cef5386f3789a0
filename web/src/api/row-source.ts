// The rows of a table, of which the page holds only those near the screen.
import { signal } from "@preact/signals";
import { call, messageOf, newSlot } from "./client";
import type { Answer, QueryRequest, Question, Table } from "./protocol";
import { type Row, rowsOf, shortName } from "./rows";
import { PAGE_ROWS } from "./use-answer";

const KEPT_PAGES = 40;
const MARGIN_ROWS = 60;

interface Page {
  rows: Row[];
  names: Answer["short_names"];
}

export class RowSource {
  /** Changes when rows arrive. */
  readonly version = signal(0);
  readonly error = signal<string | null>(null);
  readonly count: number;
  /** The rows that were last wanted. */
  inSight = { first: 0, last: 0 };
  private readonly pages = new Map<number, Page>();
  private readonly pageRows: number;
  private readonly slot = newSlot();
  private wanted: number[] = [];
  private isFetching = false;

  /** Without a question, the table's own rows are all that there are. */
  constructor(
    readonly table: Table,
    names: Answer["short_names"],
    readonly question: Question | null,
  ) {
    this.count = question ? table.row_count : table.rows.length;
    this.pageRows = table.rows.length || PAGE_ROWS;
    this.pages.set(0, { rows: rowsOf(table), names });
  }

  get firstRows(): readonly Row[] {
    return this.pages.get(0)?.rows ?? [];
  }

  row(index: number): Row | undefined {
    return this.pageOf(index)?.rows[index % this.pageRows];
  }

  shortName(index: number, name: string): string {
    return shortName(this.pageOf(index)?.names ?? {}, name);
  }

  /** Fetches these rows and then their neighbours, and forgets what was wanted before. */
  want(first: number, last: number): void {
    this.inSight = { first, last };
    const pageAt = (index: number) => Math.floor(index / this.pageRows);
    const [low, high] = [pageAt(first), pageAt(last)];
    const shown = Array.from({ length: high - low + 1 }, (_, i) => low + i);
    this.wanted = [...shown, pageAt(last + MARGIN_ROWS), pageAt(first - MARGIN_ROWS)];
    if (!this.isFetching) void this.fetchWanted();
  }

  async read(offset: number, limit: number, columns?: readonly string[]): Promise<Row[]> {
    if (!this.question) return this.firstRows.slice(offset, offset + limit);
    const request = { ...this.request(offset, limit, newSlot()), columns };
    return rowsOf((await call<Answer>("query", request)).table);
  }

  async csv(offset: number, limit: number): Promise<string> {
    return (await call<{ csv: string }>("csv", this.request(offset, limit, newSlot()))).csv;
  }

  private request(offset: number, limit: number, slot: string): Partial<QueryRequest> {
    return { ...this.question, offset, limit, slot };
  }

  private pageOf(index: number): Page | undefined {
    return this.pages.get(Math.floor(index / this.pageRows));
  }

  private nextWanted(): number | undefined {
    return this.wanted.find(
      (page) => page >= 0 && page * this.pageRows < this.count && !this.pages.has(page),
    );
  }

  private async fetchWanted(): Promise<void> {
    this.isFetching = true;
    try {
      for (let page = this.nextWanted(); page !== undefined; page = this.nextWanted()) {
        const request = this.request(page * this.pageRows, this.pageRows, this.slot);
        const answer = await call<Answer>("query", request);
        this.pages.set(page, { rows: rowsOf(answer.table), names: answer.short_names });
        for (const old of this.pages.keys()) {
          if (this.pages.size > KEPT_PAGES && old > 0 && !this.wanted.includes(old))
            this.pages.delete(old);
        }
        this.version.value++;
      }
    } catch (error) {
      this.error.value = messageOf(error);
    }
    this.isFetching = false;
  }
}
