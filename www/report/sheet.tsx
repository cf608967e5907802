import { render, type ComponentChildren, type JSX } from "preact";
import { standalone, type Chart } from "../figures";
import { ownTurn } from "../ui/turns";
import type { Table } from "../generated/score/score.js";
import { ReportTable } from "./report-table";
import { fitted, WIDTH } from "./widths";

const HALF_WIDTH = 318;

/** The report's body as it is written. It numbers tables and figures, and never blocks the page for long. */
export class Sheet {
  private readonly parts: string[] = [];
  private readonly undrawn: (() => void)[] = [];
  private readonly counts = { table: 0, figure: 0 };

  get html(): string {
    return this.parts.join("\n");
  }

  /** Appends `block`, drawing each of its figures in a task of its own. */
  async write(block: ComponentChildren): Promise<void> {
    await ownTurn();
    const holder = document.createElement("div");
    render(block, holder);
    for (const draw of this.undrawn.splice(0)) {
      await ownTurn();
      draw();
    }
    await ownTurn();
    this.parts.push(holder.innerHTML);
  }

  async table(table: Table): Promise<void> {
    const number = ++this.counts.table;
    for (const [index, part] of fitted(table).entries()) {
      const title = `Table ${number}${index > 0 ? ", continued" : ""}. ${table.title}`;
      await this.write(<ReportTable table={{ ...part, title }} />);
    }
  }

  /** Writes the charts that exist, the narrow ones two abreast. `about` follows each title. */
  async figures(charts: { chart: Chart | null; about?: string | undefined }[]): Promise<void> {
    const rows: JSX.Element[][] = [];
    let open = false;
    for (const { chart, about } of charts) {
      if (!chart) continue;
      const figure = (
        <figure>
          {this.chart(chart)}
          <figcaption>
            {this.figureTitle(about ? `${chart.title}: ${about}` : chart.title)} {chart.caption}
          </figcaption>
        </figure>
      );
      open &&= !chart.wide;
      if (open) rows.at(-1)?.push(figure);
      else rows.push([figure]);
      open = !open && !chart.wide;
    }
    for (const row of rows) await this.write(<div class="figures">{row}</div>);
  }

  /** The next figure's number and its title. */
  figureTitle(title: string): JSX.Element {
    return (
      <strong>
        Figure {++this.counts.figure}. {title}.
      </strong>
    );
  }

  /** A chart at its full size. */
  chart(chart: Chart): JSX.Element {
    return this.drawing(() => chart.draw(chart.wide ? WIDTH : HALF_WIDTH).svg);
  }

  /** A place for an SVG, which `write` fills. */
  drawing(draw: () => SVGSVGElement): JSX.Element {
    return <div class="drawing" ref={(node) => void this.undrawn.push(() => node?.append(standalone(draw())))} />;
  }
}
