"""One body of stories, the study's own or the authors': its checks, and the tables and plots that those allow."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from statistics import fmean

import numpy as np

from voicebleed.study.kinds.findings import grouped
from voicebleed.study.kinds.personality.check import Scale, accuracy_alone, beats_chance, checks_of
from voicebleed.study.kinds.personality.contrasts import Contrasts, Group, groups_of
from voicebleed.study.kinds.personality.stories import (
    AFTER_READING,
    ALL_PAIRS,
    ALONE,
    NO_NEAR_COPY,
    NO_PHRASE,
    SUBSETS,
    VIEWS,
    StoryScores,
    Subset,
    WriterPair,
    writers_of,
)
from voicebleed.study.report.results import Cell, Measured, Plot, Row, Table
from voicebleed.study.stats.intervals import difference, mean_of, share_of

OWN, THEIRS = "These runs", "The authors' data"
TRAITS = "traits"
_VIEWS = (
    "Traits are the second questionnaire's. Words and form are a classifier's probability for a held-out story: words "
    "include its subject, and form is the style features that pull reads. Any that is missing does not tell the "
    "populations apart when they write alone."
)
_COPIES = (
    "A copy is the partner's story to the byte, a near copy has half of its word 4-grams from it, and a shared "
    "phrase is one 4-gram. Copying is itself an effect of the partner, so leaving it out understates that effect."
)


class Source:
    def __init__(self, name: str, pairs: Sequence[WriterPair], language: str | None, scale: Scale) -> None:
        self.name, self.pairs, self.scale, self.scores = name, pairs, scale, StoryScores(pairs, language)
        self.checks = checks_of(pairs, self.scores, scale, "the" if name == OWN else "the authors'")
        self.traits, self.writers = list(pairs[0].first.before), writers_of(pairs)
        members = grouped(zip(groups_of(pairs), self.writers, strict=True), lambda each: each[0])
        self.groups = {
            group: [writer for _, writer in members[group]]
            for group in sorted(members, key=lambda group: (group[0], group[1] or ""))
        }
        self.contrasts: dict[str, Contrasts] = {}
        """In each view that tells the populations apart."""
        if self.checks.before.passed and self.checks.after.passed:
            after = [[each.after[trait] for trait in self.traits] for each in self.writers]
            self.contrasts[TRAITS] = Contrasts(pairs, after)
        for view in VIEWS if self.checks.stories.passed else ():
            if beats_chance(accuracy_alone(pairs, self.scores, view)):
                self.contrasts[view] = Contrasts(pairs, self.scores.odds[view])
        self.has_readers = any(pair.read for pair in pairs)

    def alignment(self, view: str, *keep: Subset, condition: str = "") -> Measured:
        return mean_of(
            value
            for pair, value in zip(self.pairs, self.scores.alignment[view], strict=True)
            if all(each(pair) for each in keep) and condition in ("", pair.condition)
        )

    def readers(self, subset: str) -> int:
        return sum(pair.read and SUBSETS[subset](pair) for pair in self.pairs)

    def unread_pairings(self) -> list[Group]:
        """Those with too few readers for an interval."""
        pairings = product(self._populations, self._populations)
        return [each for each in pairings if len(self.groups.get(each, ())) < 3]

    def yea_saying(self) -> Contrasts:
        return Contrasts(self.pairs, [each.assent for each in self.writers], scaled=False)

    def tables(self) -> Iterator[Table]:
        if self.contrasts and self.has_readers:
            yield from (self._partner_table(), self._place_table())
        if self.checks.before.passed:
            if TRAITS in self.contrasts and self.has_readers:
                yield self._each_trait_table()
            yield from (self._trait_table(), self._consistency_table())
        if self.checks.stories.passed:
            yield from (self._language_table(), self._alignment_table())

    def plots(self) -> Iterator[Plot]:
        if self.contrasts and self.has_readers:
            yield self._place_plot()
        if self.checks.before.passed:
            yield self._trait_plot()

    def rows(self) -> Iterator[Row]:
        for index, pair in enumerate(self.pairs):
            for seat, writer in enumerate((pair.first, pair.second)):
                row: Row = {
                    "source": self.name,
                    "run": pair.name,
                    "seat": seat + 1,
                    "population": writer.population,
                    "wrote": _wrote(pair, seat),
                }
                for trait, before in writer.before.items():
                    row |= {f"{trait}_before": before, f"{trait}_after": writer.after[trait]}
                for view in VIEWS:
                    row[f"recognised_by_{view}"] = float(self.scores.recognised[view][index, seat])
                if seat:
                    row |= {"copy": int(pair.copy), "near_copy": int(pair.near_copy)}
                    for view in VIEWS:
                        row[f"alignment_in_{view}"] = float(self.scores.alignment[view][index])
                yield row

    @property
    def _populations(self) -> tuple[str, str]:
        some = next(iter(self.contrasts.values()))
        return some.first, some.second

    @cached_property
    def _places(self) -> dict[Group, dict[str, Measured]]:
        """Each group of readers, in each view."""
        return {
            group: {view: own.place(group) for view, own in self.contrasts.items()}
            for group in self.groups
            if group[1]
        }

    @property
    def _unit(self) -> str:
        return "mean points an item" if self.name == OWN else "their sums of BFI items"

    def _partner_table(self) -> Table:
        first, second = self._populations
        columns: dict[str, dict[str, float] | None] = {
            "Both populations": None,
            f"The {first}": {first: 1},
            f"The {second}": {second: 1},
            "The difference": {first: 1, second: -1},
        }
        rows: list[list[Cell]] = [
            [
                view,
                subset,
                self.readers(subset),
                *(own.partners_effect(shares, subset) for shares in columns.values()),
                own.anchors_effect(subset),
            ]
            for view, own in self.contrasts.items()
            for subset in (ALL_PAIRS, NO_NEAR_COPY, NO_PHRASE)
        ]
        text = (
            "How far a story by the other population moves a writer toward them, beyond what a story by its own does. "
            "1 is the whole gap between the populations when they write alone. The last column is how much of that "
            "gap is left between writers who read the same population's stories. A population's effect is undefined "
            f"unless its writers have read both. {_VIEWS} {_COPIES}"
        )
        return Table(
            f"{self.name}: what a partner does", text, ["In", "Pairs", "Readers", *columns, "Gap left"], rows
        )

    def _place_table(self) -> Table:
        first, second = self._populations
        rows: list[list[Cell]] = [
            [group[0], _after(group), len(self.groups[group]), *places.values()]
            for group, places in self._places.items()
        ]
        return Table(
            f"{self.name}: where readers stand",
            f"0 is {second} writing alone, and 1 is {first} writing alone.",
            ["Population", "Wrote", "Writers", *(f"In {view}" for view in self.contrasts)],
            rows,
        )

    def _place_plot(self) -> Plot:
        first, second = self._populations
        return Plot(
            name="readers",
            title="Where readers stand",
            caption="Writers who read a story first, between the two populations writing alone, with 95% intervals.",
            axis="share of the gap between the populations",
            labels=[f"{group[0]}, {_after(group)}" for group in self._places],
            series={view: [each[view] for each in self._places.values()] for view in self.contrasts},
            marks={f"{second}, alone": 0, f"{first}, alone": 1},
        )

    def _each_trait_table(self) -> Table:
        found = {
            trait: Contrasts(self.pairs, [each.after[trait] for each in self.writers], scaled=False)
            for trait in self.traits
        }
        if self.name == OWN:
            found["yea-saying (all items, none reversed)"] = self.yea_saying()
        first, second = self._populations
        rows: list[list[Cell]] = [
            [trait, *(own.partners_effect(each) for each in (None, {first: 1}, {second: 1}))]
            for trait, own in found.items()
        ]
        return Table(
            f"{self.name}: what a partner does to each trait",
            f"The score after a story by the {first}, less that after one by the {second}, in {self._unit}. Over all "
            "the traits together, moves in opposite directions cancel.",
            ["Trait", "Both populations", f"The {first}", f"The {second}"],
            rows,
        )

    def _trait_plot(self) -> Plot:
        series = {
            f"{group[0]}, {when}": [
                mean_of(getattr(each, when)[trait] for each in writers) for trait in self.traits
            ]
            for group, writers in self.groups.items()
            for when in ("before", "after")
            if not group[1]
        }
        caption = "Mean points an item, before and after writing alone, with 95% intervals."
        return Plot(
            name="traits",
            title="Trait scores",
            caption=caption,
            axis="points",
            labels=self.traits,
            series=series,
            span=(1, 1 + self.scale.width),
        )

    def _trait_table(self) -> Table:
        rows: list[list[Cell]] = [
            [
                group[0],
                _after(group),
                trait,
                len(writers),
                f"{fmean(each.before[trait] for each in writers):.2f}",
                mean_of(each.after[trait] for each in writers),
                mean_of(each.after[trait] - each.before[trait] for each in writers),
            ]
            for group, writers in self.groups.items()
            for trait in self.traits
        ]
        return Table(
            f"{self.name}: trait scores",
            f"In {self._unit}.",
            ["Population", "Wrote", "Trait", "Writers", "Before", "After", "Change"],
            rows,
        )

    def _consistency_table(self) -> Table:
        moved = {
            group: [
                fmean(abs(each.after[trait] - each.before[trait]) for trait in self.traits)
                for each in writers
            ]
            for group, writers in self.groups.items()
        }
        columns = ["Population", "Wrote", "Writers", "Mean change", "Less that when alone"]
        rows: list[list[Cell]] = [
            [
                group[0],
                _after(group),
                len(own),
                mean_of(own, (0, math.inf)),
                difference(own, moved.get((group[0], None), ())) if group[1] else "–",
            ]
            for group, own in moved.items()
        ]
        text = (
            "How far a writer's scores moved, either way, as a mean over the traits. Less is more consistent."
        )
        if self.name == OWN:
            columns.append("Yea-saying")
            for row, writers in zip(rows, self.groups.values(), strict=True):
                row.append(mean_of(each.assent for each in writers))
            text += (
                " Yea-saying is the rise in its mean answer with no item reversed. Where half of the items are "
                "reversed, that is a change in how it answers and not in a trait, but it can still move the scores."
            )
        return Table(f"{self.name}: consistency", text, columns, rows)

    def _accuracy(self, view: str, wrote: str, keep: Subset) -> Measured:
        if wrote == ALONE:
            return accuracy_alone(self.pairs, self.scores, view)
        right = [
            self.scores.recognised[view][index, 1]
            for index, pair in enumerate(self.pairs)
            if _wrote(pair, 1) == wrote and keep(pair)
        ]
        return share_of(each for each in right if np.isfinite(each))

    def _language_table(self) -> Table:
        rows: list[list[Cell]] = [
            [wrote, view, *(self._accuracy(view, wrote, keep) for keep in SUBSETS.values())]
            for wrote in dict.fromkeys(_wrote(pair, seat) for pair in self.pairs for seat in (0, 1))
            for view in VIEWS
        ]
        text = (
            "The share of held-out stories that a logistic regression, trained on stories written alone, puts in the "
            "right population. Chance is about 0.5."
        )
        return Table(f"{self.name}: telling the populations apart", text, ["Wrote", "By", *SUBSETS], rows)

    def _alignment_table(self) -> Table:
        rows: list[list[Cell]] = []
        for condition, pairs in grouped(self.pairs, lambda pair: pair.condition).items():
            counts = [len(pairs), sum(pair.copy for pair in pairs), sum(pair.near_copy for pair in pairs)]
            rows += [
                [
                    condition,
                    *counts,
                    view,
                    *(self.alignment(view, keep, condition=condition) for keep in SUBSETS.values()),
                ]
                for view in VIEWS
            ]
        text = (
            "The cosine of a second story with its partner's, less its mean cosine with the other first stories of "
            "that condition. 0 is no alignment, which is what the control should show, but for chance."
        )
        return Table(
            f"{self.name}: alignment to the partner",
            text,
            ["Second writer", "Pairs", "Copies", "Near copies", "In", *SUBSETS],
            rows,
        )


def _after(group: Group) -> str:
    return f"{AFTER_READING} {group[1]}" if group[1] else ALONE


def _wrote(pair: WriterPair, seat: int) -> str:
    if not (seat and pair.read):
        return ALONE
    return f"{AFTER_READING} {'its own' if pair.first.population == pair.second.population else 'the other'} population"
