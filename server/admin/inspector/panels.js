// The lists beside the map.
/* global askJson, element, fillList, onRestart, plural, viewedId */
/* exported showPicked, showEdges, showScripts */

const SHOWN_FUNCTIONS = 10;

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

async function showPicked(map) {
  const [id, client] = [map.picked, viewedId()];
  const [actor, why] = await Promise.all([id && askJson(`api/actors/${id}`), id && client && askJson(`api/clients/${client}/actors/${id}`)]);
  if (id !== map.picked || client !== viewedId()) return;
  fillList("actor", actor ? describeActor(actor) : [[id ? "It is gone." : "Click one on the map.", ""]]);
  fillList("why", why ? describeWhy(why) : [[client ? "Pick an actor." : "Choose a client.", ""]]);
}

async function showEdges() {
  const { edges } = await askJson("api/edges");
  const describe = (edge) => [edge.name, edge.region, edge.state.replace("_", " "), plural(edge.clients, "client"), `${Math.round(edge.lag_seconds * 1000)} ms behind`];
  element("cluster").hidden = edges.length === 0;
  fillList("edges", edges.map((edge) => [`Edge ${edge.id}`, describe(edge).filter(Boolean).join(", ")]));
}

let lastTimes = null;
onRestart.push(() => (lastTimes = null));

async function showScripts() {
  const { errors, functions } = await askJson("api/scripts");
  const describe = (error) => [`in ${error.during}, ${plural(error.count, "time")}, last ${error.seconds_ago} s ago`, ...error.traceback].join("\n");
  fillList("errors", errors.length > 0 ? errors.map((error) => [error.message, describe(error)]) : [["", "None."]]);

  const before = lastTimes;
  lastTimes = { at: performance.now(), seconds: new Map(functions.map((one) => [`${one.name}, ${one.file}:${one.line}`, one.seconds])) };
  if (!before) return;
  // A reload starts the totals anew.
  const rates = [...lastTimes.seconds].map(([name, total]) => {
    const earlier = before.seconds.get(name) ?? 0;
    return [name, (1e6 * (total >= earlier ? total - earlier : total)) / (lastTimes.at - before.at)];
  });
  const busiest = rates.filter(([, rate]) => rate > 0).sort((a, b) => b[1] - a[1]).slice(0, SHOWN_FUNCTIONS);
  fillList("functions", busiest.length > 0 ? busiest.map(([name, rate]) => [name, rate.toFixed(2)]) : [["No script has run lately.", ""]]);
}
