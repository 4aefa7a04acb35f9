// The view of the changes in copy-on-write mounts: conflicts, commits, and the patch as a diff.

import { download, element, fill, hint, make, messageOf, plural, remark, reporting } from "./dom.mjs";
import { parsePatch } from "./patch.mjs";

/** @import { FileDiff, Line } from "./patch.mjs" */
/** @import { Server } from "./server.mjs" */

/**
 * @typedef {{ name: string, namespace: string, path: string, refs: string[] }} Bundle
 * @typedef {{ path: string, reason: string, isConflict: boolean }} LeftOut
 * @typedef {{ patch: string, isCut: boolean, fileCount: number, leftOut: LeftOut[], leftOutCount: number,
 *   bundles: Bundle[], failures: string[] }} Changes
 */

/** A longer diff starts folded. */
const MAX_UNFOLDED = 400;

export class ChangesView {
  #server;
  /** @type {string | null} That of what is drawn. */
  #stamp = null;
  /** @type {Map<string, boolean>} The files that the user has folded or unfolded. */
  #isOpen = new Map();

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    element("summary").textContent = "";
    element("diff").replaceChildren();
    element("download-patch").onclick = reporting(() => this.#download("patch", "changes.patch"));
  }

  /** @param {string | null} stamp Draws again unless this is the same as last time. Null always does. */
  async refresh(stamp) {
    if (stamp !== null && stamp === this.#stamp) return;
    try {
      this.#show(await this.#server.json("page/api/changes"));
      this.#stamp = stamp;
    } catch (error) {
      fill(element("diff"), [make("p", { className: "problem" }, messageOf(error))]);
    }
  }

  /** @param {Changes} changes */
  #show({ patch, isCut, fileCount, leftOut, leftOutCount, bundles, failures }) {
    const counts = [`${plural(fileCount, "file")} changed`, ...(leftOutCount > 0 ? [`${leftOutCount} left out`] : [])];
    element("summary").textContent = counts.join(", ");
    element("download-patch", HTMLButtonElement).disabled = !patch;
    const cards = [
      ...leftOut.map(renderLeftOut),
      ...failures.map((failure) => make("div", { className: "card conflict" }, failure)),
      ...bundles.map((bundle) => this.#renderBundle(bundle)),
      ...parsePatch(patch).map((file) => this.#renderFile(file)),
      ...(isCut ? [remark("The rest is too long to show. The download has all of it.")] : []),
    ];
    fill(element("diff"), cards.length > 0 ? cards : [remark("The sandbox has changed nothing that the host lacks.")]);
  }

  /** @param {Bundle} bundle */
  #renderBundle({ name, namespace, path, refs }) {
    const file = `wentle-${name}.bundle`;
    const onclick = reporting(() => this.#download(`bundles/${name}`, file));
    return make(
      "div",
      { className: "card" },
      make("p", {}, "Commits in ", make("code", {}, path), " ", hint(refs.join(", "))),
      make("button", { name, onclick }, "Download the bundle"),
      remark("Then take them into your repository, which changes none of your branches:"),
      make("code", {}, `git fetch --no-tags ./${file} '+refs/*:${namespace}/*'`),
    );
  }

  /** @param {FileDiff} file */
  #renderFile({ name, facts, lines }) {
    const [added, removed] = ["added", "removed"].map((kind) => lines.filter((line) => line.kind === kind).length);
    const summary = make("summary", {}, make("code", {}, name), hint(facts.join(", ")));
    if (added > 0) summary.append(make("span", { className: "plus" }, `+${added}`));
    if (removed > 0) summary.append(make("span", { className: "minus" }, `−${removed}`));
    const card = make("details", { className: "card" }, summary);
    const draw = () => {
      if (lines.length === 0 || card.children.length > 1) return;
      const body = card.appendChild(make("pre", {}));
      for (const line of lines) body.append(renderLine(line));
    };
    summary.onclick = () => {
      this.#isOpen.set(name, !card.open);
      draw();
    };
    card.open = this.#isOpen.get(name) ?? (lines.length <= MAX_UNFOLDED && !facts.includes("deleted"));
    if (card.open) draw();
    return card;
  }

  /**
   * @param {string} route
   * @param {string} name
   */
  async #download(route, name) {
    await download(await this.#server.request(`page/api/changes/${route}`), name);
  }
}

/** @param {LeftOut} leftOut */
function renderLeftOut({ path, reason, isConflict }) {
  const verdict = make("b", {}, isConflict ? "Conflict: " : "Left out: ");
  const text = make("p", {}, verdict, make("code", {}, path), ` ${reason}, so it is not in the patch.`);
  return make("div", { className: "card conflict" }, text);
}

/** @param {Line} line */
function renderLine({ kind, number, text }) {
  // A reviewer must see the characters that hide text or reorder it.
  const visible = text.replace(/[\0-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/g, (character) => {
    return character === "\r" ? "␍" : `<U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  });
  const row = make("div", { className: kind }, visible);
  row.dataset.line = String(number ?? "");
  return row;
}
