"""Writes docs/reference.md from the docstrings, as Griffe reads them. `--check` only compares."""

import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import griffe

PAGE = Path(__file__).resolve().with_suffix(".md")
HEAD = """\
# API reference

Generated from the docstrings by `./run reference`. [The tour](python.md) is the place to start.
Every name is in `geonas`, and those under *Pictures* in `geonas.plots`. Square brackets give an
array's shape, and a leading dot marks an attribute or a method. Classes count from 1.
"""
# A name belongs to the chapter that lists its module, or else the package around that.
CHAPTERS = {
    "Problems": "problem.mcc problem.disk problem.shapes problem.points problem.architecture "
    "problem.formula problem",
    "Networks": "placements.build network fitting",
    "Measuring": "validation.evaluation measure problem.point_tables",
    "Checking the lemma": "proof.prove proof.results validation proof",
    "Search": "search.algorithm search.evolve search.result search",
    "Parts of your own": "search.custom search.offspring streams.rng search.operation "
    "search.evaluators",
    "Experiments": "experiments.sweeps experiments.reports experiments",
    "Runtimes": "runtime.exact runtime",
    "Hitting times": "hitting",
    "Workflows": "workflows explorer",
    "Pictures": "plots",
    "Errors and notes": "base",
}
# Members that other modules of geonas need, and that are no part of the interface.
INTERNAL = {
    "BestPlacement": "facts",
    "Network": "groups is_regular like_weights softmax extra_repr",
    "NoisyEvaluator": "parameters",
    "OwnPart": "arguments callee",
    "Polygons": "faces pieces middles covered_by",
    "Rng": "state",
    "Search": "plan batch scoring",
    "Setting": "labels parameters may_have_code_of words arguments "
    "own_budget chosen_budget part cost record",
    "Shapes": "from_regions",
    "Transform": "data from_data",
    "SmoothNetwork": "hidden extra_repr",
    "Summary": "tally sample",
    "TrainedPlacement": "facts",
}
# Names that stand in annotations only, and cannot be imported.
ALIASES = {
    "Floats, Ints, Bools, Vector": "A NumPy array",
    "Counts": "`(nA, nB, nC)`",
    "ArchitectureLike": "Anything that `Architecture` takes",
    "Cell": "One of `Network.cells`",
    "Fitness": "A `Score`, or an accuracy",
    "Mutation, Crossover, Selection, ParentSelection, EvaluatorLike": (
        "[A part of your own](extending.md)"
    ),
    "Genotype": "A tuple of integers from 0",
    "GenotypeLike": "A genotype, or its spelling",
    "ColumnsLike": 'Columns by name or by number from 1: `"lon,lat"`, `"2,3"` or a sequence',
    "Versus": '`"below"`, `"equal"` or `"above"`',
    "TradeOff": "Anything with a `size` and an `accuracy`",
    "PathLike": "A string or a path",
    "Progress": "A function, which is called with the work done and the work in all",
}
_BARE_TYPE = re.compile(r"An? `\w+`\.|The axes\.")  # which the signature has said already


@cache
def public() -> dict[str, griffe.Object]:
    """The functions and classes that the two stubs export."""
    root = griffe.load(
        "geonas",
        search_paths=[PAGE.parents[1]],
        docstring_parser="google",
        docstring_options={
            "warnings": False,
            "returns_multiple_items": False,
            "returns_named_value": False,
        },
    )
    stubs = [module.filepath.with_suffix(".pyi") for module in (root, root["plots"])]
    return {
        name: module[name].final_target
        for module, stub in zip((root, root["plots"]), stubs, strict=True)
        for name in re.findall(r"^from \.\w.* as (\w+)$", stub.read_text(encoding="utf-8"), re.M)
    }


def members(owner: griffe.Object) -> list[griffe.Object]:
    """A class's own public methods and attributes, less those that a public base explains."""
    hidden = INTERNAL.get(owner.name, "").split()
    for base in bases(owner):
        hidden += base.members
    return [
        member
        for name, member in owner.members.items()
        if name not in hidden and (name == "__call__" or not name.startswith("_"))
    ]


def bases(owner: griffe.Object) -> list[griffe.Object]:
    return [public()[str(base)] for base in owner.bases if str(base) in public()]


def entries(item: griffe.Object, kind: str) -> list:
    """The items of a docstring's sections of one kind, such as "parameters"."""
    sections = item.docstring.parsed if item.docstring else []
    return [entry for section in sections if section.kind == kind for entry in section.value]


def constructor(owner: griffe.Object) -> griffe.Function | None:
    """How a class is called, unless geonas alone makes it."""
    made = owner.members.get("__init__") or owner.members.get("__new__")
    settings = made and all(p.default for p in list(made.parameters)[1:])
    return made if entries(owner, "parameters") or settings else None


def parameters(function: griffe.Function) -> list[griffe.Parameter]:
    return [p for p in function.parameters if p.name not in ("self", "cls")]


def _call(name: str, function: griffe.Function) -> str:
    words, kinds = [], griffe.ParameterKind
    for p in parameters(function):
        star = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(p.kind, "")
        if p.kind == kinds.keyword_only and not any(word[0] == "*" for word in words):
            words.append("*")
        words.append(star + p.name + (f"={_default(p)}" if p.default and not star else ""))
    return f"`{name}({', '.join(words)})`"


def _default(parameter: griffe.Parameter) -> str:
    """A default as its value, where the source names a constant."""
    default = parameter.default
    if isinstance(default, griffe.ExprName) and default.name.isupper():
        default = parameter.function.modules_collection[default.canonical_path].value
    return str(default).replace("'", '"')


def _link(name: str) -> str:
    return f"[{name}](#{'class-' * public()[name].is_class}{name.lower()})"


def _type(annotation: object) -> str:
    text = re.sub(r"\b[a-z]+\.(?=\w+)", lambda m: m[0] * (m[0] in ("np.", "nn.")), str(annotation))
    return re.sub(r"\b[A-Z]\w+", lambda m: _link(m[0]) if m[0] in public() else m[0], text)


def _sentence(text: str) -> str:
    """On one line, with a capital unless it begins with a symbol, and with pages as links."""
    line = re.sub(r"^(a|[a-z]{2,})\b", lambda word: word[0].capitalize(), " ".join(text.split()))
    return re.sub(r"docs/([\w-]+)\.md", r"[\1.md](\1.md)", line)


def _item(name: str, annotation: object, description: str) -> str:
    known = annotation is not None and str(annotation) != "Any"
    return f"- {name}" + f" ({_type(annotation)})" * known + f": {_sentence(description)}"


def _prose(item: griffe.Object) -> tuple[str, list[str]]:
    """A docstring's text as one paragraph, and apart from it the examples."""
    texts = [section.value for section in item.docstring.parsed if section.kind == "text"]
    found = [part for text in texts for part in text.split("\n\n")]
    examples = [f"```pycon\n{part}\n```" for part in found if part.startswith(">>>")]
    return _sentence(" ".join(part for part in found if not part.startswith(">>>"))), examples


def _details(item: griffe.Object) -> list[str]:
    lines = [_item(f"`{e.name}`", e.annotation, e.description) for e in entries(item, "parameters")]
    told = [e for e in entries(item, "returns") if not _BARE_TYPE.fullmatch(e.description)]
    lines += [_item("Returns", None, e.description) for e in told]
    raised = entries(item, "raises")
    return lines + [_item(f"Raises {_type(e.annotation)}", None, e.description) for e in raised]


def _headline(name: str, function: griffe.Function) -> str:
    returns = str(function.returns) not in ("None", "Any")
    return _call(name, function) + f" → {_type(function.returns)}" * returns


def _function(function: griffe.Function) -> list[str]:
    (prose, examples), head = _prose(function), _headline(function.name, function)
    return [f"### {function.name}\n{head}\\\n{prose}", "\n".join(_details(function)), *examples]


def _class(owner: griffe.Class) -> list[str]:
    (prose, examples), made = _prose(owner), constructor(owner)
    head = f"{_call(owner.name, made)}\\\n" if made else ""
    for base in owner.bases:
        if str(base) != "NamedTuple":
            prose += f" Extends {_type(base)}."
        elif owner.name not in INTERNAL:
            prose += " A named tuple."
    listed = {e.name: e for e in entries(owner, "attributes")}
    lines = [_item(f"`.{e.name}`", e.annotation, e.description) for e in listed.values()]
    for member in sorted(members(owner), key=lambda member: member.is_function):
        if member.is_function:
            lines.append(_item(_headline(f".{member.name}", member), None, _prose(member)[0]))
            lines += [f"  {line}" for line in _details(member)]
        elif member.docstring and member.name not in listed:
            lines.append(_item(f"`.{member.name}`", member.annotation, member.docstring.value))
    return [f"### class {owner.name}\n{head}{prose}", "\n".join(_details(owner) + lines), *examples]


def _chapters() -> Iterator[tuple[str, list[griffe.Object]]]:
    homes = [path for paths in CHAPTERS.values() for path in paths.split()]

    def home(item: griffe.Object) -> str:
        return max((path for path in homes if item.path.startswith(f"geonas.{path}.")), key=len)

    def place(item: griffe.Object) -> tuple[object, ...]:
        is_result = item.is_class and not constructor(item)
        return homes.index(home(item)), item.module.path, is_result, item.lineno

    items = sorted(public().values(), key=place)
    for title, paths in CHAPTERS.items():
        yield title, [item for item in items if home(item) in paths.split()]


def render() -> str:
    """The whole page."""
    index, body = ["| Chapter | Names |", "|---|---|"], []
    for title, items in _chapters():
        index.append(f"| {title} | {', '.join(_link(item.name) for item in items)} |")
        body.append(f"## {title}")
        for item in items:
            body += _class(item) if item.is_class else _function(item)
    aliases = ["| In a type | Stands for |", "|---|---|"]
    aliases += [f"| {name} | {meaning} |" for name, meaning in ALIASES.items()]
    parts = [HEAD.strip(), "\n".join(index), "\n".join(aliases), *body]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    if sys.argv[1:] != ["--check"]:
        PAGE.write_text(render(), encoding="utf-8")
    elif PAGE.read_text(encoding="utf-8") != render():
        sys.exit("docs/reference.md is out of date. Regenerate it: ./run reference")
