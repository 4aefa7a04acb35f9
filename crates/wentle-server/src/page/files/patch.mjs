// Reading the patch that the server writes, which is in git's format and has no renames.

/**
 * @typedef {{ kind: "added" | "removed" | "context" | "heading", number?: number, text: string }} Line
 * @typedef {{ name: string, facts: string[], lines: Line[] }} FileDiff
 */

/** @type {[RegExp, string][]} What a file's header lines say, in words. */
const FACTS = [
  [/^new file mode 120000$/, "new link"],
  [/^new file mode 100755$/, "new executable"],
  [/^new file mode \d+$/, "new"],
  [/^deleted file mode \d+$/, "deleted"],
  [/^new mode \d*(\d{3})$/, "mode $1"],
  [/^GIT binary patch$/, "binary"],
];

/**
 * @param {string} patch It may be cut short.
 * @returns {FileDiff[]}
 */
export function parsePatch(patch) {
  // Not the flag `m`, by which a carriage return in a file would start a line.
  return `\n${patch}`.split("\ndiff --git ").slice(1).map(parseFile);
}

/** @param {string} part */
function parseFile(part) {
  const [names, ...rest] = part.replace(/\n$/, "").split("\n");
  /** @type {FileDiff} */
  const file = { name: unquote(names.slice(0, names.length >> 1)).slice("a/".length), facts: [], lines: [] };
  let [oldNumber, newNumber] = [0, 0];
  for (const text of rest) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(text);
    if (hunk) [oldNumber, newNumber] = [Number(hunk[1]), Number(hunk[2])];
    if (!hunk && file.lines.length === 0) {
      const fact = FACTS.find(([pattern]) => pattern.test(text));
      if (fact) file.facts.push(text.replace(...fact));
    } else if (text.startsWith("+")) {
      file.lines.push({ kind: "added", number: newNumber++, text });
    } else if (text.startsWith("-")) {
      file.lines.push({ kind: "removed", number: oldNumber++, text });
    } else if (text.startsWith(" ")) {
      oldNumber++;
      file.lines.push({ kind: "context", number: newNumber++, text });
    } else {
      file.lines.push({ kind: "heading", text });
    }
  }
  return file;
}

/** @param {string} name It is in quotes, with its bytes escaped, unless it is plain ASCII. */
function unquote(name) {
  if (!name.startsWith('"')) return name;
  const bytes = name.slice(1, -1).replace(/\\(\d{3}|.)/g, (_, code) => {
    return code.length === 3 ? String.fromCharCode(parseInt(code, 8)) : code;
  });
  return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}
