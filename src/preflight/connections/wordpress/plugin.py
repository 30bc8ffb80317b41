"""The plugin, packed as WordPress's upload form takes it."""

import io
import zipfile
from importlib.resources import files


def plugin_zip() -> bytes:
    packed, entry = io.BytesIO(), zipfile.ZipInfo("preflight/preflight.php")
    entry.external_attr = 0o644 << 16
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(entry, files(__package__).joinpath("preflight.php").read_bytes())
    return packed.getvalue()
