"""`glassbox fetch-data`: put the published SOCR tables in the course folder."""

from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from data.reading.options import MOST_BYTES, Options, Unreadable
from data.reading.reader import read, read_file
from data.socr import Published
from services.tables.store import write_atomically

SECONDS = 60


class NotFetched(Exception):
    pass


def fetch_table(published: Published, path: Path) -> str:
    """What was done. Only a table of the published shape is saved, and no file is ever replaced."""
    shape = "{:,} × {}".format(*published.shape)
    if path.exists():
        try:
            _check(read_file(path), published)
        except Unreadable as problem:
            raise NotFetched(f"{path} is not the published table. {problem} Move it away to fetch again.") from None
        return f"{path} is already there ({shape})."
    by_hand = f"Download {published.address} in a browser, and save it as {path}."
    try:
        with urlopen(published.address, timeout=SECONDS) as response:
            content = response.read(MOST_BYTES + 1)
            if response.length and len(content) <= MOST_BYTES:  # a cut in the last row would leave the shape right
                raise HTTPException("the connection closed early")
        _check(content, published)
    except (OSError, HTTPException) as error:
        raise NotFetched(f"{path.name} could not be downloaded: {getattr(error, 'reason', error)}. {by_hand}") from None
    except Unreadable as problem:
        raise NotFetched(f"What the publisher sent is not {path.name}. {problem} {by_hand}") from None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content, path.with_name(f".{path.name}.part"))
    except OSError as error:
        raise NotFetched(f"{path} could not be written: {error.strerror}.") from None
    return f"Saved {path} ({shape})."


def _check(content: bytes, published: Published) -> None:
    columns = read(content, Options()).columns
    shape = len(columns[0].values), len(columns)
    if shape != published.shape:
        raise Unreadable("It is {:,} × {}, not {:,} × {}.".format(*shape, *published.shape))
    if published.target not in (column.name for column in columns):
        raise Unreadable(f"It has no column {published.target}.")
