"""Every public name says what it takes and gives, so that the generated reference is complete."""

import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import griffe
import pytest

import geonas

reference = SimpleNamespace(**runpy.run_path(Path(__file__).parents[1] / "docs" / "reference.py"))


def functions():
    """Each function, method and constructor, with the object whose docstring describes it."""
    for item in reference.public().values():
        if item.is_function:
            yield item, item
            continue
        if made := reference.constructor(item):
            yield made, item
        yield from ((m, m) for m in reference.members(item) if m.is_function)


def attributes():
    for item in reference.public().values():
        if item.is_class:
            yield from ((m, item) for m in reference.members(item) if m.is_attribute)


def explained(item):
    """The names that a docstring lists, or mentions as code."""
    listed = reference.entries(item, "parameters") + reference.entries(item, "attributes")
    return {e.name.lstrip("*") for e in listed} | set(re.findall(r"`(\w+)`", item.docstring.value))


def test_the_reference_has_every_public_name():
    assert set(reference.public()) == {*geonas.__all__, *geonas.plots.__all__} - {"plots"}


def test_every_argument_is_documented():
    for function, described in functions():
        names = {p.name for p in reference.parameters(function)}
        listed = {e.name.lstrip("*") for e in reference.entries(described, "parameters")}
        assert names <= explained(described), function.path
        assert listed in (names, set()), function.path


def test_every_result_is_documented():
    for function, described in functions():
        one_line = function.parent.is_class and "\n" not in described.docstring.value
        if function is described and str(function.returns) != "None" and not one_line:
            assert reference.entries(function, "returns"), function.path


def test_every_attribute_is_documented_or_declared_internal():
    for attribute, owner in attributes():
        assert attribute.docstring or attribute.name in explained(owner), attribute.path
    for name, hidden in reference.INTERNAL.items():
        assert not set(hidden.split()) & explained(reference.public()[name]), name


def test_every_type_of_geonas_in_the_interface_is_exported():
    known = {*reference.public(), *re.findall(r"\w+", " ".join(reference.ALIASES))}
    annotations = [attribute.annotation for attribute, _ in attributes()]
    for function, _ in functions():
        annotations += [function.returns, *(p.annotation for p in function.parameters)]
    ours = {
        part.name
        for annotation in annotations
        if isinstance(annotation, griffe.Expr)
        for part in annotation.iterate(flat=True)
        if isinstance(part, griffe.ExprName)
        and part.canonical_path.startswith("geonas.")
        and part.name[0].isupper()
    }
    assert "SearchResult" in ours and ours <= known, ours - known


def test_the_links_in_the_page_lead_somewhere():
    page = reference.render()
    anchors = [name.lower().replace(" ", "-") for name in re.findall(r"^### (.+)", page, re.M)]
    assert len(set(anchors)) == len(anchors) == len(reference.public())
    assert set(re.findall(r"\]\(#(.+?)\)", page)) == set(anchors)


def test_a_stale_page_fails_the_check(monkeypatch):
    monkeypatch.setattr("sys.argv", ["reference.py", "--check"])
    monkeypatch.setattr(griffe, "load", lambda *_, **__: reference.public()["Mcc"].package)
    read = Path.read_text
    monkeypatch.setattr(
        Path, "read_text", lambda path, **options: read(path, **options) * (path.suffix != ".md")
    )
    with pytest.raises(SystemExit, match=r"\./run reference"):
        runpy.run_path(reference.__file__, run_name="__main__")
