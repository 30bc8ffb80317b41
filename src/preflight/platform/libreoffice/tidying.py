"""Takes out of a converted file what comes from the place and the time of its conversion."""

import io
import posixpath
import re
import zipfile
from pathlib import Path

# LibreOffice's own, whatever the document's is.
_LANGUAGE = re.compile(rb"<dc:language>[^<]*</dc:language>")


def tidied(package: bytes, folder: Path, root: Path) -> bytes:
    """It was converted in `folder`, which lies so far below `root` that no relative link leads out of that."""
    to_top = re.compile(rb"(?<![./])(?:\.\./){%d}([A-Za-z]:)?" % (len(folder.parts) - 1))
    within = re.compile(rb"(?:file://)?(%s(?:/_)*)/" % re.escape(bytes(root)))

    def relative(found: re.Match[bytes]) -> bytes:
        path = posixpath.relpath(found[1], bytes(folder))
        return b"" if path == b"." else path + b"/"

    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as source, zipfile.ZipFile(out, "w") as copy:
        for name in source.namelist():
            data = source.read(name)
            if is_markup := name.endswith((".xml", ".rels", ".vml")):
                # LibreOffice resolves each link against the folder, and writes some as the way there and some whole.
                data = to_top.sub(lambda found: b"file:///" + found[1] if found[1] else b"/", data)
                data = _LANGUAGE.sub(b"", within.sub(relative, data))
            copy.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 6 if is_markup else 1)
    return out.getvalue()
