"""A short command's time goes mostly on imports, during which collecting frees nothing."""

import atexit
import gc


def put_off_collecting() -> None:
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)  # no last collection on the way out


def resume_collecting() -> None:
    """For a command that stays up, once its imports are done. Its memory would only grow."""
    gc.freeze()
    gc.set_threshold(2_000)
