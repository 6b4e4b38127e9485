"""No files of a crate import each other in a circle, directly or by way of a re-export."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

CRATES = sorted((Path(__file__).parent.parent / "crates").glob("*/src"))
assert CRATES


def expand(tree):
    """The paths of a use tree, such as `a::{b, c::d as e}`, each with the name that it binds."""
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        items = [group[1] + item.strip() for item in group[2].split(",") if item.strip()]
        tree = tree[: group.start()] + ",".join(items) + tree[group.end() :]
    for item in tree.split(","):
        path, _, alias = item.strip().partition(" as ")
        steps = path.removesuffix("::self").split("::")
        yield alias or steps[-1], steps


def read_modules(source):
    """The code of each module, without its comments and its tests."""
    modules = {}
    for file in source.rglob("*.rs"):
        steps = file.relative_to(source).with_suffix("").parts
        if steps[-1] not in ("main", "tests"):
            code = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", file.read_text(encoding="utf-8"))[0]
            modules[steps[:-1] if steps[-1] in ("mod", "lib") else steps] = re.sub(r"//.*", "", code)
    return modules


def imports(modules):
    """For each module, those that define what it names. A re-export alone is no use of a thing."""
    bound = {
        module: dict(pair for tree in re.findall(r"\buse ([^;]+);", code) for pair in expand(tree))
        for module, code in modules.items()
    }

    def home(module, steps):
        if steps[0] == "crate":
            module, steps = (), steps[1:]
        elif steps[0] not in ("super", "self") and (*module, steps[0]) not in modules:
            return None
        for step in steps:
            if step == "super":
                module = module[:-1]
            elif (*module, step) in modules:
                module = (*module, step)
            elif step != "self":
                return home(module, bound[module][step]) if step in bound[module] else module
        return None

    found = {}
    for module, code in modules.items():
        body = re.sub(r"\b(pub(\(\w+\))? )?use [^;]+;", "", code)
        paths = [path.split("::") for path in re.findall(r"(?<![\w:])\w+(?:::\w+)+", body)]
        paths += [[name] for name in bound[module] if re.search(rf"\b{re.escape(name)}\b", body)]
        paths = [bound[module].get(steps[0], steps[:1]) + steps[1:] for steps in paths]
        found[module] = {home(module, steps) for steps in paths} - {None, module}
    return found


def circle_in(modules):
    try:
        TopologicalSorter(imports(modules)).prepare()
    except CycleError as error:
        return ["::".join(module) or "lib" for module in error.args[1]]
    return None


def test_a_circle_through_a_re_export_is_found():
    modules = {(): "pub use a::A;", ("a",): "use crate::b::{B}; struct A(B);", ("b",): "struct B;"}
    assert circle_in(modules) is None
    modules["b",] = "struct B(Box<crate::A>);"
    assert set(circle_in(modules)) == {"a", "b"}


@pytest.mark.parametrize("source", CRATES, ids=lambda source: source.parent.name)
def test_no_files_import_each_other(source):
    modules = read_modules(source)
    assert any(imports(modules).values())
    assert circle_in(modules) is None
