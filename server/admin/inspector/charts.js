// The charts along the bottom.
/* global colourOf, element, fitCanvas */
/* exported StackedChart */

const CHART_SECONDS = 60;
const AXIS_PIXELS = 14;

// Each column is the average between two readings. Where there was none, the chart says so.
class StackedChart {
  // `colours` is by the name of each series.
  constructor(id, title, decimals, colours) {
    Object.assign(this, { canvas: element(id), caption: element(`${id}-caption`), title, decimals, colours, columns: [] });
    setInterval(() => this.draw(), 250);
  }

  // Both times are in seconds, by performance.now.
  add(from, to, values) {
    this.columns = [...this.columns.filter((column) => column.to > to - CHART_SECONDS), { from, to, values }];
  }

  // The stretches that have no column, from the first that has.
  findGaps(now) {
    const ends = this.columns.map((column, index) => ({ from: column.to, to: this.columns[index + 1]?.from ?? now }));
    return ends.filter(({ from, to }) => to - from > (to === now ? 2 : 0));
  }

  showCaption(values) {
    const span = (textContent) => Object.assign(document.createElement("span"), { textContent });
    const labels = Object.entries(this.colours).map(([name, colour]) => {
      const label = span(`${name} ${values ? values[name].toFixed(this.decimals) : "–"}`);
      label.style.color = colour;
      return label;
    });
    this.caption.replaceChildren(span(this.title), ...labels);
  }

  draw() {
    const now = performance.now() / 1000;
    const gaps = this.findGaps(now);
    this.showCaption(gaps.at(-1)?.to === now ? null : this.columns.at(-1)?.values);
    const pen = fitCanvas(this.canvas);
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight - AXIS_PIXELS];
    const xOf = (time) => width * (1 - (now - time) / CHART_SECONDS);
    const highest = Math.max(0.1, ...this.columns.map(({ values }) => Object.values(values).reduce((a, b) => a + b)));
    const power = 10 ** Math.floor(Math.log10(highest));
    const top = power * [2, 5, 10].find((step) => step * power >= highest);
    for (const { from, to, values } of this.columns) {
      let y = height;
      for (const [name, colour] of Object.entries(this.colours)) {
        const rise = (values[name] / top) * height;
        y -= rise;
        pen.fillStyle = colour;
        pen.fillRect(xOf(from), y, xOf(to) - xOf(from) - 0.5, rise);
      }
    }
    pen.textAlign = "center";
    for (const { from, to } of gaps) {
      const left = Math.max(xOf(from), 0);
      pen.fillStyle = `${colourOf("trouble")}40`;
      pen.fillRect(left, 0, xOf(to) - left, height);
      pen.fillStyle = colourOf("trouble");
      if (xOf(to) - left > 40) pen.fillText("no data", (left + xOf(to)) / 2, height / 2 - 4);
    }
    this.drawAxes(pen, width, height, top);
  }

  drawAxes(pen, width, height, top) {
    pen.fillStyle = colourOf("line");
    for (const y of [0, height / 2, height]) pen.fillRect(0, y, width, 1);
    pen.fillStyle = colourOf("quiet");
    for (const ago of [60, 45, 30, 15, 0]) {
      pen.textAlign = { [CHART_SECONDS]: "left", 0: "right" }[ago] ?? "center";
      pen.fillText(ago ? `${ago} s ago` : "now", width * (1 - ago / CHART_SECONDS), height + AXIS_PIXELS - 2);
    }
    pen.textAlign = "left";
    pen.fillText(top.toLocaleString("en"), 2, 12);
  }
}
