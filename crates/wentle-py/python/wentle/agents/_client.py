"""Creating, resuming and deleting the SDK's sessions."""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from typing import Any

from agents.sandbox.manifest import Manifest
from agents.sandbox.session import (
    BaseSandboxClient,
    Dependencies,
    Instrumentation,
    SandboxSession,
    SandboxSessionState,
)
from agents.sandbox.snapshot import SnapshotBase, SnapshotSpec, resolve_snapshot

from .. import AsyncSandbox, Mount
from ._session import WentleSandboxSession, WentleSandboxSessionState, check_manifest
from ._workspace import Workspace


class WentleSandboxClient(BaseSandboxClient[None]):
    """Runs an agent's commands in a Wentle sandbox, in this process.

    `mounts` and the other keywords are those of `wentle.Sandbox`. They apply to all of this client's
    sessions, and are never stored in a session's state, so a state from elsewhere cannot grant anything.
    """

    backend_id = "wentle"
    supports_default_options = True

    def __init__(
        self,
        *,
        mounts: Iterable[Mount] = (),
        instrumentation: Instrumentation | None = None,
        dependencies: Dependencies | None = None,
        **grants: Any,
    ) -> None:
        self._mounts, self._grants = list(mounts), grants
        self._instrumentation, self._dependencies = instrumentation, dependencies
        self._workspaces: dict[uuid.UUID, Workspace] = {}
        # A mistake in the keywords is reported here, and not in the middle of a run.
        AsyncSandbox(mounts=self._mounts, **grants).close()

    async def create(
        self,
        *,
        snapshot: SnapshotSpec | SnapshotBase | None = None,
        manifest: Manifest | None = None,
        options: None = None,
    ) -> SandboxSession:
        if options is not None:
            raise TypeError(
                "WentleSandboxClient takes no options: give its constructor the sandbox's keywords"
            )
        session_id = uuid.uuid4()
        state = WentleSandboxSessionState(
            session_id=session_id,
            manifest=self._validate_manifest_for_create(manifest or Manifest()),
            snapshot=resolve_snapshot(snapshot, str(session_id)),
        )
        return await self.resume(state)

    async def resume(self, state: SandboxSessionState) -> SandboxSession:
        """Returns to the sandbox if this client still has it, or else makes one for `start` to restore."""
        if not isinstance(state, WentleSandboxSessionState):
            raise TypeError(f"WentleSandboxClient cannot resume a session of the {state.type!r} backend")
        state.assert_path_grants_rebound()
        check_manifest(state.manifest)
        survives = state.session_id in self._workspaces
        if not survives:
            state.workspace_root_ready = False
            self._workspaces[state.session_id] = Workspace(state.manifest, self._mounts, self._grants)
        session = WentleSandboxSession(state, self._workspaces[state.session_id])
        session._set_start_state_preserved(survives)
        return self._wrap_session(session, instrumentation=self._instrumentation)

    async def delete(self, session: SandboxSession) -> SandboxSession:
        inner = session._inner
        if not isinstance(inner, WentleSandboxSession):
            raise TypeError("WentleSandboxClient cannot delete a session of another backend")
        self._workspaces.pop(inner.state.session_id, None)
        inner.workspace.close()
        return session

    def deserialize_session_state(self, payload: dict[str, object]) -> SandboxSessionState:
        return self._deserialize_session_state_payload(payload, WentleSandboxSessionState)
