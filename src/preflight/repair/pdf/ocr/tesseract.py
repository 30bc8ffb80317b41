"""Runs the Tesseract program. It gets bare pixels, and never a user's file."""

import os
import re
import shutil
import subprocess

from PIL import Image

from preflight.engines.common.language import primary_subtag

_SECONDS = 180  # for one page
# By language tag, the name of Tesseract's data.
_DATA = dict(
    pair.split(":")
    for pair in """af:afr am:amh ar:ara bg:bul bn:ben bs:bos ca:cat cs:ces cy:cym da:dan de:deu el:ell en:eng es:spa
    et:est eu:eus fa:fas fi:fin fr:fra ga:gle gl:glg gu:guj he:heb hi:hin hr:hrv ht:hat hu:hun hy:hye id:ind is:isl
    it:ita ja:jpn ka:kat km:khm ko:kor lo:lao lt:lit lv:lav mk:mkd ms:msa mt:mlt my:mya nb:nor ne:nep nl:nld nn:nor
    no:nor pa:pan pl:pol pt:por ro:ron ru:rus sk:slk sl:slv sq:sqi sr:srp sv:swe sw:swa ta:tam te:tel th:tha tl:fil
    tr:tur uk:ukr ur:urd vi:vie yi:yid zh:chi_sim""".split()  # noqa: SIM905
)
_TRADITIONAL_CHINESE = re.compile(r"zh-(?:hant|tw|hk|mo)", re.I)


class TesseractFailed(Exception):
    """It crashed, or ran out of time."""


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def installed_data() -> list[str]:
    return _run(["--list-langs"]).decode(errors="replace").splitlines()[1:]


def data_for(language: str) -> str | None:
    return "chi_tra" if _TRADITIONAL_CHINESE.match(language) else _DATA.get(primary_subtag(language))


def package_of(data: str) -> str:
    """As Debian and Ubuntu name it."""
    return f"tesseract-ocr-{data.replace('_', '-')}"


def hocr(picture: Image.Image, dpi: int, data: str) -> bytes:
    return _run(["stdin", "stdout", "--dpi", str(dpi), "-l", data, "-c", "tessedit_create_hocr=1"], picture)


def turns_to_upright(picture: Image.Image, dpi: int) -> int:
    """Quarters, clockwise. 0 where it cannot tell."""
    try:
        report = _run(["stdin", "stdout", "--dpi", str(dpi), "--psm", "0"], picture)
    except TesseractFailed:  # as it does on a page with few letters
        return 0
    return int(angle[1]) // 90 if (angle := re.search(rb"Rotate: (\d+)", report)) else 0


def _run(arguments: list[str], picture: Image.Image | None = None) -> bytes:
    pixels = b"P5 %d %d 255\n%s" % (*picture.size, picture.tobytes()) if picture else b""
    # Its threads cost more than they save, and it has no need of our secrets.
    environment = {name: os.environ[name] for name in ("PATH", "TESSDATA_PREFIX") if name in os.environ}
    try:
        return subprocess.run(
            ["tesseract", *arguments],
            input=pixels,
            capture_output=True,
            check=True,
            timeout=_SECONDS,
            env=environment | {"OMP_THREAD_LIMIT": "1"},
        ).stdout
    except subprocess.TimeoutExpired as error:
        raise TesseractFailed(f"it took more than {_SECONDS} seconds") from error
    except subprocess.CalledProcessError as error:
        raise TesseractFailed(f"it ended with status {error.returncode}") from error
    except OSError as error:
        raise TesseractFailed(f"it could not be started ({error.strerror})") from error
