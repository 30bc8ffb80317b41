#!/bin/sh
# Uses an installed browser, else the system's package, else Playwright's download. With none, documents still scan.
python=$1

found() {
    "$python" -c 'import os, sys
from preflight.engines.web.browser import find_browser
sys.exit(find_browser(os.environ.get("PREFLIGHT_BROWSER")) is None)'
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@" 2>/dev/null; fi
}

found && exit
echo "Installing Chromium, for web pages."
if command -v apt-get >/dev/null && as_root apt-get update -qq; then
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        chromium-headless-shell fonts-liberation fonts-dejavu-core >/dev/null
fi
found || "$python" -m playwright install chromium-headless-shell
found || echo "No browser could be installed. Documents still scan; 'preflight doctor' says what to install."
