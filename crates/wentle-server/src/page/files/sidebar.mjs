// The user's terminals and running commands, and the sandbox's use of its limits.

import { element, fill, formatSize, hint, make, plural, reporting } from "./dom.mjs";

/**
 * @typedef {{ id: string, started: number, isShared: boolean, isOfChat: boolean, clients: number }} TerminalFacts
 * @typedef {[used: number, limit: number]} Usage
 *
 * @typedef {object} Overview
 * @property {string} home
 * @property {TerminalFacts[]} terminals
 * @property {{ id: string, started: number, title: string }[]} commands
 * @property {{ port: number, pid: number, process: string | null }[]} ports
 * @property {Usage} memory
 * @property {Usage} disk
 * @property {Usage} processes
 * @property {string | null} patchStamp Changes with the patch. Null without a copy-on-write mount.
 *
 * @typedef {{ id: string, title: string, facts: string[], canJoin: boolean, isJoined: boolean }} Row
 * @typedef {{ join: (id: string) => void, end: (id: string) => Promise<void> }} Actions
 */

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/**
 * @param {Overview} overview
 * @param {string} joined The id of what the terminal view shows.
 * @param {Actions} actions
 */
export function showOverview({ terminals, commands, memory, disk, processes }, joined, actions) {
  const terminalRows = terminals.map((it) => {
    const sharing = it.isShared ? (it.clients > 0 ? plural(it.clients, "window") : "detached") : "private";
    const facts = [clock.format(it.started), ...(it.isOfChat ? ["chat"] : []), sharing];
    return { id: it.id, title: `bash ${it.id}`, facts, canJoin: it.isShared, isJoined: it.id === joined };
  });
  const commandRows = commands.map(({ id, title, started }) => {
    return { id, title, facts: [clock.format(started)], canJoin: true, isJoined: id === joined };
  });
  showRows(element("terminals"), terminalRows, actions);
  showRows(element("commands"), commandRows, actions);
  const current = [...terminalRows, ...commandRows].find((row) => row.isJoined);
  if (current) element("name").textContent = current.title;

  showUsage("memory", memory, formatSize);
  showUsage("disk", disk, formatSize);
  showUsage("processes", processes, String);
}

/** @type {WeakMap<HTMLElement, string>} */
const shown = new WeakMap();

/**
 * A list is left alone unless it has changed, so that no click is lost.
 * @param {HTMLElement} list
 * @param {unknown} contents
 */
function hasChanged(list, contents) {
  const before = shown.get(list);
  return shown.set(list, JSON.stringify(contents)).get(list) !== before;
}

/** @param {{ port: number, process: string | null, link: string }[]} ports */
export function showPorts(ports) {
  if (!hasChanged(element("ports"), ports)) return;
  element("ports-heading").hidden = ports.length === 0;
  const links = ports.map(({ port, process, link }) => {
    return make("a", { className: "title", href: link, target: "_blank", rel: "noreferrer" }, `${port} ${process ?? ""}`);
  });
  element("ports").replaceChildren(...links.map((link) => make("li", {}, link)));
}

/**
 * @param {HTMLElement} list
 * @param {Row[]} rows
 * @param {Actions} actions
 */
function showRows(list, rows, { join, end }) {
  if (!hasChanged(list, rows)) return;
  const items = rows.map(({ id, title, facts, canJoin, isJoined }) => {
    const joiner = make("button", { className: "plain title", name: id, title, disabled: !canJoin });
    joiner.append(make("code", {}, title), hint(facts.join(" · ")));
    joiner.ariaCurrent = String(isJoined);
    joiner.onclick = () => join(id);
    const ender = make("button", { className: "plain end", name: `end ${id}`, ariaLabel: `End ${title}` }, "End");
    ender.onclick = reporting(() => confirm(`End this, and all that runs in it?\n\n${title}`) && end(id));
    return make("li", {}, joiner, ender);
  });
  fill(list, items);
}

/**
 * @param {string} id
 * @param {Usage} usage
 * @param {(amount: number) => string} format
 */
function showUsage(id, [used, limit], format) {
  const meter = element(id, HTMLMeterElement);
  meter.value = used / Math.max(limit, 1);
  meter.previousElementSibling?.replaceChildren(`${format(used)} of ${format(limit)}`);
}
