// Strips TypeScript's types with Sucrase, in place of Node's Amaro, which is WebAssembly.
"use strict";

const sucrase = (name) => require("packages")(`sucrase/dist/${name}`);

const { parse } = sucrase("parser/index");
const { HelperManager } = sucrase("HelperManager");
const { default: NameManager } = sucrase("NameManager");
const { default: TokenProcessor } = sucrase("TokenProcessor");
const { default: RootTransformer } = sucrase("transformers/RootTransformer");

const OPTIONS = { transforms: ["typescript"], disableESTransforms: true, keepUnusedImports: true };
const MODIFIERS = new Set(["public", "private", "protected", "readonly", "override"]);
const VALUE_KEYWORDS = new Set(["const", "let", "var", "function", "class", "enum"]);

// Leaves spaces for what it removes, so that stack traces have the right columns.
class Blanker extends TokenProcessor {
  removeToken() {
    this.replaceToken(this.currentTokenCode().replace(/[^\r\n]/g, " "));
  }
  removeInitialToken() {
    this.removeToken();
  }
}

function failure(code, message, source, filename, offset) {
  const before = source.slice(0, offset).split("\n");
  const line = source.split("\n", before.length).at(-1);
  return {
    code,
    message,
    filename,
    startLine: before.length,
    snippet: `${line}\n${" ".repeat(before.at(-1).length)}^\n`,
  };
}

// Whether the braces that open at `index` declare any value.
function declaresValue(words, index) {
  for (let depth = 0, i = index; i < words.length; i++) {
    depth += (words[i] === "{") - (words[i] === "}");
    if (depth === 0) return false;
    if (VALUE_KEYWORDS.has(words[i]) && words[i - 1] !== "declare" && /^[\w${[*]/.test(words[i + 1])) return true;
  }
  return false;
}

// What a token begins, if that needs code of its own. Sucrase would drop a namespace without a word.
function constructAt(tokens, words, i, mode) {
  if ((words[i] === "namespace" || words[i] === "module") && tokens[i].isType && /^[\w$]/.test(words[i + 1])) {
    const isOutermost = words[i - 1] === "export" ? words[i - 2] !== "declare" : words[i - 1] !== "declare";
    const isAmbient = () =>
      words.slice(tokens.findLastIndex((token, j) => j < i && !token.isType) + 1, i).includes("declare");
    if (isOutermost && !isAmbient() && declaresValue(words, words.indexOf("{", i))) return "namespace declaration";
  }
  if (mode === "transform") return undefined;
  if (words[i] === "enum" && !tokens[i].isType && words[i + 2] === "{" && words[i - 1] !== ".") return "enum";
  if (MODIFIERS.has(words[i]) && /^[(,]$/.test(words[i - 1]) && !tokens[i - 1].isType && /^[\w$]/.test(words[i + 1])) {
    return /^(as|in|instanceof|satisfies)$/.test(words[i + 1]) ? undefined : "parameter property";
  }
  return undefined;
}

function transformSync(source, { mode, filename }) {
  let tokens, scopes;
  try {
    ({ tokens, scopes } = parse(source, false, true, false));
  } catch (error) {
    throw failure("InvalidSyntax", error.message.replace(/ \(\d+:\d+\)$/, ""), source, filename, error.pos);
  }
  const words = tokens.map(({ start, end }) => source.slice(start, end));
  tokens.forEach(({ start }, i) => {
    const construct = constructAt(tokens, words, i, mode);
    const where = mode === "transform" ? "the sandbox" : "strip-only mode";
    if (construct)
      throw failure(
        "UnsupportedSyntax",
        `TypeScript ${construct} is not supported in ${where}`,
        source,
        filename,
        start,
      );
  });

  const nameManager = new NameManager(source, tokens);
  const helperManager = new HelperManager(nameManager);
  const tokenProcessor = new Blanker(source, tokens, false, true, helperManager);
  const context = { tokenProcessor, scopes, nameManager, helperManager, importProcessor: null };
  return { code: new RootTransformer(context, OPTIONS.transforms, false, OPTIONS).transform().code };
}

module.exports = { transformSync };
