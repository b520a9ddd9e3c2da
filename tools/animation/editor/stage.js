// The root's path from above, with forward up the page, and each attack's shape on each step of a hit window.
/* global element */
/* exported drawStage */

const BODY_RADIUS = 0.35;
const LONGEST_SHOWN_RAY = 5;

const reachOf = (attack) => attack.reach || Math.min(attack.ray, LONGEST_SHOWN_RAY);

function traceShape(pen, attack) {
  const half = (attack.arc * Math.PI) / 360;
  pen.moveTo(0, 0);
  if (attack.ray) pen.lineTo(reachOf(attack), 0);
  else if (attack.width) pen.rect(0, -attack.width / 2, attack.reach, attack.width);
  else pen.arc(0, 0, attack.reach, -half, half);
  pen.closePath();
}

// From here on the pen counts in metres, forward and left.
function frameStage(canvas, { points, attacks }) {
  Object.assign(canvas, { width: canvas.clientWidth * devicePixelRatio, height: canvas.clientHeight * devicePixelRatio });
  const margin = Math.max(1, ...attacks.map((attack) => Math.hypot(reachOf(attack), attack.width / 2))) + 0.2;
  const [forward, left] = [0, 1].map((axis) => {
    const [low, high] = [Math.min, Math.max].map((pick) => points.reduce((best, point) => pick(best, point[axis]), 0));
    return { middle: (low + high) / 2, size: high - low + 2 * margin };
  });
  const scale = Math.min(canvas.height / forward.size, canvas.width / left.size);
  const pen = canvas.getContext("2d");
  pen.setTransform(0, -scale, -scale, 0, canvas.width / 2 + left.middle * scale, canvas.height / 2 + forward.middle * scale);
  pen.lineWidth = devicePixelRatio / scale;

  const square = 10 ** Math.max(0, Math.ceil(Math.log10(20 / scale)));
  const extent = Math.max(canvas.width, canvas.height) / scale;
  pen.strokeStyle = "#2b323c";
  for (let offset = -Math.ceil(extent / square) * square; offset < extent; offset += square) {
    pen.strokeRect(Math.round(forward.middle / square) * square + offset, left.middle - extent, 0, 2 * extent);
    pen.strokeRect(forward.middle - extent, Math.round(left.middle / square) * square + offset, 2 * extent, 0);
  }
  return { pen, square };
}

function drawStage(montage, timeline, now) {
  const { points, yaws, attacks } = montage;
  const { pen, square } = frameStage(element("stage"), montage);
  const last = points.length - 1;
  // A step hits from where it ends.
  const drawAt = (step, stroke, fill, trace) => {
    pen.save();
    pen.translate(...points[Math.min(step, last)].slice(0, 2));
    pen.rotate((yaws[Math.min(step, last)] * Math.PI) / 180);
    Object.assign(pen, { strokeStyle: stroke, fillStyle: fill });
    pen.beginPath();
    trace();
    pen.fill();
    pen.stroke();
    pen.restore();
  };

  const windows = timeline.written.Actions.filter((action) => timeline.kindOf(action) === "Hit").map((action) => timeline.spanOf(action));
  const hitsOn = (step) => windows.some(([start, end]) => step >= start && step < end);
  for (const attack of attacks) {
    for (let step = 0; step < timeline.steps; ++step) if (hitsOn(step)) drawAt(step + 1, "#e0701a60", "#0000", () => traceShape(pen, attack));
    if (hitsOn(now)) drawAt(now + 1, "#ff9a4a", "#e0701a80", () => traceShape(pen, attack));
  }
  pen.lineWidth *= 2;
  pen.strokeStyle = "#e6e9ee";
  pen.beginPath();
  for (const [forward, left] of points) pen.lineTo(forward, left);
  pen.stroke();
  drawAt(now + 1, "#fff", "#566270", () => {
    pen.arc(0, 0, BODY_RADIUS, 0, 2 * Math.PI);
    pen.lineTo(0, 0);
  });

  const [forward, left, up] = points[Math.min(now + 1, last)].map((metres) => metres.toFixed(2));
  const names = attacks.map(({ name }) => name).join(", ");
  const strike = attacks.length === 0 ? "No attack plays this montage." : `${names}: ${hitsOn(now) ? "hits on this step" : "no hit on this step"}.`;
  element("stage-caption").textContent = `From above, and a square is ${square} m. The root is ${forward} m forward, ${left} m left and ${up} m up. ${strike}`;
}
