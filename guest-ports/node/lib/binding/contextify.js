// Compiling and running scripts, and the contexts of `vm`.
"use strict";

const { coded, missing } = require("errors");
const { scripts, arrowAt } = require("stack");
const { symbols, privateSymbols } = require("symbols");

const CONTEXT = privateSymbols.contextify_context_private_symbol;
const IMPORTER = privateSymbols.host_defined_option_symbol;
const COMMONJS_PARAMETERS = ["exports", "require", "module", "__filename", "__dirname"];

// The engine's handle for a contextified object. The main context's is undefined.
const contextOf = (object) => object?.[CONTEXT]?.handle;

// The value of a comment such as `//# sourceMappingURL=`, among the comments that end a script.
function magicComment(text, name) {
  for (let end = text.length, start; end > 0; end = start - 1) {
    start = text.lastIndexOf("\n", end - 1) + 1;
    const line = text.slice(start, end).trim();
    const [, value] = line.includes(name) ? (new RegExp(`//[#@] ${name}=([^\\s'"\`]+)$`).exec(line) ?? []) : [];
    if (value || !/^(\/\/|[});]*$)/.test(line)) return value;
  }
  return undefined;
}

// Puts the line that an error points at ahead of its stack.
function decorate(error) {
  if (Object(error) !== error || engine.types.isProxy(error) || error[privateSymbols.decorated_private_symbol])
    return error;
  const arrow = arrowAt(engine.origin(error));
  if (arrow && typeof error.stack === "string" && Reflect.set(error, "stack", `${arrow}\n${error.stack}`)) {
    engine.setPrivate(error, privateSymbols.decorated_private_symbol, true);
  }
  return error;
}

// Records a script for errors and for `import()`, and calls a function that compiles it.
function compiling(name, text, lineOffset, importer, compile) {
  scripts.set(name, { text, firstLine: lineOffset + 1, importer });
  try {
    return compile();
  } catch (error) {
    // What follows the text is our wrapper.
    if (engine.origin(error)?.[1] > lineOffset + text.split("\n").length) error.message = "Unexpected end of input";
    throw error;
  }
}

// The function that is to return the compiled one, given the objects that extend its scope.
function compileBody(text, name, lineOffset, parameters, context, extensionCount = 0) {
  const scopes = Array.from({ length: extensionCount }, (_, i) => `with (this[${i}]) `).join("");
  const body = text.startsWith("#!") ? `//${text.slice(2)}` : text;
  const source = `(function (${parameters.join(", ")}) {\n${body}\n})`;
  return engine.compileScript(
    context,
    scopes ? `(function () { ${scopes}return ${source} })` : source,
    name,
    lineOffset,
  );
}

// Whether code that does not compile as CommonJS is an ES module, or is meant to be one.
function isModule(error, text, name) {
  if (!(error instanceof SyntaxError)) return false;
  const [, line, column] = engine.origin(error) ?? [];
  const upToError = text
    .split("\n", line)
    .at(-1)
    ?.slice(0, column + "import".length);
  if (/(^|[;{}]|\*\/)\s*(import|export)\b(?!\s*\()/.test(upToError) || error.message.includes("import.meta"))
    return true;
  if (!/\b(await|exports|require|module|__filename|__dirname)\b/.test(text)) return false;
  try {
    engine.compileModule(undefined, text, `${name}?`, 1);
    return true;
  } catch {
    return false;
  }
}

// Node's loader looks for these words.
function explainModuleSyntax(error, text) {
  const line = text.split("\n", engine.origin(error)?.[1]).at(-1);
  if (/^\s*import\b(?!\s*[(.])/.test(line)) error.message = "Cannot use import statement outside a module";
  else if (/^\s*export\b/.test(line)) error.message = "Unexpected token 'export'";
  return error;
}

function withComments(result, text) {
  return Object.assign(result, {
    sourceMapURL: magicComment(text, "sourceMappingURL"),
    sourceURL: magicComment(text, "sourceURL"),
  });
}

function compileFunctionForCJSLoader(text, name, isSingleExecutable, detectsModule) {
  try {
    const compile = () => compileBody(text, name, 0, COMMONJS_PARAMETERS)();
    return withComments(
      { function: compiling(name, text, 0, symbols.vm_dynamic_import_default_internal, compile) },
      text,
    );
  } catch (error) {
    if (detectsModule && isModule(error, text, name)) return { canParseAsESM: true };
    throw decorate(explainModuleSyntax(error, text));
  }
}

function containsModuleSyntax(text, name, url, lacksParameters) {
  try {
    compileBody(text, name, 0, lacksParameters ? [] : COMMONJS_PARAMETERS);
    return false;
  } catch (error) {
    return isModule(error, text, name);
  }
}

// QuickJS has no cache of code that is safe to read back, so ours is empty and is always rejected.
function withCache(result, cachedData, producesCache) {
  if (cachedData) result.cachedDataRejected = true;
  else if (producesCache) result.cachedDataProduced = false;
  return result;
}

function compileFunction(
  text,
  name,
  lineOffset,
  columnOffset,
  cachedData,
  producesCache,
  object,
  extensions,
  parameters,
  importer,
) {
  try {
    const made = compiling(name, text, lineOffset, importer, () =>
      compileBody(text, name, lineOffset, parameters ?? [], contextOf(object), extensions?.length)(),
    );
    const compiled = extensions?.length ? made.call(extensions) : made;
    compiled[IMPORTER] = importer;
    return withCache(withComments({ function: compiled }, text), cachedData, producesCache);
  } catch (error) {
    throw decorate(explainModuleSyntax(error, text));
  }
}

// Runs a function until a time is up, or until SIGINT.
function runWatched(run, timeout, stopsAtSigint) {
  if (timeout < 0 && !stopsAtSigint) return run();
  const listener = () => {};
  const { SIGINT } = engine.constants.signals;
  if (stopsAtSigint) require("signals").listen(SIGINT, listener);
  try {
    const outcome = engine.watch(run, timeout, stopsAtSigint);
    if (outcome === "timeout")
      throw coded(Error, "ERR_SCRIPT_EXECUTION_TIMEOUT", `Script execution timed out after ${timeout}ms`);
    if (outcome === "sigint") {
      require("signals").spent.add(SIGINT);
      throw coded(Error, "ERR_SCRIPT_EXECUTION_INTERRUPTED", "Script execution was interrupted by `SIGINT`");
    }
    return outcome[0];
  } finally {
    if (stopsAtSigint) require("signals").forget(SIGINT, listener);
  }
}

class ContextifyScript {
  #compile;
  // QuickJS compiles for one context, so this is for the last in which it ran.
  #compiled;
  #context;

  constructor(text, name, lineOffset, columnOffset, cachedData, producesCache, object, importer) {
    withComments(withCache(this, cachedData, producesCache), text);
    this[IMPORTER] = importer;
    this.#compile = (context) => {
      const file = this.sourceURL ?? name;
      this.#compiled = compiling(file, text, lineOffset, importer, () =>
        engine.compileScript(context, text, file, lineOffset + 1),
      );
      this.#context = context;
    };
    try {
      this.#compile(contextOf(object));
    } catch (error) {
      throw decorate(explainModuleSyntax(error, text));
    }
  }

  createCachedData() {
    return require("realm").bufferOf(new Uint8Array(0));
  }

  runInContext(object, timeout, showsErrors, stopsAtSigint) {
    if (contextOf(object) !== this.#context) this.#compile(contextOf(object));
    const compiled = this.#compiled;
    const run = () => {
      const result = compiled();
      if (object?.[CONTEXT].runsMicrotasks) engine.runMicrotasks();
      return result;
    };
    try {
      return runWatched(run, timeout, stopsAtSigint);
    } catch (error) {
      throw showsErrors ? decorate(error) : error;
    }
  }
}

module.exports = {
  IMPORTER,
  contextOf,
  compiling,
  decorate,
  withComments,
  runWatched,
  ContextifyScript,
  compileFunction,
  compileFunctionForCJSLoader,
  containsModuleSyntax,
  makeContext: (...args) => require("context").makeContext(...args),
  constants: { measureMemory: { mode: { SUMMARY: 0, DETAILED: 1 }, execution: { DEFAULT: 0, EAGER: 1 } } },
  measureMemory: missing("vm.measureMemory"),
  // `runWatched` does all that the prompt needs.
  startSigintWatchdog: () => true,
  stopSigintWatchdog: () => false,
};
