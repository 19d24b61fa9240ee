"""The analyst's corrections: alias and wrong."""

import click

from causal_etl.cli.common import app, open_database, say
from causal_etl.cli.output import format_option, show


@app.command()
@click.argument("name", required=False)
@click.argument("canonical", required=False)
@click.option("--remove", is_flag=True, help="Remove the alias NAME.")
@format_option
def alias(name: str | None, canonical: str | None, remove: bool, form: str) -> None:
    """Read NAME as CANONICAL in every answer. With neither, list your aliases."""
    from causal_etl.store import corrections

    if (bool(name), bool(canonical), remove) not in ((False, False, False), (True, True, False), (True, False, True)):
        raise click.UsageError("Give NAME and CANONICAL, or NAME and --remove.")
    if name and name == canonical:
        raise click.UsageError("NAME and CANONICAL are the same.")
    with open_database() as db:
        if name and canonical:
            corrections.add_alias(db, name, canonical)
        elif name:
            corrections.remove_alias(db, name)
        show(corrections.aliases(db), form, ["alias", "canonical"])


@app.command()
@click.argument("pair")
@click.argument("next_pair", required=False)
@click.option("--note", help="Why it is wrong.")
@click.option("--undo", is_flag=True, help="Take the mark back.")
def wrong(pair: str, next_pair: str | None, note: str | None, undo: bool) -> None:
    """Keep PAIR, or its link to NEXT_PAIR, out of every answer and chain."""
    from causal_etl.store import corrections

    pair_ids = [pair, next_pair] if next_pair else [pair]
    with open_database() as db:
        if undo:
            corrections.unmark_wrong(db, pair_ids)
        else:
            corrections.mark_wrong(db, pair_ids, note)
    say(f"The {'link' if next_pair else 'pair'} is {'no longer ' * undo}marked as wrong.")
