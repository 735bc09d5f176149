"""The light and the dark look."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

from gpde_app.system.locations import ASSETS


@dataclass(frozen=True)
class Theme:
    window: str
    card: str
    line: str
    track: str  # the empty part of a bar
    text: str
    muted: str
    faint: str
    accent: str
    button: str
    tint: str
    own: str  # the user's own expert, red as in the paper's Fig. 5
    warning: str
    warning_tint: str
    doubt: str  # the ground of a timeline where the reading is in doubt


LIGHT = Theme(
    window="#f1f3f6",
    card="#ffffff",
    line="#d3d9e1",
    track="#e9edf2",
    text="#17202b",
    muted="#566272",
    faint="#98a3b1",
    accent="#0a66b8",
    button="#0a66b8",
    tint="#e1eefb",
    own="#d12f21",
    warning="#945400",
    warning_tint="#fdf1dd",
    doubt="#f8e2b8",
)
DARK = Theme(
    window="#11151b",
    card="#1b212a",
    line="#353f4d",
    track="#29313d",
    text="#e9edf2",
    muted="#a0abba",
    faint="#667283",
    accent="#62b2f7",
    button="#1c70c2",
    tint="#1b3450",
    own="#ff6b5e",
    warning="#f5bb5c",
    warning_tint="#3a2e18",
    doubt="#54421f",
)
THEMES = {"Light": LIGHT, "Dark": DARK}

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
EXPRESSION_COLOURS = {
    "neutral": "#8c96a3",
    "anger": "#d55e00",
    "disgust": "#009e73",
    "fear": "#cc79a7",
    "happiness": "#e69f00",
    "sadness": "#0072b2",
    "surprise": "#56b4e9",
}


def current_theme() -> Theme:
    return DARK if QGuiApplication.palette().window().color().lightness() < 128 else LIGHT


def system_theme_name() -> str:
    dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    return "Dark" if dark else "Light"


@cache
def blend(ground: str, ink: str, amount: float) -> str:
    pairs = zip(QColor(ground).getRgbF(), QColor(ink).getRgbF(), strict=True)  # type: ignore[call-overload]
    return QColor.fromRgbF(*(low + amount * (high - low) for low, high in pairs)).name()


def use_theme(theme: Theme) -> None:
    """Painted widgets follow at once. Styled ones follow when they are dressed."""
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.card), QColor(theme.window))
    for colour, roles in {
        theme.text: (role.WindowText, role.Text, role.ButtonText),
        theme.card: (role.Base, role.AlternateBase),
        theme.muted: (role.PlaceholderText,),
        theme.button: (role.Highlight,),
        "white": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.faint))
    QGuiApplication.setPalette(palette)


def dress(part: QWidget) -> bool:
    """Give a part of the window the current theme's style sheet, and say whether it lacked it.

    A sheet on the whole window would restyle every hidden page too, and stall it.
    """
    sheet = _style_sheet(current_theme())
    if stale := part.styleSheet() != sheet:
        part.setStyleSheet(sheet)
    return stale


@cache
def _style_sheet(theme: Theme) -> str:
    sheet = Template((ASSETS / "window.qss").read_text(encoding="utf-8"))
    return sheet.substitute(asdict(theme), assets=ASSETS.as_posix())
