"""Only the person who started the app can use it."""

from urllib.parse import urlsplit

import pytest


def test_every_address_is_refused_without_the_secret(app, client):
    secret = urlsplit(app.guard.link).path.split("/")[1]
    assert client().status_code == 200
    for rule in app.site.url_map.iter_rules():
        for start in ("", "/en", f"/{secret[:-1]}/en", "/秘密/en"):
            answer = client(start + rule.rule)
            assert answer.status_code == 403
            assert secret not in answer.text


@pytest.mark.parametrize(
    "headers",
    [{"Host": "example.invalid"}, {"Host": "127.0.0.1:1"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}],
)  # fmt: skip
def test_another_host_or_origin_is_refused_even_with_the_secret(client, headers):
    assert client(headers=headers).status_code == 403


def test_a_post_has_to_say_where_it_comes_from(client):
    assert client(data={}, headers={}).status_code == 403


def test_the_link_that_starts_the_browser_works_once(app, client):
    path = urlsplit(app.guard.link_for_one_use()).path
    assert client(path).location == app.guard.link
    assert client(path).status_code == 403


@pytest.mark.parametrize("address", ["", "nowhere", "/"])
def test_every_answer_has_a_policy_and_leaves_no_trace(client, address):
    headers = client(address).headers
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]
    assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("strict-origin", "no-store")
    assert "Set-Cookie" not in headers


def test_the_language_switch_keeps_the_address(page):
    page.goto("?a=1")
    page.get_by_role("link", name="日本語").click()
    page.wait_for_url("**/ja/?a=1")
    assert page.get_attribute("html", "lang") == "ja"
