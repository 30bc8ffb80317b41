"""Finds, starts and stops Chromium."""

import contextlib
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from preflight.engines.web.devtools import Channel, Connection, Overdue
from preflight.platform.egress.policy import EgressPolicy
from preflight.platform.egress.proxy import GuardProxy
from preflight.platform.failures import ScanFailure

log = logging.getLogger(__name__)

# The oldest release that keeps a cookie to one port and serializes closed shadow roots on request.
OLDEST_VERSION = 140
INSTALL_ADVICE = (
    "Install Chromium (on Debian: apt-get install chromium-headless-shell), or run `pip install playwright` and "
    "`python -m playwright install --with-deps chromium-headless-shell`, or set PREFLIGHT_BROWSER to Chrome's path."
)
_INSTALLED = (
    "chromium-headless-shell",
    "chrome-headless-shell",
    "chromium",
    "google-chrome-stable",
    "google-chrome",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DOWNLOADED = (
    "chromium_headless_shell-*/*/chrome-headless-shell",
    "chromium_headless_shell-*/*/headless_shell",
    "chromium-*/*/chrome",
)
# The browser runs strangers' code, so it gets none of the service's secrets.
_KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH")
_DISABLED_FEATURES = (
    # One process for a page and its frames, so that one DevTools session reaches them all.
    "IsolateOrigins,site-per-process,IsolateSandboxedIframes",
    "BackForwardCache,SpareRendererForSitePerProcess,ProactivelySwapBrowsingInstance,RenderDocument,Prerender2",
    "HttpsUpgrades,MediaRouter,OptimizationHints,Translate,PaintHolding,AutofillServerCommunication",
)
_V8_FLAGS = (
    "--max-old-space-size=2048",
    # Optimized code is lost with each page, so making it costs more than it saves, except for the hottest loops.
    "--no-maglev",
    "--invocation-count-for-turbofan=100000",
    # The checker's bytecode serves every page of a tab.
    "--no-flush-bytecode",
)
# Chromium wants its pipe on descriptors 3 and 4, which Popen cannot assign. The shell stays, to remove the profile
# even if this process is killed.
_LAUNCHER = '"$@" 3<&0 4>&1 </dev/null >&2; rm -rf "$0"'
_FLAGS = (
    "--headless",
    "--remote-debugging-pipe",
    # With these, nothing leaves except through the proxy, not even a DNS query.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--enable-features=EnablePortBoundCookies,EnableSchemeBoundCookies",
    "--enable-blink-features=AudioVideoTracks",
    f"--disable-features={','.join(_DISABLED_FEATURES)}",
    # For a page that declares no encoding, and in which the browser recognizes no other.
    "--blink-settings=defaultTextEncodingName=UTF-8",
    "--disable-site-isolation-trials",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    "--disable-background-networking",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-breakpad",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-lcd-text",
    "--disable-smooth-scrolling",
    "--disable-sync",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
    "--force-color-profile=srgb",
    "--hide-scrollbars",
    "--mute-audio",
    "--autoplay-policy=no-user-gesture-required",
    f"--js-flags={' '.join(_V8_FLAGS)}",
)


def browser_candidates(setting: str | None) -> Iterator[Path]:
    """The setting alone, else each installed headless shell, Chromium or Chrome, and then Playwright's downloads."""
    for name in (str(Path(setting).expanduser()),) if setting else _INSTALLED:
        if found := shutil.which(name):
            yield Path(found)
    if setting:
        return
    cache = Path.home() / "Library/Caches" if sys.platform == "darwin" else Path.home() / ".cache"
    default = Path(os.environ.get("XDG_CACHE_HOME") or cache) / "ms-playwright"
    downloads = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or default)
    for pattern in _DOWNLOADED:
        if found_paths := list(downloads.glob(pattern)):
            yield max(found_paths, key=lambda path: path.parent.parent.name.rpartition("-")[2].zfill(9))


def find_browser(setting: str | None) -> Path | None:
    """The first that is a browser at all. On Ubuntu, `chromium-browser` may only say to install a snap."""
    return next((each for each in browser_candidates(setting) if not _is_missing_snap(each)), None)


def _is_missing_snap(executable: Path) -> bool:
    with contextlib.suppress(OSError), executable.open("rb") as file:
        head = file.read(4096)
        return head.startswith(b"#!") and b"/snap/bin/chromium" in head and not Path("/snap/bin/chromium").exists()
    return False


def unavailable(cause: str) -> ScanFailure:
    return ScanFailure("engine_failed", "engine_unavailable", f"{cause} {INSTALL_ADVICE}")


class Browser:
    """One running Chromium. It exits by itself if this process dies, because its pipe closes."""

    def __init__(self, executable: Path, *, sandboxed: bool) -> None:
        self.executable = executable
        self.sandboxed = sandboxed
        self._folder = Path(tempfile.mkdtemp(prefix="preflight-browser-"))
        # Tabs have proxies of their own. This one refuses whatever the browser asks for itself.
        self._proxy = GuardProxy(EgressPolicy(public=False))
        flags = [*_FLAGS, f"--user-data-dir={self._folder}/profile", f"--proxy-server={self._proxy.url}"]
        if not sandboxed:
            flags.append("--no-sandbox")
        with (self._folder / "stderr").open("wb") as stderr:
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", _LAUNCHER, self._folder / "profile", executable, *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
                start_new_session=True,
            )
        assert self.process.stdin and self.process.stdout
        self.connection = Connection(self.process.stdin, self.process.stdout)
        try:
            about = Channel(self.connection, 60).call("Browser.getVersion")
        except (ScanFailure, Overdue) as error:
            complaints = (self._folder / "stderr").read_text(errors="replace").strip().splitlines() or ["no answer"]
            self.close()
            complaint = next((line for line in complaints if "sandbox" in line.lower()), complaints[-1])
            complaint = re.sub(r"^\[.*?\] ", "", complaint)[:200]
            raise unavailable(f"The browser did not start ({complaint}).") from error
        self.version: str = about["product"].partition("/")[2]
        self.user_agent: str = about["userAgent"].replace("HeadlessChrome", "Chrome")
        if int(self.version.partition(".")[0]) < OLDEST_VERSION:
            self.close()
            raise unavailable(f"The browser is version {self.version}, and {OLDEST_VERSION} or later is needed.")
        self.connection.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "page"}]})

    @classmethod
    def start(cls, setting: str | None) -> "Browser":
        """The first candidate that starts and is new enough."""
        failures = []
        for executable in browser_candidates(setting):
            try:
                return cls._start(executable)
            except ScanFailure as failure:
                failures.append(failure)
        absent = f"No browser was found at {setting}." if setting else "Web scans need a browser."
        raise failures[0] if failures else unavailable(absent)

    @classmethod
    def _start(cls, executable: Path) -> "Browser":
        if os.geteuid() == 0:
            return cls(executable, sandboxed=False)
        try:
            return cls(executable, sandboxed=True)
        except ScanFailure as failure:
            if "sandbox" not in failure.message.lower():
                raise
        log.warning("This system does not let the browser make a sandbox, so it runs without one.")
        return cls(executable, sandboxed=False)

    def close(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self._proxy.close()
        shutil.rmtree(self._folder, ignore_errors=True)
