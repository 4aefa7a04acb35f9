// The page's flow: signing in, choosing a view, and keeping it current.
//
// The address names the user and the terminal, so it is the link to share, and a reload comes back to both.

import { ChangesView } from "./changes.mjs";
import { element, messageOf, notify, reporting } from "./dom.mjs";
import { FilesView } from "./files.mjs";
import { Server, WRONG_KEY } from "./server.mjs";
import { showOverview, showPorts } from "./sidebar.mjs";
import { TerminalView } from "./terminal.mjs";

/** @import { Overview } from "./sidebar.mjs" */
/** @typedef {{ user: string, terminal: string }} Link */

const REFRESH_MS = 1500;
const PATIENCE_MS = 10_000;

const [keyField, userField, joinField] = ["key", "user", "join"].map((id) => element(id, HTMLInputElement));
const frame = element("sandbox");
const tabs = [...element("views").querySelectorAll("button")];

/** @type {{ server: Server, files: FilesView, changes: ChangesView } | undefined} */
let session;
/** @type {TerminalView} Made at the first sign-in, since it must be visible then. */
let terminal;

/**
 * Opens a user's sandbox at a terminal: the link's, or else the last that was left open, or else a new one.
 * @param {string} key
 * @param {Link} link
 */
async function enter(key, link) {
  const server = new Server(key, link.user);
  const [overview, widths] = await Promise.all([fetchOverview(server), server.json("page/api/widths")]);
  session = { server, files: new FilesView(server, overview.home), changes: new ChangesView(server) };
  element("start").hidden = true;
  frame.hidden = false;
  element("user-name").textContent = link.user;
  element("changes-tab").hidden = overview.patchStamp === null;
  document.title = link.user ? `${link.user} · Wentle` : "Wentle";
  setView("terminal");
  terminal ??= new TerminalView(widths, () => {
    writeLink();
    void refresh();
  });
  terminal.leave();

  const detached = overview.terminals.findLast((it) => it.isShared && !it.isOfChat && it.clients === 0);
  const id = link.terminal || detached?.id;
  if (id) join(id);
  else await openTerminal().catch((error) => terminal.end(messageOf(error)));
}

/** @param {string} id */
function join(id) {
  if (!session) return;
  setView("terminal");
  terminal.join(session.server, id);
  writeLink();
  void refresh();
}

async function openTerminal() {
  const opener = session;
  const opened = await opener?.server.json("page/api/running", { method: "POST" });
  if (opener === session) join(opened.id);
}

/** @param {string} id */
async function end(id) {
  await session?.server.request(`page/api/running/${encodeURIComponent(id)}`, { method: "DELETE" });
  await refresh();
}

function signOut() {
  joinField.value = terminal.id;
  userField.value = session?.server.user ?? "";
  terminal.leave();
  session = undefined;
  frame.hidden = true;
  element("start").hidden = false;
  keyField.focus();
}

/** @param {string} view */
function setView(view) {
  notify("");
  frame.dataset.view = view;
  for (const tab of tabs) tab.ariaCurrent = String(tab.value === view);
}

/**
 * @param {Server} server
 * @returns {Promise<Overview>}
 */
function fetchOverview(server) {
  return server.json("page/api/overview", { signal: AbortSignal.timeout(PATIENCE_MS) });
}

/** @param {boolean} isAsked The stamp does not show all that the host may have done, so asking draws afresh. */
async function refresh(isAsked = false) {
  const current = session;
  if (!current) return;
  try {
    const overview = await fetchOverview(current.server);
    const ports = await Promise.all(overview.ports.map(async (it) => ({ ...it, link: await current.server.linkTo(it) })));
    if (current !== session) return;
    showPorts(ports);
    showOverview(overview, terminal.id, { join, end });
    element("stale").hidden = true;
    if (frame.dataset.view === "files") await current.files.refresh();
    if (frame.dataset.view === "changes") await current.changes.refresh(isAsked ? null : overview.patchStamp);
  } catch (error) {
    element("stale").hidden = false;
    element("stale").textContent = `This may be out of date. ${messageOf(error)}`;
  }
}

/** A slow sandbox is asked less often, so that watching it costs little. */
async function keepCurrent() {
  const began = performance.now();
  if (!document.hidden) await refresh();
  setTimeout(keepCurrent, Math.min(REFRESH_MS + 4 * (performance.now() - began), PATIENCE_MS));
}

function writeLink() {
  const fields = Object.entries({ terminal: terminal.id, user: session?.server.user ?? "" });
  const hash = String(new URLSearchParams(fields.filter(([, value]) => value)));
  history.replaceState(null, "", hash ? `#${hash}` : location.pathname);
}

/**
 * @param {string} address
 * @returns {Link | undefined}
 */
function parseLink(address) {
  if (!address.includes("#")) return undefined;
  const fields = new URLSearchParams(address.slice(address.indexOf("#") + 1).trim());
  return { user: fields.get("user") ?? "", terminal: fields.get("terminal") ?? "" };
}

/** @param {Link | undefined} link */
function fillForm(link) {
  if (link) [userField.value, joinField.value] = [link.user, link.terminal];
}

element("start").onsubmit = async (event) => {
  event.preventDefault();
  fillForm(parseLink(joinField.value));
  const button = element("open", HTMLButtonElement);
  button.disabled = true;
  element("refusal").textContent = "";
  try {
    await enter(keyField.value.trim(), { user: userField.value.trim(), terminal: joinField.value.trim() });
    keyField.value = "";
  } catch (error) {
    element("refusal").textContent = messageOf(error);
    if (messageOf(error) === WRONG_KEY) keyField.select();
  }
  button.disabled = false;
};
joinField.onpaste = (event) => {
  const link = parseLink(event.clipboardData?.getData("text/plain") ?? "");
  if (link) event.preventDefault();
  fillForm(link);
};
joinField.onchange = () => fillForm(parseLink(joinField.value));

onhashchange = reporting(async () => {
  const link = parseLink(location.href);
  if (!session) return fillForm(link);
  // If the link cannot be followed, the address must still name what is shown.
  writeLink();
  if (link) await enter(session.server.key, link);
});

for (const tab of tabs) {
  tab.onclick = () => {
    setView(tab.value);
    if (tab.value === "terminal") terminal.focus();
    void refresh(true);
  };
}
element("new-terminal").onclick = element("again").onclick = reporting(openTerminal);
element("sign-out").onclick = signOut;
element("dismiss").onclick = () => notify("");
// That view is a column of its own in a wide window.
matchMedia("(max-width: 760px)").onchange = () => frame.dataset.view === "sidebar" && setView("terminal");

frame.ondragenter = frame.ondragover = (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  frame.classList.add("dropping");
  if (frame.dataset.view === "files") return;
  setView("files");
  void refresh();
};
frame.ondragleave = () => frame.classList.remove("dropping");
frame.ondrop = reporting((event) => {
  event.preventDefault();
  frame.classList.remove("dropping");
  return event.dataTransfer && session?.files.drop(event.dataTransfer);
});

fillForm(parseLink(location.href));
void keepCurrent();

/** @type {{ needsUser: boolean, hasTerminals: boolean }} */
const { needsUser, hasTerminals } = await new Server("", "").json("page/api/settings");
userField.required = element("user-is-optional").hidden = needsUser;
element("new-terminal").hidden = !hasTerminals;
