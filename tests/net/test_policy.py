"""The policy is pure: no address here is ever dialled."""

from ipaddress import IPv4Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import ToolError
from app.host_rules import parse_address, parse_host_rule
from app.net.policy import AddressPolicy, Verdict, refusal
from app.net.upstream import Upstream
from app.net.urls import parse_url
from app.settings import Settings


def policy(**values):
    return AddressPolicy.from_settings(Settings(_env_file=None, **values))


def literal(rules, host, port=80):
    return rules.judge(host, port, parse_address(host))


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0", "0.0.0.0", "127.0.0.1."),
        *("10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1", "100.100.100.200", "169.254.169.254"),
        *("168.63.129.16", "192.0.0.192", "198.18.0.1", "224.0.0.1", "255.255.255.255"),
        *("::", "::1", "::ffff:127.0.0.1", "::ffff:100.64.0.1", "::127.0.0.1", "64:ff9b::a00:1", "64:ff9b:1::1"),
        *("2002:7f00:1::", "2001::1", "fe80::1", "fec0::1", "fd00:ec2::254", "ff02::1"),
    ],
)
def test_stock_settings_refuse_what_is_not_public(host):
    assert literal(policy(), host) is Verdict.NOT_PUBLIC
    if host != "198.18.0.1":
        assert policy().judge("innocent.example", 80, parse_address(host)) is Verdict.NOT_PUBLIC


@pytest.mark.parametrize("host", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_public_addresses_pass(host):
    assert literal(policy(), host) is Verdict.PUBLIC


def test_fake_ip_answers_work_for_public_names_only():
    fake = ip_address("198.19.3.4")
    assert policy().judge("example.com", 443, fake) is Verdict.PUBLIC
    assert policy().judge("metadata.google.internal", 80, fake) is Verdict.NOT_PUBLIC
    assert literal(policy(), "198.19.3.4") is Verdict.NOT_PUBLIC
    assert policy(fake_ip_ranges="none").judge("example.com", 443, fake) is Verdict.NOT_PUBLIC


@pytest.mark.parametrize("name", ["localhost", "intranet", "a.localhost", "printer.local", "db.internal"])
def test_local_names_are_not_left_to_a_proxy(name):
    assert policy().judge(name, 80, None) is Verdict.NOT_PUBLIC


@pytest.mark.parametrize(
    ("rule", "host", "port", "address", "allowed"),
    [
        ("localhost:3000", "localhost", 3000, "127.0.0.1", True),
        ("localhost:3000", "127.0.0.1", 3000, "127.0.0.1", True),
        ("localhost:3000", "localhost", 3001, "127.0.0.1", False),
        ("http://localhost:3000/api", "localhost", 3000, "::1", True),
        ("10.0.0.0/8", "wiki.corp.example", 443, "10.2.3.4", True),
        ("10.0.0.0/8:8080", "10.2.3.4", 80, "10.2.3.4", False),
        ("[::1]:80", "::1", 80, "::1", True),
        ("fd00::/8", "fd00::5", 80, "fd00::5", True),
        ("*.corp.example", "wiki.corp.example", 80, "10.0.0.1", True),
        ("*.corp.example", "evilcorp.example", 80, "10.0.0.1", False),
        ("corp.example", "wiki.corp.example", 80, "10.0.0.1", False),
        ("a.example， NAS.lan ", "nas.lan", 80, "192.168.0.2", True),
    ],
)
def test_allow_list(rule, host, port, address, allowed):
    verdict = policy(allow_hosts=rule).judge(host, port, ip_address(address))
    assert verdict is (Verdict.ALLOWED if allowed else Verdict.NOT_PUBLIC)


def test_allow_list_is_not_for_public_pages():
    assert literal(policy(allow_hosts="10.0.0.1").after_public_page, "10.0.0.1") is Verdict.NOT_FROM_PUBLIC_PAGE


def test_deny_list_wins_and_covers_subdomains():
    rules = policy(deny_hosts="example.com,93.184.0.0/16,10.0.0.1", allow_hosts="10.0.0.0/8")
    assert rules.judge("www.example.com", 443, None) is Verdict.DENIED
    assert rules.judge("other.example", 443, ip_address("::ffff:93.184.216.34")) is Verdict.DENIED
    assert literal(rules, "10.0.0.1") is Verdict.DENIED
    assert rules.judge("notexample.com", 443, None) is Verdict.PUBLIC


@pytest.mark.parametrize("host", ["localhost", "10.0.0.7", "fd00::1"])
def test_the_setting_that_a_refusal_gives_allows_the_call(host):
    value = refusal(Verdict.NOT_PUBLIC, host, 8080).message.rpartition("WEBTOOLS_ALLOW_HOSTS=")[2]
    assert literal(policy(allow_hosts=value), host, 8080) is Verdict.ALLOWED


@pytest.mark.parametrize("rule", ["*", "10.0.0.300", "a b", "10.0.0.0/99", "192.168.1.*"])
def test_bad_rules_are_refused(rule):
    with pytest.raises(ValueError, match="is not a name"):
        parse_host_rule(rule)


def test_proxy_choice(monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "proxy.example:3128")
    monkeypatch.setenv("ALL_PROXY", "socks5h://proxy.example")
    monkeypatch.setenv("NO_PROXY", "corp.example, 10.0.0.0/8,<local>")
    upstream = Upstream.from_settings(Settings(_env_file=None))
    assert upstream.choose("example.com", 443, secure=True) == "http://proxy.example:3128"
    assert upstream.choose("example.com", 80, secure=False) == "socks5://proxy.example:1080"
    for host in ("wiki.corp.example", "10.1.1.1", "localhost", "127.0.0.1"):
        assert upstream.choose(host, 443, secure=True) is None
    assert Upstream.from_settings(Settings(_env_file=None, proxy="none")).choose("a.example", 1, secure=True) is None


@given(st.ip_addresses(v=4))
def test_every_spelling_of_an_address_gets_one_verdict(address):
    number = int(address)
    octal = ".".join(f"0{part:o}" for part in address.packed)
    spellings = [str(number), hex(number), octal, f"::ffff:{address}", f"64:ff9b::{address}"]
    verdict = literal(policy(), str(address))
    assert {literal(policy(), spelling) for spelling in spellings} == {verdict}
    assert parse_url(f"http://{hex(number)}/").host == str(IPv4Address(number))
    assert address.is_global or verdict is Verdict.NOT_PUBLIC


@given(st.sampled_from(["http://", "https://a@", "http://[", "http://xn--", ""]), st.text())
def test_any_text_is_a_url_or_a_clear_error(prefix, text):
    try:
        url = parse_url(prefix + text)
    except ToolError as error:
        assert error.code in ("invalid_argument", "refused_address")
    else:
        assert url.scheme in ("http", "https")
        assert str(url).isascii()
