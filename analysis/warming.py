"""What a worker does while the analysis is still reading its files."""

from dotlab.analysis.paradigms import paradigms
from dotlab.analysis.report.pictures import draw_picture


def warm_up() -> None:
    """The first figure of a process takes several times as long as the rest."""
    paradigms()
    draw_picture(lambda figure: figure.add_subplot(xlabel="°"), (), (1, 1), "simulated")
