"""Encrypts what must be read back, and authenticates what leaves and returns, under the secret key."""

import base64
import hmac
import os
import secrets
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from preflight.platform.errors import SetupError
from preflight.platform.settings import Settings

KEY_FILE = "secret.key"


class Vault:
    def __init__(self, key: str, *older_keys: str) -> None:
        self._mac_key = _derive(key, b"authentication")
        self._cipher = MultiFernet(
            [Fernet(base64.urlsafe_b64encode(_derive(each, b"encryption"))) for each in (key, *older_keys)]
        )

    def seal(self, secret: bytes) -> bytes:
        return self._cipher.encrypt(secret)

    def unseal(self, sealed: bytes) -> bytes:
        try:
            return self._cipher.decrypt(sealed)
        except InvalidToken:
            raise SetupError(
                "The secret key is not the one that this data was encrypted with. Set PREFLIGHT_SECRET_KEY to the "
                f"original, or put the original {KEY_FILE} back in the data directory."
            ) from None

    def mac(self, message: bytes) -> bytes:
        return hmac.digest(self._mac_key, message, "sha256")


def _derive(key: str, purpose: bytes) -> bytes:
    return hmac.digest(key.encode(), b"preflight " + purpose, "sha256")


def open_vault(settings: Settings) -> Vault:
    older = [settings.previous_secret_key.get_secret_value()] if settings.previous_secret_key else []
    if settings.secret_key:
        return Vault(settings.secret_key.get_secret_value(), *older)
    key_file = settings.data_dir / KEY_FILE
    if not key_file.exists():
        write_key_file(key_file, [new_secret_key()], replace=False)
    return Vault(*key_file.read_text().split(), *older)


def new_secret_key() -> str:
    return secrets.token_urlsafe(32)


def write_key_file(path: Path, keys: list[str], *, replace: bool) -> None:
    """One key a line, the current one first. The file appears whole or not at all."""
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write("\n".join(keys) + "\n")
        file.flush()
        os.fsync(file.fileno())
    try:
        if replace:
            draft.replace(path)
        else:
            os.link(draft, path)
    except FileExistsError:
        pass  # Another process started at the same moment, and its key stands.
    finally:
        draft.unlink(missing_ok=True)
