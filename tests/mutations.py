"""Ways to damage a file. Most keep its outer layers whole, so that the damage gets past the first check."""

import json
import re
import struct
import zlib

import msgspec
from sheet_music import zipped

from busk.live.dimple.addresses import sections
from busk.live.osc import codec
from busk.live.take_format import SIGNATURE, framed

_LARGEST_BYTES = 500_000
_NUMBER, _WORD = re.compile(rb"-?\d+(\.\d+)?"), re.compile(rb"[A-Za-z_][\w.-]*")
_NUMBERS = b"0 -1 1 2 3 12 127 128 256 5000 65536 2147483648 99999999999999999999 0.5 1,5 0.001 1e-9".split()
_NUMBERS += [b"1e-300", b"1e308", b"-1e308", b"nan", b"inf", b"9" * 5000]
_ELEMENT = re.compile(rb"<([\w-]+)[^<>]*?(/?)>")
_JUNK = [*(bytes([byte]) for byte in b"\0\n\r\t\"'<>&|,;[]{}()=#@%\\/\xff"), "²é𝄞".encode(), b"", b"[" * 300]
_VALUES = [None, True, -1, 0, 2**62, 1e308, float("nan"), "", "x", b"", [], {}, [[]], [0, 0, 0], 1, 5]
_NAMES = {"N": "aabbc*", "J": "j", "I": "i"}
_ARGUMENTS = {
    "s": ["a", "b", "c", "j", "i", "world", "", "wood", "spring", "felt", "impulses", "a/b", "*", "\udcff"],
    "f": [0, 0, 0, 1, -1, 0.5, 0.01, 1e-6, 1e-30, 100, 1e4, -1e4, 1e9, float("nan")],
    "i": [0, 1, 2, 3, -1, 10, 127, 10**9],
}


def mutated(data, random):
    for _ in range(random.choice([1, 1, 1, 2, 3, 6])):
        data = random.choice(_TEXT if data[:200].isascii() and b"\0" not in data[:200] else _BINARY)(
            data, random
        )
        data = data[:_LARGEST_BYTES]
    return data


def _span(data, random):
    start = random.randrange(len(data) + 1)
    return start, start + random.choice([1, 1, 2, 4, 16, 200])


def _swap_match(pattern, choices):
    def swap(data, random):
        if not (matches := list(pattern.finditer(data))):
            return data
        match, others = random.choice(matches), choices or [each[0] for each in matches]
        return data[: match.start()] + random.choice(others) + data[match.end() :]

    return swap


def _move_lines(data, random):
    """Dropped, repeated or copied elsewhere. The lines of XML that has none are its tags."""
    lines = re.split(rb"(?<=\n)" if data.count(b"\n") > 3 else rb"(?<=[>|&])", data)
    start = random.randrange(len(lines))
    some = slice(start, start + random.choice([1, 1, 2, 5]))
    if random.random() < 0.4:
        at = random.randrange(len(lines))
        lines[at:at] = lines[some]
    else:
        lines[some] = lines[some] * random.choice([0, 0, 2, 150])
    return b"".join(lines)


def _move_element(data, random):
    """Dropped, repeated or copied elsewhere, and still XML unless it holds another of its name."""
    if not (starts := list(_ELEMENT.finditer(data))):
        return data
    start, at = random.choice(starts), random.choice(starts).start()
    stop = start.end() if start[2] else data.find(b">", data.find(b"</%s>" % start[1], start.end())) + 1
    element = data[start.start() : stop]
    if random.random() < 0.6:
        return data[:at] + element + data[at:]
    return data[: start.start()] + element * random.choice([0, 0, 2, 150]) + data[stop:]


def _junk(data, random):
    start, stop = _span(data, random)
    return data[:start] + random.choice(_JUNK) + data[random.choice([start, stop]) :]


def _overwrite(data, random):
    start = random.randrange(min(len(data), random.choice([64, 1500, len(data)])) + 1)
    new = random.choice([random.randbytes(1), b"\0", b"\xff", b"\x7f", b"\x80", b"\xff" * 4, b"\0" * 4])
    return data[:start] + new + data[start + len(new) :]


def _cut(data, random):
    return data[: random.randrange(len(data) + 1)]


_numbers, _words = _swap_match(_NUMBER, _NUMBERS), _swap_match(_WORD, None)
_TEXT = [_numbers] * 4 + [_words, _words, _move_lines, _move_lines, _junk, _junk, _cut]
_BINARY = [_overwrite] * 6 + [_junk, _numbers, _words, _cut]


def mutated_xml(data, random):
    for _ in range(random.choice([1, 1, 2, 4, 12])):
        data = random.choice([_move_element, _move_element, _numbers])(data, random)[:_LARGEST_BYTES]
    return mutated(data, random) if random.random() < 0.3 else data


def mutated_sheet_music(data, random):
    """Now and then it is compressed, and then the damage may be to the archive."""
    data = data if data.startswith(b"PK") else mutated_xml(data, random)
    data = zipped(data) if random.random() < 0.1 else data
    return mutated(data, random) if data.startswith(b"PK") and random.random() < 0.8 else data


def mutated_figure(data, random):
    return (mutated_xml if data.startswith(b"<") else mutated)(data, random)


def mutated_glb(data, random):
    """Mostly one value of its JSON."""
    if random.random() < 0.2:
        return mutated(data, random)
    end = 20 + int.from_bytes(data[12:16], "little")
    text = json.dumps(_mutated_tree(json.loads(data[20:end]), random), default=str).encode()
    return (
        data[:8]
        + struct.pack("<II4s", 20 + len(text) + len(data[end:]), len(text), b"JSON")
        + text
        + data[end:]
    )


def mutated_packet(data, random):
    """Mostly a few more messages, to real addresses and of the right types, each at some time soon."""
    if random.random() < 0.3:
        return mutated(data, random)
    forms = [(row[0], types) for _, rows in sections() for row in rows for types in row[1].split(" or ")]
    packets = [data]
    for address, types in random.choices(forms, k=random.choice([1, 3, 10, 30])):
        address = re.sub(r"/[NJI]/", lambda name: f"/{random.choice(_NAMES[name[0][1]])}/", address)
        types = types.replace("nothing", "").replace("+", "")
        if random.random() < 0.1:
            address, types = f"{address}/get", random.choice(["", "i"])
        message = codec.encode(address, types, [random.choice(_ARGUMENTS[tag]) for tag in types])
        packets.append(codec.bundle([message], random.uniform(0, 0.05)))
    return codec.bundle(packets)


def mutated_take(data, random):
    """One value of one chunk, with the checksum made good again."""
    chunks, at = [], len(SIGNATURE)
    while at < len(data):
        length, _ = struct.unpack_from("<II", data, at)
        chunks.append(data[at : (at := at + 8 + length)])
    n = random.randrange(random.random() < 0.8, len(chunks))
    tree = msgspec.msgpack.decode(zlib.decompress(chunks[n][8:]))
    if tree.get("batches") and random.random() < 0.8:
        _mutated_tree(random.choice([edits for _, edits in tree["batches"] if edits]), random)
    else:
        tree = _mutated_tree(tree, random)
    chunks[n] = framed(msgspec.msgpack.encode(tree))
    return SIGNATURE + b"".join(chunks)


def _mutated_tree(tree, random):
    if isinstance(tree, dict | list) and tree and random.random() < 0.93:
        key = random.choice(list(tree)) if isinstance(tree, dict) else random.randrange(len(tree))
        if random.random() < 0.1:
            del tree[key]
        else:
            tree[key] = _mutated_tree(tree[key], random)
        return tree
    if isinstance(tree, msgspec.msgpack.Ext) and random.random() < 0.8:
        kind, shape, planes = msgspec.msgpack.decode(tree.data)
        n_bytes = random.choice([0, len(planes)])
        others = [kind, [0, *shape[1:]], b""], [kind, shape[::-1], planes], [kind, shape, b"\xff" * n_bytes]
        return msgspec.msgpack.Ext(tree.code, msgspec.msgpack.encode(random.choice(others)))
    if isinstance(tree, str | bytes) and random.random() < 0.6:
        return (
            mutated(tree.encode(), random).decode(errors="replace")
            if isinstance(tree, str)
            else mutated(tree, random)
        )
    return random.choice(_VALUES)
