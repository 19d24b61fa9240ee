"""The manual's SQL runs as written, on the sample."""

import re
import subprocess
from pathlib import Path
from uuid import uuid4

import pytest

from causal_etl.store import DatabaseError, connect
from causal_etl.store.launcher import program
from tests.conftest import ingest_and_run, sample_articles

MANUAL = (Path(__file__).parents[2] / "docs" / "sql.md").read_text(encoding="utf-8")


def blocks(section):
    text = MANUAL.split(f"\n## {section}\n")[1].split("\n## ")[0]
    return re.findall(r"```sql\n(.*?)```", text, re.S)


@pytest.fixture(scope="module")
def sample(new_settings):
    with connect(new_settings()) as db:
        ingest_and_run(db, sample_articles())
        yield db


@pytest.fixture(scope="module")
def reader(sample):
    role = f"reader_{uuid4().hex}"
    [grants] = blocks("A read-only role")
    sample.execute(re.sub(r"\bcausal\b", sample.settings.schema, grants).replace("analyst", role))
    sample.execute(f"GRANT {role} TO CURRENT_USER")
    return role


def test_there_are_a_dozen_questions():
    assert len(blocks("Worked questions")) >= 12


@pytest.mark.parametrize("query", blocks("Worked questions"), ids=lambda query: query[:40])
def test_each_question_has_an_answer_for_a_read_only_role(sample, reader, query):
    with sample.transaction("READ ONLY"):
        sample.execute(f"SET LOCAL ROLE {reader}")
        assert sample.rows(query)


def test_the_reader_cannot_write(sample, reader):
    with pytest.raises(DatabaseError, match="permission denied"), sample.transaction():
        sample.execute(f"SET LOCAL ROLE {reader}; DELETE FROM pairs")


def test_functions_work_from_plain_psql_with_no_search_path(sample):
    query = f"SELECT label FROM {sample.settings.schema}.causes_of('原子力発電所', 2)"
    command = [program("psql"), sample.settings.database_url, "-XAtc", query]
    labels = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert labels == sample.column("SELECT label FROM causes_of('原発', 2)") != []


def test_corrections_survive_a_rebuild(sample):
    for statement in blocks("Corrections"):
        sample.execute(statement)
    questions = [
        "SELECT * FROM effects_of('東北地方太平洋沖地震')",
        "SELECT id FROM pairs EXCEPT SELECT id FROM evidence",
    ]
    before = list(map(sample.rows, questions))
    assert all(before)
    assert ingest_and_run(sample, rebuild=True)["days"] == 3
    assert list(map(sample.rows, questions)) == before
