"""Files on the server's own disks. Each step of a path is opened from the one before, so no link is ever followed."""

import ctypes
import errno
import fcntl
import hashlib
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from io import BufferedReader

from preflight.connections.contract import ConnectionFailure, changed, too_large
from preflight.connections.folders import draft_prefix
from preflight.engines.intake.contract import MAX_DOCUMENT_BYTES
from preflight.platform.content import Content, gathered, pieces_in, pieces_of, sha256_of

_FOLDER = os.O_RDONLY | os.O_DIRECTORY
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
_NO_REPLACE, _EXCHANGE = 1, 2
_NO_FILE = "not a file"
_ASIDE = "-old"


@dataclass(frozen=True, slots=True)
class LocalFiles:
    root: str

    def has_folder(self, path: str) -> bool:
        with self._folder(path) as folder:
            return folder is not None

    def marks(self, folder: str) -> dict[str, str | None]:
        with self._folder(folder) as opened:
            return dict(_walk(opened, folder + "/" * bool(folder))) if opened is not None else {}

    def read(self, path: str) -> Content | None:
        parent, _, name = path.rpartition("/")
        with self._folder(parent) as folder:
            if folder is None or (file := _open(folder, name)) is None:
                return None
            with file:
                if os.fstat(file.fileno()).st_size > MAX_DOCUMENT_BYTES:
                    raise too_large()
                return gathered(pieces_in(file))

    def swap(self, path: str, expected: str | None, content: Content | None) -> None:
        parent, _, name = path.rpartition("/")
        with self._folder(parent) as folder:
            if folder is None:
                raise changed()
            # Two runs of one job share a draft. A network's file system may have no locks.
            with suppress(OSError):
                fcntl.flock(folder, fcntl.LOCK_EX)
            _Swap(folder, name, draft_prefix(name), expected, content).run()

    @contextmanager
    def _folder(self, path: str) -> Iterator[int | None]:
        try:
            with ExitStack() as opened:
                folder: int | None = os.open(self.root, _FOLDER)
                for part in (*filter(None, path.split("/")), None):
                    if folder is not None:
                        opened.callback(os.close, folder)
                        folder = _descriptor(folder, part, _FOLDER) if part else folder
                yield folder
        except OSError as error:
            raise _failure(error) from error


@dataclass(slots=True)
class _Swap:
    """The old file and the draft change places in one step. What was displaced is then looked at,
    and goes back if it is somebody's newer file."""

    folder: int
    name: str
    draft: str
    expected: str | None
    content: Content | None

    def run(self) -> None:
        wanted = None if self.content is None else sha256_of(self.content)
        self._settle(wanted)
        if (found := self._digest(self.name)) == wanted:
            return
        if found != self.expected:
            raise changed()
        try:
            if self.content is None:
                os.rename(self.name, self.draft, src_dir_fd=self.folder, dst_dir_fd=self.folder)
            else:
                self._write(self.content)
                self._move_in()
        except FileExistsError:
            raise changed() from None
        finally:
            was_newer = self._settle(wanted)
        if was_newer:
            raise changed()
        with suppress(OSError):
            os.fsync(self.folder)

    def _settle(self, wanted: str | None) -> bool:
        """Clears the hidden files away, also after a crash. True if one was a newer file, which is now back."""
        was_newer = self._clear(self.draft + _ASIDE, wanted)
        return self._clear(self.draft, wanted) or was_newer

    def _clear(self, hidden: str, wanted: str | None) -> bool:
        if (displaced := self._digest(hidden)) is None:
            return False
        is_newer = displaced not in (self.expected, wanted) and self._digest(self.name) == wanted
        if is_newer:
            os.rename(hidden, self.name, src_dir_fd=self.folder, dst_dir_fd=self.folder)
        else:
            os.unlink(hidden, dir_fd=self.folder)
        return is_newer

    def _write(self, content: Content) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with os.fdopen(os.open(self.draft, flags, 0o600, dir_fd=self.folder), "wb") as file:
            file.writelines(pieces_of(content))
            file.flush()
            self._give_rights(file.fileno())
            os.fsync(file.fileno())

    def _give_rights(self, draft: int) -> None:
        """Those of the old file, so that the same people can read it. A new file takes its folder's."""
        with ExitStack() as opened:
            old = _open(self.folder, self.name)
            model = opened.enter_context(old).fileno() if old else self.folder
            rights = os.fstat(model)
            for owner in ((-1, rights.st_gid), (rights.st_uid, -1)):
                with suppress(PermissionError):
                    os.fchown(draft, *owner)
            os.fchmod(draft, stat.S_IMODE(rights.st_mode) & (0o777 if old else 0o666))
            with suppress(OSError):
                for name in os.listxattr(model) if old and sys.platform == "linux" else ():
                    os.setxattr(draft, name, os.getxattr(model, name))

    def _move_in(self) -> None:
        names = self.folder, os.fsencode(self.draft), self.folder, os.fsencode(self.name)
        rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
        if rename and not rename(*names, _EXCHANGE if self.expected else _NO_REPLACE):
            return
        if (code := ctypes.get_errno() if rename else errno.EINVAL) == errno.ENOENT:
            raise changed()
        if code != errno.EINVAL:
            raise OSError(code, os.strerror(code))
        self._move_in_by_link()

    def _move_in_by_link(self) -> None:
        """NFS, SMB and macOS can do neither. A hard link keeps what is displaced, and takes only a free name."""
        if self._digest(self.name) != self.expected:
            raise changed()
        names = (self.name, self.draft + _ASIDE) if self.expected else (self.draft, self.name)
        try:
            os.link(*names, src_dir_fd=self.folder, dst_dir_fd=self.folder, follow_symlinks=False)
            if not self.expected:
                return
        except (FileExistsError, FileNotFoundError):
            raise changed() from None
        except OSError as error:
            # Some shares have no hard links. There the look just before the move is all that can be done.
            if error.errno not in (errno.EPERM, errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOSYS):
                raise
        os.rename(self.draft, self.name, src_dir_fd=self.folder, dst_dir_fd=self.folder)

    def _digest(self, name: str) -> str | None:
        if file := _open(self.folder, name):
            with file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        with suppress(FileNotFoundError):
            os.lstat(name, dir_fd=self.folder)
            return _NO_FILE
        return None


def _descriptor(folder: int, name: str, flags: int) -> int | None:
    try:
        return os.open(name, flags | os.O_NOFOLLOW, dir_fd=folder)
    except OSError as error:
        if error.errno in _ABSENT:
            return None
        raise


def _open(folder: int, name: str) -> BufferedReader | None:
    # A pipe would keep an ordinary open waiting.
    if (descriptor := _descriptor(folder, name, os.O_RDONLY | os.O_NONBLOCK)) is None:
        return None
    if stat.S_ISREG(os.fstat(descriptor).st_mode):
        return os.fdopen(descriptor, "rb")
    os.close(descriptor)
    return None


def _walk(folder: int, prefix: str) -> Iterator[tuple[str, str]]:
    with os.scandir(folder) as listed:
        entries = [each for each in listed if not each.name.startswith(".")]
    for each in entries:
        if each.is_file(follow_symlinks=False):
            with suppress(FileNotFoundError):
                now = each.stat(follow_symlinks=False)
                yield prefix + each.name, f"{now.st_size}-{now.st_ino}-{now.st_mtime_ns}-{now.st_ctime_ns}"
        elif each.is_dir(follow_symlinks=False):
            try:
                inner = _descriptor(folder, each.name, _FOLDER)
            except PermissionError as error:
                message = f"Preflight may not read the folder {prefix + each.name!a}. Ask the operator to allow it."
                raise ConnectionFailure("permission_denied", message) from error
            if inner is not None:
                try:
                    yield from _walk(inner, f"{prefix}{each.name}/")
                finally:
                    os.close(inner)


def _failure(error: OSError) -> ConnectionFailure:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return ConnectionFailure("destination_full", "The folder's disk is full. Make room there, and try again.")
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        message = "Preflight may not read or write this file or its folder. Ask the operator to allow it."
        return ConnectionFailure("permission_denied", message)
    message = f"The folder cannot be used ({error.strerror}). Ask the operator to check that it is there."
    return ConnectionFailure("connection_failed", message, uncertain=error.errno not in _ABSENT)
