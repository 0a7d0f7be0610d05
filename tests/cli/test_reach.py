"""`stoker reach`, and exposure in the plan's text, JSON, saved file and report."""

from pathlib import Path

import pytest

from tests.preview.shop import group, shop, tcp
from tests.support.world import hot

SMALL = ("app", "db", "back", "back_subnet", "back_link")


def test_an_answer_as_text_and_as_json(stoker):
    stoker.up(hot(shop(*SMALL, web_group=group(tcp(443), {"protocol": "icmp"}))))
    assert stoker("reach demo --sandbox internet web:443").stdout.startswith(
        "Reachable: internet to web on tcp/443.\n  1. floating IP address leads to"
    )
    refused = stoker("reach demo --sandbox internet web:22 --exit-code", status=3).stdout
    assert "Stopped: no rule of security group web_group lets tcp/22 into web" in refused
    answers = {
        "internet web:443": (True, "tcp", 443),
        "internet web:443/udp": (False, "udp", 443),
        "internet web:443 --protocol udp": (False, "udp", 443),
        "internet web:icmp": (True, "icmp", None),
        "web 2001:db8::1 --protocol icmp": (False, "icmp", None),
        "web [2001:db8::1]:443": (False, "tcp", 443),
        "web 192.168.7.7:22": (None, "tcp", 22),
    }
    for words, expected in answers.items():
        found = stoker.json(f"reach demo --sandbox {words}")
        assert (found["reachable"], found["protocol"], found["port"]) == expected, words
        assert (found["reason"] is None) == (found["reachable"] is True)
    assert "Did you mean web?" in stoker("reach demo --sandbox internet wep:22", status=1).stderr


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("web", "as in web:443"),
        ("web:0", "from 1 to 65535"),
        ("web:65536", "from 1 to 65535"),
        ("web:ssh", "from 1 to 65535"),
        ("2001:db8::1:443", "as in [2001:db8::1:443]:443"),
        ("web:22 --protocol icmp", "icmp has no ports"),
        ("web:22/udp --protocol tcp", "Give one protocol"),
    ],
)
def test_a_bad_target(stoker, target, message):
    assert message in stoker(f"reach demo --sandbox internet {target}", status=2).stderr


def test_exposure_is_in_every_form_of_a_plan(stoker):
    stoker.up(hot(shop(*SMALL)))
    stoker.write(hot(shop(*SMALL, web_group=group(tcp(22)))))
    expected = ["opens tcp/22 on web to 0.0.0.0/0", "closes tcp/443 on web to 0.0.0.0/0"]
    text = stoker("plan demo --sandbox -t main.yaml --out saved --report plan.html").stdout
    assert "Exposure:\n  {}\n  {}\n".format(*expected) in text
    assert stoker.json("plan demo --sandbox -t main.yaml")["exposure"] == expected
    assert stoker.json("show --plan saved")["exposure"] == expected
    header = Path("plan.html").read_text().partition("</header>")[0]
    assert all(sentence in header for sentence in expected)


def test_a_saved_plan_is_refused_if_it_would_now_open_more(stoker, cloud):
    stoker.up(hot(shop(*SMALL, "address")))
    stoker.write(hot(shop(*SMALL)))
    stoker("plan demo --sandbox -t main.yaml --out saved --no-refresh")
    rule = tcp(22, direction="ingress", security_group_id=stoker.ids()["web_group"])
    cloud.call("network", "POST", "/v2.0/security-group-rules", {"security_group_rule": rule})
    refusal = stoker("up demo --sandbox --plan saved", status=1).stderr
    assert "the plan now opens tcp/22 on web to 0.0.0.0/0" in refusal
