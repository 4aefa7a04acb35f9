// The view of a sandbox's files: a folder's list or one file, with uploads and downloads.

import { download, element, fill, formatSize, hint, make, messageOf, plural, remark, reporting } from "./dom.mjs";

/** @import { Server } from "./server.mjs" */
/** @typedef {{ name: string, type: "file" | "directory", size: number, modified: number }} Entry */
/** @typedef {{ folder: string, file: File }} Upload */

const MAX_ENTRIES = 2000;
const MAX_TEXT = 512 << 10;
const MAX_IMAGE = 32 << 20;

/** Not SVG, which can hold a script. */
const IMAGE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp)$/;

/** @type {Intl.DateTimeFormatOptions} */
const TIME_STYLE = { dateStyle: "medium", timeStyle: "short" };

/**
 * @param {string} folder
 * @param {string} name
 */
const join = (folder, name) => `${folder.replace(/\/$/, "")}/${name}`;

export class FilesView {
  #server;
  #folder;
  /** The name of the open file in that folder, if there is one. */
  #file = "";
  /** What the contents were last drawn from. */
  #shown = "";

  /**
   * @param {Server} server
   * @param {string} home
   */
  constructor(server, home) {
    this.#server = server;
    this.#folder = home;
    const picker = element("picker", HTMLInputElement);
    element("upload").onclick = () => picker.click();
    picker.onchange = reporting(() => {
      const uploads = Array.from(picker.files ?? [], (file) => ({ folder: this.#folder, file }));
      picker.value = "";
      return this.#upload(uploads);
    });
    element("download").onclick = reporting(() => this.#download());
    element("contents").replaceChildren();
    this.#showPath();
  }

  /** Draws the folder or the file again if it has changed. */
  async refresh() {
    const [folder, name] = [this.#folder, this.#file];
    let contents, facts;
    try {
      const entries = await this.#list(folder);
      const entry = entries.find((it) => it.name === name);
      facts = JSON.stringify([folder, name, name ? entry : entries]);
      if (facts === this.#shown) return;
      contents = name ? await this.#renderFile(join(folder, name), entry?.size ?? 0) : this.#renderList(entries);
    } catch (error) {
      contents = [make("p", { className: "problem" }, messageOf(error))];
    }
    if (folder !== this.#folder || name !== this.#file) return;
    this.#shown = facts ?? "";
    fill(element("contents"), contents);
  }

  /** @param {DataTransfer} dropped Files and whole folders. */
  async drop(dropped) {
    // The browser empties it at the first `await`.
    const items = Array.from(dropped.items, (item) => item.webkitGetAsEntry() ?? item.getAsFile());
    const folder = this.#folder;
    const uploads = items.map((item) => (item instanceof File ? [{ folder, file: item }] : filesIn(item, folder)));
    await this.#upload((await Promise.all(uploads)).flat());
  }

  /**
   * @param {string} directory
   * @returns {Promise<Entry[]>}
   */
  async #list(directory) {
    return (await this.#server.json(`files/list?${new URLSearchParams({ directory })}`)).entries;
  }

  /** @param {string} path */
  #fetch(path) {
    return this.#server.request(`files/view?${new URLSearchParams({ path })}`);
  }

  /**
   * @param {string} folder
   * @param {string} file
   */
  async #open(folder, file = "") {
    [this.#folder, this.#file] = [folder, file];
    this.#showPath();
    await this.refresh();
    element("contents").scrollTo(0, 0);
  }

  #showPath() {
    const names = this.#folder.split("/").filter(Boolean);
    const steps = ["/", ...names].flatMap((name, depth) => {
      const path = `/${names.slice(0, depth).join("/")}`;
      const step = make("button", { className: "plain", name: path, onclick: () => this.#open(path) }, name);
      return depth > 1 ? ["/", step] : [step];
    });
    const file = make("button", { className: "plain", onclick: () => this.refresh() }, this.#file);
    fill(element("path"), this.#file ? [...steps, names.length > 0 ? "/" : "", file] : steps);
    element("upload").hidden = Boolean(this.#file);
    element("download").textContent = this.#file ? "Download" : "Download as zip";
  }

  /** @param {Entry[]} entries */
  #renderList(entries) {
    if (entries.length === 0) return [remark("This folder is empty. Drop files here to upload them.")];
    const folder = this.#folder;
    const foldersFirst = entries.toSorted((a, b) => a.type.localeCompare(b.type));
    const items = foldersFirst.slice(0, MAX_ENTRIES).map(({ name, type, size, modified }) => {
      const isFolder = type === "directory";
      const onclick = () => (isFolder ? this.#open(join(folder, name)) : this.#open(folder, name));
      const title = make("bdi", { className: isFolder ? "title folder" : "title" }, isFolder ? `${name}/` : name);
      const time = make("time", { className: "hint" }, new Date(modified * 1000).toLocaleString([], TIME_STYLE));
      const facts = [hint(isFolder ? "" : formatSize(size)), time];
      return make("li", {}, make("button", { className: "plain", name, onclick }, title, ...facts));
    });
    const rest = entries.length - items.length;
    return [make("ul", {}, ...items), ...(rest > 0 ? [remark(`And ${rest} more.`)] : [])];
  }

  /**
   * @param {string} path
   * @param {number} size
   */
  async #renderFile(path, size) {
    const response = await this.#fetch(path);
    if (IMAGE_TYPE.test(response.headers.get("content-type") ?? "") && size <= MAX_IMAGE) {
      const image = make("img", { alt: path, src: URL.createObjectURL(await response.blob()) });
      image.onload = image.onerror = () => URL.revokeObjectURL(image.src);
      return [image];
    }
    const text = await readStart(response);
    if (text.includes("\0")) return [remark(`This is a binary file of ${formatSize(size)}.`)];
    if (!text) return [remark("This file is empty.")];
    const cut = size > MAX_TEXT ? [remark(`This is only the start of ${formatSize(size)}.`)] : [];
    return [...cut, make("pre", {}, text)];
  }

  async #download() {
    const [folder, file] = [this.#folder, this.#file];
    if (file) return download(await this.#fetch(join(folder, file)), file);
    const zip = await this.#server.request("files/archive", { method: "POST", body: JSON.stringify({ paths: [folder] }) });
    return download(zip, `${folder.split("/").at(-1) || "root"}.zip`);
  }

  /** @param {Upload[]} uploads */
  async #upload(uploads) {
    const replaced = [];
    for (const [folder, group] of Map.groupBy(uploads, (it) => it.folder)) {
      const present = new Set((await this.#list(folder).catch(() => [])).map(({ name }) => name));
      replaced.push(...group.filter(({ file }) => present.has(file.name)).map(({ file }) => join(folder, file.name)));
    }
    const question = `Replace ${plural(replaced.length, "file")}?\n\n${replaced.slice(0, 10).join("\n")}`;
    if (replaced.length > 0 && !confirm(question)) return;

    /** @type {string[]} */
    const failures = [];
    for (const [index, { folder, file }] of uploads.entries()) {
      element("uploading").textContent = `Uploading ${index + 1} of ${uploads.length}`;
      const path = `files/upload?${new URLSearchParams({ directory: folder })}`;
      await this.#server.request(path, { method: "POST", body: formWith(file) }).catch((error) => {
        failures.push(`${file.name}: ${messageOf(error)}`);
      });
    }
    element("uploading").textContent = "";
    await this.#open(this.#folder);
    if (failures.length > 0) throw new Error(`${plural(failures.length, "upload")} failed. ${failures[0]}`);
  }
}

/**
 * `FormData` would turn a quote in the name into `%22`.
 * @param {File} file
 */
function formWith(file) {
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("");
  const head = `Content-Disposition: form-data; name="file"; filename="${file.name.replaceAll('"', '\\"')}"`;
  const parts = [`--${boundary}\r\n${head}\r\n\r\n`, file, `\r\n--${boundary}--\r\n`];
  return new Blob(parts, { type: `multipart/form-data; boundary=${boundary}` });
}

/**
 * @param {FileSystemEntry | null} entry
 * @param {string} folder Where it is dropped.
 * @returns {Promise<Upload[]>}
 */
async function filesIn(entry, folder) {
  if (!entry) return [];
  if (entry.isFile) {
    const source = /** @type {FileSystemFileEntry} */ (entry);
    return [{ folder, file: await new Promise((resolve, reject) => source.file(resolve, reject)) }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const uploads = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return uploads.flat();
    for (const child of batch) uploads.push(await filesIn(child, join(folder, entry.name)));
  }
}

/** @param {Response} response */
async function readStart(response) {
  const [reader, decoder] = [response.body?.getReader(), new TextDecoder()];
  let [text, room] = ["", MAX_TEXT];
  while (reader && room > 0) {
    const { value } = await reader.read();
    if (!value) return text + decoder.decode();
    text += decoder.decode(value.subarray(0, room), { stream: true });
    room -= value.length;
  }
  await reader?.cancel();
  return text;
}
