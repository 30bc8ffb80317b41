"""Builds HTML as a tree, so that a document's text can never become markup."""

import re
from typing import TypeAlias, cast

import jinja2
import markupsafe
from lxml import etree, html

Element: TypeAlias = etree._Element
_NOT_IN_HTML = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


def clean(text: str) -> str:
    return _NOT_IN_HTML.sub(lambda match: " " * match[0].isspace(), text)


def element(tag: str, text: str = "", **attributes: str | None) -> Element:
    """An attribute is named with `_` for a hyphen, or after a keyword. One that is None is left out."""
    named = {name.rstrip("_").replace("_", "-"): value for name, value in attributes.items()}
    made = etree.Element(tag, {name: clean(value) for name, value in named.items() if value is not None})
    made.text = clean(text) or None
    return made


def add(parent: Element, tag: str, text: str = "", **attributes: str | None) -> Element:
    parent.append(made := element(tag, text, **attributes))
    return made


def last_child(parent: Element) -> Element | None:
    """lxml counts all the children to give their number, or one by its index."""
    return next(parent.iterchildren(reversed=True), None)


def add_text(parent: Element, text: str) -> None:
    if not text:
        return
    if (last := last_child(parent)) is None:
        parent.text = (parent.text or "") + clean(text)
    else:
        last.tail = (last.tail or "") + clean(text)


def move_content(source: Element, target: Element) -> None:
    add_text(target, source.text or "")
    source.text = None
    target.extend(list(source))


def select(holder: Element, path: str) -> list[Element]:
    return cast("list[Element]", holder.xpath(path))


def text_at(holder: Element, path: str) -> str:
    return "".join(cast("list[str]", holder.xpath(path)))


def words_in(holder: Element) -> str:
    return " ".join("".join(map(str, holder.itertext())).split())


def is_blank(holder: Element) -> bool:
    return next(holder.iter("img", "math"), None) is None and not any(str(each).strip() for each in holder.itertext())


def inner_html(holder: Element) -> markupsafe.Markup:
    written = html.tostring(holder, encoding="unicode", with_tail=False)
    return markupsafe.Markup(written[written.index(">") + 1 : written.rindex("<")])


def template(package: str, name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name)
