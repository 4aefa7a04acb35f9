CLOSE: int
CLOSE_RANGE: int
DUP2: int
NEW_SESSION: int
SET_GROUP: int
SIGNAL: int
SIGNAL_DEFAULT: int
UMASK: int
CREDENTIALS: int

class CannotReturn(RuntimeError): ...

def spawn(
    path: bytes, args: tuple[bytes, ...], env: tuple[bytes, ...] | None, directory: bytes, actions: bytes, /
) -> int: ...
