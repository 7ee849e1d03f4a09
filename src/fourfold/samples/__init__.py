"""The files that the demo and the app offer. scripts/make_demo.py and make_study.py write them."""

from pathlib import Path

SAMPLE = Path(__file__).with_name("demo.csv")
STUDY_SHEETS = {lang: SAMPLE.with_name(f"study.{lang}.csv") for lang in ("en", "ja")}
