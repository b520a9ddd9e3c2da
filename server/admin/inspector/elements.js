// The page's scripts are joined into one module, in the order of the build. What comes from the server is only ever set as text.
/* exported element, count, plural, colourOf, fitCanvas, fillList */

const MAX_SHOWN_CHARACTERS = 2000;

const element = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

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

function shorten(text) {
  const characters = [...text];
  const more = characters.length - MAX_SHOWN_CHARACTERS;
  return more > 0 ? `${characters.slice(0, MAX_SHOWN_CHARACTERS).join("")}… (${plural(more, "more character")})` : text;
}

function fillList(id, entries) {
  const rows = entries.flatMap(([name, value]) => [
    Object.assign(document.createElement("dt"), { textContent: name }),
    Object.assign(document.createElement("dd"), { textContent: shorten(String(value)) }),
  ]);
  // Left alone while it is the same, so that its text can be selected.
  if (rows.map((row) => row.textContent).join("") !== element(id).textContent) element(id).replaceChildren(...rows);
}
