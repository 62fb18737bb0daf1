"""Packets and patterns, against liblo where it is installed."""

import re
import socket
import struct
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from patching import Patch, Remote, opened

from busk import BuskError
from busk.live.osc.codec import AT_ONCE, bundle, decode, encode
from busk.live.osc.listener import Listener
from busk.live.osc.patterns import Pattern
from busk.live.osc.senders import open_sender

_TEXT = st.text(st.characters(exclude_characters="\0", codec="utf-8"), max_size=9)
_ARGUMENT = st.one_of(
    st.tuples(st.just("s"), _TEXT),
    st.tuples(st.just("i"), st.integers(-(2**31), 2**31 - 1)),
    st.tuples(st.just("f"), st.floats(-1024, 1024, width=32)),
)


@given(_TEXT, st.lists(_ARGUMENT, max_size=6))
def test_a_message_survives_the_round_trip(name, typed):
    packet = encode(
        f"/{name}", "".join(tag for tag, _ in typed), values := tuple(value for _, value in typed)
    )
    assert len(packet) % 4 == 0 and opened(packet) == (f"/{name}", values)


@given(st.integers(0, 99), st.binary(max_size=6), st.integers(0, 6))
def test_a_damaged_packet_is_read_or_refused(at, junk, n_cut):
    packet = bundle([encode("/a", "sfi", ("x", 1, 2)), bundle([encode("/b", "fff", (1, 2, 3))], 5)])
    with suppress(BuskError):
        decode(packet[:at] + junk + packet[at + n_cut :])


def test_nested_bundles_are_gathered_by_time_and_are_never_earlier_than_their_parent():
    a, b, c = (encode(f"/{name}", "") for name in "abc")
    assert decode(bundle([a, bundle([b]), bundle([c], 9)], 7)) == {
        7: [("/a", ()), ("/b", ())],
        9: [("/c", ())],
    }
    for _ in range(100):
        a = bundle([a])
    assert list(decode(a)) == [AT_ONCE]
    with pytest.raises(BuskError, match="nested"):
        decode(bundle([a]))


@given(
    st.lists(st.sampled_from(["a", "b", "/", "*", "?", "[a-b]", "[!a]", "{a,b/,}"]), max_size=6),
    st.text("abc/", max_size=7),
)
def test_a_pattern_matches_as_its_regular_expression_does(tokens, text):
    twins = {"*": ".*", "?": "[^/]", "[!a]": "[^a/]", "{a,b/,}": "(a|b/|)"}
    twin = "".join(twins.get(token, token) for token in tokens)
    assert Pattern("".join(tokens)).matches(text) == bool(re.fullmatch(twin, text))


@pytest.mark.parametrize(
    ("pattern", "members"),
    [("[a-c]", "abc"), ("[c-a]", "abc"), ("[a-]", "a-"), ("[a!]", "a!"), ("[!a-c]", "d!-")],
)
def test_brackets_match_as_the_specification_says(pattern, members):
    assert "".join(filter(Pattern(pattern).matches, "abcd!-/")) == members


def test_an_unknown_type_tag_loses_only_its_own_message():
    patch, strange = Patch(), encode("/world/gravity", "fff", (1, 1, 1)).replace(b",fff", b",ffQ")
    patch.session.inbox.put([bundle([encode("/world/gravity", "fff", (0, 0, -9)), strange])])
    assert patch.get("/world/gravity").tolist() == [0, 0, -9] and len(patch.heard("/error")) == 1


def test_a_pattern_that_would_stall_a_backtracking_matcher_ends():
    assert not Pattern("*a" * 100 + "b").matches("a" * 250)


def test_liblo_and_busk_read_each_other():
    liblo = pytest.importorskip("pyliblo3")
    remote = Remote()
    with remote.socket:
        typed = [
            ("i", 3),
            ("f", 0.5),
            ("d", 0.1),
            ("h", 2**40),
            ("s", "né"),
            ("T",),
            ("c", "x"),
            ("b", [1, 2, 3]),
        ]
        sent = liblo.Bundle(1234.5, liblo.Message("/a", *typed), liblo.Message("/b"))
        liblo.send(("127.0.0.1", remote.port), sent)
        assert decode(remote.socket.recv(999)) == {
            1234.5: [("/a", (3, 0.5, 0.1, 2**40, "né", 1, "x", b"\1\2\3")), ("/b", ())]
        }
        liblo.send(("127.0.0.1", remote.port), "/world/collide", "a", "four", 0.25, 7)
        assert remote.socket.recv(999) == encode("/world/collide", "ssfi", ("a", "four", 0.25, 7))


def test_a_burst_is_kept_in_order_while_nobody_reads_it():
    remote = Remote()
    with remote.socket, closing(Listener("127.0.0.1", 0)) as listener:
        remote.server_port, packets = listener.port, [encode("/n", "i", (n,)) for n in range(200)]
        for packet in [b"", *packets]:
            remote.post(packet)
        while len(listener.inbox.waiting) <= 200:
            assert listener.inbox.bell.wait(30)
        assert [listener.inbox.take() for _ in range(201)] == [b"", *packets]


def test_replies_can_go_by_tcp():
    with socket.create_server(("127.0.0.1", 0)) as server:
        with closing(open_sender(f"osc.tcp://localhost:{server.getsockname()[1]}/")) as sender:
            sender.send(packet := encode("/a", "f", (1,)))
        with server.accept()[0] as link:
            assert link.recv(99) == struct.pack(">i", len(packet)) + packet
