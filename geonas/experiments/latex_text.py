"""Any text as LaTeX that prints it under pdfLaTeX with no package, and how wide it will be."""

import re
import unicodedata

from geonas.base.checks import printable
from geonas.base.notes import note

UNICODE_COMMAND = r"\unicodetext"
UNICODE_DEFINITION = (
    rf"\providecommand*{{{UNICODE_COMMAND}}}[2]{{\ifdefined\Umathchar#1\else#2\fi}}"
)
"""Prints its first argument under XeLaTeX and LuaLaTeX, and its second under pdfLaTeX."""

_SIGNS = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": "$<$", ">": "$>$", "|": "$|$", "[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}", "-": "{-}",
    '"': "{''}", "±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "−": "$-$", "≤": r"$\leq$",
    "≥": r"$\geq$", "≈": r"$\approx$", "→": r"$\to$", "∞": r"$\infty$", "µ": r"$\mu$",
    "°": r"$^\circ$", "²": "$^2$", "³": "$^3$", "–": "{--}", "—": "{---}", "…": r"\dots{}",
    "‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}",
    "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ł": r"\l{}", "Ł": r"\L{}",
    "ı": r"\i{}",
}  # fmt: skip
_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = {
    letter: f"$\\{name}$"
    for letter, name in zip(
        "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK_NAMES.split(), strict=True
    )
} | dict(zip("οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "oABEZHIKMNOPTX", strict=True))
_ACCENTS = {
    "\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u",
    "\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c",
}  # fmt: skip

# Upper bounds on the widths of Computer Modern's characters, in em.
_NARROW = dict.fromkeys("iljftr.,:;!'()[]|- ", 0.4)
_WIDE = dict.fromkeys("MW—…Æ∞→Œ", 1.05) | dict.fromkeys("mw%#&+=<>@±×−≤≥≈æœ", 0.85)
_CAPITAL, _OTHER, _CODE_POINT = 0.8, 0.56, 4.6
_LONGEST_PIECE = 6.5
"""A line may break inside a word that is wider than this, in em."""


def escape(text: str) -> str:
    r"""Text as LaTeX, in which a line can break after each of its pieces.

    >>> print(escape("β & 5% é"))
    $\beta$ \& 5\% \'{e}
    """
    words = [
        r"\allowbreak{}".join("".join(map(_letter, piece)) for piece in _pieces(word))
        for word in _words(text)
    ]
    return " ".join(words)


def width(text: str) -> float:
    """At least the width of the text on one line, in em."""
    return sum(map(_letter_width, " ".join(_words(text))))


def least_width(text: str) -> float:
    """At least the width of the text's widest piece, in em."""
    return max((width(piece) for word in _words(text) for piece in _pieces(word)), default=0.0)


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFC", text)
    return printable(letters).split()


def _pieces(word: str) -> list[str]:
    """A word, cut only if it is too wide: at its punctuation, and then wherever need be."""
    if width(word) <= _LONGEST_PIECE:
        return [word]
    pieces = []
    for part in filter(None, re.split(r"(?<=[_:=/-])|(?=\()", word)):
        pieces.append("")
        for letter in part:
            if width(pieces[-1] + letter) > _LONGEST_PIECE:
                pieces.append("")
            pieces[-1] += letter
    return pieces


def _standard_letter(letter: str) -> str | None:
    """A letter in commands that every LaTeX has, if there are any for it."""
    if letter in _SIGNS or letter in _GREEK:
        return _SIGNS.get(letter) or _GREEK[letter]
    if letter.isascii():
        return letter
    decomposed = unicodedata.normalize("NFD", letter)
    base, accent = decomposed[0], decomposed[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return None


def _letter(letter: str) -> str:
    if (standard := _standard_letter(letter)) is not None:
        return standard
    return f"{UNICODE_COMMAND}{{{letter}}}{{[U+{ord(letter):04X}]}}"


def _letter_width(letter: str) -> float:
    if _standard_letter(letter) is None:
        return _CODE_POINT
    return _NARROW.get(letter) or _WIDE.get(letter) or (_CAPITAL if letter.isupper() else _OTHER)


def definitions_for(source: str) -> list[str]:
    """The lines that must come before LaTeX with escaped text. If there are any, it warns."""
    if UNICODE_COMMAND not in source:
        return []
    note(
        "pdfLaTeX lacks some letters of a name, and will print their code points. XeLaTeX and "
        "LuaLaTeX print the letters, in a font that has them"
    )
    return [UNICODE_DEFINITION + "%"]
