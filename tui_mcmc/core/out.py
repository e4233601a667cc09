"""Results written whole or not at all, and never over an input."""

import errno
import io
import json
import math
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any, BinaryIO

from tui_mcmc.core.errors import InputError
from tui_mcmc.core.extras import need
from tui_mcmc.core.figures import printable

TABLES = (".csv", ".tsv", ".parquet", ".json")
DOCUMENTS = (".html", ".md", ".svg", ".png")  # which every result can be written as
Out = str | Path | Sequence[str | Path] | None  # one file, several or none
_CELLS_AT_ONCE = 1_000_000  # about 20 MB of text
_EXTRAS = {".html": "figures", ".svg": "figures", ".png": "figures", ".nc": "netcdf"}
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def check_out(path: str | Path, inputs: Iterable[Any] = (), formats: Sequence[str] = TABLES) -> Path:
    """Refuse now, before the long work, a path that could not be written after it."""
    path = Path(os.path.expanduser(path))
    name = printable(str(path))
    ending, formats = path.suffix.lower(), (*formats, *DOCUMENTS)
    if ending not in formats:
        raise InputError(f"{name}: the ending names no format. End it with one of {', '.join(formats)}.")
    if extra := _EXTRAS.get(ending):
        need(f"{name}: this format", extra)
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


class Destination:
    """The files that a result goes to. They are fixed before any model runs, since it may change folder.

    Those of the `inputs` that are paths may not be written over.
    """

    def __init__(
        self, names: Out = None, inputs: Iterable[Any] = (), formats: Sequence[str] = TABLES
    ) -> None:
        names = [names] if isinstance(names, str | os.PathLike) else names or ()
        inputs = [source for source in inputs if isinstance(source, str | os.PathLike)]
        try:
            self._folder = Path.cwd()
        except OSError:  # it has gone, which matters only to a file that is to be written there
            self._folder = Path()
        self.paths = [self._folder / check_out(name, inputs, formats) for name in names]

    @property
    def is_new(self) -> bool:
        return not any(map(os.path.lexists, self.paths))

    def beside(self) -> list[Path]:
        """Unused names for unfinished work."""
        return [unused(path.with_stem(f"{path.stem}.partial")) for path in self.paths]

    def unused(self, name: str) -> Path:
        return unused(self._folder / name)

    def shown(self, path: Path) -> Path:
        """As it would be typed in the folder where the work began."""
        return path.relative_to(self._folder) if path.is_relative_to(self._folder) else path


def unused(name: str | Path) -> Path:
    """`name`, numbered if it is taken: scan.csv, scan-2.csv..."""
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
    if isinstance(error, FileNotFoundError):
        cause, mend = "its folder has gone", "Make the folder again, or choose another path"
    else:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        cause, mend = error.strerror or str(error), "Free some space" if full else "Choose another path"
    return InputError(f"{printable(str(path))}: it cannot be written ({cause}). {mend}.")


@contextmanager
def atomic(path: str | Path) -> Iterator[BinaryIO]:
    """A scratch file that replaces `path` if the block ends well, and vanishes if not.

    Hand it bytes, and keep it from libraries: on a full disk, Polars and HDF5 hide the cause.
    """
    try:
        target = Path(path).resolve()
        scratch = _scratch(target)
        try:
            with scratch.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, scratch)
                yield file
                file.flush()
                os.fsync(file.fileno())
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(Path(path), error) from None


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
    with atomic(path) as file:
        file.write(f"{json_text(document, indent)}\n".encode())


def write_table(path: str | Path, columns: Mapping[str, Any]) -> None:
    """CSV, TSV, Parquet or a JSON list of records, by the path's ending."""
    import polars as pl

    frame = pl.DataFrame(dict(columns), strict=False).fill_nan(None)
    ending = Path(path).suffix.lower()
    if ending == ".json":
        write_json(path, frame.to_dicts())
        return
    with atomic(path) as file:
        if ending == ".parquet":
            frame.write_parquet(content := io.BytesIO())
            file.write(content.getbuffer())
            return

        def inert(text: Any) -> Any:
            """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
            number = text.str.contains(r"^-\d+(\.\d+)?(e[-+]?\d+)?$")
            return pl.when(number).then(text).otherwise(text.str.replace(_FORMULA, "'${1}"))

        texts = [place for place, kind in enumerate(frame.dtypes) if kind == pl.String]
        frame = frame.with_columns(inert(pl.nth(place)).alias(frame.columns[place]) for place in texts)
        frame.columns = pl.select(inert(pl.lit(pl.Series(frame.columns)))).to_series().to_list()
        separator, rows = "\t" if ending == ".tsv" else ",", _CELLS_AT_ONCE // max(frame.width, 1) + 1
        for first in range(0, max(frame.height, 1), rows):
            part = frame.slice(first, rows)
            file.write(part.write_csv(separator=separator, include_header=not first).encode())
