"""Imports point one way, and the command starts light."""

import ast
import subprocess
import sys

import pytest

from causal_etl.bundled import PACKAGE

LAYERS = [
    {"errors", "records", "settings", "bundled"},
    {"text"},
    {"store", "ingest", "extraction", "linking", "topics", "stories"},
    {"pipeline", "report"},
]
FILES = sorted(PACKAGE.rglob("*.py"))


def layer(part):
    return next((number for number, parts in enumerate(LAYERS) if part in parts), len(LAYERS))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_no_module_imports_a_higher_layer():
    upward = [
        (path, name)
        for path in FILES
        for name in imports(path)
        if name[0] == "causal_etl" and layer(name[1]) > layer(part_of(path))
    ]
    assert upward == []


@pytest.mark.parametrize(("library", "allowed"), [("airflow", set()), ("psycopg2", {"store"}), ("MeCab", {"text"})])
def test_a_library_is_imported_only_where_it_belongs(library, allowed):
    assert {part_of(path) for path in FILES for name in imports(path) if name[0] == library} == allowed


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "causal_etl", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "pandas", "MeCab", "psycopg2", "gensim", "aiohttp"}
