"""How to install an optional part of council."""


def install_hint(extra: str) -> str:
    """Says how to add an extra with each installer, since only the user knows which they used."""
    clone = f'".[{extra}]"'
    return (
        f"Install council again with `[{extra}]` added. In its clone, run `pip install {clone}`, "
        f"`pipx install --force {clone}` or `uv tool install {clone}`."
    )
