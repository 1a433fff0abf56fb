"""Tells data and assets by their names, and programs by their first bytes."""

import re

_TABLE = re.compile(
    r"(?i)\.(?:csv|tsv|psv|jsonl|ndjson|geojson|arff|log|(?:js|css)\.map)(?:\.gz)?$"
)
_ASSET = re.compile(
    r"(?i)\.(?:a?png|jpe?g|gif|ico|icns|svg|webp|avif|heic|bmp|tiff?|pdf|psd|ai|xcf|sketch|fig"
    r"|woff2?|[to]tf|ttc|eot|mp[34]|m4[av]|wav|og[gv]|opus|flac|aac|webm|mov|avi|mkv|glb|stl"
    r"|docx|xlsx|pptx|od[tsp]|parquet|arrow|feather|avro|orc|np[yz]|safetensors|db|sqlite3?|mo)$"
    r"|(?:^|/)\.DS_Store$"
)
# A script, ELF, Windows, WebAssembly, Java, and Mach-O.
_PROGRAM = (b"#!", b"\x7fELF", b"MZ\x90", b"\0asm", b"\xca\xfe\xba\xbe", b"\xcf\xfa\xed\xfe")


def is_table(path: str) -> bool:
    """Rows or records, usually as text."""
    return bool(_TABLE.search(path))


def is_data(path: str) -> bool:
    """A table, picture, font, sound, film or office document. No archive is: it may hold code."""
    return is_table(path) or bool(_ASSET.search(path))


def is_program(content: bytes) -> bool:
    return content.startswith(_PROGRAM)
