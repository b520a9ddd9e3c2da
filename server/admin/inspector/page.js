// Keeps the map, the summary and the charts up to date.
/* global LEVELS, StackedChart, WorldMap, ask, askJson, colourOf, count, element, listenForGestures, noteFrames, onRestart, plural, repeat,
   showClients, showEdges, showPicked, showScripts, viewedId */

// Readings further apart than this have an outage between them, which an average would hide.
const MAX_READING_SECONDS = 2.5;

const map = new WorldMap(element("map"), () => showPicked(map).catch(() => {}));
const tickChart = new StackedChart("tick", "Average ms a frame", 2, { gather: colourOf("quiet"), simulate: "#3fb68b", publish: "#cc79a7" });
const bandwidthChart = new StackedChart("bandwidth", "Average kbit/s a client", 0, {
  ...Object.fromEntries([...LEVELS].reverse().map((level) => [level, colourOf(level)])),
  other: colourOf("quiet"),
});

let lastStatus = null;
let mapShows = null;
let planShows = null;

async function showPlans(maps) {
  for (const name of maps === planShows ? ["colliders"] : ["level", "colliders"]) map.showPlan(name, await (await ask(`inspector/${name}`)).arrayBuffer());
  planShows = maps;
}

async function showMap() {
  const asked = viewedId();
  const response = (asked && (await ask(`inspector/map/${asked}`))) || (await ask("inspector/map"));
  const view = JSON.parse(response.headers.get("Throng-View"));
  map.show(await response.arrayBuffer(), view);
  if (view && mapShows !== asked) map.follow();
  if (!view && mapShows === null) map.fitAll();
  mapShows = view ? asked : "";
  for (const level of LEVELS) {
    const radius = view?.radius[level] ? `, within ${view.radius[level].toFixed(1)} m` : "";
    element(level).textContent = view ? `${level}: ${count(view.actors[level])}${radius}` : "";
  }
  element("legend").hidden = !view;
  element("scale").textContent = `${count(Math.round(element("map").clientWidth / map.camera.pixelsPerMetre))} m across`;
  await showPlans(response.headers.get("Throng-Maps"));
}

async function showStatus() {
  const status = { ...(await askJson("api/status")), at: performance.now() / 1000 };
  const flags = ["draining", "overloaded", "recording"].filter((flag) => status[flag]);
  element("summary").textContent = [status.game, ...["client", "actor", "overrun"].map((noun) => plural(status[`${noun}s`], noun)), ...flags].join(" · ");
  noteFrames(status.frames);

  const before = lastStatus;
  lastStatus = status;
  if (!before || status.frames <= before.frames || status.at - before.at > MAX_READING_SECONDS) return;
  const rates = (group, scale) => Object.fromEntries(Object.keys(status[group]).map((key) => [key, (status[group][key] - before[group][key]) * scale]));
  tickChart.add(before.at, status.at, rates("phase_seconds", 1000 / (status.frames - before.frames)));
  // Clients come and go between two readings, so the bytes are shared by the time that each was there.
  // The last moment of the last client is too short for an average.
  const clientSeconds = Math.max(status.client_seconds - before.client_seconds, status.at - before.at);
  const { all, ...levels } = rates("bytes_sent", 8 / 1000 / clientSeconds);
  bandwidthChart.add(before.at, status.at, { ...levels, other: Math.max(all - levels.foreground - levels.midground - levels.background, 0) });
}

listenForGestures(map);
element("follow").onclick = () => map.follow();
element("fit").onclick = () => map.fitAll();
onRestart.push(() => {
  [lastStatus, mapShows, planShows] = [null, null, null];
  map.forget();
  element("notice").textContent = `The server restarted by ${new Date().toLocaleTimeString("en")}, so the selection is cleared.`;
});

repeat(100, showMap);
repeat(500, () => showPicked(map));
repeat(1000, showClients);
repeat(1000, showStatus);
repeat(1000, showEdges);
repeat(2000, showScripts);
