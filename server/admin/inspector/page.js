// Asks the server, and fills in the page. What comes from the server is only ever set as text.
/* global LEVELS, StackedChart, WorldMap, colourOf */

const element = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const map = new WorldMap(element("map"), () => showPicked().catch(complain));
const tickChart = new StackedChart("tick", "A wake, in ms", 2, { gather: colourOf("quiet"), simulate: "#3fb68b", publish: "#cc79a7" });
const bandwidthChart = new StackedChart("bandwidth", "A client, in kbit/s", 0, {
  ...Object.fromEntries([...LEVELS].reverse().map((level) => [level, colourOf(level)])),
  other: colourOf("quiet"),
});

// The token is kept nowhere but here.
let token = "";
let client = "";
let hasChosen = false;
let lastStatus = null;
let mapShows = null;

// Null for what is gone.
async function ask(path) {
  const response = await fetch(path, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  element("login").hidden = response.status !== 401;
  if (response.status === 404) return null;
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

async function askJson(path) {
  return (await ask(path))?.json();
}

function complain(error) {
  element("problem").textContent = error instanceof TypeError ? "The server does not answer." : error.message;
}

async function repeat(milliseconds, work) {
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (!document.hidden && element("login").hidden) await work().catch(complain);
    await pause;
  }
}

function fillList(id, entries) {
  const rows = entries.flatMap(([name, value]) => [
    Object.assign(document.createElement("dt"), { textContent: name }),
    Object.assign(document.createElement("dd"), { textContent: String(value).slice(0, 2000) }),
  ]);
  // Left alone while it is the same, so that its text can be selected.
  if (rows.map((row) => row.textContent).join("") !== element(id).textContent) element(id).replaceChildren(...rows);
}

function describeWhy(why) {
  const moment = (when) => (when ? `${when.ms_ago} ms ago` : "not yet");
  const override = why.override && Object.values(why.override).join(", ").replaceAll("_", " ");
  return [
    ["Level", why.level],
    ["Group", why.group],
    ["Rank", why.rank ?? "needs no place"],
    ["Cap", why.cap ? `${why.cap.foreground}, then ${why.cap.midground}` : "none"],
    ["Distance", `${why.distance} m`],
    ["Override", override ?? "none"],
    ["Last sent", moment(why.last_sent)],
    ["Acknowledged", moment(why.last_acknowledged)],
  ];
}

function describeActor(actor) {
  const values = Object.entries({ ...actor.attributes, ...actor.properties });
  return [
    ["Id", actor.id],
    ["Type", actor.type],
    ["Owner", actor.owner ?? "the server"],
    ["Position", actor.position.map((axis) => axis.toFixed(2)).join(", ")],
    ["Montage", actor.montage ?? "none"],
    ["Tags", actor.tags.join(", ") || "none"],
    ...values.map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  ];
}

async function showPicked() {
  const id = map.picked;
  const [actor, why] = await Promise.all([id && askJson(`api/actors/${id}`), id && client && askJson(`api/clients/${client}/actors/${id}`)]);
  if (id !== map.picked) return;
  fillList("actor", actor ? describeActor(actor) : [[id ? "It is gone." : "Click one on the map.", ""]]);
  fillList("why", why ? describeWhy(why) : [[client ? "Pick an actor." : "Choose a client.", ""]]);
}

let planShows = null;

async function showPlans(maps) {
  for (const name of maps === planShows ? ["colliders"] : ["level", "colliders"]) map.showPlan(name, await (await ask(`inspector/${name}`)).arrayBuffer());
  planShows = maps;
}

async function showMap() {
  const asked = client;
  const response = (asked && (await ask(`inspector/map/${asked}`))) || (await ask("inspector/map"));
  const view = JSON.parse(response.headers.get("Throng-View"));
  map.show(await response.arrayBuffer(), view);
  if (mapShows !== (view ? asked : "")) view ? map.follow() : map.fitAll();
  mapShows = view ? asked : "";
  for (const level of LEVELS) {
    const radius = view?.radius[level] ? `, within ${view.radius[level].toFixed(1)} m` : "";
    element(level).textContent = view ? `${level}: ${count(view.actors[level])}${radius}` : "";
  }
  element("legend").hidden = !view;
  element("scale").textContent = `${count(Math.round(element("map").clientWidth / map.camera.pixelsPerMetre))} m across`;
  await showPlans(response.headers.get("Throng-Maps"));
}

function describeClient({ id, account, edge }) {
  return `${account ?? "anonymous"} (${id})${edge === null ? "" : ` on edge ${edge}`}`;
}

async function showEdges() {
  const { edges } = await askJson("api/edges");
  const describe = (edge) => [edge.name, edge.region, edge.state.replace("_", " "), `${count(edge.clients)} client${edge.clients === 1 ? "" : "s"}`, `${Math.round(edge.lag_seconds * 1000)} ms behind`];
  element("cluster").hidden = edges.length === 0;
  fillList("edges", edges.map((edge) => [`Edge ${edge.id}`, describe(edge).filter(Boolean).join(", ")]));
}

async function showClients() {
  const account = element("account").value;
  const { clients } = await askJson(`api/clients?limit=200${account ? `&account=${encodeURIComponent(account)}` : ""}`);
  const chosen = client && !account && (await askJson(`api/clients/${client}`));
  const names = new Map(clients.concat(chosen || []).filter(({ state }) => state === "playing").map((one) => [one.id, describeClient(one)]));
  offerClients(names, account);
}

function offerClients(names, account) {
  if (!names.has(client)) client = hasChosen && !account ? "" : [...names.keys(), ""][0];
  const options = [["", "No one"], ...names].map(([id, name]) => new Option(name, id, false, id === client));
  const select = element("client");
  if (options.map(({ text }) => text).join() !== [...select.options].map(({ text }) => text).join()) select.replaceChildren(...options);
  select.value = client;
}

async function showStatus() {
  const status = await askJson("api/status");
  const flags = ["draining", "overloaded", "recording"].filter((flag) => status[flag]);
  const figures = ["client", "actor", "overrun"].map((noun) => `${count(status[`${noun}s`])} ${noun}${status[`${noun}s`] === 1 ? "" : "s"}`);
  element("summary").textContent = [status.game, ...figures, ...flags].join(" · ");
  element("problem").textContent = "";

  const before = lastStatus;
  lastStatus = status;
  const frames = before ? status.frames - before.frames : 0;
  if (frames <= 0) return;
  const rates = (group, scale) => Object.fromEntries(Object.keys(status[group]).map((key) => [key, (status[group][key] - before[group][key]) * scale]));
  tickChart.add(rates("phase_seconds", 1000 / frames));
  const { all, ...levels } = rates("bytes_sent", (8 / 1000) * (60 / frames) / Math.max(status.clients, 1));
  bandwidthChart.add({ ...levels, other: Math.max(all - levels.foreground - levels.midground - levels.background, 0) });
}

element("login").onsubmit = (event) => {
  event.preventDefault();
  token = element("token").value.trim();
  element("login").hidden = true;
};
element("client").onchange = () => ([client, hasChosen] = [element("client").value, true]);
element("follow").onclick = () => map.follow();
element("fit").onclick = () => map.fitAll();

repeat(100, showMap);
repeat(500, showPicked);
repeat(1000, showClients);
repeat(1000, showStatus);
repeat(1000, showEdges);
