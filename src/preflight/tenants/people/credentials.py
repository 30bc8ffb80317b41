"""Emails, passwords, and the tokens of links and sessions."""

import hashlib
import re
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from preflight.platform.errors import invalid

MIN_PASSWORD, MAX_PASSWORD = 12, 1024
_hasher = PasswordHasher()
# Each hash takes 64 MiB, so a crowd at the sign-in form has to queue.
_hashing = threading.Semaphore(2)


def normal_email(email: str) -> str:
    return email.strip().lower()


def checked_email(email: str) -> str:
    email = normal_email(email)
    if len(email) > 254 or not email.isprintable() or not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise invalid("Give an email address such as name@example.org.", field="email")
    return email


def hash_password(password: str) -> str:
    """Slow, so call it outside a transaction."""
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        message = f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters. A few words make a good one."
        raise invalid(message, field="password")
    with _hashing:
        return _hasher.hash(_normal(password))


def password_matches(stored: str | None, password: str) -> bool:
    """Takes as long when there is no such user."""
    with _hashing:
        try:
            return _hasher.verify(stored or _decoy(), _normal(password))
        except VerificationError:
            return False


def new_token() -> str:
    return secrets.token_urlsafe(32)


def token_digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _normal(password: str) -> str:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password)


@cache
def _decoy() -> str:
    return _hasher.hash(new_token())
