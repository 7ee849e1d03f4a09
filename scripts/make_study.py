"""Make the sheets that `fourfold demo --study` writes and the clinical guide follows.

Everything is simulated, and says nothing about the real tests. The study is of two markers and
cytology in pleural fluid. The sheet has what a laboratory's has: a title, units, results beyond a
limit, gaps, indeterminate results, and patients with two samples. Both languages get the same rows.
"""

import csv

import numpy as np

from fourfold.samples import STUDY_SHEETS

PATIENTS = {"derivation": 120, "validation": 155}
TITLE = "Pleural fluid study (simulated data)"
HEADER = ["Patient ID", "Cohort", "Diagnosis", "CEA (ng/mL)", "CYFRA (ng/mL)", "Cytology"]
JAPANESE = {
    TITLE: "胸水マーカー研究（シミュレーションによる架空のデータ）",
    "Patient ID": "患者ID",
    "Cohort": "コホート",
    "Diagnosis": "最終診断",
    "Cytology": "細胞診",
    "derivation": "導出",
    "validation": "検証",
    "malignant": "悪性",
    "benign": "良性",
    "positive": "陽性",
    "negative": "陰性",
    "indeterminate": "判定不能",
    "NA": "未測定",
}

rng = np.random.default_rng(0)


def reported(value: float, lowest: float, highest: float) -> str:
    """A concentration as the laboratory writes it."""
    if rng.random() < 0.03:
        return "NA"
    if value < lowest:
        return f"<{lowest}"
    return f">{highest}" if value > highest else f"{value:.1f}"


def samples(patient: str, cohort: str) -> list[list[str]]:
    """One patient's rows. Half of a marker's variance is the patient's, and half the sample's."""
    malignant = rng.random() < 0.4
    diagnosis = "" if rng.random() < 0.02 else "malignant" if malignant else "benign"
    own = rng.normal(size=2)
    rows = []
    for _ in range(2 if rng.random() < 0.2 else 1):
        noise = (own + rng.normal(size=2)) / np.sqrt(2)
        cea = np.exp(3.2 + 1.6 * noise[0] if malignant else 0.4 + 0.9 * noise[0])
        cyfra = np.exp((4.2 if malignant else 3.1) + noise[1])
        cytology = "positive" if rng.random() < (0.6 if malignant else 0.02) else "negative"
        if rng.random() < 0.06:
            cytology = "indeterminate"
        results = [reported(cea, 0.5, 1000), reported(cyfra, 1, 500), cytology]
        rows.append([patient, cohort, diagnosis, *results])
    return rows


cohorts = [cohort for cohort, size in PATIENTS.items() for _ in range(size)]
sheet = [[TITLE], [], HEADER]
for number, cohort in enumerate(cohorts, 1):
    sheet += samples(f"P{number:03}", cohort)

for lang, words in {"en": {}, "ja": JAPANESE}.items():
    # Excel needs the byte order mark to see that a file is UTF-8.
    with STUDY_SHEETS[lang].open("w", encoding="utf-8-sig", newline="") as file:
        translated = ([words.get(cell, cell) for cell in row] for row in sheet)
        csv.writer(file, lineterminator="\n").writerows(translated)
