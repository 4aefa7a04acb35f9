// Puts a manifest's entries into a sandbox.

import { constants, lstat, readFile, readdir, realpath } from "node:fs/promises";
import { join, posix, resolve } from "node:path";

import {
  type Entry,
  type GitRepo,
  type Manifest,
  SandboxGitCloneError,
  SandboxLocalDirReadError,
  SandboxUnsupportedFeatureError,
  normalizeRelativePath,
  permissionsForSandboxEntry,
} from "@openai/agents-core/sandbox";

import type { Files, Sandbox } from "../index.js";
import { isWithin } from "./workspace.js";

/** Its arguments are the address, the reference, the directory in the repository, and where that goes. */
const CLONE = `set -e
clone=$(mktemp -d)
trap 'rm -rf "$clone"' EXIT
if [[ $2 =~ ^[0-9a-fA-F]{7,40}$ ]]; then
    git clone -q -- "$1" "$clone"
    git -C "$clone" checkout -q "$2" --
else
    git clone -q --depth 1 \${2:+"--branch=$2"} -- "$1" "$clone"
fi
if [[ -d $clone/$3 ]]; then mkdir -p "$4"; cp -R "$clone/$3/." "$4"; else cp "$clone/$3" "$4"; fi`;

function unsupported(what: string): Error {
  return new SandboxUnsupportedFeatureError(`a Wentle sandbox ${what}`);
}

/** Gives one of the two users that a sandbox has. */
export function userNamed(name: string | undefined): "user" | "root" | undefined {
  if (name === undefined || name === "user" || name === "root") return name;
  throw unsupported(`has the users "user" and "root", and no "${name}"`);
}

export function checkManifest(manifest: Manifest): void {
  manifest.users.forEach((user) => userNamed(user.name));
  if (manifest.groups.length > 0) throw unsupported("cannot have further groups");
  for (const { logicalPath, entry } of manifest.iterEntries()) {
    if (entry.group !== undefined) throw unsupported(`cannot give ${logicalPath} a group`);
    if (entry.type.endsWith("mount")) {
      throw unsupported(`cannot mount storage at ${logicalPath}: give the client \`mounts\`, or grant a hostPath`);
    }
  }
}

/** Makes `entry` at the absolute `path`. `manifest` says which of the host's files it may copy. */
export async function materialize(sandbox: Sandbox, path: string, entry: Entry, manifest: Manifest): Promise<void> {
  const { files } = sandbox;
  await files.mkdir(entry.type === "dir" ? path : posix.dirname(path));
  switch (entry.type) {
    case "dir":
      for (const [name, child] of Object.entries(entry.children ?? {})) {
        await materialize(sandbox, posix.join(path, normalizeRelativePath(name)), child, manifest);
      }
      break;
    case "file":
      await files.writeFile(path, entry.content);
      break;
    case "local_file":
    case "local_dir":
      await copyIn(await permittedSource(entry.src, manifest), files, path);
      break;
    case "git_repo":
      await clone(sandbox, entry, path);
      break;
    default:
      throw unsupported(`cannot make an entry of the type "${entry.type}"`);
  }
  await files.chmod(path, permissionsForSandboxEntry(entry.permissions).toMode() & 0o7777);
}

/** As in the SDK's own clients, a source is in the working directory or in a granted one. */
async function permittedSource(source: string, { extraPathGrants }: Manifest): Promise<string> {
  const real = await realpath(source);
  for (const directory of [".", ...extraPathGrants.map((grant) => grant.hostPath ?? grant.path)]) {
    if (isWithin(real, await realpath(directory).catch(() => resolve(directory)))) return real;
  }
  throw new SandboxLocalDirReadError(`${real} is outside the working directory and the manifest's extraPathGrants`);
}

async function copyIn(source: string, files: Files, path: string): Promise<void> {
  const stat = await lstat(source);
  if (stat.isDirectory()) {
    await files.mkdir(path);
    for (const name of await readdir(source)) await copyIn(join(source, name), files, posix.join(path, name));
  } else if (stat.isFile()) {
    await files.writeFile(path, await readFile(source, { flag: constants.O_RDONLY | constants.O_NOFOLLOW }));
    await files.chmod(path, stat.mode & 0o777);
  } else {
    throw new SandboxLocalDirReadError(`${source} is neither a file nor a directory`);
  }
}

async function clone(sandbox: Sandbox, { host = "github.com", repo, ref, subpath }: GitRepo, path: string) {
  const url = repo.includes("://") ? repo : `https://${host}/${repo}.git`;
  const args = [url, ref ?? "", normalizeRelativePath(subpath ?? ""), path];
  const { exitCode, stderr } = await sandbox.run(["bash", "-c", CLONE, "clone", ...args]);
  if (exitCode !== 0) throw new SandboxGitCloneError(`cannot clone the repository for ${path}: ${stderr.trim()}`);
}
