from datetime import date

from causal_etl.linking import find_chains, find_links
from causal_etl.settings import Settings


def chains(claims, day=11, **settings):
    chosen = Settings(**settings)
    return find_chains(claims, find_links(claims, {}, chosen), date(2024, 1, day), chosen)


def texts(claims, **options):
    return [chain.text for chain in chains(claims, **options)]


def storm(claim):
    return [
        claim("台風の影響", "電柱が倒壊した"),
        claim("電柱の倒壊", "停電が起きた"),
        claim("停電", "断水が続いている"),
    ]


def test_a_chain_reads_as_its_events_and_hides_its_parts(claim):
    claims = storm(claim)
    (chain,) = chains(claims)
    assert chain.text == "台風 → 電柱の倒壊 → 停電 → 断水"
    assert chain.pairs == tuple(each.id for each in claims)


def test_a_chain_includes_a_pair_of_its_day(claim):
    assert not chains(storm(claim), day=12)
    assert texts([*storm(claim), claim("断水", "学校が休校した", day=12)], day=12) == [
        "台風 → 電柱の倒壊 → 停電 → 断水 → 学校の休校"
    ]


def test_a_ring_is_cut_open_even_through_other_words(claim):
    ring = [
        claim("景気の悪化", "賃金が下がった"),
        claim("賃金の低下", "消費が減った"),
        claim("消費の減少", "不景気になった"),
    ]
    for method in "learned", "markers":
        found = chains(ring, method=method)
        assert found
        assert all(len(chain.pairs) == 2 for chain in found)


def test_only_the_paper_chains_purposes_and_conditions(claim):
    claims = [claim("大雪", "列車が運休した"), claim("列車が運休すれ", "受験生が遅刻する", kind="condition")]
    assert not chains(claims)
    assert chains(claims, method="markers")


def test_what_happened_outranks_a_forecast(claim):
    for forecast, fact in ("工場が休業する", "断水が起きた"), ("断水が起きる", "工場が休業した"):
        happened = claim("停電", fact)
        best = chains([claim("落雷", "停電が起きた"), claim("停電", forecast, modality="hedged"), happened])[0]
        assert best.pairs[-1] == happened.id


def test_support_ranks_a_chain_and_a_reprint_is_no_support(claim):
    reports = [claim("停電", text) for text in ("断水が起きた", "各地で断水が続いた", "断水となった")]
    reprints = [claim("停電", "工場が休業した", f"copy{number}") for number in range(9)]
    assert texts([claim("落雷", "停電が起きた"), *reports, *reprints]) == [
        "落雷 → 停電 → 断水",
        "落雷 → 停電 → 工場の休業",
    ]


def test_chains_are_varied_bounded_and_best_first(claim):
    branches = [claim("停電", effect) for effect in ("工場が休業した", "列車が運休した", "手術が延期された")]
    claims = [
        claim("落雷", "停電が起きた"),
        *branches,
        claim("円安", "物価が上がった"),
        claim("物価高", "消費が減った"),
    ]
    found = chains(claims, chains_per_day=2)
    assert {chain.nodes[0] for chain in found} == {"落雷", "円安"}
    assert len(found) == 2
    assert found[0].score >= found[1].score
    assert chains(claims[::-1], chains_per_day=2) == found
