"""The panel that the I key shows: the weather's effects at the camera, a page at a time."""

from collections.abc import Sequence

from direct.showbase.ShowBase import ShowBase

from acron.viewer.hud.instruments import FOOTNOTE, UnitSystem, sections
from acron.viewer.ui.panel import Panel
from acron.viewer.view import Rows
from acron.world import World

_NEXT_UNITS: dict[UnitSystem | None, UnitSystem | None] = {
    None: "metric",
    "metric": "aviation",
    "aviation": None,
}
_MAIN_WEATHER_ROWS = ("Altitude", "Air", "Pressure", "Wind", "Wind from", "Visibility")
_SHARE_OF_HEIGHT = 0.7


class EffectsPanel:
    def __init__(self, base: ShowBase, page_key: str) -> None:
        self._card = Panel(base, (0, 0), least_width_em=16)
        self._page_key, self._page = page_key, 0
        self.units: UnitSystem | None = None  # None while hidden

    def cycle(self) -> None:
        """Step from hidden to metric units, to aviation units, and back to hidden."""
        self.units = _NEXT_UNITS[self.units]

    def turn_page(self) -> None:
        self._page += self.units is not None
        self.units = self.units or "metric"

    def hide(self) -> None:
        self._card.hide()

    def show(self, world: World, camera_m: Sequence[float]) -> None:
        assert self.units
        here = world.sample(camera_m)
        readings = sections(here, world.effects(here), self.units)
        readings["Weather"] = [row for row in readings["Weather"] if row[0] in _MAIN_WEATHER_ROWS]
        blocks = [
            [(heading.upper(), ""), *((f"   {label}", value) for label, value in rows)]
            for heading, rows in readings.items()
        ]
        pages = _paginate(blocks, int(_SHARE_OF_HEIGHT * self._card.rows_that_fit()))
        self._page %= len(pages)
        footer = FOOTNOTE, f"{self._page_key}: page {self._page + 1} of {len(pages)}"
        title = f"{world.snapshot.local_time:%H:%M}   {self.units} units"
        self._card.show(title, [*pages[self._page], footer])


def _paginate(blocks: list[Rows], most_rows: int) -> list[Rows]:
    """Split blocks of rows into pages. Each goes whole onto the first page that has room."""
    pages: list[Rows] = []
    for block in blocks:
        if page := next((page for page in pages if len(page) + len(block) <= most_rows), None):
            page.extend(block)
        else:
            pages.append(block)
    return pages
