// The montage as it is being edited, with undo. The page's scripts are joined into one module, in the order of the build.
/* exported Timeline, KINDS, STEPS_PER_SECOND, clamp, element, secondsOf, stepsOf */

const STEPS_PER_SECOND = 60;
const KINDS = ["Hit", "Combo", "Invulnerable", "Window", "Event"];
const LINKS = ["Next", "OnRelease"];

const element = (id) => document.getElementById(id);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const stepsOf = (seconds) => Math.round(seconds * STEPS_PER_SECOND);
const secondsOf = (steps) => Number((steps / STEPS_PER_SECOND).toFixed(4));
// Names match as they do in the game's files.
const isSameName = (a, b) => [a, b].every((name) => typeof name === "string") && a.replace(/[-_ ]/g, "").toLowerCase() === b.replace(/[-_ ]/g, "").toLowerCase();

// It holds the file's own keys and values, and changes only those that it must.
class Timeline {
  constructor(written, steps) {
    Object.assign(this, { written, usualSteps: steps, past: [], future: [], kept: JSON.stringify(written) });
    this.original = this.kept;
  }

  get steps() {
    return this.written.Length === undefined ? this.usualSteps : Math.max(stepsOf(this.written.Length), 1);
  }

  get isChanged() {
    return this.kept !== this.original;
  }

  // Makes all that was changed since the last call one step of undo. Returns whether there was anything.
  commit() {
    const now = JSON.stringify(this.written);
    if (now === this.kept) return false;
    this.past.push(this.kept);
    [this.kept, this.future] = [now, []];
    return true;
  }

  undo(from = this.past, to = this.future) {
    if (from.length === 0) return;
    to.push(this.kept);
    this.kept = from.pop();
    this.written = JSON.parse(this.kept);
  }

  redo() {
    this.undo(this.future, this.past);
  }

  // The file now has what was kept, so each version is told where its sections and actions are in that.
  noteSaved(saved) {
    const sent = JSON.parse(saved);
    const renumber = (text) => {
      const version = JSON.parse(text);
      for (const list of ["Sections", "Actions"]) {
        for (const item of version[list]) {
          const place = sent[list].findIndex(({ id }) => id === item.id);
          item.origin = place < 0 ? undefined : place;
        }
      }
      return JSON.stringify(version);
    };
    Object.assign(this, { past: this.past.map(renumber), future: this.future.map(renumber), kept: renumber(this.kept), original: renumber(saved) });
    this.written = JSON.parse(this.kept);
  }

  // "Section" for a section.
  kindOf(item) {
    return KINDS.find((kind) => isSameName(kind, item.Kind)) ?? "Section";
  }

  find(id) {
    return [...this.written.Sections, ...this.written.Actions].find((item) => item.id === id);
  }

  // In steps.
  spanOf(item) {
    const start = stepsOf(item.Start ?? 0);
    const { Sections } = this.written;
    const end = { Section: Sections[Sections.indexOf(item) + 1]?.Start, Event: item.Start }[this.kindOf(item)] ?? item.End;
    return [start, end === undefined ? this.steps : stepsOf(end)];
  }

  // A time that stays on its step stays as it was written.
  setTime(item, key, step, usual) {
    if (step !== (item[key] === undefined ? usual : stepsOf(item[key]))) item[key] = secondsOf(step);
  }

  // `part` is "start", "end" or "both", and `span` is where the item was before it moved by so many steps.
  move(item, part, [start, end], by) {
    if (this.kindOf(item) === "Section") return this.moveSection(item, part, [start, end], by);
    const isEvent = this.kindOf(item) === "Event";
    const shift = clamp(by, part === "end" ? start + 1 - end : -start, part === "start" ? end - 1 - start : this.steps - end - Number(isEvent));
    if (part !== "end") this.setTime(item, "Start", start + shift, 0);
    if (part !== "start" && !isEvent) this.setTime(item, "End", end + shift, this.steps);
  }

  // Sections leave no gap, so its neighbours grow and shrink.
  moveSection(section, part, [start, end], by) {
    const { Sections } = this.written;
    const [before, after] = [-1, 1].map((offset) => Sections[Sections.indexOf(section) + offset]);
    const [movesStart, movesEnd] = [before && part !== "end", after && part !== "start"];
    const earliest = movesStart ? this.spanOf(before)[0] + 1 - start : start + 1 - end;
    const shift = clamp(by, earliest, movesEnd ? this.spanOf(after)[1] - 1 - end : end - 1 - start);
    if (movesStart) this.setTime(section, "Start", start + shift);
    if (movesEnd) this.setTime(after, "Start", end + shift);
  }

  freeName(stem, list) {
    for (let number = 1; ; ++number) {
      if (!list.some(({ Name }) => isSameName(Name, stem + number))) return stem + number;
    }
  }

  add(list, place, fields) {
    const item = { id: crypto.randomUUID(), ...fields };
    list.splice(place, 0, item);
    return item;
  }

  addAction(Kind, step) {
    const { Actions } = this.written;
    const start = Math.min(step, this.steps - 1);
    const rest = Kind === "Event" ? { Name: this.freeName("Event", Actions) } : { End: secondsOf(Math.min(start + 6, this.steps)) };
    return this.add(Actions, Actions.length, { Kind, Start: secondsOf(start), ...rest });
  }

  // It splits the section that the step is in. Null if one begins there already.
  addSection(step) {
    const { Sections } = this.written;
    if (step >= this.steps || Sections.some((section) => this.spanOf(section)[0] === step)) return null;
    if (Sections.length === 0 && step > 0) this.add(Sections, 0, { Name: "Default" });
    const place = Sections.filter((section) => this.spanOf(section)[0] < step).length;
    return this.add(Sections, place, { Name: this.freeName("Section", Sections), Start: secondsOf(step) });
  }

  // Links to a section follow its name, and go with it.
  relink(from, to) {
    for (const section of this.written.Sections) {
      for (const key of LINKS) section[key] = isSameName(section[key], from) ? to : section[key];
      if (!section.Branches?.some((name) => isSameName(name, from))) continue;
      section.Branches = section.Branches.map((name) => (isSameName(name, from) ? to : name)).filter(Boolean);
    }
  }

  remove(item) {
    const list = this.kindOf(item) === "Section" ? this.written.Sections : this.written.Actions;
    list.splice(list.indexOf(item), 1);
    if (list !== this.written.Sections) return;
    this.relink(item.Name, undefined);
    if (list.length > 0) this.setTime(list[0], "Start", 0, 0);
  }
}
