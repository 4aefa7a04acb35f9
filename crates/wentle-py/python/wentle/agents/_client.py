"""Creating, resuming and deleting the SDK's sessions."""

from __future__ import annotations

import logging
import uuid
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Literal

from agents.sandbox.manifest import Manifest
from agents.sandbox.session import (
    BaseSandboxClient,
    BaseSandboxClientOptions,
    Dependencies,
    Instrumentation,
    SandboxSession,
    SandboxSessionState,
)
from agents.sandbox.snapshot import NoopSnapshot, SnapshotBase, SnapshotSpec, resolve_snapshot

from .. import AsyncSandbox, Mount
from ._session import WentleSandboxSession, WentleSandboxSessionState, check_manifest
from ._workspace import Workspace

DISCARDED = (
    "deleting a session that has no snapshot discards %d changes in copy-on-write mounts, such as %r: "
    "give the client an on_changes to keep them"
)


def _own(session: SandboxSession) -> WentleSandboxSession:
    if not isinstance(session._inner, WentleSandboxSession):
        raise TypeError("WentleSandboxClient cannot use a session of another backend")
    return session._inner


class WentleSandboxClientOptions(BaseSandboxClientOptions):
    """`exposed_ports` are those that `resolve_exposed_port` may give an address on the host's loopback."""

    type: Literal["wentle"] = "wentle"
    exposed_ports: tuple[int, ...] = ()


class WentleSandboxClient(BaseSandboxClient[WentleSandboxClientOptions | None]):
    """Runs an agent's commands in a Wentle sandbox, in this process.

    `mounts` and the other keywords are those of `wentle.Sandbox`. They apply to all of this client's
    sessions, and are never stored in a session's state, so a state from elsewhere cannot grant anything.

    `on_changes` is awaited with the sandbox of a session that is about to be deleted with changes in a
    copy-on-write mount, as a `Runner`'s is when its run ends. If it raises, the session is not deleted.
    """

    backend_id = "wentle"
    supports_default_options = True

    def __init__(
        self,
        *,
        mounts: Iterable[Mount] = (),
        on_changes: Callable[[AsyncSandbox], Awaitable[object]] | None = None,
        instrumentation: Instrumentation | None = None,
        dependencies: Dependencies | None = None,
        **grants: Any,
    ) -> None:
        self._mounts, self._grants, self._on_changes = list(mounts), grants, on_changes
        self._instrumentation, self._dependencies = instrumentation, dependencies
        self._workspaces: dict[uuid.UUID, Workspace] = {}
        # A mistake in the keywords is reported here, and not in the middle of a run.
        AsyncSandbox(mounts=self._mounts, **grants).close()

    async def create(
        self,
        *,
        snapshot: SnapshotSpec | SnapshotBase | None = None,
        manifest: Manifest | None = None,
        options: WentleSandboxClientOptions | None = None,
    ) -> SandboxSession:
        if not isinstance(options, WentleSandboxClientOptions | None):
            raise TypeError("the options of WentleSandboxClient must be WentleSandboxClientOptions")
        session_id = uuid.uuid4()
        state = WentleSandboxSessionState(
            session_id=session_id,
            manifest=self._validate_manifest_for_create(manifest or Manifest()),
            snapshot=resolve_snapshot(snapshot, str(session_id)),
            exposed_ports=options.exposed_ports if options else (),
        )
        return await self.resume(state)

    async def resume(self, state: SandboxSessionState) -> SandboxSession:
        """Returns to the sandbox if this client still has it, or else makes one for `start` to restore.

        Either way it has the path grants that `state` has now.
        """
        if not isinstance(state, WentleSandboxSessionState):
            raise TypeError(f"WentleSandboxClient cannot resume a session of the {state.type!r} backend")
        state.assert_path_grants_rebound()
        check_manifest(state.manifest)
        survives = state.session_id in self._workspaces
        if survives:
            await self._workspaces[state.session_id].regrant(state.manifest)
        else:
            state.workspace_root_ready = False
            self._workspaces[state.session_id] = Workspace(state.manifest, self._mounts, self._grants)
        session = WentleSandboxSession(state, self._workspaces[state.session_id])
        session._set_start_state_preserved(survives)
        return self._wrap_session(session, instrumentation=self._instrumentation)

    def sandbox(self, session: SandboxSession) -> AsyncSandbox:
        """A session's present sandbox, for its `patch` and `bundles`. Stopping or resuming replaces it."""
        return _own(session).workspace.sandbox

    async def delete(self, session: SandboxSession) -> SandboxSession:
        inner = _own(session)
        workspace = inner.workspace
        if not workspace.is_closed and (changes := await workspace.sandbox.changes()):
            if self._on_changes is not None:
                await self._on_changes(workspace.sandbox)
            elif isinstance(inner.state.snapshot, NoopSnapshot):
                logging.getLogger("wentle").warning(DISCARDED, len(changes), str(changes[0].path))
        self._workspaces.pop(inner.state.session_id, None)
        workspace.close()
        await workspace.ports.close()
        return session

    def deserialize_session_state(self, payload: dict[str, object]) -> SandboxSessionState:
        return self._deserialize_session_state_payload(payload, WentleSandboxSessionState)
