"""The shared secret from which every TCP connection is authenticated and encrypted."""

import contextlib
import hmac
import os
import secrets
from dataclasses import dataclass, field

from hcclsim._data.usage import UsageError

MIN_LENGTH = 32
_MAX_FILE_BYTES = 4096


class SecretFileMissing(UsageError):
    """The coordinator may not have made it yet."""


@dataclass(frozen=True)
class Secret:
    _text: bytes = field(repr=False)

    @classmethod
    def from_environment(cls, create: bool = False) -> "Secret":
        text, path = os.environ.get("HCCLSIM_SECRET"), os.environ.get("HCCLSIM_SECRET_FILE")
        if not text and not path:
            raise UsageError(
                "TCP needs a shared secret: set HCCLSIM_SECRET_FILE (`hcclsim serve` creates the "
                f"file), or HCCLSIM_SECRET to {MIN_LENGTH} or more random characters"
            )
        source = "HCCLSIM_SECRET" if text else f"the secret in {path!r}"
        secret = os.fsencode(text) if text else _read(path or "", create)
        secret = secret.removeprefix(b"\xef\xbb\xbf").strip()
        if len(secret.decode(errors="replace")) < MIN_LENGTH:
            raise UsageError(f"{source} is too short: it needs {MIN_LENGTH} characters or more")
        return cls(secret)

    def key(self, role: str) -> bytes:
        """32 bytes for one side's private key."""
        return hmac.digest(self._text, f"hcclsim {role}".encode(), "sha256")


def _read(path: str, create: bool) -> bytes:
    try:
        if create and not os.path.exists(path):
            _create(path)
        with open(path, "rb") as file:
            return file.read(_MAX_FILE_BYTES)
    except OSError as error:
        kind = SecretFileMissing if isinstance(error, FileNotFoundError) else UsageError
        raise kind(f"cannot use the secret file {path!r}: {error.strerror}") from None


def _create(path: str) -> None:
    """Create the file atomically, because nodes may already be waiting to read it."""
    draft = f"{path}.{secrets.token_hex(4)}"
    with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secrets.token_urlsafe(MIN_LENGTH) + "\n")
    try:
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)
    finally:
        os.unlink(draft)
