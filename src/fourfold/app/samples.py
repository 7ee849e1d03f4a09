"""The samples that the first screen offers, with their columns already chosen."""

from fourfold.app.form import Form
from fourfold.app.uploads import Uploads
from fourfold.language import Message
from fourfold.language.voice import current_language
from fourfold.samples import SAMPLE, STUDY_SHEETS

NAMES = ("study", "tumours")

_MARKERS = {"y_score": ["CEA (ng/mL)", "CYFRA (ng/mL)"], "terms": "medical"}
_STUDY = {
    "en": {
        "y_true": "Diagnosis",
        "pos_label": "malignant",
        "y_pred": "Cytology",
        "cluster": "Patient ID",
    },
    "ja": {"y_true": "最終診断", "pos_label": "悪性", "y_pred": "細胞診", "cluster": "患者ID"},
}
_TUMOURS = {"y_true": "diagnosis", "pos_label": "malignant", "y_score": ["texture", "outline"]}


def opened(name: str, uploads: Uploads) -> Form:
    lang = current_language() if current_language() in STUDY_SHEETS else "en"
    if name == "study":
        path, flags = STUDY_SHEETS[lang], f"--lang {lang} --study"
        options = {**_STUDY[lang], **_MARKERS}
    else:
        path, options, flags = SAMPLE, {**_TUMOURS}, "--sample"
    source = Message("app.code.sample", command=f"fourfold demo {flags} {name}.csv")
    with path.open("rb") as content:
        return Form(uploads.add(f"{name}.csv", content, source).id, {}).filled(options)
