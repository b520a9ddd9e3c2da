// The ruler, and a bar for each section and action. Bars are dragged by their middles and their ends, in whole steps.
/* global STEPS_PER_SECOND, clamp, element, secondsOf */
/* exported drawTracks, listenToTracks */

const MARK_STEPS = [1, 3, 6, 15, 30, 60, 120, 300, 600, 1800, 3600];
const MARK_PIXELS = 70;

function part(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

function drawBar(track, timeline, item, isSelected) {
  const kind = timeline.kindOf(item);
  const [start, end] = timeline.spanOf(item).map((step) => Math.min(step / timeline.steps, 1));
  const bar = part(track, "div", "bar");
  for (const [name, applies] of Object.entries({ selected: isSelected, late: start > 0.7, section: kind === "Section" })) bar.classList.toggle(name, applies);
  Object.assign(bar.style, { left: `min(${100 * start}%, 100% - 10px)`, width: `${100 * (end - start)}%`, background: `var(--${kind})` });
  bar.dataset.id = item.id;
  const label = kind === "Section" ? [item.Name, item.Next === item.Name && "(loops)"] : [kind, item.Name, item.Tags?.join(", ")];
  part(bar, "span", "", label.filter(Boolean).join(" "));
  for (const side of kind === "Event" ? [] : ["start", "end"]) part(bar, "i", side);
}

function drawTracks(timeline, selected) {
  const ruler = element("ruler");
  ruler.replaceChildren();
  const every = MARK_STEPS.find((steps) => (steps * ruler.clientWidth) / timeline.steps >= MARK_PIXELS) ?? 60 * STEPS_PER_SECOND;
  for (let step = 0; step < timeline.steps; step += every) part(ruler, "span", "", `${secondsOf(step)} s`).style.left = `${(100 * step) / timeline.steps}%`;

  element("rows").replaceChildren();
  for (const items of [timeline.written.Sections, ...timeline.written.Actions.map((action) => [action])]) {
    const track = part(element("rows"), "div", "track");
    for (const item of items) drawBar(track, timeline, item, item.id === selected);
  }
}

function listenToTracks(editor) {
  const tracks = element("tracks");
  const stepAt = ({ clientX }) => ((clientX - tracks.getBoundingClientRect().left) / tracks.clientWidth) * editor.timeline.steps;
  let drag = null;

  tracks.onpointerdown = (down) => {
    if (!editor.timeline || down.button !== 0) return;
    document.activeElement.blur();
    tracks.setPointerCapture(down.pointerId);
    const { timeline } = editor;
    const item = timeline.find(down.target.closest(".bar")?.dataset.id);
    if (!item) {
      drag = (event) => editor.seek(clamp(Math.round(stepAt(event)), 0, timeline.steps));
      return drag(down);
    }
    const [side, span] = [down.target.matches("i") ? down.target.className : "both", timeline.spanOf(item)];
    editor.select(item);
    drag = (event) => {
      timeline.move(item, side, span, Math.round(stepAt(event) - stepAt(down)));
      editor.show();
    };
  };
  tracks.onpointermove = (event) => drag?.(event);
  tracks.onpointerup = tracks.onpointercancel = () => {
    if (drag) editor.commit();
    drag = null;
  };
}
