"""Which differences are real."""

import numpy as np
import pytest
from scipy import stats

import radarbench as rb
from radarbench.scoring.bootstrap import Resamples
from radarbench.scoring.comparison import Side, differences

GROUPS = 54


def simulated(random, counts, skills, seeds):
    """Each group has a difficulty, and suits a model by chance. Seeds move a score as much as the test set does."""
    difficulty, sides = random.normal(0, 0.2, GROUPS), []
    for skill in skills:
        by_group = skill + difficulty + random.normal(0, 0.1, GROUPS) + random.normal(0, 0.1 / GROUPS**0.5, (seeds, 1))
        scores = by_group @ counts.T / GROUPS
        sides.append(Side(scores[:, 0], scores[:, 1:]))
    return differences(sides, GROUPS)


@pytest.mark.parametrize("seeds", [3, 5])
def test_equal_models_are_seldom_called_different_and_a_real_gap_is_found(seeds):
    random, counts = np.random.RandomState(0), Resamples.of(np.arange(GROUPS), "00c0ffee").counts.astype(float)

    def called_different(*skills):
        return np.mean([simulated(random, counts, skills, seeds).real().any() for _ in range(2000)])

    assert 0.03 < called_different(0.5, 0.5) <= 0.07 and called_different(*[0.5] * 6) <= 0.07
    assert called_different(0.5, 0.6) > 0.95


def test_without_test_noise_it_is_welchs_test():
    a, b = np.array([0.5, 0.55, 0.47, 0.52]), np.array([0.4, 0.48, 0.31])
    found = differences([Side(own, np.tile(own[:, None], 1000)) for own in (a, b)], 50)
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert (found.p[0, 1], found.difference[0, 1] + found.margin[0, 1]) == pytest.approx(
        (welch.pvalue, welch.confidence_interval().high)
    )


def test_a_board_says_who_ties_and_which_of_them_is_cheapest(cli, guess, table):
    guess.write_text(
        guess.read_text()
        + "\n    def cost(self, spec):\n        return rb.Cost(params=1, macs=int(1e6 / (1 + self.noise)))\n"
    )
    guess.write_text(
        guess.read_text().replace("self.means = means +", "self.means = means[:: -1 if self.fault else 1] +")
    )
    models = [guess, f"{guess}[noise=0.05]", f"{guess}[fault=swapped]"]
    records = rb.run("range-doppler", models, data=table, seeds=3, quiet=True)
    board = ("leaderboard", "--task", "range-doppler", "--dataset", "set.npz")
    rows = cli.json(*board)
    assert [(row["rank_best"], row["rank_worst"], row["behind_leader"]) for row in rows] == [(1, 2, False)] * 2 + [
        (3, 3, True)
    ]
    assert rows[2]["frontier"] is False and rows[0]["latency_ms"] > 0
    assert "The cheapest of them is guess[noise=0.05]" in " ".join(cli(*board).out.split())

    gap = cli.json("compare", records[2].id, records[0].id, "--data", table)
    assert (gap["better"], gap["about"], gap["seeds"], gap["differs"]) == ("b", "models", [3, 3], {})
    assert gap["by_class"]["1"]["difference"]["high"] < 0 and set(gap["by_tag"]["snr"]) == {"0", "1", "2"}
    assert gap["samples"][0]["errors_a"] == pytest.approx(1 - gap["samples"][0]["errors_b"])
    assert "cannot be told apart" in cli("compare", records[0].id, records[1].id).out


def test_compare_and_tables_span_boards_of_one_test_set(cli, boxes_folder, finder, table, guess):
    first, second = (
        cli.detect(boxes_folder, finder),
        cli.detect(boxes_folder, f"{finder}[jitter=4]", "--size", 96, "--budget", "smoke"),
    )
    gap = cli.json("compare", first["id"], second["id"])
    assert (gap["better"], gap["about"], set(gap["differs"])) == ("a", "these trained weights", {"size", "budget"})
    text = cli("leaderboard", "--task", "heatmaps", "--like", first["id"], "--across", "--format", "markdown").out
    assert "| model | size | budget |" in text and "| 1x96x96 | smoke (256) |" in text
    (other,) = rb.run("range-doppler", guess, data=table, quiet=True)
    assert "not scored on the same test set" in cli.refusal("compare", first["id"], other.id)


def test_a_run_alone_on_its_board_is_told_why(cli, boxes_folder, finder):
    cli("submit", cli.detect(boxes_folder, finder)["id"])
    out = cli("run", "--task", "heatmaps", "--data", boxes_folder, "--model", finder, "--size", 32).out
    assert "The nearest published board has size 1x64x64, not 1x32x32." in " ".join(out.split())


def test_a_step_shows_its_gain_and_a_rising_curve_is_flagged(cli, boxes_folder, finder):
    logged = "[run.log(samples=n, map50_95=min(n, 4 + 9 * self.jitter) / 10) for n in range(1, 9)]"
    finder.write_text(finder.read_text().replace('print("finder is fitting")', logged))
    rb.run("heatmaps", [finder, f"median[size=9]+{finder}", f"{finder}[jitter=1]"], data=boxes_folder, quiet=True)
    rows = {row["model"]: row for row in cli.json("leaderboard", "--task", "heatmaps", "--dataset", "boxes")}
    assert rows["median[size=9]+finder"]["gain"] == pytest.approx(
        rows["median[size=9]+finder"]["map50_95"] - rows["finder"]["map50_95"]
    )
    assert [name for name, row in rows.items() if row["rising"]] == ["finder[jitter=1]"]
