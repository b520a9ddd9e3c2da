// The client whose view is shown. Once there is one, only the operator chooses another.
/* global askJson, count, element, onRestart */
/* exported chosen, viewedId, showClients */

const LISTED_CLIENTS = 200;
const STATE_NOTES = { loading: "is still loading", suspended: "has lost its connection, and may resume", gone: "has left" };

// Null for no one. Its state may also be "gone".
let chosen = null;
let hasChosen = false;
let listed = [];
let matches = 0;

const viewedId = () => (chosen?.state === "playing" ? chosen.id : "");

function describeClient({ id, account, edge, state }) {
  return `${account ?? "anonymous"} (${id})${edge === null ? "" : ` on edge ${edge}`}${state === "playing" ? "" : `, ${state}`}`;
}

function offerClients() {
  const offered = new Map([...(chosen ? [chosen] : []), ...listed].map((one) => [one.id, one.id === chosen?.id ? chosen : one]));
  const options = [new Option("No one", ""), ...[...offered.values()].map((one) => new Option(describeClient(one), one.id))];
  const select = element("client");
  if (options.map(({ text }) => text).join() !== [...select.options].map(({ text }) => text).join()) select.replaceChildren(...options);
  select.value = chosen?.id ?? "";
  element("kick").disabled = !chosen || chosen.state === "gone";
  element("client-note").textContent = [
    STATE_NOTES[chosen?.state] && `${chosen.account ?? chosen.id} ${STATE_NOTES[chosen.state]}, so no one's view is shown.`,
    matches > listed.length && `The list has the first ${count(listed.length)} of ${count(matches)}. Search for any other.`,
    matches === 0 && element("search").value.trim() && "No client matches the search.",
  ].filter(Boolean).join(" ");
}

async function showClients() {
  const [asked, search] = [chosen, element("search").value];
  const [page, news] = await Promise.all([
    askJson(`api/clients?limit=${LISTED_CLIENTS}&search=${encodeURIComponent(search)}`),
    asked && asked.state !== "gone" && askJson(`api/clients/${asked.id}`),
  ]);
  takeClients(search, page, asked, news);
}

// The operator may have typed or chosen something else since they were asked for.
function takeClients(search, page, asked, news) {
  if (search === element("search").value) [listed, matches] = [page.clients, page.total];
  if (asked && asked === chosen) chosen = news || { ...asked, state: "gone" };
  if (!hasChosen) chosen = listed.find(({ state }) => state === "playing") ?? null;
  hasChosen = hasChosen || chosen !== null;
  offerClients();
}

element("client").onchange = () => {
  chosen = [chosen, ...listed].find((one) => one?.id === element("client").value) ?? null;
  hasChosen = true;
  offerClients();
};
element("search").oninput = () => showClients().catch(() => {});
onRestart.push(() => {
  [chosen, listed, matches] = [null, [], 0];
  offerClients();
});
