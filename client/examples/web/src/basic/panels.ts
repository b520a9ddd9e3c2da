// A panel for the pawn, and for the near actors of other types: what this client knows of each, and what it may ask of it.
import { type ActorView, type Client, Level, ThrongError, type Value, type ValueType } from "throng";
import { addLine } from "../chat";
import { add } from "../page";

const MAX_PANELS = 8;
const MAX_SHOWN_CHARACTERS = 400;

export function show(value: Value): string {
  const text = typeof value === "string" ? value : JSON.stringify(value, (_, part) => (typeof part === "number" ? Number(part.toFixed(2)) : part), 1);
  const line = typeof value === "string" ? text : text.replace(/\s+/g, " ").replaceAll('"', "");
  return line.length > MAX_SHOWN_CHARACTERS ? `${line.slice(0, MAX_SHOWN_CHARACTERS)}…` : line;
}

/** Returns a way to read it. What is neither text nor a choice is typed as JSON. */
function addField(form: HTMLFormElement, { name, type, choices }: ValueType): () => Value {
  const field = type === "enum" ? add(form, "select") : Object.assign(add(form, "input"), { placeholder: name, autocomplete: "off" });
  field.ariaLabel = name;
  for (const choice of choices) add(field, "option", choice);
  return () => (type === "enum" || type === "string" ? field.value : JSON.parse(field.value));
}

function addForm(panel: HTMLElement, label: string, fields: ValueType[], send: (values: Value[]) => void): void {
  const form = Object.assign(add(panel, "form"), { name: label });
  const readers = fields.map((field) => addField(form, field));
  add(form, "button", label);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      send(readers.map((read) => read()));
      (document.activeElement as HTMLElement).blur();
    } catch (error) {
      if (!(error instanceof ThrongError || error instanceof SyntaxError)) throw error;
      addLine(label, `was not sent: ${error.message}`);
    }
  });
}

export class Panels {
  #list: HTMLElement;
  #client: Client;
  #panels = new Map<number, HTMLElement>();

  constructor(list: HTMLElement, client: Client) {
    this.#list = list;
    this.#client = client;
  }

  show(): void {
    const { actors, game, pawn } = this.#client;
    const { count, ids } = actors.poses(Level.foreground);
    const views = Array.from(ids.subarray(0, count), (id) => actors.view(id) as ActorView);
    const others = views.filter(({ id, type, typeIndex }) => id !== pawn.id && type !== game.pawn && game.types[typeIndex].properties.length > 0);
    const shown = [...views.filter(({ id }) => id === pawn.id), ...others].slice(0, MAX_PANELS);
    for (const [id, panel] of this.#panels) {
      if (!shown.some((view) => view.id === id) && this.#panels.delete(id)) panel.remove();
    }
    for (const view of shown) {
      const attributes = game.attributes.map(({ name }) => [name, actors.attribute(view.id, name)] as const);
      const lines = [...Object.entries(actors.properties(view.id) ?? {}), ...attributes].flatMap(([name, value]) => (value === undefined ? [] : `${name}: ${show(value)}`));
      ((this.#panels.get(view.id) ?? this.#addPanel(view)).children[1] as HTMLElement).textContent = lines.join("\n");
    }
  }

  #addPanel({ id, type, typeIndex, isOwned }: ActorView): HTMLElement {
    const { actors, game } = this.#client;
    const panel = Object.assign(add(this.#list, "section"), { className: "panel" });
    add(panel, "strong", isOwned ? `Your ${type}` : type);
    add(panel, "p");
    for (const property of game.types[typeIndex].properties) {
      if (isOwned && property.writer === "owner") addForm(panel, `Set ${property.name}`, [property], ([value]) => actors.setProperty(id, property.name, value));
    }
    for (const rpc of game.types[typeIndex].rpcs) {
      if (rpc.kind === "server" && (isOwned || rpc.callers === "anyone")) addForm(panel, rpc.name, rpc.arguments, (values) => actors.call(id, rpc.name, ...values));
    }
    this.#panels.set(id, panel);
    return panel;
  }
}
