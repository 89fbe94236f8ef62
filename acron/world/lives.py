"""Storm cells whose lives are moved or cut short, so that none appears or vanishes at once."""

from acron.site.cell import Cell
from acron.world.easing import Span

_INSTANT_S = 1.0  # growth and decay must take some time, so a cut puts them in the past
_TIMES = ("placed_s", "born_s", "grown_s", "fading_s", "gone_s")


def later(cell: Cell, by_s: float) -> Cell:
    """The same life at a later time."""
    return cell._replace(**{name: getattr(cell, name) + by_s for name in _TIMES})


def entering(cell: Cell, span: Span) -> Cell | None:
    """A cell that is born no sooner than the span begins, unless it ends within it."""
    born_s = min(span.begin_s, span.end_s - _INSTANT_S)
    if cell.gone_s <= span.end_s:
        return None
    if cell.born_s >= born_s:
        return cell
    return cell._replace(born_s=born_s, grown_s=max(cell.grown_s, span.end_s))


def leaving(cell: Cell, span: Span) -> Cell | None:
    """A cell that decays from where it is when the span begins, and is gone when it ends."""
    begin_s = min(span.begin_s, span.end_s - _INSTANT_S)
    if cell.born_s >= begin_s or cell.gone_s <= begin_s:
        return None
    if cell.gone_s <= span.end_s:
        return cell
    decay = max((begin_s - cell.fading_s) / (cell.gone_s - cell.fading_s), 0.0)
    fading_s = begin_s - (span.end_s - begin_s) * decay / (1.0 - decay)
    return cell._replace(fading_s=fading_s, gone_s=span.end_s)
