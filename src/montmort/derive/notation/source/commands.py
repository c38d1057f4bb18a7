"""The commands and characters that are known, and what kind of piece each one is."""

import unicodedata


def _each(names: str, meaning: str | None = None) -> dict[str, str]:
    return {name: meaning or name.lstrip("\\") for name in names.split()}


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega""".split()  # noqa: SIM905
# Two shapes of one letter. A formula that used both would mean two things by them.
VARIANTS = {f"\\var{name}": f"\\{name}" for name in ("epsilon", "theta", "phi", "rho")}


def _character(name: str) -> str:
    case = "CAPITAL" if name[0].isupper() else "SMALL"
    return unicodedata.lookup(f"GREEK {case} LETTER {name.replace('ambda', 'amda')}")


_FUNCTIONS = """exp log ln sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan erf erfc
sgn sign min max Pr Var Cov""".split()  # noqa: SIM905
# What \mathrm, \operatorname or \text makes of a name.
NAMES = {name: name for name in _FUNCTIONS} | {
    **_each("P Prob", "Pr"),
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    **_each("var V", "Var"),
    **_each("cov", "Cov"),
    **_each("E", "Expect"),
    **_each("1 I", "indicator"),
}

_BRACKETS = {"brace": "{}", "brack": "[]", "vert": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
_KINDS = {
    "LETTER": {
        **{spelling: name for name in _GREEK for spelling in (f"\\{name}", _character(name))},
        **{variant: plain[1:] for variant, plain in VARIANTS.items()},
        **_each("ϵ", "epsilon"),
        **_each(r"\ell \partial"),
    },
    "FUNCTION": {f"\\{name}": name for name in _FUNCTIONS},
    "OPERATOR": {
        **_each(r"\sum \prod \lim"),
        **_each(r"\bigcup \bigvee", "some"),
        **_each(r"\bigcap \bigwedge", "every"),
    },
    "INTEGRAL": _each(r"\int"),
    "SET": _each(r"\N \Z \R") | {"ℕ": "N", "ℤ": "Z", "ℝ": "R"},
    "INFINITY": _each(r"\infty ∞", "oo"),
    "RELATION": {
        **_each(r"= < > \in \sim \perp \approx"),
        **_each(r"\simeq ≈", "approx"),
        **_each(r"\le \leq \leqslant \leqq ≤", "<="),
        **_each(r"\ge \geq \geqslant \geqq ≥", ">="),
        **_each(r"\ne \neq ≠", "!="),
        **_each(r"\to \rightarrow \longrightarrow →", "->"),
        **_each(r"\downarrow \searrow", "->+"),
        **_each(r"\uparrow \nearrow", "->-"),
        **_each(r"\coloneqq \triangleq", ":="),
        **_each(r"\Perp \indep ⊥", "perp"),
        r"\lt": "<",
        r"\gt": ">",
        "∈": "in",
    },
    "LOGIC": {**_each(r"\land \wedge \cap", "and"), **_each(r"\lor \vee \cup", "or")},
    "SIGN": {"+": "+", "-": "-", "−": "-"},
    "TIMES": _each(r"\cdot \times \ast * · ×", "*"),
    "SLASH": _each(r"/ \div", "/"),
    "OPEN": _each(r"( [ \{") | {rf"\l{name}": pair[0] for name, pair in _BRACKETS.items()},
    "CLOSE": _each(r") ] \}") | {rf"\r{name}": pair[1] for name, pair in _BRACKETS.items()},
    "BAR": _each(r"| \vert", "|"),
    "_GIVEN": _each(r"\mid", "|"),
    "MARK": {"'": "'", r"\%": "%"},
    "DOTS": _each(r"\dots \ldots \cdots \dotsc \dotsb …", "..."),
    "_COMMA": _each(","),
    "STOP": _each(". ;"),
    "COLON": _each(r": \colon", ":"),
    "QUAD": _each(r"\quad \qquad \hfill \qed \blacksquare \checkmark", "quad"),
    "AMPERSAND": _each("&"),
    "TEXT": {r"\forall": "for all", "∀": "for all", r"\because": "because"},
}
SIMPLE = {spelling: (kind, text) for kind, row in _KINDS.items() for spelling, text in row.items()}

PAIRS = {pair[0]: pair[1] for pair in ("()", *_BRACKETS.values())}
TWO_PARTS = dict.fromkeys(_commands("frac dfrac tfrac cfrac nicefrac over"), "FRAC")
TWO_PARTS |= dict.fromkeys(_commands("binom dbinom tbinom choose"), "BINOM")
INFIX = (r"\over", r"\choose")
ACCENTS = {
    **_each(r"\hat \bar \tilde \check"),
    r"\widehat": "hat",
    r"\overline": "bar",
    r"\widetilde": "tilde",
    r"\mathcal": "cal",
}
# A script that is no number.
MARKS = {
    **_each(r"+ -"),
    **_each(r"* \ast \star", "*"),
    r"\prime": "'",
    r"\circ": "°",
}
TEXTS = _commands("text textrm textit textbf textnormal textup mbox")
TEXTS += _commands("mathrm operatorname mathsf mathit")
# Commands that may be a script with no braces around them, as in x^\frac12.
ARGUMENTS = dict.fromkeys(TEXTS, 1) | {
    name: 2 for name, kind in TWO_PARTS.items() if kind == "FRAC"
}
DOUBLE_STRUCK = _commands("mathbb mathbf mathds mathbbm bm boldsymbol")
WIDE_SPACES = {"~", "\\ ", "\\\n", *_commands("; thickspace enspace space")}
SPACES = {*WIDE_SPACES, *_commands(", : > thinspace medspace")}
SIZES = {
    *_commands("left right middle"),
    *(f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lrm")),
}
# Commands that change only the look, and how many of their arguments are to be dropped.
COSMETIC = {
    **dict.fromkeys(_commands("! displaystyle textstyle scriptstyle limits nolimits"), 0),
    **dict.fromkeys(_commands("nonumber notag qedhere allowbreak mathstrut boxed mathop"), 0),
    **dict.fromkeys(_commands("mathrel mathbin mathopen mathclose smash rm it [ ] ( )"), 0),
    **dict.fromkeys(_commands("tag label color textcolor phantom hphantom vphantom"), 1),
    **dict.fromkeys(_commands("ensuremath xspace"), 0),
    "$": 0,
}
ENVIRONMENTS = {
    *("align", "aligned", "alignat", "alignedat", "flalign", "eqnarray", "split", "array"),
    *("gather", "gathered", "multline", "equation", "displaymath", "math", "subequations"),
}
