"""Writes one synthetic cohort in the forms that pandas, openpyxl and NumPy give it.

tests/cli/tables.test.mjs checks that every form scores as the clean files do, and that those score as
scikit-learn does. Run from the repository root: python tests/oracle/table_forms.py
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

FOLDER = Path(__file__).parent.parent / "fixtures" / "tables"
CLASSES = ["Edema", "Mass", "Pleural Effusion"]
CASES = 36


def make_cohort() -> tuple[pd.DataFrame, pd.DataFrame]:
    random = np.random.default_rng(4)
    labels = (random.random((CASES, len(CLASSES))) < 0.4).astype(int)
    scores = np.round(0.3 * labels + 0.7 * random.random(labels.shape), 3)
    ids = pd.DataFrame({"image": [f"{case:04}_a.png" for case in range(CASES)]})
    facts = ids.assign(patient=[f"P{case // 2:02}" for case in range(CASES)], site="Zürich")
    return facts.join(pd.DataFrame(labels, columns=CLASSES)), ids.join(pd.DataFrame(scores, columns=CLASSES))


def write_containers(table: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    table.to_csv(folder / "clean.csv", index=False)
    table = table.sample(frac=1, random_state=1)
    table.to_csv(folder / "index.csv")
    table.to_csv(folder / "european.csv", sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n", index=False)
    table.to_csv(folder / "unicode.txt", sep="\t", encoding="utf-16", index=False)
    table.to_csv(folder / "pipes.txt", sep="|", encoding="utf-8-sig", index=False)
    table.to_csv(folder / "spaces.txt", sep=" ", index=False)
    table.to_csv(folder / "packed.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    with zipfile.ZipFile(folder / "packed.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("export/table.csv"), table.to_csv(index=False), zipfile.ZIP_DEFLATED)
    with pd.ExcelWriter(folder / "workbook.xlsx") as workbook:
        pd.DataFrame({"Read me": ["Synthetic data"]}).to_excel(workbook, sheet_name="Notes", index=False)
        table.to_excel(workbook, sheet_name="Data", startrow=3, startcol=1, index=False)
        workbook.sheets["Data"]["A1"] = "Synthetic audit"
    for orient in ["records", "split", "table", "columns", "index"]:
        table.to_json(folder / f"{orient}.json", orient=orient)
    table.set_index("image").to_json(folder / "by-id.json", orient="index")
    table.to_json(folder / "lines.jsonl", orient="records", lines=True)
    (folder / "lists.json").write_text(json.dumps(table.to_dict("list")))


def write_truth_layouts(truth: pd.DataFrame, folder: Path) -> None:
    facts = truth.drop(columns=CLASSES)
    found = [[name for name in CLASSES if row[name]] for _, row in truth.iterrows()]
    facts.assign(findings=["|".join(names) or "No Finding" for names in found]).to_csv(folder / "list.csv", index=False)
    facts.assign(Labels=found).to_csv(folder / "literals.csv", index=False)
    truth.melt(list(facts.columns), var_name="class").to_csv(folder / "long.csv", index=False)
    facts.join(truth[CLASSES].astype(bool)).to_excel(folder / "booleans.xlsx", index=False)
    boxes = facts.assign(class_name=[names or ["No finding"] for names in found]).explode("class_name")
    boxes.assign(x_min=10).to_csv(folder / "boxes.csv", index=False)


def write_score_layouts(scores: pd.DataFrame, folder: Path) -> None:
    scores.melt("image", var_name="finding", value_name="probability").to_csv(folder / "long.csv", index=False)
    percent = scores[CLASSES].map(lambda score: f"{score:.1%}").add_prefix("prob_")
    percent.assign(path="D:\\scans\\" + scores.image.str.upper()).to_csv(folder / "percent.csv", index=False)
    matrix = scores[CLASSES].to_numpy()
    np.save(folder / "unnamed-double.npy", matrix)
    np.save(folder / "unnamed-single.npy", np.asfortranarray(matrix.astype(">f4")))
    np.savetxt(folder / "unnamed-text.txt", matrix)


def main() -> None:
    truth, scores = make_cohort()
    write_containers(truth, FOLDER / "truth")
    write_truth_layouts(truth, FOLDER / "truth")
    write_containers(scores, FOLDER / "scores")
    write_score_layouts(scores, FOLDER / "scores")
    truth.merge(scores, on="image", suffixes=("_true", "_pred")).to_csv(FOLDER / "both.csv", index=False)
    expected = {
        name: {
            "auroc": roc_auc_score(truth[name], scores[name]),
            "average_precision": average_precision_score(truth[name], scores[name]),
        }
        for name in CLASSES
    }
    (FOLDER / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")


if __name__ == "__main__":
    main()
