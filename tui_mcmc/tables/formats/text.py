"""Bytes to text."""

from pathlib import Path

from tui_mcmc.core.errors import InputError, cannot_read


def decode(name: str, data: bytes, mend: str = "Save it as UTF-8.") -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    from charset_normalizer import from_bytes

    # A table is not prose. Judged on one character, the first encoding that fits every byte wins.
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1).best()
    if best is None or str(best).count("\0", 0, 100) > 10:
        raise InputError(f"{name}: it is binary, or text in an unknown encoding. {mend}")
    return str(best), best.encoding


def decode_as(name: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        cause = f"there is no encoding {encoding!r}"
    except ValueError:
        cause = f"it is not text in {encoding!r}"
    raise InputError(f"{name}: {cause}. Give --encoding a name such as utf-8, cp1251 or shift_jis.")


def read_text(path: str) -> str:
    try:
        return decode(path, Path(path).read_bytes())[0]
    except OSError as error:
        raise cannot_read(path, error) from None
