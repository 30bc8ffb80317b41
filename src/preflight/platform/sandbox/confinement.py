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
# fmt: on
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


def confine(seconds: int, memory_bytes: int, readable: list[str]) -> list[str]:
    """Applies what this kernel offers, and names it."""
    for limit, value in (
        (resource.RLIMIT_CPU, seconds + 5),
        (resource.RLIMIT_AS, memory_bytes),
        (resource.RLIMIT_FSIZE, 0),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):  # A lower hard limit stands; macOS has none on address space.
            resource.setrlimit(limit, (value, value))
    layers = ["rlimits"]
    if sys.platform == "linux":
        _prctl(1, 9)  # PR_SET_PDEATHSIG: die with the fork server
        _prctl(38, 1)  # PR_SET_NO_NEW_PRIVS
        layers += ["landlock"] * _restrict_files(readable) + ["seccomp"] * _restrict_calls()
    return layers


def _prctl(option: int, first: int, second: int = 0) -> bool:
    return bool(_libc.prctl(option, *map(ctypes.c_ulong, (first, second, 0, 0))) == 0)


def _restrict_files(readable: list[str]) -> bool:
    create_ruleset, add_rule, restrict_self = 444, 445, 446
    read_file, read_folder = 1 << 2, 1 << 3
    version = _libc.syscall(create_ruleset, None, ctypes.c_size_t(0), 1)
    if version < 1:
        return False
    every_right = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    ruleset = _libc.syscall(create_ruleset, struct.pack("Q", every_right), ctypes.c_size_t(8), 0)
    for path in readable:
        with suppress(OSError):
            descriptor = os.open(path, os.O_PATH)
            rights = read_file | read_folder if Path(path).is_dir() else read_file
            _libc.syscall(add_rule, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
            os.close(descriptor)
    restricted = _libc.syscall(restrict_self, ruleset, 0) == 0
    os.close(ruleset)
    return bool(restricted)


def _restrict_calls() -> bool:
    if platform.machine() not in ARCHITECTURES:
        return False
    column, architecture = ARCHITECTURES[platform.machine()]
    numbers = [number for pair in ALLOWED_CALLS.values() if (number := pair[column]) is not None]
    load, jump_if_equal, finish = 0x20, 0x15, 0x06
    program = [
        (load, 0, 0, 4),
        (jump_if_equal, 0, len(numbers) + 1, architecture),
        (load, 0, 0, 0),
        *((jump_if_equal, len(numbers) - index, 0, number) for index, number in enumerate(numbers)),
        (finish, 0, 0, 0x00050000 | errno.EPERM),  # SECCOMP_RET_ERRNO
        (finish, 0, 0, 0x7FFF0000),  # SECCOMP_RET_ALLOW
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    return _prctl(22, 2, ctypes.addressof(header))  # PR_SET_SECCOMP, SECCOMP_MODE_FILTER
