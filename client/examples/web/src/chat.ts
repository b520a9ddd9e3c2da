// Posts go to arena's Chat actor for everyone. "/name" sets the pawn's Name instead.
import { type Actor, type Client, ThrongError } from "throng";
import { add, find } from "./page";

const MAX_LINES = 6;

export function addLine(from: string, text: string): void {
  const line = add(find("#lines"), "li");
  if (from) add(line, "b", `${from} `);
  line.append(text);
  if (find("#lines").childElementCount > MAX_LINES) find("#lines li").remove();
}

export function nameOf(client: Client, actor: Actor): string {
  return String(client.actors.property(actor, "Name") || `Guest ${actor % 65536}`);
}

function send(client: Client, text: string): void {
  if (text.startsWith("/name ")) return client.actors.setProperty(client.pawn.id, "Name", text.slice(6).trim());
  const { count, ids, typeIndices } = client.actors.poses();
  for (let i = 0; i < count; ++i) {
    const isChannel = client.game.types[typeIndices[i]].name === "Chat";
    if (isChannel && client.actors.property(ids[i], "Team") === "Everyone") client.actors.call(ids[i], "Post", text);
  }
}

export function startChat(client: Client): void {
  client.on("called", ({ actor, name, value }) => {
    const [first, second] = value as string[];
    if (name === "Posted" || name === "PostedToTeam") addLine(first, second);
    if (name === "Said") addLine(nameOf(client, actor), first);
    if (name === "Tell") addLine("", first);
  });
  client.on("callRefused", ({ detail }) => addLine("", `That was not sent: ${detail}.`));

  const input = find<HTMLInputElement>("#say input");
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target === input) return;
    event.preventDefault();
    input.focus();
  });
  find("#say").addEventListener("submit", (event) => {
    event.preventDefault();
    try {
      if (input.value.trim()) send(client, input.value.trim());
      input.value = "";
      input.blur();
    } catch (error) {
      if (!(error instanceof ThrongError)) throw error;
      addLine("", error.code === "busy" ? "Wait a moment before you post again." : error.message);
    }
  });
}
