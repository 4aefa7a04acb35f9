// Creating, saving and resuming the SDK's sessions.

import { randomUUID } from "node:crypto";

import type * as sdk from "@openai/agents-core/sandbox";
import { SandboxConfigurationError, normalizeSandboxClientCreateArgs } from "@openai/agents-core/sandbox";
import * as internal from "@openai/agents-core/sandbox/internal";

import { checkedOptions } from "../checks.js";
import { SANDBOX } from "../grants.js";
import type { Sandbox, SandboxOptions } from "../index.js";
import * as rule from "../rules.js";
import { checkManifest } from "./entries.js";
import { type Settings, WentleSandboxSession, type WentleSandboxSessionState as State } from "./session.js";
import { checkedSpec, load } from "./snapshots.js";
import { Workspace } from "./workspace.js";

/** The options of a `Sandbox`, whose working directory is the manifest's root. */
export interface WentleSandboxClientOptions extends Omit<SandboxOptions, "cwd"> {
  /** Where sessions are saved, unless a run says. Resuming from a remote store needs it. */
  snapshot?: sdk.SnapshotSpec;
  /** The sandbox's ports that a session's `resolveExposedPort` may open on the host's loopback. */
  exposedPorts?: readonly number[];
  /**
   * Gets the sandbox of a session that is about to be deleted with changes in a copy-on-write mount, as a `Runner`'s is
   * when its run ends. If it throws, the session is not deleted.
   */
  onChanges?: (sandbox: Sandbox) => unknown;
}

const RULES: rule.Rules<WentleSandboxClientOptions & SandboxOptions> = {
  ...SANDBOX,
  cwd: ["left out, since the manifest's root is the working directory", () => false],
  snapshot: rule.OBJECT,
  exposedPorts: rule.listOf(rule.wholeNumber(1, 0xffff)),
  onChanges: ["a function", (value) => typeof value === "function"],
};

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/**
 * Runs an agent's commands in a Wentle sandbox, in this process. Its options apply to all of its sessions, and are never
 * stored in a session's state, so a state from elsewhere cannot grant anything.
 */
export class WentleSandboxClient implements sdk.SandboxClient<sdk.SandboxClientOptions, State> {
  readonly backendId = "wentle";
  readonly supportsDefaultOptions = true;
  readonly #options: SandboxOptions;
  readonly #snapshot: sdk.SnapshotSpec | undefined;
  readonly #exposedPorts: readonly number[];
  readonly #onChanges: WentleSandboxClientOptions["onChanges"];
  readonly #sessions = new Map<string, WentleSandboxSession>();

  constructor(options: WentleSandboxClientOptions = {}) {
    const { snapshot, exposedPorts = [], onChanges, ...rest } = checkedOptions(options, RULES);
    [this.#options, this.#snapshot, this.#onChanges] = [rest, snapshot && checkedSpec(snapshot), onChanges];
    this.#exposedPorts = exposedPorts;
  }

  async create(
    args?: sdk.SandboxClientCreateArgs<sdk.SandboxClientOptions> | sdk.Manifest,
    moreOptions?: sdk.SandboxClientOptions,
  ): Promise<WentleSandboxSession> {
    const { manifest, options, snapshot, archiveLimits } = normalizeSandboxClientCreateArgs(args, moreOptions);
    if (Object.keys(options ?? {}).length > 0) {
      throw new SandboxConfigurationError("a run gives a WentleSandboxClient no options: give them to its constructor");
    }
    checkManifest(manifest);
    // This is what a `Runner` asks for if the run says nothing.
    const isDefault = snapshot === undefined || (snapshot.type === "local" && snapshot.baseDir === undefined);
    const settings = this.#settings((isDefault && this.#snapshot) || snapshot);
    const state = { sessionId: randomUUID(), manifest, environment: await manifest.resolveEnvironment() };
    const session = new WentleSandboxSession(state, await Workspace.open(manifest, this.#options), settings);
    try {
      session.setArchiveLimits(archiveLimits);
      await session.materializeAll(manifest.entries, manifest);
    } catch (error) {
      await session.sandbox.close();
      throw error;
    }
    this.#sessions.set(state.sessionId, session);
    return session;
  }

  /** Returns to the sandbox if this client still has it, or else restores it. It gets the path grants of `state`. */
  async resume(state: State): Promise<WentleSandboxSession> {
    const { sessionId, manifest, snapshot } = state;
    if (!UUID.test(sessionId)) throw new SandboxConfigurationError("the state is not that of a Wentle session");
    internal.assertHostPathGrantsRebound(state);
    checkManifest(manifest);
    let session = this.#sessions.get(sessionId);
    if (session) {
      await session.regrant(manifest);
      session.state = state;
      return session;
    }
    const settings = this.#settings(this.#snapshot ?? (snapshot?.type === "local" ? snapshot : undefined));
    const open = (restore: string) => Workspace.open(manifest, { ...this.#options, restore });
    session = new WentleSandboxSession(state, await load(settings.snapshot, sessionId, snapshot, open), settings);
    this.#sessions.set(sessionId, session);
    return session;
  }

  async delete({ sessionId }: State): Promise<void> {
    await this.#sessions.get(sessionId)?.close();
  }

  canPersistOwnedSessionState({ sessionId }: State): boolean {
    return this.#sessions.get(sessionId)?.settings.snapshot.type !== "noop";
  }

  canReusePreservedOwnedSession(
    { sessionId }: State,
    { trustedManifest }: sdk.SandboxPreservedSessionReuseOptions = {},
  ) {
    return !trustedManifest || (this.#sessions.get(sessionId)?.fits(trustedManifest) ?? false);
  }

  async serializeSessionState(state: State): Promise<Record<string, unknown>> {
    const session = this.#sessions.get(state.sessionId);
    await session?.save();
    return {
      sessionId: state.sessionId,
      manifest: internal.serializeManifestRecord(state.manifest),
      environment: internal.sanitizeEnvironmentForPersistence(state),
      snapshot: (session?.state ?? state).snapshot ?? null,
      ...internal.serializeHostPathGrantRedactionMetadata(state),
    };
  }

  async deserializeSessionState(saved: Record<string, unknown>): Promise<State> {
    // Serialising drops every `hostPath`, which only the program's own manifest may give.
    const given = internal.deserializeManifest(internal.readOptionalRecord(saved.manifest));
    const manifest = given.extraPathGrants.some((it) => it.hostPath) ? internal.serializeManifest(given) : given;
    const environment = internal.readOptionalStringRecord(saved.environment);
    return {
      sessionId: internal.readString(saved, "sessionId"),
      manifest,
      environment: await internal.rehydratePersistedEnvironmentForRuntime(manifest, environment),
      snapshot: saved.snapshot as sdk.Snapshot | null,
      ...internal.deserializeHostPathGrantRedactionMetadata(saved),
    };
  }

  #settings(snapshot: sdk.SnapshotSpec | undefined): Settings {
    return {
      options: this.#options,
      snapshot: checkedSpec(snapshot),
      exposedPorts: this.#exposedPorts,
      beforeDelete: (it) => this.#forget(it),
    };
  }

  async #forget({ sandbox, state }: WentleSandboxSession): Promise<void> {
    const changes = await sandbox.changes();
    if (changes[0] && this.#onChanges) {
      await this.#onChanges(sandbox);
    } else if (changes[0] && !state.snapshot) {
      const lost = `${changes.length} changes in copy-on-write mounts, such as ${JSON.stringify(changes[0].path)}`;
      process.emitWarning(`deleting a session with no snapshot discards ${lost}: give the client an onChanges`);
    }
    this.#sessions.delete(state.sessionId);
  }
}
