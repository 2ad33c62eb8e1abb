"""Forms for the experimenter, drawn with the Qt that comes with PsychoPy."""

import signal
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from dotlab.errors import InputError
from dotlab.experiments.rig.system import use_physical_pixels

_LONG_TEXT_LINES = 14


@dataclass(frozen=True)
class Entry:
    """A line to type in, or with `choices` a list to choose from."""

    label: str
    choices: Sequence[str] = ()
    initial: str = ""


@dataclass(frozen=True)
class Form:
    """Enter presses the first button, and closing the form presses the last. A `table` keeps its columns."""

    text: str
    buttons: Sequence[str]
    entries: dict[str, Entry] = field(default_factory=dict)
    table: bool = False


@dataclass(frozen=True)
class Reply:
    button: str
    values: dict[str, str]


class Forms:
    def __init__(self) -> None:
        use_physical_pixels()
        try:
            from PyQt6.QtWidgets import QApplication
        except ImportError as error:
            raise InputError(f"The dialog cannot start ({error}). Run `.ci/bootstrap.py install` again.") from None
        self._application = QApplication(["dotlab"])
        self._screen = QApplication.primaryScreen()

    def ask(self, form: Form) -> Reply:
        from PyQt6 import QtCore, QtGui, QtWidgets

        dialog = QtWidgets.QDialog()
        dialog.setWindowTitle("dotlab")
        dialog.setMinimumWidth(560)
        layout = QtWidgets.QFormLayout(dialog)
        if form.table or form.text.count("\n") > _LONG_TEXT_LINES:
            page = QtWidgets.QPlainTextEdit(form.text)
            page.setReadOnly(True)
            page.setFocusPolicy(QtCore.Qt.FocusPolicy.NoFocus)
            page.setFont(QtGui.QFontDatabase.systemFont(QtGui.QFontDatabase.SystemFont.FixedFont))
            page.setMinimumSize(760, 400)
            layout.addRow(page)
        elif form.text:
            label = QtWidgets.QLabel(form.text)
            label.setTextFormat(QtCore.Qt.TextFormat.PlainText)
            label.setWordWrap(True)
            layout.addRow(label)
        readers = {}
        for name, entry in form.entries.items():
            caption = entry.label.replace("&", "&&")
            if entry.choices:
                choice = QtWidgets.QComboBox()
                choice.addItems(entry.choices)
                choice.setCurrentText(entry.initial)
                layout.addRow(caption, choice)
                readers[name] = choice.currentText
            else:
                line = QtWidgets.QLineEdit(entry.initial)
                layout.addRow(caption, line)
                readers[name] = line.text
        row = QtWidgets.QHBoxLayout()
        for number, caption in enumerate(form.buttons, start=1):
            button = QtWidgets.QPushButton(caption)
            button.setDefault(number == 1)
            button.clicked.connect(partial(dialog.done, number))
            row.addWidget(button)
        layout.addRow(row)
        # The pointer may be on the participant's screen by now, so each form opens where the last one was.
        dialog.adjustSize()
        if self._screen in self._application.screens() and self._screen:
            dialog.move(self._screen.availableGeometry().center() - dialog.rect().center())
        # Python cannot see Ctrl-C while Qt waits.
        before = signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            pressed = dialog.exec()
        finally:
            signal.signal(signal.SIGINT, before)
        self._screen = dialog.screen()
        self._application.processEvents()  # so that the form is gone before a session's window opens
        return Reply(form.buttons[pressed - 1], {name: read().strip() for name, read in readers.items()})
