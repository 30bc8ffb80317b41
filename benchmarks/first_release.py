"""Release 1.0.0b1, installed from this repository's history with the versions that it was tested with."""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
COMMIT = "6eadda3"
HOME = ROOT / ".cache/release-1.0.0b1"


def program() -> Path:
    path, uv = HOME / "bin/preflight", Path(sys.executable).with_name("uv")
    if not path.exists():
        with tempfile.TemporaryDirectory() as source:
            archive = subprocess.run(["git", "-C", ROOT, "archive", COMMIT], check=True, stdout=subprocess.PIPE)
            subprocess.run(["tar", "-xC", source], input=archive.stdout, check=True)
            subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, HOME], check=True)
            install = [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", HOME / "bin/python"]
            subprocess.run([*install, "--constraint", "requirements.lock", "."], cwd=source, check=True)
    return path
