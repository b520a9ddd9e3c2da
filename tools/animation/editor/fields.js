// The keys of the selected section or action, as a form.
/* global element, secondsOf, stepsOf */
/* exported drawFields */

const asText = { show: (value) => value ?? "", read: (text) => text || undefined };
const asTime = { type: "number", show: (value) => value ?? "", read: (text) => (text === "" ? undefined : secondsOf(stepsOf(Number(text)))) };
const asNames = { hint: "Names, with commas", show: (value) => value?.join(", ") ?? "", read: (text) => (text ? text.split(/[\s,]+/).filter(Boolean) : undefined) };
const asNext = { hint: "A section, or false to end", show: (value) => String(value ?? ""), read: (text) => (text === "false" ? false : text || undefined) };

const FIELDS = {
  Section: { Name: asText, Start: asTime, Next: asNext, OnRelease: asText, Branches: asNames },
  Event: { Name: asText, Start: asTime },
};
const WINDOW_FIELDS = { Name: asText, Start: asTime, End: asTime, Tags: asNames, ImmuneTo: asNames };

let fieldsShow = null;

function addField(editor, key, { type = "text", hint = "", read }) {
  const input = Object.assign(document.createElement("input"), { name: key, type, step: "any", placeholder: hint });
  input.onchange = () => {
    const [item, value] = [editor.timeline.find(editor.selected), read(input.value.trim())];
    if (key === "Name" && value && editor.timeline.kindOf(item) === "Section") editor.timeline.relink(item.Name, value);
    item[key] = value;
    editor.commit();
  };
  element("fields").appendChild(document.createElement("label")).append(key, input);
}

// The form is made anew only for another item, so that the focus stays where it is.
function drawFields(editor) {
  const form = element("fields");
  const item = editor.timeline.find(editor.selected);
  const kind = item && editor.timeline.kindOf(item);
  const fields = item ? Object.entries(FIELDS[kind] ?? WINDOW_FIELDS) : [];
  if (fieldsShow !== item?.id) {
    const help = "Click a bar to see its keys. Drag it, or either end. The arrows move the playhead by a step, or with Shift the bar.";
    form.replaceChildren(Object.assign(document.createElement("p"), { textContent: kind ?? help }));
    for (const [key, field] of fields) addField(editor, key, field);
    if (item) form.append(Object.assign(document.createElement("button"), { id: "delete", type: "button", textContent: "Delete", onclick: () => editor.remove() }));
  }
  fieldsShow = item?.id;
  for (const [key, { show }] of fields) form.elements[key].value = show(item[key]);
}
