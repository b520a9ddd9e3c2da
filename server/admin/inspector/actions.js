// What an operator can do from the page. Each asks first.
/* global ask, chosen, element, onRestart */

function confirmThen(question, verb, path, done, body) {
  element("question").textContent = question;
  element("yes").textContent = verb;
  element("yes").onclick = async () => {
    element("confirm").close();
    element("notice").textContent = await ask(path, { method: "POST", body }).then(
      (response) => (response ? done : "That was not done: it is gone."),
      (error) => (error instanceof TypeError || error instanceof DOMException ? "The server did not answer, so that may not have been done." : error.message),
    );
  };
  element("confirm").showModal();
}

element("no").onclick = () => element("confirm").close();
onRestart.push(() => element("confirm").close());

element("kick").onclick = () => {
  const name = `${chosen.account ?? "anonymous"} (${chosen.id})`;
  confirmThen(`Kick ${name}? It can join again.`, "Kick", `api/clients/${chosen.id}/kick`, `Kicked ${name}.`);
};

element("drain").onclick = () =>
  confirmThen("Drain the server? It refuses joins, and stops once its players have left. This cannot be undone.", "Drain", "api/drain", "The server is draining.");

element("message").onsubmit = (event) => {
  event.preventDefault();
  const [name, body] = [element("message-name").value.trim(), element("message-body").value.trim()];
  try {
    if (!/^[^/]+$/.test(name) || /^\.\.?$/.test(name)) throw new Error("its name is empty, is dots, or has a /");
    if (body) JSON.parse(body);
  } catch (error) {
    element("notice").textContent = `The message was not sent: ${error instanceof SyntaxError ? "its body is not JSON. Put text in double quotes" : error.message}.`;
    return;
  }
  confirmThen(`Send the game ${name}${body && ` with ${body}`}?`, "Send", `api/messages/${encodeURIComponent(name)}`, `Sent ${name}.`, body);
};
