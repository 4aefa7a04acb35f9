// Reading `package.json` for the loaders.
"use strict";

const realm = require("realm");
const { coded } = require("errors");
const { readText } = require("files");

const packages = new Map();

const pathOf = (location) =>
  location.startsWith("file:") ? realm.builtin("internal/url").fileURLToPath(location) : location;

// Its name, main, type, imports, exports and path, or undefined if there is no such file.
function readPackageJSON(path, isImport, base, specifier) {
  if (packages.has(path)) return packages.get(path);
  const text = readText(path);
  if (typeof text !== "string") return undefined;
  let fields;
  try {
    fields = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    // Reported below.
  }
  if (Object(fields) !== fields || Array.isArray(fields)) {
    const cause = isImport && base && specifier ? ` while importing "${specifier}" from ${pathOf(base)}` : "";
    throw coded(Error, "ERR_INVALID_PACKAGE_CONFIG", `Invalid package config ${path}${cause}.`);
  }
  Object.setPrototypeOf(fields, null);
  const string = (value) => (typeof value === "string" ? value : undefined);
  const map = (value) => (Object(value) === value ? JSON.stringify(value) : string(value));
  const type = fields.type === "module" || fields.type === "commonjs" ? fields.type : "none";
  packages.set(path, [string(fields.name), string(fields.main), type, map(fields.imports), map(fields.exports), path]);
  return packages.get(path);
}

// The nearest package above a file, or else the last path that was tried.
function getPackageScopeConfig(location) {
  if (/^(?!file:)[a-z]+:/.test(location)) {
    throw coded(TypeError, "ERR_INVALID_URL_SCHEME", "The URL must be of scheme file:");
  }
  for (let folder = pathOf(location); ;) {
    folder = folder.slice(0, Math.max(folder.lastIndexOf("/"), 0));
    const path = `${folder}/package.json`;
    if (folder.endsWith("/node_modules")) return path;
    const found = readPackageJSON(path);
    if (found || !folder) return found ?? path;
  }
}

function getPackageType(location) {
  const found = getPackageScopeConfig(location);
  return Array.isArray(found) && found[2] !== "none" ? found[2] : undefined;
}

function setLazyPathHelpers(meta, url) {
  if (!url.startsWith("file:")) return;
  const filename = pathOf(url);
  Object.assign(meta, { dirname: realm.builtin("path").dirname(filename), filename });
}

const compileCacheStatus = ["FAILED", "ENABLED", "ALREADY_ENABLED", "DISABLED"];

module.exports = {
  readPackageJSON,
  getPackageScopeConfig,
  getPackageType,
  getNearestParentPackageJSONType: getPackageType,
  setLazyPathHelpers,
  compileCacheStatus,
  enableCompileCache: () => [compileCacheStatus.indexOf("DISABLED"), "There is no compile cache in the sandbox", ""],
  getCompileCacheDir: () => "",
  flushCompileCache() {},
};
