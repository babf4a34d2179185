"""Mail addresses, in the form that a mail server takes."""

import re

import idna

# Unlike a sign-up form, this must take addresses such as noticebar@localhost.
_ATOM = r"""[^\s@<>()\[\],;:."\\\x00-\x1f\x7f-\x9f\ud800-\udfff]+"""
_ADDRESS = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@({_ATOM}(?:\.{_ATOM})*)")
_MAX_LENGTH = 254


def deliverable(typed: str) -> str | None:
    """One bare address with its domain in ASCII, or None if `typed` is anything else."""
    typed = typed.strip()
    match = _ADDRESS.fullmatch(typed) if len(typed) <= _MAX_LENGTH else None
    if not match:
        return None
    try:
        address = f"{match[1]}@{idna.encode(match[2], uts46=True).decode()}"
    except UnicodeError:
        return None
    return address if len(address) <= _MAX_LENGTH else None
