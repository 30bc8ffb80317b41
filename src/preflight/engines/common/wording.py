"""Recognizes alternatives, titles and link texts that tell a reader nothing."""

import re
import unicodedata

EXCERPT_LENGTH = 160
_LONGEST_PATH = 4096
# Joiners shape Persian, Indic scripts and emoji. A soft hyphen is not seen.
_WITHIN_WORDS = {"\u200c": "\u200c", "\u200d": "\u200d", "\u00ad": ""}

_IMAGE_FILE = re.compile(r".*\.(?:jpe?g|png|gif|bmp|tiff?|svg|webp|avif|heic|emf|wmf|eps|psd|ico)(?:\?\S*)?", re.I)
_FILE_PATH = re.compile(r"(?:[a-z]:\\|\\\\|file:/|cid:).+", re.I)
_DOCUMENT_FILE = re.compile(r"(?:microsoft \w+ - .*|.*\.(?:docx?|pdf|pptx?|xlsx?|odt|rtf|indd|tex|dvi|html?))", re.I)
_CAMERA_NAME = re.compile(r"(?:img|dsc[nf]?|pxl|imgp|shutterstock|istock|adobestock)[ _-]?\d[\d _-]*", re.I)
# Word's add-in for Acrobat writes a picture's place, as in "P7#yIS1" or "P120C3T2#y1". Others write an id.
_EXPORTER_CODE = re.compile(
    r"P\d+(?:[CTLB]+\d+)*(?:#[A-Za-z]+\d*|TB\d+\S*)"
    r"|\{?[\dA-Fa-f]{8}(?:-?[\dA-Fa-f]{4}){2,}[\dA-Fa-f-]*\}?|Google Shape;\S*"
)
_MACHINE_WRITTEN = re.compile(
    r"automatically generated|generated with (?:very )?high confidence|AI-generated content may be"
    r"|automatisch (?:generierte|gegenereerde) besch|KI-generierte Inhalte|générée automatiquement|généré par l.IA"
    r"|generad[ao] (?:automáticamente|por IA)"
    r"|generat[ao] (?:automaticamente|dall.IA)|gerad[ao] (?:automaticamente|por IA)"
    r"|Door AI gegenereerde|Automatiskt genererad|Automatisk generere?t|wygenerowany automatycznie"
    r"|vygenerován automaticky|Kuvaus luotu automaattisesti|Автоматически созданное описание"
    r"|自動的に生成された説明|描述已自动生成|自動產生的描述|자동 생성된 설명|with (?:low|medium) confidence",
    re.I,
)
_URL = re.compile(r"(?:https?://|www\.)\S+", re.I)


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


_PLACEHOLDER_ALTERNATIVES = _phrases(
    """image, img, picture, pic, photo, photograph, graphic, figure, illustration, alt, alt text, alternative text,
    text, placeholder, spacer, untitled, null, undefined, none, n a, todo, tbd, description, image description,
    insert alt text here, content placeholder, thumbnail, object, shape, bild, grafik, foto, abbildung, imagen,
    imagem, immagine, figura, afbeelding, obraz, obrázek, рисунок, изображение, 图片, 图像, 画像, 図, 그림"""
)
_PLACEHOLDER_TITLES = _phrases(
    """untitled, untitled document, untitled page, document, new document, word document, title, page title,
    document title, no title, new page, default, template, powerpoint presentation, presentation, slide, layout,
    react app, vite app, vite react, create next app, insert title here, null, undefined, unbenannt, dokument,
    ohne titel, sans titre, sin título, documento, senza titolo, naamloos, без названия, 无标题, 無題"""
)
_VAGUE_LINKS = _phrases(
    """here, click here, click, this, this link, link, this page, more, read more, learn more, see more, view more,
    more info, more information, find out more, details, more details, go, tap here, see here, hier, hier klicken,
    klicken sie hier, mehr, mehr erfahren, weiterlesen, ici, cliquez ici, en savoir plus, lire la suite, aquí,
    haga clic aquí, más, leer más, más información, qui, clicca qui, leggi di più, aqui, clique aqui, saiba mais,
    klik hier, lees meer, здесь, подробнее, こちら, 点击这里, 更多"""
)


def collapse(text: str) -> str:
    return " ".join(text.split())


def excerpt(text: str, length: int = EXCERPT_LENGTH) -> str:
    """One printable line of the source's text."""
    line = text.lstrip()[: length * 4]
    if not line.isprintable():
        line = "".join(c if c.isprintable() else _WITHIN_WORDS.get(c, " ") for c in line)
    line = collapse(line)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def _words(text: str) -> str:
    """Case, punctuation and a trailing counter aside: "Picture 12." is "picture"."""
    folded = unicodedata.normalize("NFKC", text[:200]).casefold()
    return collapse(re.sub(r"[\W_]+", " ", folded)).rstrip("0123456789 ")


def is_file_name(alternative: str) -> bool:
    text = alternative.strip()
    return len(text) <= _LONGEST_PATH and any(
        pattern.fullmatch(text) for pattern in (_IMAGE_FILE, _FILE_PATH, _CAMERA_NAME)
    )


def is_placeholder_alternative(alternative: str) -> bool:
    return _words(alternative) in _PLACEHOLDER_ALTERNATIVES


def is_machine_written(alternative: str) -> bool:
    """Office ends what it writes with a notice, in the language of its menus."""
    return bool(_MACHINE_WRITTEN.search(alternative[-120:]))


def is_exporter_code(alternative: str) -> bool:
    return bool(_EXPORTER_CODE.fullmatch(alternative.strip("\0 \t\r\n")[:200]))


def is_placeholder_title(title: str) -> bool:
    return _words(title) in _PLACEHOLDER_TITLES or bool(_DOCUMENT_FILE.fullmatch(title.strip()))


def is_vague_link(text: str) -> bool:
    return _words(text) in _VAGUE_LINKS


def is_raw_url(text: str) -> bool:
    return bool(_URL.fullmatch(text.strip()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
