// Canvases, and the charts along the bottom. The page's scripts are joined into one module, in the order of the build.
/* exported StackedChart, colourOf, fitCanvas */

function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

// A cleared context that counts in the page's pixels.
function fitCanvas(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return pen;
}

// The last minute, a column a second.
class StackedChart {
  // `colours` is by the name of each series.
  constructor(id, title, decimals, colours) {
    this.canvas = document.getElementById(id);
    this.caption = document.getElementById(`${id}-caption`);
    Object.assign(this, { title, decimals, colours, columns: [], length: 60 });
  }

  add(values) {
    this.columns = [...this.columns, values].slice(-this.length);
    const labels = Object.keys(this.colours).map((name) => {
      const label = document.createElement("span");
      label.textContent = `${name} ${values[name].toFixed(this.decimals)}`;
      label.style.color = this.colours[name];
      return label;
    });
    this.caption.replaceChildren(Object.assign(document.createElement("span"), { textContent: this.title }), ...labels);
    this.draw();
  }

  draw() {
    const pen = fitCanvas(this.canvas);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const highest = Math.max(0.1, ...this.columns.map((column) => Object.values(column).reduce((a, b) => a + b)));
    const power = 10 ** Math.floor(Math.log10(highest));
    const top = power * [2, 5, 10].find((step) => step * power >= highest);
    const step = width / this.length;
    this.columns.forEach((column, index) => {
      let y = height;
      for (const [name, colour] of Object.entries(this.colours)) {
        const rise = (column[name] / top) * height;
        y -= rise;
        pen.fillStyle = colour;
        pen.fillRect(width - (this.columns.length - index) * step, y, step - 1, rise);
      }
    });
    pen.fillStyle = colourOf("line");
    for (const y of [0, height / 2, height - 1]) pen.fillRect(0, y, width, 1);
    pen.fillStyle = colourOf("quiet");
    pen.fillText(top.toLocaleString("en"), 2, 12);
  }
}
