"""The scenario editor's frame: its tabs, the open page, and the row that saves."""

import os
from pathlib import Path

from direct.showbase.ShowBase import ShowBase

from acron.core.errors import InputError
from acron.viewer.editor.draft import Draft
from acron.viewer.editor.pages import Pages
from acron.viewer.editor.revision import source_of
from acron.viewer.editor.rows import buttons, label
from acron.viewer.session import Session
from acron.viewer.ui.form import Form, FormRow
from acron.viewer.ui.text import em_px
from acron.viewer.ui.widgets import Button, Label, TextField


class ScenarioEditor:
    """The form that edits and saves the scenario. It has no nodes while it is hidden."""

    def __init__(self, base: ShowBase, session: Session) -> None:
        self._base, self._session = base, session
        self._draft = Draft(session)
        self._pages = Pages(session, self._draft)
        self._page = next(iter(self._pages.by_name))
        self._name = TextField("my-weather", accept=self._save, share=0.74)
        self._existing: Path | None = None  # the file that the Replace button would overwrite
        self._layout: object = None
        self.form: Form | None = None

    @property
    def typing(self) -> bool:
        return self._name.typing or self._pages.metar.typing

    def stop_typing(self) -> None:
        self._name.leave()
        self._pages.metar.leave()

    def show(self) -> None:
        """Handle input and draw, rebuilding the form if its layout has changed.

        Call it each frame.
        """
        if self._existing != self._path and not self.typing:  # a new layout would end the typing
            self._existing = None
        em = em_px(self._base.win.get_y_size())
        sources = self._pages.source, source_of(self._draft.scenario), self._draft.scenario.wind
        layout = self._page, sources, self._existing, em
        if not self.form or layout != self._layout:
            self.hide()
            self._layout = layout
            self.form = Form(self._base, self._rows(), em, self._session.toast.say)
        self.form.draw()

    def hide(self) -> None:
        if self.form:
            self.form.destroy()
            self.form = None

    def _rows(self) -> list[FormRow]:
        tabs = {name: name for name in self._pages.by_name}
        rows = [
            buttons("", tabs, self._open_page, lambda: self._page),
            (),
            *self._pages.by_name[self._page](),
            (),
            (label("Save as"), self._name, Button("Save", press=self._save, share=0.26)),
        ]
        if self._existing:  # a button of its own, out of the way of a double click
            warning = Label(
                lambda: "That file is there already." * (self._existing == self._path), share=0.74
            )
            rows.append((label(""), warning, Button("Replace", press=self._replace, share=0.26)))
        return rows

    def _open_page(self, page: str) -> None:
        self._page = page

    @property
    def _path(self) -> Path:
        return Path(f"{self._name.text.strip().removesuffix('.toml')}.toml")

    def _replace(self) -> None:
        if self._existing == self._path:
            self._write()

    def _save(self) -> None:
        path = self._path
        if path.name == ".toml":
            raise InputError("Give the scenario a name")
        if os.path.lexists(path):
            self._existing = path
        else:
            self._write()

    def _write(self) -> None:
        self._existing = None
        self._draft.save(self._path)
