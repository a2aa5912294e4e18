"""A Sphinx extension: lists the keywords of Python's functions, and has every option described."""

import inspect
import sys
from pathlib import Path
from typing import Any, Unpack, get_args, get_origin
from xml.etree import ElementTree

from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer
from sphinx.util import logging

warn = logging.getLogger(__name__).warning


def keywords_of(typed_dict: Any) -> dict[str, str]:
    """With their descriptions. Before Python 3.12 a TypedDict does not tell its bases."""
    module = sys.modules[typed_dict.__module__]
    described = ModuleAnalyzer.for_module(module.__name__).find_attr_docs()
    return {
        key: " ".join(lines)
        for (owner, key), lines in described.items()
        if owner and vars(module)[owner].__annotations__[key] == typed_dict.__annotations__.get(key)
    }


def describe_python_options(
    _app: Sphinx, what: str, name: str, thing: Any, _options: Any, lines: list[str]
) -> None:
    if what == "function":
        for parameter in inspect.signature(thing).parameters.values():
            if get_origin(parameter.annotation) is Unpack:
                (typed_dict,) = get_args(parameter.annotation)
                found = keywords_of(typed_dict)
                lines += ["", *(f":keyword {key}: {text}" for key, text in sorted(found.items()))]
                for keyword in typed_dict.__optional_keys__ - found.keys():
                    warn(f"{name} does not describe {keyword}")
    elif what == "class" and "Args:" in thing.__doc__:
        for parameter in inspect.signature(thing).parameters.values():
            is_named = parameter.kind is not parameter.VAR_KEYWORD
            if is_named and f" {parameter.name}: " not in thing.__doc__:
                warn(f"{name} does not describe {parameter.name}")


def check_cpp_options(app: Sphinx) -> None:
    page = Path(app.confdir, "cpp.rst").read_text()
    for header in Path(app.srcdir).parent.glob("include/stoker/*.hpp"):
        if header.stem not in ("export", "stoker") and f":: {header.name}" not in page:
            warn(f"cpp.rst lacks {header.name}")
    for file in Path(app.config.breathe_projects["stoker"]).glob("struct*.xml"):
        if "Dlpack" in file.name:  # a copy of DLPack's own
            continue
        for member in ElementTree.parse(file).iterfind(".//memberdef[@kind='variable']"):
            if member.find("./*/para") is None:
                warn(f"{member.findtext('definition')} has no description")


def setup(app: Sphinx) -> None:
    app.connect("autodoc-process-docstring", describe_python_options)
    app.connect("builder-inited", check_cpp_options)
