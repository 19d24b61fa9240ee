"""Installed outside the checkout, with nothing but its declared dependencies."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=f"{ROOT / '.tools' / 'bin'}{os.pathsep}{os.environ['PATH']}")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=1200, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run(UV, "build", "--wheel", "--out-dir", folder, ROOT)
    [path] = folder.glob("*.whl")
    names = zipfile.ZipFile(path).namelist()
    for part in ("sql/migrations/", "dags/", "plugins/", "examples/sample.jsonl"):
        assert any(name.startswith(f"causal_etl/_bundled/{part}") for name in names)
    return path


def git_url(folder):
    return f"causal-etl @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_demo_works(tmp_path, source):
    venv = tmp_path / "私の 環境"
    run(UV, "venv", "--python", sys.executable, venv)
    run(UV, "pip", "install", "--python", venv, source(tmp_path))
    printed = run(
        venv / "bin" / "causal-etl", "demo", cwd=tmp_path, env=os.environ | {"CAUSAL_ETL_HOME": str(tmp_path)}
    )
    assert printed.count("→") >= 10
