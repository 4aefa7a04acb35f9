// ES modules, as V8 offers them to Node's loader.
"use strict";

const { coded } = require("errors");
const { scripts, arrowAt, EVAL_PREFIX } = require("stack");
const { symbols, privateSymbols } = require("symbols");
const { IMPORTER, contextOf, compiling, withComments, runWatched } = require("binding/contextify");

const [kUninstantiated, kInstantiating, kInstantiated, kEvaluating, kEvaluated, kErrored] = [0, 1, 2, 3, 4, 5];

// For each of QuickJS's JSModuleStatus.
const STATUSES = [kUninstantiated, kInstantiating, kInstantiated, kEvaluating, kEvaluated, kEvaluated];

const REJECTED = 2;

const library = { importDynamically: undefined, fillImportMeta: undefined };

function withArrow(error, position) {
  engine.setPrivate(error, privateSymbols.arrow_message_private_symbol, arrowAt(position));
  return error;
}

const requireOfAsync = (...files) =>
  new (require("realm").builtin("internal/errors").codes.ERR_REQUIRE_ASYNC_MODULE)(...files);

class ModuleWrap {
  #context;
  #module;
  #text = "";
  #steps;
  // Each distinct request, with the engine's indices for it.
  #requests = [];
  #dependencies;

  constructor(url, object, source, lineOffsetOrSteps, columnOffset, importerOrCache) {
    this.url = url;
    this.#context = contextOf(object);
    this[IMPORTER] = typeof importerOrCache === "symbol" ? importerOrCache : Symbol(url);
    if (Array.isArray(source)) {
      this.#steps = lineOffsetOrSteps;
      this.#module = engine.newSyntheticModule(this.#context, url, [...new Set(source)], this);
      this.#dependencies = [];
      return;
    }
    if (ArrayBuffer.isView(importerOrCache)) {
      throw coded(Error, "ERR_VM_MODULE_CACHED_DATA_REJECTED", "cachedData buffer was rejected");
    }
    try {
      const compile = () => engine.compileModule(this.#context, source, url, lineOffsetOrSteps + 1, this);
      this.#module = compiling(url, source, lineOffsetOrSteps, this[IMPORTER], compile);
    } catch (error) {
      throw withArrow(error, engine.origin(error));
    }
    this.#text = source;
    withComments(this, source);
    const requests = new Map();
    engine.moduleRequests(this.#module).forEach(([specifier, attributes], index) => {
      const key = JSON.stringify([specifier, attributes ?? {}]);
      if (!requests.has(key))
        requests.set(key, { specifier, attributes: { __proto__: null, ...attributes }, indices: [] });
      requests.get(key).indices.push(index);
    });
    this.#requests = [...requests.values()];
  }

  getModuleRequests() {
    return this.#requests.map(({ specifier, attributes }) => ({
      __proto__: null,
      specifier,
      attributes: Object.freeze(attributes),
    }));
  }

  link(modules) {
    this.#dependencies = this.#requests.map(({ indices }, i) => {
      for (const index of indices) engine.resolveRequest(this.#module, index, modules[i].#module);
      return modules[i];
    });
  }

  // It and all that it imports, but for what lies beyond a module that fails a test.
  #graph(goesOn = () => true) {
    const graph = new Set([this]);
    for (const wrap of graph) {
      for (const dependency of (goesOn(wrap) && wrap.#dependencies) || []) graph.add(dependency);
    }
    return [...graph];
  }

  instantiate() {
    if (this.getStatus() !== kUninstantiated) return;
    const graph = this.#graph((wrap) => wrap.getStatus() === kUninstantiated);
    const unlinked = graph.find((wrap) => !wrap.#dependencies && wrap.#requests.length > 0);
    if (unlinked) {
      const message = `request for '${unlinked.#requests[0].specifier}' can not be resolved on module '${unlinked.url}' that is not linked`;
      throw coded(Error, "ERR_VM_MODULE_LINK_FAILURE", message);
    }
    try {
      engine.prepareModule(this.#context, this.#module);
    } catch (error) {
      throw ModuleWrap.#explainMissingExport(error, graph);
    }
  }

  // QuickJS names the module that lacks an export, perhaps cut short. V8 points at the import, and Node relies on that.
  static #explainMissingExport(error, graph) {
    const [, name, url] = /^Could not find export '(.*)' in module '(.*?)'?$/.exec(error.message) ?? [];
    for (const wrap of url ? graph : []) {
      for (const [i, { specifier }] of wrap.#requests.entries()) {
        const end = Math.max(...['"', "'"].map((quote) => wrap.#text.indexOf(quote + specifier + quote)));
        if (!wrap.#dependencies[i].url.startsWith(url) || end < 0) continue;
        const start = Math.max(wrap.#text.lastIndexOf("import", end), wrap.#text.lastIndexOf("export", end));
        const offset =
          name === "default" ? "import ".length : wrap.#text.slice(start, end).indexOf(name, "import".length);
        if (offset < 0) continue;
        const lines = wrap.#text.slice(0, start + offset).split("\n");
        error.message = `The requested module '${specifier}' does not provide an export named '${name}'`;
        return withArrow(error, [wrap.url, lines.length, lines.at(-1).length + 1]);
      }
    }
    return error;
  }

  instantiateSync() {
    this.instantiate();
    return this.isGraphAsync();
  }

  evaluate(timeout, stopsAtSigint) {
    const promise = runWatched(() => engine.evaluateModule(this.#context, this.#module), timeout, stopsAtSigint);
    const [state, error] = engine.promiseState(promise);
    if (
      state === REJECTED &&
      engine.types.isNativeError(error) &&
      !error[privateSymbols.arrow_message_private_symbol]
    ) {
      withArrow(error, engine.origin(error));
    }
    return promise;
  }

  evaluateSync(...files) {
    const promise = this.evaluate(-1, false);
    if (this.getStatus() === kErrored) engine.markHandled(promise);
    return this.getNamespaceSync(...files);
  }

  getNamespaceSync(...files) {
    if (this.getStatus() === kErrored) throw this.getError();
    if (this.isGraphAsync()) throw requireOfAsync(...files);
    return this.getNamespace();
  }

  getNamespace() {
    if (this.getStatus() < kInstantiated)
      throw coded(Error, "ERR_MODULE_NOT_INSTANTIATED", "Module is not instantiated");
    return engine.moduleNamespace(this.#context, this.#module);
  }

  getStatus() {
    const [status, , hasFailed] = engine.moduleState(this.#module);
    return hasFailed ? kErrored : STATUSES[status];
  }

  getError() {
    return engine.moduleState(this.#module)[3];
  }
  hasTopLevelAwait() {
    return engine.moduleState(this.#module)[1];
  }
  isGraphAsync() {
    return this.#graph().some((wrap) => wrap.hasTopLevelAwait());
  }
  hasAsyncGraph() {
    return this.isGraphAsync();
  }
  createCachedData() {
    return require("realm").bufferOf(new Uint8Array(0));
  }

  setExport(name, value) {
    if (!engine.setExport(this.#module, name, value))
      throw new ReferenceError(`Export '${name}' is not defined in module`);
  }

  static {
    engine.hooks.evaluateSynthetic = (wrap) => wrap.#steps.call(wrap);
  }
}

engine.hooks.fillImportMeta = (wrap, meta) => library.fillImportMeta(wrap[IMPORTER], meta, wrap);

engine.hooks.importDynamically = (referrer, specifier, attributes, { resolve, reject }) => {
  const name = referrer.replace(EVAL_PREFIX, "");
  const importer = scripts.get(name)?.importer ?? symbols.vm_dynamic_import_default_internal;
  const base = scripts.has(name) ? name : undefined;
  library.importDynamically(importer, specifier, attributes ?? { __proto__: null }, base).then(resolve, reject);
};

// The namespace that `require` gives for a module with a default export.
function createRequiredModuleFacade(original) {
  const source = "export * from 'original'; export { default } from 'original'; export const __esModule = true;";
  const facade = new ModuleWrap("node:internal/require_module_default_facade", undefined, source, 0, 0);
  facade.link([original]);
  facade.instantiate();
  facade.evaluate(-1, false);
  return facade.getNamespace();
}

module.exports = {
  kUninstantiated,
  kInstantiating,
  kInstantiated,
  kEvaluating,
  kEvaluated,
  kErrored,
  ModuleWrap,
  createRequiredModuleFacade,
  setImportModuleDynamicallyCallback: (callback) => {
    library.importDynamically = callback;
  },
  setInitializeImportMetaObjectCallback: (callback) => {
    library.fillImportMeta = callback;
  },
  throwIfPromiseRejected(promise) {
    const [state, error] = engine.promiseState(promise);
    if (state !== REJECTED) return;
    engine.markHandled(promise);
    throw error;
  },
};
