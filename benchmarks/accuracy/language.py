"""Language detection on the translated messages of installed packages: `python -m benchmarks.accuracy.language`."""

import gettext
import re
import sys
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from preflight.engines.common.language import DETECTABLE, are_close, detect_language, differing_language, primary_subtag
from preflight.engines.common.language_names import NAMES
from preflight.engines.common.language_second_opinion import differing_language_checked

LOCALES = Path("/usr/share/locale")
HALVES = ("Tuning half", "Half set aside")
PLACEHOLDERS = re.compile(r"[%_/=<{\[]|--")
KNOWN = DETECTABLE.union(NAMES)
FEWEST_PARAGRAPHS = 100
MIN_LETTERS = {"paragraphs": 40, "sentences": 40, "phrases": 15}
# Of the texts in languages that Preflight knows, since the share of the others depends on what is installed.
MIN_NAMED = {"paragraphs": 0.98}
# The shares of rightly declared texts that CLD2 calls wrongly declared.
MAX_FALSE_ALARMS = {"paragraphs": 0.004, "sentences": 0.01, "phrases": 0.035}


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def messages(locale: Path) -> set[str]:
    found = set()
    # The ISO catalogues hold only names.
    for path in (each for each in locale.rglob("*.mo") if not each.name.startswith("iso")):
        try:
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog
        except (UnicodeDecodeError, IndexError):  # Python cannot read the header of a few.
            continue
        found |= {
            " ".join(text.split())
            for source, text in catalogue.items()
            if source and text != source and 18 < len(text) < 400 and not PLACEHOLDERS.search(text)
        }
    return found


def samples() -> Iterator[tuple[str, str, str, str]]:
    """The half, kind, locale and text of each. A message's checksum decides its half, on any machine."""
    for locale in sorted(each for each in LOCALES.glob("*") if "@" not in each.name):
        shuffled = sorted(messages(locale), key=checksum)
        for parity, half in enumerate(HALVES):
            own = [text for text in shuffled if checksum(text) % 2 == parity]
            longer = [text for text in own if len(text) > 40]
            kinds = {
                "paragraphs": [" ".join(longer[at : at + 5]) for at in range(50, min(100, len(longer) - 4), 5)],
                "sentences": longer[:50],
                "phrases": [text for text in own if len(text) <= 40][:30],
            }
            yield from ((half, kind, locale.name, text) for kind, texts in kinds.items() for text in texts)


def score(kind: str, texts: list[tuple[str, str]]) -> bool:
    least = MIN_LETTERS[kind]
    named = known = alarms = checked_alarms = 0
    for locale, text in texts:
        detected = detect_language(text, min_letters=least)
        named += detected is not None and are_close(detected, primary_subtag(locale))
        known += primary_subtag(locale) in KNOWN
        alarms += bool(differing_language(locale, text, min_letters=least))
        checked_alarms += bool(differing_language_checked(locale, text, min_letters=least))
    met = named >= MIN_NAMED.get(kind, 0) * known
    met &= max(alarms, checked_alarms) <= MAX_FALSE_ALARMS[kind] * len(texts)
    print(f"  {len(texts)} {kind}, {known} in known languages: {named} named, {alarms} false alarms", end="")
    print(f" ({checked_alarms} with the second opinion){'' if met else '  MISSED'}")
    return met


def main() -> int:
    groups = defaultdict(list)
    for half, kind, locale, text in samples():
        groups[half, kind].append((locale, text))
    if any(len(groups[half, "paragraphs"]) < FEWEST_PARAGRAPHS for half in HALVES):
        print(f"{LOCALES} holds too few translations. Install some, such as Debian's libgtk-3-common.")
        return 1
    results = []
    for half in HALVES:
        print(half)
        results += [score(kind, groups[half, kind]) for kind in MIN_LETTERS]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
