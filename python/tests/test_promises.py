"""The names and keywords that users rely on."""

import dataclasses
import inspect
import os
import re

import lakediff
from lakediff import _calls, _options, _result

# Those that only calls return are promised too, but not the modules that they are in.
CLASSES = [
    lakediff.Error,
    lakediff.Result,
    _result.Cell,
    _result.Finding,
    _result.SchemaChange,
    _result.Table,
    _calls.Audit,
    _result.History,
]
KEYWORDS = {
    "diff": _options.DiffOptions,
    "assert_equal": _options.DiffOptions,
    "audit": _options.DiffOptions,
    "history": _options.HistoryOptions,
}


def keywords_of(name):
    return {*KEYWORDS[name].__annotations__, *(["explain", "preview"] if name == "diff" else [])}


def spelled(function):
    """The keywords have lines of their own, so that a new one changes no line."""
    signature = inspect.signature(function)
    positional = [each for each in signature.parameters.values() if each.kind == each.POSITIONAL_OR_KEYWORD]
    return str(signature.replace(parameters=positional)).replace("'", "")


def promises():
    for name in lakediff.__all__:
        yield f"lakediff.{name}" + (spelled(getattr(lakediff, name)) if name in KEYWORDS else "")
    for name in KEYWORDS:
        yield from (f"lakediff.{name} {keyword}=" for keyword in keywords_of(name))
    for kind in CLASSES:
        yield from (f"{kind.__name__}.{name}: {type_}" for name, type_ in inspect.get_annotations(kind).items())
        for name, member in () if dataclasses.is_dataclass(kind) else vars(kind).items():
            if name.startswith("_") and not re.fullmatch("__(enter|exit)__", name):
                continue
            if getter := getattr(member, "fget", None):
                yield f"{kind.__name__}.{name}: {getter.__annotations__['return']}"
            elif callable(member):
                yield f"{kind.__name__}.{name}{spelled(member)}"


def test_the_api_matches_its_record(root):
    record, lines = root / "testdata/python.txt", sorted(promises())
    if os.environ.get("LAKEDIFF_UPDATE"):
        record.write_text("".join(f"{line}\n" for line in lines))
    assert lines == record.read_text().splitlines(), "if it only gains lines, run with LAKEDIFF_UPDATE=1"
    assert [name for name in dir(lakediff) if name[0] != "_"] == lakediff.__all__


def test_every_flag_is_a_keyword(root, command):
    """The command's own tests hold flags.txt to its grammar, which has flags that the help leaves out."""
    recorded = (root / "testdata/flags.txt").read_text()
    for name in ("diff", "history"):
        listed = re.findall(r"(?m)^ +(?:-\w, )?--([a-z-]+)(?:=|  )", command(name, "--help"))
        flags = {*listed, *re.findall(rf"lakediff {name} --(\S+)", recorded)} - {"help", "version"}
        assert len(listed) > 30 and keywords_of(name) == {flag.replace("-", "_") for flag in flags}
