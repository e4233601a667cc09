"""The first bytes by which a format is told, since a pipe has no name."""

import codecs

GZIP = b"\x1f\x8b"
PARQUET = b"PAR1"
WORKBOOKS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"  # xlsx and ods; xls
UTF_16 = codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE
