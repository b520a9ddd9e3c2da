// The map. Pictures of the world come a few times a second, and each animation frame draws between the last two.
/* global colourOf, fitCanvas */
/* exported WorldMap, LEVELS */

const LEVELS = ["background", "midground", "foreground"];
const UNITS_PER_METRE = 10000;
const SLOTS = 65536;
const ROW = 4; // numbers for each actor: id, x, y and flags
const PLAYER_FLAG = 4;
const TELEPORT_METRES = 30;
const TRIANGLE = 7; // numbers for each: three corners, and whether it is a wall

// Floors are one shape, so all must be wound the same way.
function planOf(bytes) {
  const numbers = new Int32Array(bytes);
  const plan = { floors: new Path2D(), walls: new Path2D() };
  for (let row = 0; row < numbers.length; row += TRIANGLE) {
    const [a, b, c] = [0, 2, 4].map((at) => [numbers[row + at] / UNITS_PER_METRE, numbers[row + at + 1] / UNITS_PER_METRE]);
    const isClockwise = (b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]);
    const path = numbers[row + 6] ? plan.walls : plan.floors;
    path.moveTo(...a);
    for (const corner of isClockwise ? [c, b, a] : [b, c, a]) path.lineTo(...corner);
  }
  return plan;
}

class WorldMap {
  constructor(canvas, onPick) {
    Object.assign(this, { canvas, onPick, rows: new Int32Array(), view: null, picked: 0, arrived: 0, interval: 100 });
    this.camera = { x: 0, y: 0, pixelsPerMetre: 4, follows: true };
    this.colours = LEVELS.map(colourOf);
    this.plans = { level: planOf(), colliders: planOf() };

    // By slot: who was there, and where it is going from. A picture that comes early thus causes no jump.
    this.ids = new Int32Array(SLOTS);
    this.from = new Float32Array(2 * SLOTS);
    this.shown = new Float32Array(2 * SLOTS);
    requestAnimationFrame(() => this.draw());
  }

  show(bytes, view) {
    const now = performance.now();
    this.interval += (Math.min(now - this.arrived, 500) - this.interval) / 4;
    Object.assign(this, { rows: new Int32Array(bytes), view, arrived: now });
    const { rows, ids, from, shown } = this;
    this.showsPicked = false;
    for (let row = 0; row < rows.length; row += ROW) {
      const slot = rows[row] & (SLOTS - 1);
      const x = rows[row + 1] / UNITS_PER_METRE;
      const y = rows[row + 2] / UNITS_PER_METRE;
      const glides = ids[slot] === rows[row] && Math.abs(x - shown[2 * slot]) + Math.abs(y - shown[2 * slot + 1]) < TELEPORT_METRES;
      from[2 * slot] = glides ? shown[2 * slot] : x;
      from[2 * slot + 1] = glides ? shown[2 * slot + 1] : y;
      ids[slot] = rows[row];
      if (rows[row] >>> 0 === this.picked) this.showsPicked = true;
    }
  }

  showPlan(name, bytes) {
    this.plans[name] = planOf(bytes);
  }

  fitAll() {
    const sides = [1, 2].map((axis) => {
      let [low, high] = [Infinity, -Infinity];
      for (let row = axis; row < this.rows.length; row += ROW) [low, high] = [Math.min(low, this.rows[row]), Math.max(high, this.rows[row])];
      return low > high ? [0, 20] : [(low + high) / 2 / UNITS_PER_METRE, (high - low) / UNITS_PER_METRE + 20];
    });
    const pixelsPerMetre = Math.min(this.canvas.clientWidth / sides[0][1], this.canvas.clientHeight / sides[1][1]);
    this.camera = { x: sides[0][0], y: sides[1][0], pixelsPerMetre, follows: false };
  }

  // Shows all of the midground.
  follow() {
    const radius = this.view?.radius.midground;
    if (radius) this.camera.pixelsPerMetre = Math.min(this.canvas.clientWidth, this.canvas.clientHeight) / (3.2 * radius);
    this.camera.follows = true;
  }

  toScreen(x, y) {
    const { camera, canvas } = this;
    return [canvas.clientWidth / 2 + (x - camera.x) * camera.pixelsPerMetre, canvas.clientHeight / 2 - (y - camera.y) * camera.pixelsPerMetre];
  }

  advance() {
    const { rows, from, shown, camera, view } = this;
    const share = Math.min((performance.now() - this.arrived) / this.interval, 1);
    for (let row = 0; row < rows.length; row += ROW) {
      const at = 2 * (rows[row] & (SLOTS - 1));
      shown[at] = from[at] + (rows[row + 1] / UNITS_PER_METRE - from[at]) * share;
      shown[at + 1] = from[at + 1] + (rows[row + 2] / UNITS_PER_METRE - from[at + 1]) * share;
    }
    if (!view || !camera.follows) return;
    camera.x += (view.origin[0] - camera.x) / 10;
    camera.y += (view.origin[1] - camera.y) / 10;
  }

  draw() {
    requestAnimationFrame(() => this.draw());
    this.advance();
    const pen = fitCanvas(this.canvas);
    this.drawPlan(pen, this.plans.level, "#8899aa");
    this.drawPlan(pen, this.plans.colliders, "#d8a657");
    LEVELS.forEach((_, level) => this.drawLevel(pen, level));
    pen.lineWidth = 1.5;
    for (const level of this.view ? [1, 2] : []) {
      const radius = this.view.radius[LEVELS[level]];
      if (radius) this.drawRing(pen, this.view.origin, radius * this.camera.pixelsPerMetre, this.colours[level]);
    }
    if (this.showsPicked) this.drawRing(pen, this.shown.subarray(2 * (this.picked & (SLOTS - 1))), 8, "#fff");
  }

  drawPlan(pen, { floors, walls }, colour) {
    const scale = this.camera.pixelsPerMetre;
    pen.save();
    pen.translate(...this.toScreen(0, 0));
    pen.scale(scale, -scale);
    Object.assign(pen, { fillStyle: `${colour}26`, strokeStyle: colour, lineWidth: 1 / scale, lineJoin: "bevel" });
    pen.fill(floors);
    pen.stroke(walls);
    pen.restore();
  }

  drawLevel(pen, level) {
    const { rows, shown } = this;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const scale = this.camera.pixelsPerMetre;
    const [left, top] = this.toScreen(0, 0);
    const usual = Math.round(Math.min(Math.max(0.6 * scale, 2), 10));
    pen.fillStyle = this.colours[level];
    for (let row = 0; row < rows.length; row += ROW) {
      if ((rows[row + 3] & 3) !== level) continue;
      const at = 2 * (rows[row] & (SLOTS - 1));
      const size = rows[row + 3] & PLAYER_FLAG ? usual + 3 : usual;
      const x = left + shown[at] * scale - size / 2;
      const y = top - shown[at + 1] * scale - size / 2;
      if (x > -size && y > -size && x < width && y < height) pen.fillRect(x, y, size, size);
    }
  }

  drawRing(pen, [x, y], pixels, colour) {
    pen.strokeStyle = colour;
    pen.beginPath();
    pen.arc(...this.toScreen(x, y), pixels, 0, 2 * Math.PI);
    pen.stroke();
  }

  pickAt(x, y) {
    let nearest = 20;
    this.picked = 0;
    for (let row = 0; row < this.rows.length; row += ROW) {
      const at = 2 * (this.rows[row] & (SLOTS - 1));
      const [actorX, actorY] = this.toScreen(this.shown[at], this.shown[at + 1]);
      const distance = Math.hypot(actorX - x, actorY - y);
      if (distance < nearest) [nearest, this.picked] = [distance, this.rows[row] >>> 0];
    }
    this.showsPicked = this.picked !== 0;
    this.onPick();
  }

  // In pixels.
  pan(right, down) {
    this.camera.follows = false;
    this.camera.x -= right / this.camera.pixelsPerMetre;
    this.camera.y += down / this.camera.pixelsPerMetre;
  }

  // What is at that place on the screen stays there. By default it is the middle.
  zoom(factor, x = this.canvas.clientWidth / 2, y = this.canvas.clientHeight / 2) {
    const { camera, canvas } = this;
    const before = camera.pixelsPerMetre;
    camera.pixelsPerMetre = Math.min(Math.max(before * factor, 0.002), 200);
    const growth = camera.pixelsPerMetre / before - 1;
    const [right, down] = [x - canvas.clientWidth / 2, y - canvas.clientHeight / 2];
    if (right !== 0 || down !== 0) this.pan(-right * growth, -down * growth);
  }

  // For a server that has restarted.
  forget() {
    this.ids.fill(0);
    Object.assign(this, { rows: new Int32Array(), view: null, picked: 0, showsPicked: false });
  }
}
