"""Makes a virtual environment with uv in it, even where the system's Python comes without pip."""

import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

if not (3, 11) <= sys.version_info < (3, 15):
    sys.exit("Preflight needs Python 3.11 to 3.14. Name one, as in `make run PYTHON=python3.12`.")

folder = Path(sys.argv[1])
if not (folder / "bin/uv").exists():
    # Debian and Ubuntu keep ensurepip in a package of its own.
    if importlib.util.find_spec("ensurepip") is None:
        package = f"python3.{sys.version_info.minor}-venv"
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit(f"This Python cannot make environments. On Debian or Ubuntu, run: sudo apt-get install {package}")
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-y", "-qq", package], check=True)
    print("Installing Preflight's dependencies in .venv. This happens once.", flush=True)
    venv.create(folder, with_pip=True, symlinks=True)
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv"], check=True
    )
