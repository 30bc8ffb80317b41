"""Takes away from this process all that parsing a document does not need.

The kernel is called directly: the Python bindings for Landlock are pre-releases, and those for seccomp need a
system library that a slim image lacks.
"""

import ctypes
import errno
import os
import platform
import resource
import struct
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path

from preflight.platform.sandbox.protocol import Workspace

_libc = ctypes.CDLL(None, use_errno=True)

# Each call's number on x86-64 and on AArch64. All others fail with EPERM.
# fmt: off
ALLOWED_CALLS = {
    "read": (0, 63), "write": (1, 64), "readv": (19, 65), "writev": (20, 66), "pread64": (17, 67), "close": (3, 57),
    "lseek": (8, 62), "fstat": (5, 80), "newfstatat": (262, 79), "statx": (332, 291), "stat": (4, None),
    "lstat": (6, None), "open": (2, None), "openat": (257, 56), "access": (21, None), "faccessat": (269, 48),
    "faccessat2": (439, 439), "readlink": (89, None), "readlinkat": (267, 78), "getdents64": (217, 61),
    "getcwd": (79, 17), "fcntl": (72, 25), "mmap": (9, 222), "munmap": (11, 215), "mprotect": (10, 226),
    "mremap": (25, 216), "madvise": (28, 233), "brk": (12, 214), "futex": (202, 98), "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139), "sigaltstack": (131, 132), "setitimer": (38, 103),
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "clock_nanosleep": (230, 115),
    "gettimeofday": (96, 169), "getrusage": (98, 165), "times": (100, 153), "getrandom": (318, 278),
    "getpid": (39, 172), "gettid": (186, 178), "getuid": (102, 174), "geteuid": (107, 175), "getgid": (104, 176),
    "getegid": (108, 177), "uname": (63, 160), "sysinfo": (99, 179), "sched_yield": (24, 124),
    "sched_getaffinity": (204, 123), "restart_syscall": (219, 128), "recvfrom": (45, 207), "sendto": (44, 206),
    "exit": (60, 93), "exit_group": (231, 94),
}
# With a workspace. Landlock keeps those that take a path within it. There is still no socket, program or process.
WORKSPACE_CALLS = {
    "pwrite64": (18, 68), "ftruncate": (77, 46), "fsync": (74, 82), "fdatasync": (75, 83), "mkdir": (83, None),
    "mkdirat": (258, 34), "rmdir": (84, None), "unlink": (87, None), "unlinkat": (263, 35), "rename": (82, None),
    "renameat": (264, 38), "fchmod": (91, 52), "umask": (95, 166), "statfs": (137, 43), "fstatfs": (138, 44),
    "dup": (32, 23), "pipe": (22, None), "pipe2": (293, 59), "eventfd2": (290, 19), "poll": (7, None),
    "ppoll": (271, 73), "nanosleep": (35, 101), "set_robust_list": (273, 99), "rseq": (334, 293),
}
# fmt: on
_CLONE, _CLONE3, _CLONE_THREAD = (56, 220), 435, 0x10000
MAX_WORKSPACE_FILE_BYTES = 2 << 30
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # column above, AUDIT_ARCH
SYSTEM_PATHS = (
    *("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache", "/dev/null", "/dev/urandom"),
    *("/usr/share/fonts", "/usr/local/share/fonts", "/usr/share/zoneinfo"),
)


def readable_paths() -> list[str]:
    """Code and fonts. Not all of `sys.path`, which may hold the folder with the data directory."""
    packages = [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    python = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"), f"{sys.base_prefix}/lib"]
    return [str(Path(__file__).parents[2]), *packages, *python, *SYSTEM_PATHS]


def confine(seconds: int, memory_bytes: int, readable: list[str], workspace: Workspace | None = None) -> list[str]:
    """Applies what this kernel offers, and names it."""
    for limit, value in (
        (resource.RLIMIT_CPU, seconds + 5),
        (resource.RLIMIT_AS, memory_bytes),
        (resource.RLIMIT_FSIZE, MAX_WORKSPACE_FILE_BYTES if workspace else 0),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):  # A lower hard limit stands; macOS has none on address space.
            resource.setrlimit(limit, (value, value))
    layers = ["rlimits"]
    if sys.platform == "linux":
        _prctl(1, 9)  # PR_SET_PDEATHSIG: die with the fork server
        _prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
        layers += ["landlock"] * _restrict_files(readable, workspace) + ["seccomp"] * _restrict_calls(workspace)
    return layers


def _prctl(option: int, first: int, second: int = 0) -> bool:
    return bool(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) == 0)


def _restrict_files(readable: list[str], workspace: Workspace | None) -> bool:
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    read_file, read_folder = 1 << 2, 1 << 3
    version = _libc.syscall(create_ruleset, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return False
    every_right = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    ruleset = _libc.syscall(create_ruleset, struct.pack("Q", every_right), ctypes.c_size_t(8), 0)
    # To write, remove and make files and folders, and to move and truncate them. Not to run them.
    write = 0b110_0001_1011_0010 & every_right
    for path in [*readable, *((*workspace.readable, workspace.folder) if workspace else ())]:
        with suppress(OSError):
            descriptor = os.open(path, os.O_PATH)
            rights = read_file | read_folder if Path(path).is_dir() else read_file
            rights |= write if workspace and path == workspace.folder else 0
            _libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
    restricted = _libc.syscall(restrict_self, ruleset, 0) == 0
    os.close(ruleset)
    return bool(restricted)


def _restrict_calls(workspace: Workspace | None) -> bool:
    if platform.machine() not in ARCHITECTURES:
        return False
    column, architecture = ARCHITECTURES[platform.machine()]
    calls = ALLOWED_CALLS | WORKSPACE_CALLS if workspace else ALLOWED_CALLS
    numbers = [number for pair in calls.values() if (number := pair[column]) is not None]
    load, jump_if_equal, jump_if_set, finish = 0x20, 0x15, 0x45, 0x06
    # A filter cannot read the flags of clone3. Told that there is none, the C library takes clone.
    threads = [
        (jump_if_equal, 0, 1, _CLONE3),
        (finish, 0, 0, 0x00050000 | errno.ENOSYS),
        (jump_if_equal, 0, 2, _CLONE[column]),
        (load, 0, 0, 16),
        (jump_if_set, 1, 0, _CLONE_THREAD),
    ] * bool(workspace)
    program = [
        (load, 0, 0, 4),
        (jump_if_equal, 0, len(numbers) + len(threads) + 1, architecture),
        (load, 0, 0, 0),
        *((jump_if_equal, len(numbers) + len(threads) - index, 0, number) for index, number in enumerate(numbers)),
        *threads,
        (finish, 0, 0, 0x00050000 | errno.EPERM),  # SECCOMP_RET_ERRNO
        (finish, 0, 0, 0x7FFF0000),  # SECCOMP_RET_ALLOW
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    return _prctl(22, 2, ctypes.addressof(header))  # PR_SET_SECCOMP, SECCOMP_MODE_FILTER
