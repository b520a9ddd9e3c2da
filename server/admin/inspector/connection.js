// Asks the server, and says so whenever what the page shows may be out of date.
/* global element */
/* exported ask, askJson, repeat, noteFrames, onRestart */

const PATIENCE_MS = 2500;

const onRestart = [];
// The token is kept nowhere but here.
let token = "";
let loginProblem = "";
// An id means something only within one run of the server.
let run = "";
let frameCount = null;
let lastAnswer = performance.now();
let lastFrame = performance.now();
let isHung = false;
const failures = new Map(); // by the work that has met them

class Restart extends Error {}

function noteAnswer(asked, answering) {
  if (answering) lastAnswer = performance.now();
  if (!answering || answering === run || asked !== run) return;
  if (run) onRestart.forEach((forget) => forget());
  run = answering;
}

// Null for what is gone.
async function ask(path, options = {}) {
  const sent = { token, run };
  const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...(run && { "Throng-Run": run }) };
  const response = await fetch(path, { headers, signal: AbortSignal.timeout(2 * PATIENCE_MS), ...options });
  noteAnswer(sent.run, response.headers.get("Throng-Run"));
  if (sent.run && sent.run !== run) throw new Restart("The server has restarted, so that was not done.");
  if (response.status === 404) return null;
  if (response.ok) return response;
  const { error } = await response.json();
  if (response.status === 401 && sent.token === token) askForToken(token && !error.includes("has no") ? "That token is wrong." : error);
  throw new Error(error);
}

async function askJson(path) {
  return (await ask(path))?.json();
}

function askForToken(reason) {
  loginProblem = reason;
  element("login").hidden = false;
  showProblem();
}

function noteFrames(now) {
  if (now !== frameCount) [frameCount, lastFrame] = [now, performance.now()];
  isHung = performance.now() - lastFrame > PATIENCE_MS;
}

function showProblem() {
  const since = (time) => `for ${Math.round((performance.now() - time) / 1000)} s.`;
  const hang = isHung ? `The server's tick hangs: it has made no frame ${since(lastFrame)}` : "";
  const stale = performance.now() - lastAnswer > PATIENCE_MS ? `The server has not answered ${since(lastAnswer)}` : hang;
  document.body.classList.toggle("stale", Boolean(loginProblem || stale));
  element("problem").textContent = loginProblem || stale || [...failures.values(), ""][0];
}

// A request that gets no answer needs no message of its own.
async function repeat(milliseconds, work) {
  const isSilence = (error) => error instanceof TypeError || error instanceof DOMException || error instanceof Restart;
  for (;;) {
    const pause = new Promise((resolve) => setTimeout(resolve, milliseconds));
    if (!document.hidden && !loginProblem) {
      await work().then(() => failures.delete(work), (error) => (isSilence(error) ? failures.delete(work) : failures.set(work, error.message)));
    }
    await pause;
  }
}

function beginAnew() {
  lastAnswer = lastFrame = performance.now();
  failures.clear();
}

element("login").onsubmit = (event) => {
  event.preventDefault();
  const typed = element("token").value.trim();
  const stray = typed.match(/[^ -~]/u);
  if (stray) return askForToken(`The token has the character ${stray[0]}, which a browser cannot send. Copy it again from its file.`);
  [token, loginProblem] = [typed, ""];
  element("login").hidden = true;
  beginAnew();
};
document.addEventListener("visibilitychange", beginAnew);
setInterval(showProblem, 250);
