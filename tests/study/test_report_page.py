"""A study's page, from findings of any kind."""

import re

from voicebleed.study.report.report import report_page
from voicebleed.study.report.results import Check, Findings, Measured, Results, Table

SURE = Measured(0.5, 0.25, 0.75)


def page(**findings):
    results = Results(
        format=1,
        study="mine",
        description="",
        analysis="",
        pilot=False,
        method="",
        margin=0.1,
        planned=1,
        finished=1,
        failures={},
        models={},
        findings=Findings(answer="", **findings),
    )
    return report_page(results, [], set())


def test_a_column_of_numbers_is_aligned_as_one_though_it_begins_with_a_dash():
    found = page(tables=[Table("", "", ["Name", "Less the first"], [["<a>", "–"], ["b", SURE]])])
    assert '<th>Name</th><th class="number">Less the first</th>' in found
    assert '<td>&lt;a&gt;</td><td class="number">–</td>' in found


def test_only_a_wide_table_puts_its_intervals_under_their_numbers():
    narrow, wide = (page(tables=[Table("", "", ["x"] * count, [[SURE] * count])]) for count in (3, 4))
    assert '<table class="stacked">' in wide and '<table class="stacked">' not in narrow
    assert re.sub("<.*?>", "", wide).count("0.50 (0.25 to 0.75)") == 4


def test_only_a_failed_check_stands_out():
    found = page(checks=[Check(str(passed), passed, "") for passed in (True, False, None)])
    assert re.findall(r'class="caveat failed">Check of (\w+)', found) == ["False"]
