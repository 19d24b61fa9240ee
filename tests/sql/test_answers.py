import pytest

from causal_etl.errors import CausalEtlError
from causal_etl.records import Event
from causal_etl.store import DatabaseError, corrections


def test_answers_rank_by_support_and_go_on_through_shared_events(graph):
    graph.edge("地震", "津波")
    graph.edge("津波", "停電")
    graph.edge("落雷", "停電", times=2)
    assert graph.ask("causes_of('停電', 2)", "label, depth, support, via") == [
        ("落雷", 1, 2, "停電"),
        ("津波", 1, 1, "停電"),
        ("地震", 2, 1, "津波"),
    ]
    assert graph.ask("effects_of('地震', 5)", "path") == [(["地震", "津波"],), (["地震", "津波", "停電"],)]
    assert graph.ask(f"causes_of('{Event('津波').id}')") == [("地震", 1)]


def test_support_counts_a_reprint_and_an_article_once_and_forecasts_apart(graph):
    graph.edge("大雪", "運休", times=3, sentence_key="wire")
    graph.edge("大雪", "運休", times=3, article_id="wordy", source="見本日報")
    graph.edge("大雪", "運休", modality="hedged")
    assert graph.ask("causes_of('運休')", "support, facts, forecasts, outlets") == [(3, 2, 1, 2)]
    assert graph.ask("edge_totals", "support, facts, forecasts, outlets") == [(3, 2, 1, 2)]
    assert graph.ask("edges", "support, facts, forecasts") == [(3, 2, 1)]


def test_a_step_needs_nearby_days_and_a_specific_event_or_else_a_link(graph):
    graph.edge("断層の活動", "地震", "2005-03-20")
    graph.edge("地震", "停電")
    vague = graph.edge("台風", "影響")
    delay = graph.edge("影響", "配達の遅れ")
    assert graph.ask("causes_of('停電', 3)") == [("地震", 1)]
    assert graph.ask("causes_of('停電', 3, max_gap => 3000)") == [("地震", 1), ("断層の活動", 2)]
    assert graph.ask("effects_of('台風', 2)") == [("影響", 1)]
    graph.link(vague, delay)
    assert graph.ask("effects_of('台風', 2)") == [("影響", 1), ("配達の遅れ", 2)]


def test_nothing_is_built_on_a_stray_sentence_beside_a_well_supported_answer(graph):
    graph.edge("不況", "停電")
    graph.edge("円高", "不況")
    graph.edge("地震", "停電", times=9)
    assert ("円高", 2) in graph.ask("causes_of('停電', 2)")
    graph.edge("地震", "停電")
    assert graph.ask("causes_of('停電', 2)") == [("地震", 1), ("不況", 1)]


def test_a_link_joins_only_the_events_that_it_matched(graph):
    first, second = graph.edge("地震", "停電"), graph.edge("大規模停電", "断水")
    graph.edge("地震", "渋滞", pair_id=first)
    graph.edge("濁り", "断水", pair_id=second)
    graph.link(first, second)
    assert graph.ask("paths_between('地震', '断水')", "text") == [("地震 → 停電 → 断水",)]
    assert graph.ask("causes_of('断水', 2) WHERE depth = 2", "label, via") == [("地震", "大規模停電")]


def test_a_path_starts_from_the_event_that_led_there(graph):
    graph.edge("福岡の地震", "停電", "2005-03-20", times=2)
    graph.edge("東北の地震", "停電")
    graph.edge("停電", "断水")
    assert graph.ask("paths_between('地震', '断水')", "text") == [("東北の地震 → 停電 → 断水",)]
    assert graph.ask("effects_of('地震')", "via, pooled, support") == [("福岡の地震", 2, 3)]


@pytest.mark.parametrize("order", [1, -1])
def test_an_article_that_hedges_and_then_confirms_counts_as_fact(graph, order):
    for modality in ["hedged", "fact"][::order]:
        graph.edge("放火", "火災", article_id="one", modality=modality)
    assert graph.ask("causes_of('火災')", "facts, forecasts") == graph.ask("edges", "facts, forecasts") == [(1, 0)]


def test_an_alias_leaves_a_longer_name_alone(graph):
    for cause in "阪神大震災", "震災の被害", "震災遺構":
        graph.edge(cause, "倒壊")
    corrections.add_alias(graph.db, "震災", "東日本大震災")
    assert set(graph.ask("causes_of('倒壊')", "label")) == {("阪神大震災",), ("東日本大震災の被害",), ("震災遺構",)}


def test_aliases_may_not_go_round(graph):
    corrections.add_alias(graph.db, "甲", "乙")
    corrections.add_alias(graph.db, "乙", "丙")
    with pytest.raises(CausalEtlError, match="already leads"):
        corrections.add_alias(graph.db, "丙", "甲")
    assert len(corrections.aliases(graph.db)) == 2


def test_cycles_end(graph):
    for cause, effect in ("不況", "失業"), ("失業", "買い控え"), ("買い控え", "不況"), ("買い控え", "失業"):
        graph.edge(cause, effect)
    assert graph.ask("effects_of('不況', 10)") == [("失業", 1), ("買い控え", 2)]
    assert graph.ask("paths_between('不況', '買い控え', 10)", "text") == [("不況 → 失業 → 買い控え",)]


def test_paths_are_found_past_better_supported_dead_ends(graph):
    for number in range(12):
        graph.edge("地震", f"被害{number}", times=2)
    graph.edge("地震", "津波")
    graph.edge("津波", "避難", times=3)
    graph.edge("地震", "避難", times=2)
    assert graph.ask("paths_between('地震', '避難', breadth => 3)", "text, length, support") == [
        ("地震 → 避難", 1, 2),
        ("地震 → 津波 → 避難", 2, 1),
    ]
    assert graph.ask("paths_between('避難', '地震')", "text") == []


@pytest.mark.parametrize(
    ("arguments", "labels"),
    [
        ("", {"大雪", "強風", "落雷"}),
        (", 1, '2011-03-12', '2011-03-12'", {"強風"}),
        (", modalities => '{denied}'", {"故障"}),
        (", modalities => '{fact}'", {"大雪", "落雷"}),
        (", kinds => '{purpose}'", {"点検"}),
        (", sources => '{見本日報}'", {"強風"}),
        (""", meta => '{"region": "東北"}'""", {"落雷"}),
        (", min_confidence => 0.95", {"落雷"}),
    ],
)
def test_filters(graph, arguments, labels):
    graph.edge("大雪", "運休")
    graph.edge("強風", "運休", "2011-03-12", modality="hedged", source="見本日報")
    graph.edge("落雷", "運休", meta={"region": "東北"}, confidence=0.95)
    graph.edge("故障", "運休", modality="denied")
    graph.edge("点検", "運休", kind="purpose")
    assert {label for label, _ in graph.ask(f"causes_of('運休'{arguments})")} == labels


@pytest.mark.parametrize(("arguments", "cause"), [("kinds => '{reasons}'", "kinds must be"), ("0", "depth must be")])
def test_a_wrong_argument_is_an_error_and_not_an_empty_answer(graph, arguments, cause):
    with pytest.raises(DatabaseError, match=cause):
        graph.ask(f"causes_of('運休', {arguments})")


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("原子力発電所", 1),
        ("原発が停止した", 1),
        ("停止　原発", 1),
        ("ｊｒ", 1),
        ("ｶﾞｽ", 1),
        ("%", 0),
        ("_", 0),
        ("'", 0),
        ("\\", 0),
        (" ", 0),
        (None, 0),
    ],
)
def test_a_phrase_matches_in_any_width_and_spelling_and_stays_text(graph, phrase, found):
    for effect in "福島第一原発の停止", "JRの運休", "ガス漏れ":
        graph.edge("地震", effect)
    assert graph.db.value("SELECT count(*) FROM causes_of(%s)", [phrase]) == found


def test_the_end_of_a_thing_is_no_answer_about_the_thing(graph):
    for effect in "停電", "大規模停電", "計画停電", "東北の停電":
        graph.edge("地震", effect)
    graph.edge("復旧工事", "停電の解消")
    assert graph.ask("causes_of('停電')") == [("地震", 1)]
    assert graph.ask("causes_of('停電の解消')") == [("復旧工事", 1)]


def test_a_quantity_is_explained_in_both_directions_apart(graph):
    graph.edge("猛暑", "売上の増加", times=2)
    graph.edge("猛暑", "売上の減少")
    assert graph.ask("causes_of('売上')", "label, via, support") == [
        ("猛暑", "売上の増加", 2),
        ("猛暑", "売上の減少", 1),
    ]


def test_an_alias_merges_nodes_at_once_for_later_events_too_and_can_be_undone(graph):
    graph.edge("東日本大震災", "停電")
    graph.edge("震災", "停電")
    corrections.add_alias(graph.db, "震災", "東日本大震災")
    corrections.add_alias(graph.db, "東北地方太平洋沖地震", "震災")
    graph.edge("東北地方太平洋沖地震", "停電")
    graph.edge("プレートのずれ", "東北地方太平洋沖地震")
    assert graph.ask("causes_of('停電', 2)", "label, support") == [("東日本大震災", 3), ("プレートのずれ", 1)]
    assert graph.ask("effects_of('東北地方太平洋沖地震')", "label, support") == [("停電", 3)]
    assert graph.ask(f"effects_of('{Event('東日本大震災').id}')", "support") == [(3,)]
    assert graph.ask("edge_totals WHERE effect = '停電'", "cause, support") == [("東日本大震災", 3)]
    graph.db.execute("DELETE FROM aliases")
    assert graph.ask("causes_of('停電')", "support") == [(1,), (1,), (1,)]


def test_marks_keep_a_pair_or_a_step_out_of_answers_and_chains(graph):
    first, second = graph.edge("地震", "津波"), graph.edge("津波", "停電")
    graph.link(first, second)
    graph.chain("c", [first, second], "地震 → 津波 → 停電", 1)
    corrections.mark_wrong(graph.db, [first, second], None)
    assert graph.ask("effects_of('地震', 2)") == [("津波", 1)]
    assert graph.ask("causes_of('停電', 2)") == [("津波", 1)]
    assert graph.ask("top_chains", "id") == []
    corrections.unmark_wrong(graph.db, [first, second])
    assert graph.ask("top_chains", "id") == [("c",)]
    corrections.mark_wrong(graph.db, [first], "misread")
    assert graph.ask("effects_of('地震', 2)") == graph.ask("top_chains", "id") == graph.ask("sound_links", "day") == []


def test_a_listing_drops_contained_and_repeated_chains_of_its_own_range(graph):
    graph.chain("short", ["p", "q"], "甲 → 乙 → 丙", 2)
    graph.chain("long", ["p", "q", "r"], "甲 → 乙 → 丙 → 丁", 1.5, "2011-03-12")
    graph.chain("again", ["x", "y", "z"], "甲 → 乙 → 丙 → 丁", 1, "2011-03-12")
    assert graph.ask("top_chains", "id") == [("long",)]
    assert graph.ask("chains_between(NULL, '2011-03-11')", "id") == [("short",)]


def test_rising_causes_are_set_against_earlier_days(graph):
    graph.edge("円高", "減益", "2011-03-10", times=4)
    graph.edge("円高", "減益", times=4)
    graph.edge("地震", "停電", times=4)
    graph.db.execute(
        "INSERT INTO days VALUES ('2011-03-10', '', 3, '', '', 4, 4, 0, 0), ('2011-03-11', '', 3, '', '', 8, 8, 0, 0)"
    )
    assert graph.ask("rising_causes", "label, support, expected, rise") == [("地震", 4, 0, 4)]


def test_invariants_notice_a_lost_row(graph):
    graph.edge("地震", "停電")
    assert graph.ask("broken_invariants('2011-03-11')", "problem") == []
    graph.db.execute("DELETE FROM events WHERE label = '停電'")
    assert graph.ask("broken_invariants('2011-03-11')", "problem") == [("edges name an event that is missing",)]
