// The map's controls: a mouse, fingers or the keyboard.
/* exported listenForGestures */

const CLICK_PIXELS = 5;
const KEY_PIXELS = 60;
const KEY_ZOOM = 1.3;
// A wheel may count in pixels, lines or pages.
const WHEEL_PIXELS = [1, 33, 400];

function listenForGestures(map) {
  const { canvas } = map;
  const pointers = new Map();
  let travelled = 0;

  // Where the pointers are, on average, and how far apart the first two.
  function measure() {
    const [first, second = first] = pointers.values();
    return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread: Math.hypot(first.x - second.x, first.y - second.y) };
  }

  canvas.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
    canvas.setPointerCapture(pointerId);
    pointers.set(pointerId, { x: offsetX, y: offsetY });
    travelled = pointers.size > 1 ? Infinity : 0;
  };
  canvas.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    if (!pointers.has(pointerId)) return;
    const before = measure();
    pointers.set(pointerId, { x: offsetX, y: offsetY });
    const { x, y, spread } = measure();
    travelled += Math.hypot(x - before.x, y - before.y);
    if (travelled >= CLICK_PIXELS) map.pan(x - before.x, y - before.y);
    if (spread > 0 && before.spread > 0) map.zoom(spread / before.spread, x, y);
  };
  canvas.onpointerup = canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  canvas.onclick = ({ offsetX, offsetY }) => travelled < CLICK_PIXELS && map.pickAt(offsetX, offsetY);

  // A touchpad's pinch comes as a small turn of the wheel, with the control key.
  canvas.onwheel = (event) => {
    event.preventDefault();
    map.zoom(Math.exp(-event.deltaY * WHEEL_PIXELS[event.deltaMode] * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
  };

  const keys = new Map([
    ["ArrowLeft", () => map.pan(KEY_PIXELS, 0)],
    ["ArrowRight", () => map.pan(-KEY_PIXELS, 0)],
    ["ArrowUp", () => map.pan(0, KEY_PIXELS)],
    ["ArrowDown", () => map.pan(0, -KEY_PIXELS)],
    ["+", () => map.zoom(KEY_ZOOM)],
    ["=", () => map.zoom(KEY_ZOOM)],
    ["-", () => map.zoom(1 / KEY_ZOOM)],
    ["0", () => map.fitAll()],
    ["Enter", () => map.pickAt(canvas.clientWidth / 2, canvas.clientHeight / 2)],
  ]);
  canvas.onkeydown = (event) => {
    if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys.get(event.key)();
  };
}
