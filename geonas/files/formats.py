"""Formats that geonas does not read, told apart only so that a refusal can name them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from geonas.base.errors import InputError

# Each format's signature at the start of a file, and what to tell the user.
_BINARY = {
    rb"\x1f\x8b": "compressed with gzip. Unpack it first, as with gunzip",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2. Unpack it first, as with bunzip2",
    rb"\xfd7zXZ\0": "compressed with xz. Unpack it first, as with unxz",
    rb"\x28\xb5\x2f\xfd": "compressed with Zstandard. Unpack it first, as with unzstd",
    rb"PK\x03\x04": "a zip archive, as .xlsx and .npz are. Unpack it, or save the table as CSV",
    rb"\xd0\xcf\x11\xe0": "an Excel workbook. Save the sheet as CSV",
    rb"\x93NUMPY": "a NumPy array. Save it with numpy.savetxt",
    rb"PAR1\x15": "a Parquet table. Save it as CSV",
    rb"\x89HDF": "an HDF5 file. Save the table as CSV",
    rb"\x80[\x02-\x05]": "a pickle, which is never loaded. Save its data as CSV or JSON",
    rb"SQLite format 3\0": "an SQLite database. If it is a result file, give it to geonas report",
}
_TEXT = {
    r"(?im)^\s*@attribute\s": (
        "it is an ARFF file. Save it as CSV: the rows below @data, under a line of the "
        "attributes' names"
    ),
    r"(?m)^[-+]?[\d.,]+( +qid:\d+)?([ \t]+\d+:[-+.\deE]+)+\s*(#.*)?$": (
        "it is in the libsvm format (label index:value …). Save it as CSV, with a column for "
        "each index; sklearn.datasets.load_svmlight_file reads it"
    ),
}
_SIGNS_WITHIN = 2**16  # characters; a long preamble of comments may come first


def refuse_binary(data: bytes) -> None:
    """Refuse a file that begins with the signature of a known binary format."""
    for signature, description in _BINARY.items():
        if re.match(signature, data):
            raise InputError(f"it is not a text file, but {description}")


@contextmanager
def naming_other_formats(text: str) -> Iterator[None]:
    """If reading `text` as a table fails inside, and it is ARFF or libsvm, say that instead."""
    try:
        yield
    except InputError:
        for sign, message in _TEXT.items():
            if re.search(sign, text[:_SIGNS_WITHIN]):
                raise InputError(message) from None
        raise
