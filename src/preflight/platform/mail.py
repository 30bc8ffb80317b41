"""Sends plain-text mail through the operator's SMTP server."""

import smtplib
import ssl
from email import policy
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid, parseaddr
from urllib.parse import unquote, urlsplit

from preflight.platform import clock
from preflight.platform.egress.policy import normal_host
from preflight.platform.settings import Settings

SECONDS = 15
_LOCAL = ("localhost", "127.0.0.1", "::1")


class NotSent(Exception):
    """Its message names the cause, and holds no secret."""


def send(settings: Settings, to: str, subject: str, text: str) -> None:
    if not (settings.smtp_url and settings.mail_from):
        raise NotSent("no mail server is set")
    url = urlsplit(settings.smtp_url.get_secret_value())
    host, context = url.hostname or "", ssl.create_default_context()
    try:
        message = _message(settings.mail_from, to, subject, text)
        with (
            smtplib.SMTP_SSL(host, url.port or 465, timeout=SECONDS, context=context)
            if url.scheme == "smtps"
            else smtplib.SMTP(host, url.port or 587, timeout=SECONDS)
        ) as server:
            server.ehlo()
            if url.scheme == "smtp" and server.has_extn("starttls"):
                server.starttls(context=context)
            elif url.scheme == "smtp" and url.password and host not in _LOCAL:
                raise NotSent("the mail server offers no TLS, and the password is not sent without it")
            if url.username:
                server.login(unquote(url.username), unquote(url.password or ""))
            server.send_message(message, to_addrs=[message["To"].addresses[0].addr_spec])
    except smtplib.SMTPAuthenticationError:
        raise NotSent("the mail server refused the name or the password") from None
    except smtplib.SMTPNotSupportedError:
        raise NotSent("the mail server offers no sign-in, or takes only ASCII before an address's @") from None
    except (smtplib.SMTPRecipientsRefused, ValueError):
        raise NotSent("the mail server refused the address") from None
    except OSError as error:
        raise NotSent(f"the mail server could not be reached or refused the message ({type(error).__name__})") from None


def _message(sender: str, to: str, subject: str, text: str) -> EmailMessage:
    # A server must be asked before it is sent 8-bit text, and none needs asking for 7-bit.
    message = EmailMessage(policy.SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = (author := _address(sender)), _address(to)
    # The mail library decodes what looks like an encoded word, and that could hide a line break.
    message["Subject"] = " ".join(subject.replace("=?", "= ?").split())
    message["Date"] = format_datetime(clock.now())
    message["Message-ID"] = make_msgid(domain=author.domain)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(text)
    return message


def _address(written: str) -> Address:
    """With an international domain in its ASCII form, which every server takes."""
    name, address = parseaddr(written)
    user, _, domain = address.rpartition("@")
    return Address(name, user.strip('"'), domain if domain.isascii() else normal_host(domain))
