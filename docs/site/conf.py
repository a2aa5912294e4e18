"""Sphinx's settings, for scripts/docs."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "python"), str(ROOT / "docs/site")]

project = "Stoker"
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "options"]
html_theme = "furo"
html_title = "Stoker"
html_show_copyright = False
myst_heading_anchors = 3
default_role = "code"
toc_object_entries_show_parents = "hide"

breathe_projects = {"stoker": str(ROOT / "build/doxygen/xml")}
breathe_default_project = "stoker"
breathe_default_members = ("members", "undoc-members")
breathe_show_include = False
suppress_warnings = ["duplicate_declaration.cpp"]  # each header opens the namespace
cpp_maximum_signature_line_length = 90

autodoc_mock_imports = ["stoker._core"]  # so that the site needs no compiler
napoleon_use_ivar = True
autodoc_preserve_defaults = True
autodoc_typehints = "none"  # NumPy's aliases would be spelled out
