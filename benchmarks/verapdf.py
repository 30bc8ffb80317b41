"""veraPDF, the peer of the PDF benchmarks. It needs Java, and micromamba to install it."""

import shutil
import subprocess
import sys
from pathlib import Path

from lxml import etree

HOME = Path(__file__).parent.parent / ".cache/verapdf"


def command(files: list[Path], flavour: str = "ua1") -> list[str]:
    program = HOME / "bin/verapdf"
    if not shutil.which("java") or not (program.exists() or shutil.which("micromamba")):
        sys.exit("veraPDF needs java, and micromamba to install it. Put both on the PATH.")
    if not program.exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", HOME, "-c", "conda-forge", "--no-deps", "verapdf"], check=True
        )
    return [str(program), "--flavour", flavour, "--format", "xml", "--loglevel", "0", *map(str, files)]


def failed_checks(report: bytes) -> dict[str, set[str]]:
    """For each file's name, its failed checks, as in "7.2-5"."""
    failed = {}
    for job in etree.fromstring(report).iter("job"):
        name = Path(job.findtext("item/name", "")).name
        if job.find("validationReport") is None:
            raise RuntimeError(f"veraPDF gave no verdict on {name}.")
        failed[name] = {f"{rule.get('clause')}-{rule.get('testNumber')}" for rule in job.iter("rule")}
    return failed
