"""Any text as LaTeX that prints it under pdfLaTeX, with no package."""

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


def escape(text: str) -> str:
    r"""Text as LaTeX.

    >>> print(escape("β & 5% é"))
    $\beta$ \& 5\% \'{e}
    """
    return "".join(map(_letter, one_line(text)))


def one_line(text: str) -> str:
    """Text with single spaces between its words, and each accent joined to its letter."""
    return " ".join(printable(unicodedata.normalize("NFC", text)).split())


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


def definitions_for(source: str) -> list[str]:
    """The lines that must come before LaTeX with escaped text. If there are any, it warns."""
    if UNICODE_COMMAND not in source:
        return []
    note(
        "pdfLaTeX lacks some letters of a name, and will print their code points. XeLaTeX and "
        "LuaLaTeX print the letters, in a font that has them"
    )
    return [UNICODE_DEFINITION + "%"]
