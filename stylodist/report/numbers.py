"""Numbers as a report says them."""

import pandas as pd


def percent(share: float) -> str:
    """Never a flat 0% or 100% for what is only near it."""
    if pd.isna(share):
        return "–"
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < min(share, 1 - share) < 0.1 else f"{share:.0%}"


def ranged(share: float, low: float, high: float) -> str:
    return "unknown" if pd.isna(share) else f"{percent(share)} ({percent(low)} to {percent(high)})"


def decimal(value: float, spread: float | None = None) -> str:
    if pd.isna(value):
        return "–"
    return (
        f"{value:.3f}"
        if spread is None or pd.isna(spread)
        else f"{value:.3f}\u00a0±\u00a0{spread:.3f}"
    )
