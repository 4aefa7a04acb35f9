"""A sandboxed bash for AI agents and untrusted scripts.

    import wentle

    sandbox = wentle.Sandbox()
    print(sandbox.run("echo hello | tr a-z A-Z").stdout)

Each class whose methods can wait has a twin for asyncio: `Sandbox` and `AsyncSandbox`, and so on.
"""

from ._calls import AsyncCall, Call
from ._changes import Change, FileContents, LeftOut, Patch
from ._errors import (
    ArchiveError,
    CalledProcessError,
    ChangesError,
    ClosedError,
    ConflictError,
    Error,
    ForkedError,
    GitDataError,
    LimitError,
    MissingMountError,
    SessionEndedError,
    SnapshotError,
    TimeoutExpired,
    WasmError,
)
from ._files import AsyncFiles, Files, Stat
from ._grants import Mount, Network, WasmProgram
from ._history import Bundle, BundleFailure, Bundles, HiddenHistory
from ._jobs import AsyncJob, AsyncProcess, AsyncTerminal, Job, Process, Screen, Terminal
from ._results import CompletedProcess, ExitStatus, Limit, Log, State, Window
from ._runtime import Runtime
from ._sandbox import AsyncSandbox, Port, Sandbox, Usage
from ._session import AsyncSession, Session
from ._streams import AsyncReader, AsyncWriter, Reader, Writer
from ._wentle import VERSION, excerpt

__version__ = VERSION

__all__ = [
    "ArchiveError",
    "AsyncCall",
    "AsyncFiles",
    "AsyncJob",
    "AsyncProcess",
    "AsyncReader",
    "AsyncSandbox",
    "AsyncSession",
    "AsyncTerminal",
    "AsyncWriter",
    "Bundle",
    "BundleFailure",
    "Bundles",
    "Call",
    "CalledProcessError",
    "Change",
    "ChangesError",
    "ClosedError",
    "CompletedProcess",
    "ConflictError",
    "Error",
    "ExitStatus",
    "FileContents",
    "Files",
    "ForkedError",
    "GitDataError",
    "HiddenHistory",
    "Job",
    "LeftOut",
    "Limit",
    "LimitError",
    "Log",
    "MissingMountError",
    "Mount",
    "Network",
    "Patch",
    "Port",
    "Process",
    "Reader",
    "Runtime",
    "Sandbox",
    "Screen",
    "Session",
    "SessionEndedError",
    "SnapshotError",
    "Stat",
    "State",
    "Terminal",
    "TimeoutExpired",
    "Usage",
    "WasmError",
    "WasmProgram",
    "Window",
    "Writer",
    "excerpt",
]
