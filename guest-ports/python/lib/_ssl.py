"""Stands in for OpenSSL, under the unmodified `ssl` module. The sandbox's host does the TLS.

A connection to a granted origin ends at the host, which checks each HTTP request. A handshake here asks the
host to set up TLS with the server, as crates/wentle-abi/src/http.rs lays down, and after that bytes pass
unchanged. No other peer answers that request, so nothing that was meant for TLS is sent in the clear.

The host verifies a server, and its name, against its own authorities. What it cannot do for a context fails
at the handshake, so that a program can still make contexts that it does not use.
"""

from __future__ import annotations

import _socket
import _weakref
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer, Callable
    from typing import Any, NoReturn, Self

    Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# Libraries refuse to work with anything that does not start so.
OPENSSL_VERSION = "OpenSSL 3.0.0 (a stand-in: Wentle's host does the TLS)"
OPENSSL_VERSION_INFO = _OPENSSL_API_VERSION = (3, 0, 0, 0, 0)
OPENSSL_VERSION_NUMBER = 0x3000_0000
_DEFAULT_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20"

HAS_SNI = HAS_ECDH = HAS_ALPN = HAS_TLSv1_2 = HAS_TLSv1_3 = True
HAS_NPN = HAS_SSLv2 = HAS_SSLv3 = HAS_TLSv1 = HAS_TLSv1_1 = HAS_PSK = False

CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED = range(3)
ENCODING_PEM, ENCODING_DER = 1, 2
HOSTFLAG_NEVER_CHECK_SUBJECT = 0x20

PROTOCOL_TLS = PROTOCOL_SSLv23 = 2
PROTOCOL_TLSv1, PROTOCOL_TLSv1_1, PROTOCOL_TLSv1_2 = 3, 4, 5
PROTOCOL_TLS_CLIENT, PROTOCOL_TLS_SERVER = 16, 17

PROTO_MINIMUM_SUPPORTED, PROTO_MAXIMUM_SUPPORTED = -2, -1
PROTO_SSLv3, PROTO_TLSv1, PROTO_TLSv1_1, PROTO_TLSv1_2, PROTO_TLSv1_3 = range(0x300, 0x305)

OP_NO_SSLv2 = OP_SINGLE_DH_USE = OP_SINGLE_ECDH_USE = 0
OP_LEGACY_SERVER_CONNECT = 0x4
OP_ENABLE_KTLS = 0x8
OP_IGNORE_UNEXPECTED_EOF = 0x80
OP_NO_TICKET = 0x4000
OP_NO_COMPRESSION = 0x2_0000
OP_ENABLE_MIDDLEBOX_COMPAT = 0x10_0000
OP_CIPHER_SERVER_PREFERENCE = 0x40_0000
OP_NO_SSLv3, OP_NO_TLSv1, OP_NO_TLSv1_2, OP_NO_TLSv1_1, OP_NO_TLSv1_3 = (1 << bit for bit in range(25, 30))
OP_NO_RENEGOTIATION = 0x4000_0000
OP_ALL = 0x8000_0050

VERIFY_DEFAULT = 0
VERIFY_CRL_CHECK_LEAF = 0x4
VERIFY_CRL_CHECK_CHAIN = 0xC
VERIFY_X509_STRICT = 0x20
VERIFY_ALLOW_PROXY_CERTS = 0x40
VERIFY_X509_TRUSTED_FIRST = 0x8000
VERIFY_X509_PARTIAL_CHAIN = 0x8_0000

SSL_ERROR_SSL = 1
SSL_ERROR_WANT_READ = 2
SSL_ERROR_WANT_WRITE = 3
SSL_ERROR_WANT_X509_LOOKUP = 4
SSL_ERROR_SYSCALL = 5
SSL_ERROR_ZERO_RETURN = 6
SSL_ERROR_WANT_CONNECT = 7
SSL_ERROR_EOF = 8
SSL_ERROR_INVALID_ERROR_CODE = 10

ALERT_DESCRIPTION_HANDSHAKE_FAILURE = 40
ALERT_DESCRIPTION_ACCESS_DENIED = 49
ALERT_DESCRIPTION_INTERNAL_ERROR = 80
ALERT_DESCRIPTION_UNRECOGNIZED_NAME = 112

_GREETING = b"\0wentle-tls"
_MAX_ANSWER = 4096
_CERTIFICATE_FAILURE = "60"

# A bundle with this many authorities, such as certifi's, means the public ones. The host's stand for it.
_PUBLIC_BUNDLE = 50
_OWN_AUTHORITY = (
    "the sandbox's host verifies servers, so a private authority must be in the host's SSL_CERT_FILE"
)

_OBJECTS = [
    (129, "serverAuth", "TLS Web Server Authentication", "1.3.6.1.5.5.7.3.1"),
    (130, "clientAuth", "TLS Web Client Authentication", "1.3.6.1.5.5.7.3.2"),
]


class SSLError(OSError):
    __module__ = "ssl"
    library: str | None = None
    reason: str | None = None

    def __str__(self) -> str:
        return self.strerror if isinstance(self.strerror, str) else str(self.args)


class SSLCertVerificationError(SSLError, ValueError):
    __module__ = "ssl"
    verify_code = 1
    verify_message = ""


class SSLZeroReturnError(SSLError):
    __module__ = "ssl"


class SSLWantReadError(SSLError):
    __module__ = "ssl"


class SSLWantWriteError(SSLError):
    __module__ = "ssl"


class SSLSyscallError(SSLError):
    __module__ = "ssl"


class SSLEOFError(SSLError):
    __module__ = "ssl"


class SSLSession:
    """There are none, since the host resumes no session."""


def _unavailable(what: str) -> NoReturn:
    raise SSLError(SSL_ERROR_SSL, f"{what} is not available in this sandbox, whose host does the TLS")


def _want_read() -> SSLWantReadError:
    return SSLWantReadError(SSL_ERROR_WANT_READ, "The operation did not complete (read)")


def txt2obj(text: str, name: bool = False) -> tuple[int, str, str, str]:
    for entry in _OBJECTS:
        if text in (entry[1:] if name else entry[3:]):
            return entry
    raise ValueError(f"unknown object {text!r}")


def nid2obj(nid: int) -> tuple[int, str, str, str]:
    for entry in _OBJECTS:
        if entry[0] == nid:
            return entry
    raise ValueError(f"unknown NID {nid}")


def RAND_status() -> bool:
    return True


def RAND_add(seed: str | Buffer, entropy: float, /) -> None:
    """The kernel's generator needs no seed."""


def RAND_bytes(count: int, /) -> bytes:
    return os.urandom(count)


def get_default_verify_paths() -> tuple[str, str, str, str]:
    return "SSL_CERT_FILE", "/usr/lib/ssl/cert.pem", "SSL_CERT_DIR", "/usr/lib/ssl/certs"


class MemoryBIO:
    """A queue of bytes."""

    def __init__(self) -> None:
        self._bytes = bytearray()
        self._has_ended = False

    @property
    def pending(self) -> int:
        return len(self._bytes)

    @property
    def eof(self) -> bool:
        return self._has_ended and not self._bytes

    def read(self, size: int = -1, /) -> bytes:
        taken = bytes(self._bytes if size < 0 else self._bytes[:size])
        del self._bytes[: len(taken)]
        return taken

    def write(self, data: Buffer, /) -> int:
        if self._has_ended:
            raise SSLError(SSL_ERROR_SSL, "cannot write() after write_eof()")
        with memoryview(data) as view:
            self._bytes += view
            return view.nbytes

    def write_eof(self) -> None:
        self._has_ended = True


class _Buffers:
    """What a connection from `wrap_bio` reads and writes."""

    def __init__(self, incoming: MemoryBIO, outgoing: MemoryBIO) -> None:
        self._incoming = incoming
        self.send = outgoing.write

    def receive(self, size: int) -> bytes:
        if not self._incoming.pending and not self._incoming.eof:
            raise _want_read()
        return self._incoming.read(size)

    def receive_into(self, view: memoryview) -> int:
        data = self.receive(len(view))
        view[: len(data)] = data
        return len(data)

    def unwrap(self) -> None:
        return None


class _Socket:
    """What a connection from `wrap_socket` reads and writes. The socket owns it, hence a weak reference."""

    def __init__(self, socket: _socket.socket) -> None:
        self._socket = _weakref.ref(socket)

    def unwrap(self) -> _socket.socket:
        if (socket := self._socket()) is None:
            raise SSLError(SSL_ERROR_SSL, "Underlying socket connection gone")
        return socket

    def send(self, data: Buffer, /) -> int:
        try:
            return _socket.socket.send(self.unwrap(), data)
        except BlockingIOError:
            raise SSLWantWriteError(SSL_ERROR_WANT_WRITE, "The operation did not complete (write)") from None

    def receive(self, size: int) -> bytes:
        try:
            return _socket.socket.recv(self.unwrap(), size)
        except BlockingIOError:
            raise _want_read() from None

    def receive_into(self, view: memoryview) -> int:
        try:
            return _socket.socket.recv_into(self.unwrap(), view)
        except BlockingIOError:
            raise _want_read() from None


class _SSLSocket:
    """The client's side of one connection."""

    server_side = False
    session = None
    session_reused = False

    def __init__(self, context: _SSLContext, stream: _Buffers | _Socket, server_hostname: str | None) -> None:
        self.context = context
        self.server_hostname = server_hostname
        self._stream = stream
        self._unsent: bytes | None = None
        self._answer = b""
        self._is_verified = False
        # The version and the cipher suite, once the handshake is done.
        self._agreed: tuple[str, str] | None = None

    def do_handshake(self) -> None:
        if self._agreed:
            return
        if self._unsent is None:
            self._unsent = self._greeting()
        while self._unsent:
            self._unsent = self._unsent[self._stream.send(self._unsent) :]
        while not self._answer.endswith(b"\n"):
            data = self._stream.receive(_MAX_ANSWER)
            self._answer += data
            if not data or not _GREETING.startswith(self._answer[: len(_GREETING)]):
                _unavailable("TLS with anything but an origin that --allow-net grants")
        _, code, text = self._answer.decode(errors="replace").rstrip().split(" ", 2)
        if code == _CERTIFICATE_FAILURE:
            raise self._untrusted(text)
        if code != "0":
            raise SSLError(SSL_ERROR_SSL, text)
        version, cipher = text.split()
        if version != "TLSv1.3" and self.context._needs_tls_1_3():
            raise SSLError(SSL_ERROR_SSL, f"the server chose {version}, which the context does not allow")
        self._agreed = version, cipher

    def _greeting(self) -> bytes:
        self.context._check_usable()
        self._is_verified = self.context._verify_mode != CERT_NONE
        name = self.server_hostname or ""
        words = ["verify" if self._is_verified else "insecure", f"[{name}]" if ":" in name else name]
        return _GREETING + f" {' '.join(words)}\r\n\r\n".encode()

    def _untrusted(self, why: str) -> SSLCertVerificationError:
        hint = f"; {_OWN_AUTHORITY}" if self.context._trusts_private else ""
        message = f"[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: {why}{hint}"
        error = SSLCertVerificationError(SSL_ERROR_SSL, message)
        error.library, error.reason, error.verify_message = "SSL", "CERTIFICATE_VERIFY_FAILED", why
        return error

    def read(self, size: int, buffer: Buffer | None = None, /) -> bytes | int:
        if buffer is None and size < 0:
            raise ValueError("size should not be negative")
        self.do_handshake()
        if buffer is None:
            return self._stream.receive(size) if size else b""
        with memoryview(buffer) as view, view.cast("B") as room:
            return self._stream.receive_into(room[:size] if size > 0 else room) if room else 0

    def write(self, data: Buffer, /) -> int:
        self.do_handshake()
        return self._stream.send(data)

    def pending(self) -> int:
        return 0

    def shutdown(self) -> _socket.socket | None:
        return self._stream.unwrap()

    def getpeercert(self, binary_form: bool = False, /) -> dict[str, Any]:
        """Only the host sees the certificate. This is the part that it has verified."""
        if not self._agreed:
            raise ValueError("handshake not done yet")
        if binary_form:
            _unavailable("The server's certificate")
        if not self._is_verified or not (name := self.server_hostname):
            return {}
        is_address = ":" in name or name.replace(".", "").isdigit()
        return {"subjectAltName": (("IP Address" if is_address else "DNS", name),)}

    def get_unverified_chain(self) -> None:
        return None

    get_verified_chain = compression = shared_ciphers = get_unverified_chain

    def version(self) -> str | None:
        return self._agreed[0] if self._agreed else None

    def cipher(self) -> tuple[str, str, int] | None:
        if not self._agreed:
            return None
        version, name = self._agreed
        return name, version, 128 if "AES_128" in name else 256

    def selected_alpn_protocol(self) -> str | None:
        return "http/1.1" if self._agreed and b"\x08http/1.1" in self.context._alpn else None

    def get_channel_binding(self, cb_type: str = "tls-unique") -> NoReturn:
        _unavailable("Channel binding")

    def verify_client_post_handshake(self) -> NoReturn:
        _unavailable("A TLS server")


def _stored(name: str) -> property:
    """An attribute that is a descriptor, as `ssl` needs those to be that it wraps."""
    return property(lambda self: getattr(self, name), lambda self, value: setattr(self, name, value))


class _SSLContext:
    _protocol: int
    _verify_mode: int
    _check_hostname: bool
    _options = (
        OP_ALL | OP_NO_SSLv3 | OP_NO_COMPRESSION | OP_CIPHER_SERVER_PREFERENCE | OP_ENABLE_MIDDLEBOX_COMPAT
    )
    _minimum_version = PROTO_TLSv1_2
    _maximum_version = PROTO_MAXIMUM_SUPPORTED
    _verify_flags = VERIFY_X509_TRUSTED_FIRST
    _callback = None
    _host_flags = 0
    _alpn = b""
    _trusts_public = _trusts_private = _has_certificate = False

    options = _stored("_options")
    minimum_version = _stored("_minimum_version")
    maximum_version = _stored("_maximum_version")
    verify_flags = _stored("_verify_flags")
    _msg_callback = _stored("_callback")
    keylog_filename = sni_callback = None
    post_handshake_auth = False
    num_tickets = security_level = 2

    def __new__(cls, protocol: int, /) -> Self:
        if (
            not PROTOCOL_TLS <= protocol <= PROTOCOL_TLSv1_2
            and not PROTOCOL_TLS_CLIENT <= protocol <= PROTOCOL_TLS_SERVER
        ):
            raise ValueError(f"invalid or unsupported protocol version {protocol}")
        self = super().__new__(cls)
        self._protocol = protocol
        self._check_hostname = protocol == PROTOCOL_TLS_CLIENT
        self._verify_mode = CERT_REQUIRED if self._check_hostname else CERT_NONE
        return self

    @property
    def protocol(self) -> int:
        return self._protocol

    @property
    def verify_mode(self) -> int:
        return self._verify_mode

    @verify_mode.setter
    def verify_mode(self, mode: int) -> None:
        if mode not in (CERT_NONE, CERT_OPTIONAL, CERT_REQUIRED):
            raise ValueError("invalid value for verify_mode")
        if mode == CERT_NONE and self._check_hostname:
            raise ValueError("Cannot set verify_mode to CERT_NONE when check_hostname is enabled.")
        self._verify_mode = mode

    @property
    def check_hostname(self) -> bool:
        return self._check_hostname

    @check_hostname.setter
    def check_hostname(self, checks: bool) -> None:
        self._check_hostname = bool(checks)
        if checks and self._verify_mode == CERT_NONE:
            self._verify_mode = CERT_REQUIRED

    def set_default_verify_paths(self) -> None:
        self._trusts_public = True

    def load_verify_locations(
        self, cafile: Path | None = None, capath: Path | None = None, cadata: str | Buffer | None = None
    ) -> None:
        if cafile is None and capath is None and cadata is None:
            raise TypeError("cafile, capath and cadata cannot be all omitted")
        count = cadata.count("-----BEGIN") if isinstance(cadata, str) else 0
        if cafile is not None:
            with open(cafile, "rb") as file:
                count += file.read().count(b"-----BEGIN")
        if capath is not None and os.path.isdir(capath):
            count += len(os.listdir(capath))
        if count >= _PUBLIC_BUNDLE:
            self._trusts_public = True
        else:
            self._trusts_private = True

    def load_cert_chain(
        self,
        certfile: Path,
        keyfile: Path | None = None,
        password: str | Buffer | Callable[[], str | Buffer] | None = None,
    ) -> None:
        for path in (certfile, keyfile or certfile):
            os.stat(path)
        self._has_certificate = True

    def set_ciphers(self, ciphers: str, /) -> None:
        """The host offers only suites with forward secrecy and AEAD."""

    def set_ecdh_curve(self, name: str, /) -> None:
        """The host chooses."""

    def get_ciphers(self) -> NoReturn:
        _unavailable("The list of ciphers")

    def get_ca_certs(self, binary_form: bool = False) -> NoReturn:
        _unavailable("The list of authorities")

    cert_store_stats = get_ca_certs

    def load_dh_params(self, path: Path, /) -> NoReturn:
        _unavailable("A TLS server")

    def _set_alpn_protocols(self, protocols: Buffer, /) -> None:
        self._alpn = bytes(protocols)

    def _wrap_socket(
        self,
        sock: _socket.socket,
        server_side: bool,
        server_hostname: str | None = None,
        *,
        owner: object = None,
        session: SSLSession | None = None,
    ) -> _SSLSocket:
        return self._wrap(_Socket(sock), server_side, server_hostname)

    def _wrap_bio(
        self,
        incoming: MemoryBIO,
        outgoing: MemoryBIO,
        server_side: bool,
        server_hostname: str | None = None,
        *,
        owner: object = None,
        session: SSLSession | None = None,
    ) -> _SSLSocket:
        return self._wrap(_Buffers(incoming, outgoing), server_side, server_hostname)

    def _wrap(self, stream: _Buffers | _Socket, server_side: bool, server_hostname: str | None) -> _SSLSocket:
        if server_side or self._protocol == PROTOCOL_TLS_SERVER:
            _unavailable("A TLS server")
        if server_hostname is not None and (server_hostname[:1] in "." or len(server_hostname.split()) != 1):
            raise ValueError("server_hostname cannot be an empty string or start with a leading dot.")
        return _SSLSocket(self, stream, server_hostname)

    def _check_usable(self) -> None:
        """Refuse to connect with less care than the program asked for."""
        if self._has_certificate:
            _unavailable("A client certificate")
        if self._verify_mode == CERT_NONE:
            return
        if self._verify_flags & VERIFY_CRL_CHECK_LEAF:
            _unavailable("Checking for revocation")
        if self._trusts_private and not self._trusts_public:
            raise SSLError(SSL_ERROR_SSL, f"cannot trust only the given authorities: {_OWN_AUTHORITY}")

    def _needs_tls_1_3(self) -> bool:
        """The host speaks 1.2 and 1.3. A newer version than was asked for does no harm."""
        is_minimum = self._minimum_version in (PROTO_TLSv1_3, PROTO_MAXIMUM_SUPPORTED)
        return is_minimum or bool(self._options & OP_NO_TLSv1_2)
