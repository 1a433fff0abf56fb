"""Stated limits. Input past one is refused before anything is spent."""

MIN_SEATS = 2
USUAL_SEATS = 3  # when no size is given; also the most that a repository can then ask for
MAX_SEATS = 8
MAX_OPTIONS = 12
MAX_QUESTION_CHARS = 20_000
MAX_ADDED_BYTES = 2_000_000  # one --file or --context
MAX_PATCH_BYTES = 64_000_000
MAX_REPLY_CHARS = 400_000
MAX_RECORD_FILE_BYTES = 16_000_000
MAX_CONFIG_BYTES = 1_000_000
