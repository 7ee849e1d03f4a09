"""The first screen: a file, and what its columns are for."""

from flask import Blueprint, render_template

from fourfold.language import say

screen = Blueprint("evaluate", __name__)


@screen.get("/")
def page() -> str:
    return render_template("app/message.html", text=say("app.screens.evaluate"))
