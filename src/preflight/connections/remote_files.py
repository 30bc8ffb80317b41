"""Files on any of rclone's remotes. This is the one place that runs rclone."""

import json
import os
import posixpath
import re
import secrets
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from preflight.connections.contract import ConnectionFailure, changed, too_large
from preflight.connections.folders import draft_prefix
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.platform.content import Content, content_of, pieces_of, sha256_of

_SECONDS = 1800
# Many servers keep whole seconds, so a file this young could change again and look the same.
_SETTLED = timedelta(seconds=2)
_REMOTE = "preflight:"
# Its exit codes for no such folder, no such file, and nothing sent, which is how a bucket says either.
_NOT_FOUND = (3, 4, 9)
_SETTINGS = {
    "RCLONE_CONFIG_PREFLIGHT_TYPE": "alias",
    "RCLONE_ASK_PASSWORD": "false",
    "RCLONE_RETRIES": "1",
    "RCLONE_LOW_LEVEL_RETRIES": "3",
    "RCLONE_CONTIMEOUT": "15s",
    "RCLONE_TIMEOUT": "1m",
    "RCLONE_USE_SERVER_MODTIME": "true",
    "RCLONE_S3_NO_CHECK_BUCKET": "true",
}
_CAUSES = (
    (
        r"unable to authenticate|Unauthorized|StatusCode: 401|SignatureDoesNotMatch|InvalidAccessKeyId|invalid_grant",
        "wrong_password",
        "The folder's server refused the password or key. Ask the operator to correct it in rclone.",
    ),
    (
        r"no space left|Insufficient Storage|quota ?(limit|exceeded)",
        "destination_full",
        "The folder's server has no room left. Make room there, and try again.",
    ),
    (
        r"permission denied|Forbidden|AccessDenied|read.only file system",
        "permission_denied",
        "The folder's server does not let this account do that. Ask its administrator for the right.",
    ),
    (
        r"didn't find section|didn't find backend",
        "connection_failed",
        "rclone does not know this remote. Ask the operator to add it to rclone's configuration.",
    ),
)
_UNREACHED = "The folder's server cannot be reached, or broke off. Check that it is up, and try again."


@dataclass(frozen=True, slots=True)
class RemoteFiles:
    """Every path is looked up from the location's root, since a server would follow a link that is named outright."""

    remote: str = field(repr=False)

    def has_folder(self, path: str) -> bool:
        if not path:
            return self._run("lsf", "--max-depth=1", "--dirs-only", _REMOTE) is not None
        found = self._list(f"/{_literal(path)}/*", "--dirs-only", f"--max-depth={path.count('/') + 1}")
        return any(each["Path"] == path for each in found)

    def marks(self, folder: str) -> dict[str, str | None]:
        settled = datetime.now(UTC) - _SETTLED
        found = self._list(posixpath.join("/", _literal(folder), "**"), "--files-only")
        return {each["Path"]: _mark(each, settled) for each in found}

    def read(self, path: str) -> Content | None:
        found = [each for each in self._list(f"/{_literal(path)}", "--files-only") if each["Path"] == path]
        if len(found) > 1:
            raise ConnectionFailure("connection_failed", "Two files have this name. Rename one of them.")
        if found and found[0]["Size"] > MAX_DOCUMENT_BYTES:
            raise too_large()
        return self._fetch(path) if found else None

    def swap(self, path: str, expected: str | None, content: Content | None) -> None:
        wanted = _digest(content)
        if (found := _digest(self.read(path))) not in (expected, wanted):
            raise changed()
        parent, name = posixpath.split(path)
        if found is None and content is not None and not self._is_free(parent, name):
            raise changed()
        try:
            if found != wanted and content is not None:
                self._put(
                    path, expected, content, posixpath.join(parent, f"{draft_prefix(name)}-{secrets.token_hex(4)}")
                )
            elif found != wanted:
                self._run("deletefile", _REMOTE + path)
        finally:
            # With those that a crash has left.
            with suppress(ConnectionFailure):
                self._run("delete", "--max-depth=1", f"--include=/{draft_prefix(name)}-*", _REMOTE + parent)

    def _is_free(self, folder: str, name: str) -> bool:
        """A link or a folder holds a name too."""
        if not self.has_folder(folder):
            return False
        listed = self._run("lsjson", "--no-mimetype", _REMOTE + folder, links=True) or b"[]"
        return all(each["Name"].casefold() != name.casefold() for each in json.loads(listed[:]))

    def _put(self, path: str, expected: str | None, content: Content, draft: str) -> None:
        """A draft that is known to be whole is renamed over the file. A drive knows a file by an id, on which its links
        and history hang, and stores a new version whole or not at all. So there the content is sent again."""
        self._send(draft, content)
        has_ids = "ID" in self._stat(draft)
        if _digest(self._fetch(draft)) != (wanted := sha256_of(content)):
            message = (
                "The server altered a trial copy as it stored it, so the file was left alone. Put it there by hand."
            )
            raise ConnectionFailure("connection_failed", message)
        # Reading a large file takes long enough for someone to save it meanwhile.
        before = self._stat(path) if expected else None
        if _digest(self._fetch(path)) not in (expected, wanted):
            raise changed()
        if before and before != self._stat(path) and _digest(self._fetch(path)) != wanted:
            raise changed()
        try:
            if has_ids:
                self._send(path, content)
            else:
                # If it saw the old file, it would delete that first.
                self._run("moveto", "--no-check-dest", _REMOTE + draft, _REMOTE + path)
            stored = _digest(self._fetch(path))
        except ConnectionFailure as failure:
            raise ConnectionFailure(failure.code, failure.message, uncertain=True) from failure
        if stored != wanted:
            raise ConnectionFailure("source_changed", changed().message, uncertain=True)

    def _stat(self, path: str) -> dict[str, Any]:
        found: dict[str, Any] = json.loads((self._run("lsjson", "--stat", "--no-mimetype", _REMOTE + path) or b"{}")[:])
        return found

    def _send(self, path: str, content: Content) -> None:
        with tempfile.TemporaryFile() as file:
            file.writelines(pieces_of(content))
            file.seek(0)
            self._run("rcat", f"--size={len(content)}", _REMOTE + path, stdin=file.fileno())

    def _fetch(self, path: str) -> Content | None:
        return self._run("cat", "--error-on-no-transfer", "--max-depth=1", _REMOTE + path)

    def _list(self, pattern: str, *options: str) -> list[dict[str, Any]]:
        rules = ("--filter=- .*", "--filter=- .*/**", f"--filter=+ {pattern}", "--filter=- **")
        if (listed := self._run("lsjson", "--recursive", "--no-mimetype", *rules, *options, _REMOTE)) is None:
            raise ConnectionFailure("connection_failed", "The location is not on its server. Ask the operator.")
        found: list[dict[str, Any]] = json.loads(listed[:])
        return found

    def _run(self, *arguments: str, stdin: int = subprocess.DEVNULL, links: bool = False) -> Content | None:
        """What it printed, or None if the path was not found. Its errors may quote a secret, and are not passed on."""
        # A remote may hold a password, which other users could read in a command line.
        own = _SETTINGS | {"RCLONE_CONFIG_PREFLIGHT_REMOTE": self.remote, "RCLONE_SFTP_SKIP_LINKS": str(not links)}
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PREFLIGHT_")} | own
        with tempfile.TemporaryFile() as output:
            try:
                done = subprocess.run(
                    ["rclone", *arguments],
                    stdin=stdin,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env=environment,
                    timeout=_SECONDS,
                    check=False,
                )
            except FileNotFoundError as error:
                message = "This location needs rclone. Ask the operator to install it."
                raise ConnectionFailure("connection_failed", message) from error
            except subprocess.TimeoutExpired as error:
                raise ConnectionFailure("connection_failed", _UNREACHED, uncertain=True) from error
            if done.returncode == 0:
                return content_of(output)
        if done.returncode in _NOT_FOUND and arguments[0] in ("cat", "lsf", "lsjson"):
            return None
        for pattern, code, message in _CAUSES:
            if re.search(pattern, done.stderr.decode(errors="replace"), re.IGNORECASE):
                raise ConnectionFailure(code, message)
        raise ConnectionFailure("connection_failed", _UNREACHED, uncertain=True)


def _literal(path: str) -> str:
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", path)


def _digest(content: Content | None) -> str | None:
    return None if content is None else sha256_of(content)


def _mark(listed: dict[str, Any], settled: datetime) -> str | None:
    is_settled = listed["ModTime"] and listed["Size"] >= 0 and datetime.fromisoformat(listed["ModTime"]) < settled
    return f"{listed['Size']}-{listed['ModTime']}" if is_settled else None
