import pytest

from causal_etl.errors import SettingsError
from causal_etl.settings import Feed, Settings, load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    path = tmp_path / "causal-etl.toml"
    monkeypatch.setenv("CAUSAL_ETL_CONFIG", str(path))
    return path


def test_flags_beat_variables_which_beat_the_file(config, monkeypatch):
    config.write_text(
        '\ufeffmethod = "markers"\r\nwindow_days = 5\r\nschema = "news"\r\n[[feeds]]\r\nurl = "http://127.0.0.1/a"'
    )
    monkeypatch.setenv("CAUSAL_ETL_WINDOW_DAYS", "2")
    monkeypatch.setenv("CAUSAL_ETL_METHOD", "learned")
    settings = load_settings(method="headline", model=None)
    assert (settings.method, settings.window_days, settings.schema) == ("headline", 2, "news")
    assert settings.feeds == (Feed("http://127.0.0.1/a"),)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("windw_days = 3", "windw_days"),
        ("window_days = 0", "window_days"),
        ("schema = 'a;b'", "schema"),
        ("= 1", "line 1"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(config, text, cause):
    config.write_text(text)
    with pytest.raises(SettingsError, match=f"causal-etl.toml: .*{cause}"):
        load_settings()


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("CAUSAL_ETL_WORKERS", "many")
    with pytest.raises(SettingsError, match="CAUSAL_ETL_WORKERS"):
        load_settings()


def test_printing_the_settings_shows_no_password():
    assert "hunter2" not in repr(Settings(database_url="postgresql://me:hunter2@localhost/news"))
