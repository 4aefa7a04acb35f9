"""A sandbox backend for the OpenAI Agents SDK. It needs the package's `agents` extra."""

try:
    import agents.sandbox  # noqa: F401
except ImportError as error:
    raise ImportError("wentle.agents needs the OpenAI Agents SDK: pip install 'wentle[agents]'") from error

from ._client import WentleSandboxClient, WentleSandboxClientOptions
from ._session import WentleSandboxSessionState

__all__ = ["WentleSandboxClient", "WentleSandboxClientOptions", "WentleSandboxSessionState"]
