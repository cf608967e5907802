"""The installed package against the command line, in a folder that holds the synthetic examples."""

import csv
import html
import io
import os
import pickle
import shutil
import subprocess
import unittest
import warnings
from pathlib import Path
from typing import Any

import cxr_eval
import numpy as np
import pandas as pd

TRUTH = pd.read_csv("truth.csv")
SCORES = pd.read_csv("model-a.csv", float_precision="round_trip")
CLASSES = list(SCORES.columns[1:])
FILES = "--truth truth.csv --predictions model-a.csv"


def command(line: str, *more: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["CXR_EVAL_BIN"], *line.split(), *more], capture_output=True, text=True)


def written(line: str, *more: str) -> str:
    done = command(line, *more)
    done.check_returncode()
    return done.stdout


def quick(truth: Any, predictions: Any, **flags: Any) -> cxr_eval.Results:
    return cxr_eval.score(truth, predictions, resamples=0, **flags)


def value(results: pd.DataFrame, metric: str) -> float:
    return float(results.query("metric == @metric and scope == 'class' and subgroup == ''")["estimate"].item())


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.warned = self.enterContext(warnings.catch_warnings(record=True))
        warnings.simplefilter("always")

    def assert_same(self, frame: pd.DataFrame, text: str, skip: int = 0) -> None:
        """Every cell of a CSV, and each number to the bit, but for its first `skip` columns."""
        header, *rows = csv.reader(io.StringIO(text))
        self.assertEqual((list(frame.columns), len(frame)), (header, len(rows)))
        self.assertTrue(rows)
        for at, name in list(enumerate(header))[skip:]:
            cells = [row[at] for row in rows]
            if frame[name].dtype == float:
                np.testing.assert_array_equal(frame[name], [float(cell or "nan") for cell in cells], name)
            else:
                self.assertEqual(list(frame[name]), cells, name)


class Numbers(Case):
    def test_keywords_are_flags(self) -> None:
        results = cxr_eval.score(
            Path("truth.csv"),
            ["model-a.csv", "model-b.csv"],
            protocol="cxr-lt-2026",
            resamples=np.int64(64),
            threshold={"Effusion": 0.3, "Nodule": 0.1},
            by="site",
            bands={"age": [40, 65]},
            long_tail=(0.05, 0.2),
            criterion=["sensitivity>=0.5"],
            ensemble=True,
            runs=False,
            exclusive=False,
            seed=None,
        )
        line = f"""score {FILES} model-b.csv --protocol cxr-lt-2026 --resamples 64 --threshold Effusion=0.3
            --threshold Nodule=0.1 --by site --bands age=40,65 --long-tail 0.05,0.2 --criterion sensitivity>=0.5
            --ensemble --exclusive=false --format csv --comparisons differences.csv"""
        self.assert_same(results, written(line))
        self.assert_same(results.comparisons, Path("differences.csv").read_text())

    def test_arrays_are_joined_by_order(self) -> None:
        labels, scores = TRUTH[CLASSES].to_numpy(), SCORES[CLASSES].to_numpy(np.float32)
        np.save("labels.npy", labels)
        np.save("predictions.npy", scores)
        line = "score --truth labels.npy --predictions predictions.npy --join-by-order --resamples 0 --format csv"
        expected = written(line, "--classes", ",".join(CLASSES))
        self.assert_same(quick(labels, np.asfortranarray(scores), classes=pd.Index(CLASSES)), expected)

    def test_columns_of_any_kind(self) -> None:
        labels, scores = [0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]
        for name, truth, predictions in [
            ("lists", labels, scores),
            ("booleans", np.array(labels, bool), np.array(scores, np.float16)),
            ("objects", np.array(["no", "no", "yes", "yes"], object), np.array(scores, object)),
            ("a series and an array", pd.Series(labels, [7, 3, 9, 1]), np.array(scores)),
            ("series", pd.Series(labels), pd.Series(scores)),
            ("series by id", pd.Series(labels, list("abcd")), pd.Series(scores, list("abcd"))[::-1]),
            ("numbers as names", pd.Series(labels, name=1), pd.Series(scores, name=1)),
            (
                "gaps in different rows",
                pd.Series([None, "no", "no", "yes", "yes", "yes"], name="label"),
                pd.Series([0.9, *scores, None], name="score"),
            ),
            ("two outputs", labels, np.array([[1 - score, score] for score in scores])),
            ("masked", [*labels, 1], np.ma.array([*scores, 0.05], mask=[0, 0, 0, 0, 1])),
        ]:
            with self.subTest(name):
                self.assertEqual(value(quick(truth, predictions, blank="leave-out"), "auroc"), 0.75)

    def test_series_in_different_orders_are_not_paired_by_position(self) -> None:
        with self.assertRaisesRegex(cxr_eval.Refusal, "--join-by-order"):
            quick(pd.Series([0, 0, 1, 1]), pd.Series([0.1, 0.4, 0.35, 0.8])[::-1])


class Frames(Case):
    def test_ids_in_a_column_or_an_index(self) -> None:
        expected = written(f"score {FILES} --resamples 0 --by sex --format csv")
        shuffled = SCORES.sample(frac=1, random_state=1)
        for name, truth, predictions in [
            ("columns", TRUTH, shuffled),
            ("indexes", TRUTH.set_index(["image", "patient"]), shuffled.set_index("image")),
            ("an unnamed index", TRUTH, shuffled.set_index("image").rename_axis(None)),
            ("both", TRUTH.set_index("image", drop=False), shuffled),
            ("nullable and categorical", TRUTH.astype({"sex": "category"}).convert_dtypes(), shuffled.convert_dtypes()),
            ("records", TRUTH, shuffled.to_records(index=False)),
            ("bytes", Path("truth.csv").read_bytes(), "model-a.csv"),
        ]:
            with self.subTest(name):
                self.assert_same(quick(truth, predictions, by="sex"), expected, skip=1)

    def test_no_digit_is_lost(self) -> None:
        ids = ["007", "07", "7", "12345678901234567890", "12345678901234567891", "1e5"]
        truth = pd.DataFrame({"id": ids, "label": [0, 1, 0, 1, 0, 1]})
        close = np.array([0.3, np.nextafter(0.3, 1)] * 3)
        pairs = [np.array([1 - score, score]) for score in 0.3 + 1e-12 * truth["label"]]
        for name, scores in [("numbers", close), ("objects", close.astype(object)), ("arrays in cells", pairs)]:
            with self.subTest(name):
                results = quick(truth, pd.DataFrame({"id": ids, "score": scores})[::-1], leading_zeros="keep")
                self.assertEqual((value(results, "auroc"), value(results, "failure_rate")), (1, 0))

    def test_one_frame_with_truth_and_scores(self) -> None:
        frame = pd.DataFrame({"label": [0, 0, 1, 1], "probability": [0.1, 0.4, 0.35, 0.8]})
        before = frame.copy()
        self.assertEqual(value(quick(frame, frame), "auroc"), 0.75)
        pd.testing.assert_frame_equal(frame, before)


class Polars(Case):
    def test_frames_and_series(self) -> None:
        import polars as pl

        truth, scores = pl.read_csv("truth.csv"), pl.read_csv("model-a.csv")
        expected = written(f"score {FILES} --resamples 0 --format csv")
        self.assert_same(quick(truth.lazy(), scores.reverse()), expected, skip=1)
        close = [0.3, np.nextafter(0.3, 1)] * 2
        self.assertEqual(value(quick(pl.Series([0, 1, 0, 1]), pl.Series(close)), "auroc"), 1)
        gaps = pl.Series([None, 0, 0, 1, 1, 1]), pl.Series([0.9, 0.1, 0.4, 0.35, 0.8, None])
        self.assertEqual(value(quick(*gaps, blank="leave-out"), "auroc"), 0.75)
        lists = pl.DataFrame({"id": ["a", "b"], "label": [0, 1], "scores": [[0.8, 0.2], [0.3, 0.7]]})
        self.assertEqual(value(quick(lists.drop("scores"), lists.drop("label")), "auroc"), 1)


class Messages(Case):
    def test_a_refusal_has_the_command_lines_words(self) -> None:
        SCORES[3:].to_csv("few.csv", index=False)
        for line, predictions, flags in [
            ("few.csv --protocol cxr-lt-2026", "few.csv", {"protocol": "cxr-lt-2026"}),
            ("absent.csv", "absent.csv", {}),
            ("model-a.csv --level 95", "model-a.csv", {"level": 95}),
            ("model-a.csv --by ward", "model-a.csv", {"by": "ward"}),
            ("model-a.csv --protocol clinic", "model-a.csv", {"protocol": "clinic"}),
            ("model-a.csv --out truth.csv", "model-a.csv", {"out": "truth.csv"}),
        ]:
            with self.subTest(line), self.assertRaises(cxr_eval.Refusal) as raised:
                cxr_eval.score("truth.csv", predictions, **flags)
            said = command(f"score --truth truth.csv --predictions {line}").stderr
            self.assertEqual(f"error: {raised.exception}\n", said)

    def test_wrong_calls(self) -> None:
        for predictions, flags, message in [
            (SCORES, {"treshold": 0.3}, "--threshold"),
            (SCORES, {"treshold": False}, "--treshold"),
            (SCORES, {"threshold": float("nan")}, "not a number"),
            (SCORES.assign(Nodule="x.y"), {}, "^predictions, line 2"),
            (np.zeros((2, 2, 2)), {}, "neither a vector nor a matrix"),
            ([], {}, "--predictions"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(cxr_eval.Refusal, message):
                quick(TRUTH, predictions, **flags)
        with self.assertRaisesRegex(cxr_eval.CriterionNotMet, "1 criterion is not met"):
            quick(TRUTH, SCORES, criterion="auroc>=0.999", check=True)

    def test_warnings_are_the_command_lines_and_point_at_the_call(self) -> None:
        results = quick("truth.csv", "model-a.csv", protocol="cxr-lt-2026", where="view=PA", by="age")
        said = command(f"score {FILES} --resamples 0 --protocol cxr-lt-2026 --where view=PA --by age").stderr
        self.assertEqual("".join(f"{line}\n" for line in results.remarks), said)
        expected = [line.removeprefix("warning: ") for line in said.splitlines() if line.startswith("warning: ")]
        self.assertTrue(expected)
        self.assertEqual([str(own.message) for own in self.warned if own.category is cxr_eval.ResultWarning], expected)
        self.assertIn(cxr_eval.GuessWarning, [own.category for own in self.warned])
        self.assertEqual({own.filename for own in self.warned}, {__file__})


class Reports(Case):
    def test_a_folder_is_a_leaderboard(self) -> None:
        for team, file in [("a", "model-a.csv"), ("b", "model-b.csv"), ("c", "recipe.json")]:
            os.makedirs(f"predictions/{team}")
            shutil.copy(file, f"predictions/{team}/submission.csv")
        expected = written("score --truth truth.csv --predictions predictions --resamples 0 --format csv")
        self.assertIn("c,,macro,,refused", expected)
        self.assert_same(quick(TRUTH, "predictions"), expected)
        # A frame goes by the same name as that folder.
        self.assertEqual(set(quick(TRUTH, SCORES)["model"]), {"predictions"})

    def test_each_form_is_the_command_lines(self) -> None:
        results = quick("truth.csv", "model-a.csv")
        for form, ending in [("html", "html"), ("docx", "docx"), ("latex", "tex"), ("json", "json")]:
            written(f"score {FILES} --resamples 0 --format {form} --out theirs.{ending}")
            results.save(f"ours.{ending}")
            self.assertEqual(Path(f"ours.{ending}").read_bytes(), Path(f"theirs.{ending}").read_bytes(), form)

    def test_a_notebook_shows_the_report_and_a_selection_its_rows(self) -> None:
        results = quick(TRUTH, {"org/net v1.2": SCORES, '"><script>': "model-b.csv"})
        self.assertEqual(list(results["model"].unique()), ["org/net v1.2", '"><script>'])
        shown = results._repr_html_()
        self.assertEqual(html.unescape(shown.split('srcdoc="')[1].split('"')[0]), results.export("html"))
        self.assertIn("org/net v1.2", shown)
        self.assertNotIn("<script>", results.export("html"))
        for plain in [results.table, results.head(), results.copy(), pickle.loads(pickle.dumps(results))]:
            self.assertIs(type(plain), pd.DataFrame)


class Steps(Case):
    def test_each_step_is_its_command(self) -> None:
        files = [f"study/reader-{number}.csv" for number in (1, 2, 3)]
        frames = [pd.read_csv(file) for file in files]
        for line, results in [
            (f"agree --readings {' '.join(files)} --rule any", cxr_eval.agree(frames, rule="any")),
            ("pool study/other-hospitals.csv", cxr_eval.pool(pd.read_csv("study/other-hospitals.csv"))),
            (
                "monitor --predictions study/exports --date-column date --period quarter --threshold 0.3",
                cxr_eval.monitor(
                    "study/exports", date_column="date", period="quarter", settings={"decisions": {"threshold": 0.3}}
                ),
            ),
        ]:
            with self.subTest(line):
                self.assert_same(results, written(f"{line} --format csv"))

    def test_readers_in_two_arms(self) -> None:
        readings = pd.concat(
            pd.read_csv(f"study/reader-{number}.csv").assign(reader=f"r{number % 2}", arm=f"a{number // 3}")
            for number in (1, 2, 3, 4)
        )
        readings.to_csv("arms.csv", index=False)
        expected = written("readers --truth truth.csv --readings arms.csv --format csv")
        self.assert_same(cxr_eval.readers(TRUTH, readings), expected)

    def test_a_sample_is_scored_with_its_weights(self) -> None:
        written("sample --predictions model-a.csv --size 200 --seed 3 --out sample.csv")
        drawn = cxr_eval.sample(SCORES, size=np.int64(200), seed=3).made["sample"]
        self.assertEqual(drawn, Path("sample.csv").read_bytes())
        expected = written(f"score {FILES} --sample sample.csv --resamples 0 --format csv")
        self.assert_same(quick(TRUTH, SCORES, sample=drawn), expected, skip=1)

    def test_a_misspelt_choice_is_refused(self) -> None:
        with self.assertRaisesRegex(cxr_eval.Refusal, "sise"):
            cxr_eval.sample(SCORES, sise=200)
