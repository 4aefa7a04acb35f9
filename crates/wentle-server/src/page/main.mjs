// The page's flow: ask for the key, show a terminal, and say why it ended. The key stays in this tab's memory.

import { Screen } from "./screen.mjs";
import { Server } from "./server.mjs";

const WRONG_KEY = "That is not this server's API key.";
const SHELL_ENDED = "The shell has ended.";

/** The close codes after which there is nothing to return to. */
const ENDINGS = {
  1000: SHELL_ENDED,
  1001: "The server has shut down.",
  4001: WRONG_KEY,
  4004: "That terminal is another user's.",
  4009: "That terminal is open elsewhere, and is not shared.",
};

const RECONNECT_MS = 1000;

const element = (id) => document.getElementById(id);

let server, screen, connection;

/** The terminal that is shown, as the server describes it. */
let current;

async function open(event) {
  event.preventDefault();
  const [key, user, id] = ["key", "user", "join"].map((name) => element(name).value.trim());
  server = new Server(key, user);
  element("problem").textContent = "";
  element("open").disabled = true;
  try {
    show(id ? await server.find(id) : await server.create(element("shared").checked));
  } catch (refusal) {
    const missing = id ? `There is no terminal ${id} for this user. It may have ended.` : "Terminals are turned off.";
    element("problem").textContent = { 401: WRONG_KEY, 404: missing }[refusal.status] ?? refusal.message;
    if (refusal.status === 401) element("key").select();
  }
  element("open").disabled = false;
}

function show(terminal) {
  current = terminal;
  element("start").hidden = true;
  element("session").hidden = false;
  element("ended").hidden = true;
  element("copy-link").hidden = !terminal.shared;
  const name = `${terminal.shared ? "Shared terminal" : "Terminal"} ${terminal.id}`;
  element("name").textContent = server.user ? `${name} · ${server.user}` : name;
  setLink(terminal.shared ? terminal.id : "");
  screen ??= new Screen(element("screen"), {
    onInput: (bytes) => connection?.type(bytes),
    onResize: (size) => connection?.resize(size),
  });
  screen.reset();
  screen.focus();
  setStatus("Connecting");
  attach(terminal);
}

function attach(terminal) {
  connection = server.attach(terminal.id, {
    onOpen() {
      // A shared terminal starts each connection with its backlog.
      screen.reset();
      connection.resize(screen.size);
      setStatus("Connected");
    },
    onOutput: (bytes) => screen.write(bytes),
    onClose({ code, reason }) {
      if (terminal.shared && !ENDINGS[code]) return reconnect(terminal);
      end(ENDINGS[code] ?? (reason || "The connection was lost, and the shell has ended with it."));
    },
  });
}

/** Asks after the terminal first, since a browser does not say why a WebSocket was refused. */
async function reconnect(terminal) {
  setStatus("Reconnecting");
  await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  const status = await server.find(terminal.id).then(
    () => 200,
    (refusal) => refusal.status,
  );
  if (terminal !== current) return;
  if (status === 200) attach(terminal);
  else if (status === 401) end(WRONG_KEY);
  else if (status === 404) end(SHELL_ENDED);
  else reconnect(terminal);
}

function end(reason) {
  setStatus("Closed");
  setLink("");
  element("copy-link").hidden = true;
  element("reason").textContent = reason;
  element("ended").hidden = false;
  // Not the button, which a key that was meant for the shell would press.
  element("ended").focus();
}

/** Returns to the form, which offers to rejoin a shared terminal that lives on. */
function leave() {
  connection.detach();
  current = connection = undefined;
  element("session").hidden = true;
  element("start").hidden = false;
  element("open").focus();
}

function setStatus(state) {
  element("status").textContent = element("status").dataset.state = state;
}

/** Makes the page's address an invitation to the terminal `id`, or with none a plain address again. */
function setLink(id) {
  const fields = new URLSearchParams({ terminal: id, ...(server.user && { user: server.user }) });
  history.replaceState(null, "", id ? `#${fields}` : location.pathname);
  element("join").value = id;
  updateForm();
}

function readLink() {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (fields.has("terminal")) {
    element("join").value = fields.get("terminal");
    element("user").value = fields.get("user") ?? "";
  }
  updateForm();
}

async function copyLink({ target }) {
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy link"), 1500);
  } catch {
    // Only a secure context has a clipboard.
    prompt("The link to this terminal:", location.href);
  }
  screen.focus();
}

function updateForm() {
  const isJoining = element("join").value.trim() !== "";
  element("share-choice").hidden = isJoining;
  element("open").textContent = isJoining ? "Join the terminal" : "Open a terminal";
}

element("start").addEventListener("submit", open);
element("join").addEventListener("input", updateForm);
element("copy-link").addEventListener("click", copyLink);
element("leave").addEventListener("click", leave);
element("again").addEventListener("click", () => {
  leave();
  element("start").requestSubmit();
});
addEventListener("hashchange", readLink);
readLink();
