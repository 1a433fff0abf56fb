"""Figures in words. An unknown figure is shown as unknown, never as zero."""


def money(dollars: float | None) -> str:
    if dollars is None:
        return "unknown"
    return f"${dollars:.4f}" if 0 < dollars < 0.01 else f"${dollars:,.2f}"


def number(value: int | None) -> str:
    return "unknown" if value is None else f"{value:,}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "unknown"
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
