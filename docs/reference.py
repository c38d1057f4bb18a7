"""Write reference.md from the docstrings: `python docs/reference.py`."""

import functools
import inspect
import re
from itertools import groupby
from pathlib import Path

from sympy import Basic

import montmort as mm

PAGE = Path(__file__).with_suffix(".md")
HEAD = """# Reference

Every public name, after `import montmort as mm`. `help(mm.Binomial)` and the like give the
arguments, with an example. `python docs/reference.py` makes this page from the docstrings.
"""
# The top-level names, by the package that defines them.
SECTIONS = {
    "laws": "Laws",
    "experiments": "The law of a function",
    "formulas": "Formulas",
    "real": "Numbers",
    "claims": "Claims and evidence",
    "witnesses": "Claims and evidence",
    "evidence": "Claims and evidence",
    "exhibits": "Tables and figures",
    "errors": "Refusals",
}
NOT_CALLED = (mm.Law, mm.derive.Step)


def public_names():
    """Each section, name and object."""
    found = [(name, getattr(mm, name)) for name in sorted(mm.__all__)]
    order = list(SECTIONS)
    plain = [(package(value), name, value) for name, value in found if not inspect.ismodule(value)]
    for home, name, value in sorted(plain, key=lambda row: order.index(row[0])):
        yield SECTIONS[home], f"mm.{name}", value
    found.append(("derive.theorems", mm.derive.theorems))
    for prefix, module in sorted(found, key=lambda row: row[0]):
        for name in sorted(module.__all__) if inspect.ismodule(module) else []:
            if callable(value := getattr(module, name)) or is_ours(type(value)):
                yield f"`mm.{prefix}`", f"mm.{prefix}.{name}", value


def package(value):
    return value.__module__.split(".")[1]


def is_ours(cls):
    return cls.__module__.startswith("montmort.")


def public_methods(cls):
    """Those of a class that no public class above it has."""
    public = [value for _, _, value in public_names() if inspect.isclass(value)]
    bases = [base for base in cls.__mro__[1:] if base in public]
    kinds = (property, functools.cached_property, classmethod, staticmethod)
    for name in dir(cls):
        owner = next(each for each in cls.__mro__ if name in vars(each))
        member = vars(owner)[name]
        is_new = is_ours(owner) and name[0] != "_" and not any(hasattr(x, name) for x in bases)
        if is_new and (inspect.isfunction(member) or isinstance(member, kinds)):
            yield name, getattr(cls, name)


def entries():
    for section, name, value in public_names():
        yield section, name, value
        # Pr and its kin are SymPy expressions, and a lemma stands for a chain.
        has_methods = inspect.isclass(value) and not issubclass(value, (Basic, mm.derive.lemma))
        for method, member in public_methods(value) if has_methods else []:
            yield section, f"{name.rpartition('.')[2]}.{method}", member


def parameters(value):
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Exception | str)):
        return None
    if inspect.isclass(value) and (inspect.isabstract(value) or value in NOT_CALLED):
        return None
    return [each for each in inspect.signature(value).parameters.values() if each.name != "self"]


def signature(value):
    def plain(parameter):
        default = parameter.default
        is_literal = isinstance(default, int | float | str | tuple | None)
        shown = default if is_literal or default is parameter.empty else ...
        return parameter.replace(annotation=parameter.empty, default=shown)

    found = parameters(value)
    text = "" if found is None else str(inspect.Signature(list(map(plain, found))))
    return text.replace("Ellipsis", "…")


def summary(value):
    opening = " ".join((inspect.getdoc(value) or "").partition("\n\n")[0].split())
    parts = re.split("(`[^`]*`)", opening)
    parts[::2] = [re.sub(r"([*_<$\\\[])", r"\\\1", prose) for prose in parts[::2]]
    return "".join(parts).replace("|", r"\|")


def page():
    lines = [HEAD]
    for section, rows in groupby(entries(), key=lambda row: row[0]):
        lines += [f"## {section}\n", "| Name | What it is |", "|---|---|"]
        lines += [f"| `{name}{signature(x)}` | {summary(x)} |" for _, name, x in rows]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
