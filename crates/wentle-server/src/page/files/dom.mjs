// What the views share. Text from a sandbox enters the page only as text nodes; the page's policy forbids markup.

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 */
export function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof (type ?? HTMLElement))) throw new TypeError(`The page lacks #${id}.`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} text */
export const hint = (text) => make("span", { className: "hint" }, text);

/** @param {string} text */
export const remark = (text) => make("p", { className: "hint" }, text);

/**
 * Replaces an element's children. If a button had the focus, the one with the same name gets it, or else the first.
 * @param {HTMLElement} parent
 * @param {(Node | string)[]} children
 */
export function fill(parent, children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLButtonElement && parent.contains(focused);
  parent.replaceChildren(...children);
  if (!hadFocus) return;
  const buttons = [...parent.querySelectorAll("button")];
  (buttons.find(({ name }) => name === focused.name) ?? buttons[0] ?? parent).focus({ preventScroll: true });
}

/**
 * Makes a handler that shows why `action` failed.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => unknown} action
 * @returns {(...given: Arguments) => Promise<void>}
 */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      notify(messageOf(error));
    }
  };
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {string} text An empty one removes the notice. */
export function notify(text) {
  element("notice").hidden = !text;
  element("notice-text").textContent = text;
}

/**
 * Hands a file to the browser. It gets no type, since a page among them would have this one's origin.
 * @param {Response} response
 * @param {string} name
 */
export async function download(response, name) {
  const href = URL.createObjectURL(new Blob([await response.blob()], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {number} bytes */
export function formatSize(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  const amount = bytes / 1024 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${units[power]}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
