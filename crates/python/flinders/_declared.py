"""The functions that the declarations make, and their stubs: `python -m flinders._declared > nodes.pyi`."""

import json
import textwrap
from dataclasses import dataclass

from . import _native

# Nodes that give no mesh. `Mesh` and `Clip` have methods for the ends.
OTHERS = {"export", "info", "render", "playback", "simulation"}
COMMANDS = {
    "fragment": "Breaks a mesh into thick fragments that fall to a floor",
    "smash": "Makes a finished shot in which a mesh is dropped, hit, blown up or brought down",
}


@dataclass
class Function:
    name: str
    # Its node's kind, and the parameter that takes its first argument.
    kind: str
    key: str
    help: str
    # The name and the type of what it takes first, if anything; and the help of each keyword.
    first: tuple[str, str] | None
    keywords: dict[str, str]
    result: str = "Mesh"

    def doc(self) -> str:
        wrapped = [
            textwrap.fill(f"{key}: {text}", 110, subsequent_indent="    ") for key, text in self.keywords.items()
        ]
        return "\n".join([textwrap.fill(f"{self.help}.", 110), "", *wrapped]).strip()

    def stub(self) -> str:
        names = [f"{self.first[0]}: {self.first[1]}"] if self.first else []
        names += ["*", *(f"{key}: Value = None" for key in self.keywords)] if self.keywords else []
        doc = textwrap.indent(f'"""{self.doc()}\n"""' if self.keywords else f'"""{self.doc()}"""', "    ")
        return f"def {self.name}(\n" + "".join(f"    {name},\n" for name in names) + f") -> {self.result}:\n{doc}\n"


def functions() -> list[Function]:
    found = []
    for kind in json.loads(_native.answer(["nodes"]))["nodes"]:
        if kind["rule"] or kind["kind"] in OTHERS:
            continue
        firsts = {"mesh": ("mesh", "Mesh"), "meshes": ("meshes", "Iterable[Mesh]"), "path": ("path", "PathLike")}
        first = firsts.get(kind["params"][0]["type"])
        keywords = {}
        for param in kind["params"][bool(first) :]:
            asides = [", ".join(choice["name"] for choice in param["choices"])]
            asides += [f"default: {param['default']}"] if param["default"] else []
            keywords[param["key"]] = param["help"] + (f" [{'; '.join(filter(None, asides))}]" if any(asides) else "")
        name = "load" if kind["kind"] == "import" else kind["kind"]
        result = "Mesh | Clip" if name == "explode" else "Mesh"
        found.append(Function(name, kind["kind"], kind["params"][0]["key"], kind["help"], first, keywords, result))
    for name, about in COMMANDS.items():
        keywords = dict(_native.effect_flags(name))
        found.append(Function(name, "", "", f"{about}, as `flinders {name}` does", ("mesh", "Mesh"), keywords, "Clip"))
    return found


def stubs() -> str:
    head = "# Made from the declarations by `python -m flinders._declared`.\nfrom collections.abc import Iterable\n\n"
    head += "from ._calls import PathLike, Value\nfrom .clip import Clip\nfrom .mesh import Mesh\n\n"
    names = "".join(f'    "{function.name}",\n' for function in functions())
    return head + f"__all__ = [\n{names}]\n\n" + "\n".join(function.stub() for function in functions())


if __name__ == "__main__":
    print(stubs(), end="")
