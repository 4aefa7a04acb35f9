// The SDK's `apply_patch` tool.

import { posix } from "node:path";

import { type Editor, UserError, applyDiff } from "@openai/agents-core";

import type { Files } from "../index.js";

/** It refuses what is not text, which an edit would damage, and keeps a byte order mark. */
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

const BOM = "\ufeff";

/** `resolve` makes a path absolute, and throws if the agent may not write there. */
export function editor(files: () => Files, resolve: (path: string) => string) {
  const operations: Editor = {
    async createFile({ path, diff }) {
      if (await files().exists(resolve(path))) throw new UserError(`${path} exists already`);
      await files().mkdir(posix.dirname(resolve(path)));
      await files().writeFile(resolve(path), applyDiff("", diff, "create"));
    },
    async updateFile({ path, diff, moveTo }) {
      const [source, target] = [resolve(path), resolve(moveTo ?? path)];
      const old = UTF8.decode(await files().readFile(source));
      const mark = old.startsWith(BOM) ? BOM : "";
      const text = mark + applyDiff(old.slice(mark.length), diff);
      if (target !== source) {
        await files().mkdir(posix.dirname(target));
        await files().rename(source, target);
      }
      await files().writeFile(target, text);
    },
    async deleteFile({ path }) {
      await files().rm(resolve(path));
    },
  };
  const canAccessPathForEdit = (path: string) => {
    try {
      return resolve(path) !== "";
    } catch {
      return false;
    }
  };
  return { ...operations, canAccessPathForEdit };
}
