// The parts of `fs.cpSync` that Node has in C++.
"use strict";

const realm = require("realm");
const { coded } = require("errors");
const { isDirectory } = require("files");

const fs = realm.builtin("fs");
const path = realm.builtin("path");

function checkPaths(from, to, followsLinks, isRecursive) {
  const stat = followsLinks ? fs.statSync : fs.lstatSync;
  const [source, target] = [stat(from), stat(to, { throwIfNoEntry: false })];
  const refuse = (code, message) => {
    throw coded(Error, code, message);
  };
  if (target && source.dev === target.dev && source.ino === target.ino)
    refuse("ERR_FS_CP_EINVAL", `src and dest cannot be the same ${to}`);
  if (target && source.isDirectory() && !target.isDirectory()) {
    refuse("ERR_FS_CP_DIR_TO_NON_DIR", `Cannot overwrite non-directory ${to} with directory ${from}`);
  }
  if (target?.isDirectory() && !source.isDirectory()) {
    refuse("ERR_FS_CP_NON_DIR_TO_DIR", `Cannot overwrite directory ${to} with non-directory ${from}`);
  }
  if (source.isDirectory() && path.resolve(`${to}`).startsWith(path.join(path.resolve(`${from}`), "/"))) {
    refuse("ERR_FS_CP_EINVAL", `Cannot copy ${from} to a subdirectory of self ${to}`);
  }
  if (source.isDirectory() && !isRecursive)
    refuse("ERR_FS_EISDIR", `Recursive option not enabled, cannot copy a directory: ${from}`);
  if (source.isSocket()) refuse("ERR_FS_CP_SOCKET", `Cannot copy a socket file: ${to}`);
  if (source.isFIFO()) refuse("ERR_FS_CP_FIFO_PIPE", `Cannot copy a FIFO pipe: ${to}`);
  fs.mkdirSync(path.dirname(`${to}`), { recursive: true });
}

function replaceFile(from, to, mode, keepsTimes) {
  fs.unlinkSync(to);
  fs.copyFileSync(from, to, mode);
  const { atime, mtime } = fs.statSync(from);
  if (keepsTimes) fs.utimesSync(to, atime, mtime);
}

// With a filter, the library does the copying itself.
function copyDirectory(from, to, force, dereference, errorOnExist, verbatimSymlinks, preserveTimestamps) {
  // It takes a link that has been copied before for an attempt to copy a directory into itself.
  const filter = (source, target) => {
    const isLink = (file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    if (force && !dereference && isLink(source) && isLink(target) && !isDirectory(source)) fs.unlinkSync(target);
    return true;
  };
  const options = {
    force,
    dereference,
    errorOnExist,
    verbatimSymlinks,
    preserveTimestamps,
    recursive: true,
    filter,
  };
  realm.builtin("internal/fs/cp/cp-sync").cpSyncFn(from, to, options);
}

module.exports = { checkPaths, replaceFile, copyDirectory };
