// Loads, checks and saves the montage, and joins the page's parts.
/* global KINDS, STEPS_PER_SECOND, Timeline, clamp, drawFields, drawStage, drawTracks, element, listenToTracks, secondsOf, stepsOf */

async function ask(path, body) {
  const options = { headers: { Authorization: `Bearer ${location.hash.slice(1)}` }, ...(body && { method: "POST", body: JSON.stringify(body) }) };
  const response = await fetch(path, options).catch(() => Promise.reject(new Error("throng timeline does not answer; is it still running?")));
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

class Editor {
  constructor() {
    // Requests go one at a time, since each names the version of the file that the last has left.
    Object.assign(this, { montage: null, timeline: null, selected: null, step: 0, playsFrom: null, requests: Promise.resolve() });
  }

  request(failure, work) {
    const complain = (text) => (element("problem").textContent = text);
    this.requests = this.requests.then(work).then(() => complain(""), (error) => complain(`${failure}: ${error.message}`));
  }

  load(name) {
    if (this.timeline?.isChanged && !confirm("Drop the changes that are not saved?")) return this.show();
    this.request("It cannot be read", async () => {
      this.montage = await ask(name ? `montage?name=${encodeURIComponent(name)}` : "montage");
      const { timeline, steps, montages } = this.montage;
      for (const item of [...timeline.Sections, ...timeline.Actions]) item.id = crypto.randomUUID();
      Object.assign(this, { timeline: new Timeline(timeline, steps), selected: null, step: 0, hasSaved: false });
      element("montage").replaceChildren(...montages.map((one) => new Option(one)));
      this.show();
    });
  }

  send(route, timeline) {
    return ask(route, { name: this.montage.name, version: this.montage.version, timeline: JSON.parse(timeline) });
  }

  // The root's path depends on the length.
  check() {
    this.request("This cannot be saved", async () => {
      const { points, yaws } = await this.send("check", this.timeline.kept);
      Object.assign(this.montage, { points, yaws });
      this.seek(this.step);
    });
  }

  save() {
    document.activeElement.blur();
    this.request("Not saved", async () => {
      const { kept } = this.timeline;
      this.montage = await this.send("save", kept);
      this.timeline.noteSaved(kept);
      this.hasSaved = true;
      this.show();
    });
  }

  commit() {
    if (this.timeline.commit()) this.check();
    this.show();
  }

  select(item) {
    this.selected = item.id;
    this.show();
  }

  add(item) {
    if (item) this.selected = item.id;
    else element("problem").textContent = "Move the playhead to where the new section should begin.";
    this.commit();
  }

  withSelected(change) {
    const item = this.timeline.find(this.selected);
    if (item) change(item);
    this.commit();
  }

  remove() {
    this.withSelected((item) => this.timeline.remove(item));
  }

  nudge(by, movesBar) {
    if (!movesBar) return this.seek(this.step + by);
    this.withSelected((item) => this.timeline.move(item, "both", this.timeline.spanOf(item), by));
  }

  undo(isRedo) {
    isRedo ? this.timeline.redo() : this.timeline.undo();
    this.check();
    this.show();
  }

  seek(step) {
    this.step = clamp(step, 0, this.timeline.steps);
    element("playhead").style.left = `${(100 * this.step) / this.timeline.steps}%`;
    element("time").textContent = `${(this.step / STEPS_PER_SECOND).toFixed(3)} s, step ${this.step}`;
    drawStage(this.montage, this.timeline, this.step);
  }

  // It goes through the sections in their order, over and over.
  togglePlay() {
    const from = this.playsFrom === null ? performance.now() - (1000 * this.step) / STEPS_PER_SECOND : null;
    this.playsFrom = from;
    element("play").textContent = from === null ? "Play" : "Pause";
    const advance = () => {
      if (from === null || this.playsFrom !== from) return;
      this.seek(Math.floor(((performance.now() - from) / 1000) * STEPS_PER_SECOND) % this.timeline.steps);
      requestAnimationFrame(advance);
    };
    advance();
  }

  show() {
    const { montage, timeline } = this;
    element("montage").value = montage.name;
    element("file").textContent = montage.file;
    element("state").textContent = timeline.isChanged ? "Not saved yet" : this.hasSaved ? "Saved" : "";
    element("length").value = timeline.written.Length ?? secondsOf(timeline.steps);
    element("undo").disabled = timeline.past.length === 0;
    element("redo").disabled = timeline.future.length === 0;
    drawTracks(timeline, this.selected);
    drawFields(this);
    this.seek(this.step);
  }
}

const editor = new Editor();
listenToTracks(editor);
element("kind").append(...KINDS.map((kind) => new Option(kind)));
element("montage").onchange = () => editor.load(element("montage").value);
element("reload").onclick = () => editor.load(editor.montage?.name);
element("save").onclick = () => editor.save();
element("play").onclick = () => editor.togglePlay();
element("undo").onclick = () => editor.undo(false);
element("redo").onclick = () => editor.undo(true);
element("add-section").onclick = () => editor.add(editor.timeline.addSection(editor.step));
element("add-action").onclick = () => editor.add(editor.timeline.addAction(element("kind").value, editor.step));
element("fields").onsubmit = (event) => event.preventDefault();
element("length").onchange = () => {
  if (element("length").value !== "") editor.timeline.written.Length = secondsOf(clamp(stepsOf(Number(element("length").value)), 1, 300 * STEPS_PER_SECOND));
  editor.commit();
};

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select");
  const shortcuts = { s: () => editor.save(), ...(!isTyping && { z: () => editor.undo(event.shiftKey), y: () => editor.undo(true) }) };
  const keys = {
    ...(!event.target.matches("button") && { " ": () => editor.togglePlay() }),
    delete: () => editor.remove(),
    backspace: () => editor.remove(),
    arrowleft: () => editor.nudge(-1, event.shiftKey),
    arrowright: () => editor.nudge(1, event.shiftKey),
  };
  const action = (event.ctrlKey || event.metaKey ? shortcuts : isTyping ? {} : keys)[event.key.toLowerCase()];
  if (!action || !editor.timeline) return;
  event.preventDefault();
  action();
});
addEventListener("resize", () => editor.timeline && editor.show());
addEventListener("beforeunload", (event) => editor.timeline?.isChanged && event.preventDefault());
editor.load();
