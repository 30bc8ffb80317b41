"""Presses keys as a keyboard does."""

from collections.abc import Iterable

from preflight.engines.web.tab import Tab

_NAMED = {
    "Tab": 9,
    "Enter": 13,
    "Shift": 16,
    "Backspace": 8,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "Delete": 46,
    "Escape": 27,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
_NAMED |= {f"F{number}": 111 + number for number in range(1, 13)}
_PUNCTUATION = {"/": 191, "?": 191, ".": 190, ",": 188, "+": 187, "-": 189, "[": 219, "]": 221}
_MODIFIERS = {"alt": 1, "ctrl": 2, "control": 2, "meta": 4, "shift": 8}
PRINTABLE = "abcdefghijklmnopqrstuvwxyz0123456789" + "".join(_PUNCTUATION)


def press(tab: Tab, key: str, held: Iterable[str] = ()) -> None:
    """`key` is a character or a key's name, in any case."""
    key = " " if key.lower() == "space" else key.lower() if len(key) == 1 else "Escape" if key.lower() == "esc" else key
    key = next((name for name in _NAMED if name.lower() == key.lower()), key)
    modifiers = sum({_MODIFIERS[name] for name in held})
    event = {
        "key": key,
        "code": f"Key{key.upper()}"
        if len(key) == 1 and key.isalpha()
        else f"Digit{key}"
        if key.isdigit()
        else key.strip() or "Space",
        "windowsVirtualKeyCode": _NAMED.get(key) or _PUNCTUATION.get(key) or ord(key.upper()[0]),
        "modifiers": modifiers,
    }
    text = "\r" if key == "Enter" else key if len(key) == 1 and not modifiers else ""
    tab.notify("Input.dispatchKeyEvent", type="keyDown" if text else "rawKeyDown", text=text, **event)
    tab.call("Input.dispatchKeyEvent", type="keyUp", **event)


def press_chord(tab: Tab, chord: str) -> None:
    """Such as "Shift+Tab"."""
    *held, key = chord.split("+") if len(chord) > 1 else [chord]
    press(tab, key or "+", [name.lower() for name in held if name.lower() in _MODIFIERS])
