"""Results written whole or not at all, and never over an input."""

import json
import math
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from tui_mcmc.errors import InputError
from tui_mcmc.figures import printable

TABLES = (".csv", ".tsv", ".parquet", ".json")
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def check_out(path: str | Path, inputs: Iterable[Any] = (), formats: Sequence[str] = TABLES) -> Path:
    """Refuse now, before the long work, a path that could not be written after it."""
    path = Path(os.path.expanduser(path))
    name = printable(str(path))
    if path.suffix.lower() not in formats:
        raise InputError(f"{name}: the ending names no format. End it with one of {', '.join(formats)}.")
    try:
        if path.is_dir():
            raise InputError(f"{name}: this is a folder. Name a file.")
        if not path.parent.is_dir():
            raise InputError(f"{name}: its folder does not exist. Make the folder, or choose another path.")
        if any(_is_same(path, source) for source in inputs):
            raise InputError(f"{name}: this is an input, and would be overwritten. Choose another name.")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"{name}: it is read-only. Choose another name.")
        scratch = _scratch(path.resolve())
        scratch.touch()
        scratch.unlink()
    except OSError as error:
        raise _unwritable(path, error) from None
    return path


def unused(name: str) -> Path:
    """`name` in the current folder, numbered if it is taken: scan.csv, scan-2.csv..."""
    first = Path(name)
    paths = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _is_same(path: Path, source: Any) -> bool:
    try:
        if not path.exists():
            return path.resolve() == Path(source).expanduser().resolve()
        return os.path.samestat(path.stat(), os.stat(0 if source == "-" else os.path.expanduser(source)))
    except (OSError, TypeError, ValueError):
        return False


def _scratch(path: Path) -> Path:
    return path.with_name(f".{secrets.token_hex(6)}.part{path.suffix}")


def _unwritable(path: Path, error: OSError) -> InputError:
    cause = error.strerror or str(error)
    return InputError(f"{printable(str(path))}: it cannot be written ({cause}). Choose another path.")


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """A scratch path that replaces `path` if the block ends well, and vanishes if not."""
    target = Path(path).resolve()
    scratch = _scratch(target)
    try:
        scratch.touch()
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise _unwritable(Path(path), error) from None
    finally:
        if os.path.exists(scratch):
            scratch.unlink()


def json_text(document: Any, indent: int | None = None) -> str:
    """Strict JSON: null for NaN and the infinities."""
    try:
        return json.dumps(document, allow_nan=False, indent=indent, default=lambda array: array.tolist())
    except ValueError:  # walking a large document in Python is slow, so only when there is need
        return json.dumps(strict(document), allow_nan=False, indent=indent)


def strict(item: Any) -> Any:
    """Plain lists and numbers, with None for NaN and the infinities."""
    if hasattr(item, "tolist"):
        item = item.tolist()
    if isinstance(item, dict):
        return {key: strict(value) for key, value in item.items()}
    if isinstance(item, list | tuple):
        return [strict(value) for value in item]
    return None if isinstance(item, float) and not math.isfinite(item) else item


def write_json(path: str | Path, document: Any, indent: int | None = None) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json_text(document, indent) + "\n", encoding="utf-8")


def write_table(path: str | Path, columns: Mapping[str, Any]) -> None:
    """CSV, TSV, Parquet or a JSON list of records, by the path's ending."""
    import polars as pl

    frame = pl.DataFrame(dict(columns), strict=False).fill_nan(None)
    ending = Path(path).suffix.lower()
    if ending == ".json":
        write_json(path, frame.to_dicts())
        return
    with atomic(path) as scratch:
        if ending == ".parquet":
            frame.write_parquet(scratch)
            return

        def inert(text: Any) -> Any:
            """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
            number = text.str.contains(r"^-\d+(\.\d+)?(e[-+]?\d+)?$")
            return pl.when(number).then(text).otherwise(text.str.replace(_FORMULA, "'${1}"))

        texts = [place for place, kind in enumerate(frame.dtypes) if kind == pl.String]
        frame = frame.with_columns(inert(pl.nth(place)).alias(frame.columns[place]) for place in texts)
        frame.columns = pl.select(inert(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
        frame.write_csv(scratch, separator="\t" if ending == ".tsv" else ",")
