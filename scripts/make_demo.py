"""Make the sample that `fourfold demo` evaluates.

The data is Breast Cancer Wisconsin (Diagnostic), by William Wolberg, Olvi Mangasarian, Nick Street
and W. Street, from the UCI Machine Learning Repository under CC BY 4.0. scikit-learn ships a copy.
The diagnoses are theirs. The two score columns are out-of-fold probabilities of logistic
regressions, each on a few features only, so that both make enough mistakes to learn from.
"""

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fourfold.samples import SAMPLE

MODELS = {
    "texture": ["mean texture", "mean smoothness"],
    "outline": ["mean concavity", "mean compactness", "mean symmetry"],
}

tumours = load_breast_cancer(as_frame=True)
diagnosis = tumours.target_names[tumours.target]
columns = {"diagnosis": diagnosis}
for name, features in MODELS.items():
    model = make_pipeline(StandardScaler(), LogisticRegression())
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    probabilities = cross_val_predict(
        model, tumours.data[features], diagnosis == "malignant", cv=folds, method="predict_proba"
    )
    columns[name] = probabilities[:, 1].round(4)
# The size of the nuclei, by their mean radius.
columns["size"] = np.where(tumours.data["mean radius"] < 14, "small", "large")
pl.DataFrame(columns).write_csv(SAMPLE)
