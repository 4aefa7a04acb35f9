// The work in a sandbox's copy-on-write mounts, and the repositories that are concealed.

import { checked } from "./checks.js";
import type { FileKind } from "./files.js";
import type * as native from "./native.js";
import { wait } from "./operation.js";
import type { HostPath } from "./options.js";
import * as rule from "./rules.js";

/** One difference between a copy-on-write mount and its host directory. */
export interface Change {
  path: string;
  hostPath: string;
  kind: "added" | "modified" | "deleted";
  fileKind: FileKind;
  /** Whether the host has changed it too, in a way that cannot be merged. */
  isConflict: boolean;
}

/** A file as it was when a patch was made. */
export interface FileContents {
  /** Fails with `ERR_WENTLE_LIMIT` past 64 MiB. */
  read(): Promise<Buffer>;
  /** Writes it to a file on the host, whatever its size. Holes stay holes. */
  save(path: HostPath): Promise<void>;
}

/** A change that is not in a patch. The sandbox still has it. */
export interface LeftOut {
  change: Change;
  /** The host has changed the file too; its path is hidden; or no patch can hold it. */
  reason: "conflict" | "hidden" | "unfit";
  /** The file and the reason, in one line. */
  explanation: string;
  /** The sandbox's file, or its link's target. */
  contents: FileContents | null;
  /** In a conflict, the host's file, for as long as they all come to 16 MiB. */
  hostContents: FileContents | null;
}

/** Changes as a patch for `git apply`. */
export interface Patch {
  data: Buffer;
  /** The changes that never go in a patch: those under `.git`, and those to hidden paths. */
  omitted: Change[];
  /** The changes that cannot be merged with the host's own. */
  conflicts: Change[];
  /** Every change outside `.git` that it lacks, with the reason and the file. */
  leftOut: LeftOut[];
}

/** The work in one repository that the host's copy lacks. */
export interface Bundle {
  /** The directory that holds `.git`, or a submodule's directory in `.git/modules`. */
  path: string;
  /** The same on the host, where it may not exist yet. */
  hostPath: string;
  /** Branches and tags by their full names, `refs/stashes/ID` and `refs/detached/ID`. */
  refs: string[];
  /** Where `fetchCommand` puts them, in place of `refs`. */
  namespace: string;
  /** The file, for `git fetch`. */
  data: Buffer;
  /**
   * A shell command that takes it all into the host's repository, once it is saved as `file`. The command makes that
   * repository if there is none, and changes no branch, tag, stash or file in it.
   */
  fetchCommand(file: HostPath): string;
}

/** A repository whose work could not be put in a bundle. */
export interface BundleFailure {
  path: string;
  hostPath: string;
  reason: string;
}

/** What `Sandbox.bundles` found, in order of path. */
export interface Bundles {
  /** One for each repository with new work. */
  bundles: Bundle[];
  /** The repositories that may have some, and could not be read. */
  failures: BundleFailure[];
}

/** A repository that is concealed, lest a hidden file be read there. */
export interface HiddenHistory {
  /** Its `.git`, or the bare repository. */
  path: string;
  hostPath: string;
  /** A hidden file of which it holds a copy. `null` if it could not be read, and so might hold any. */
  hiddenFile: string | null;
  /** All of that, in one line. */
  explanation: string;
}

function fileContents(contents: native.FileContents | undefined): FileContents | null {
  if (contents === undefined) return null;
  return {
    read: async () => wait(contents.read()),
    save: async (path) => wait(contents.save(checked("path", path, rule.HOST_PATH))),
  };
}

export function patch({ leftOut, ...rest }: native.Patch): Patch {
  const convert = (it: (typeof leftOut)[number]) => ({
    ...it,
    contents: fileContents(it.contents),
    hostContents: fileContents(it.hostContents),
  });
  return { ...rest, leftOut: leftOut.map(convert) };
}

export function bundles({ bundles, failures }: native.Bundles): Bundles {
  const convert = ([bundle, fetch]: (typeof bundles)[number]) => ({
    ...bundle,
    fetchCommand: (file: HostPath) => fetch.command(checked("file", file, rule.HOST_PATH)),
  });
  return { bundles: bundles.map(convert), failures };
}
