"""Seeded function calls, mostly sensible and sometimes not, to compare with Heat."""

import json
import random

WORDS = ["", "a", "b", "ab", "abc", "ba", "$a", "$ab", "%x%", "0", "1", "-1", ",", "a,b", "é", " "]
SCALARS = [None, True, False, 0, 1, 2, -1, 1.5]


class Calls:
    """Heat refuses a whole template for a literal argument of the wrong kind, so an argument
    that may be wrong is passed through a parameter, and fails only its own output."""

    def __init__(self, version, seed):
        self.version = version
        self.random = random.Random(f"{version.date}/{seed}")
        self.parameters = {}
        self.mappings = {"m": {"a": {"a": "1", "b": ["x", "y"]}, "b": {"a": 3}}}
        makers = {
            "Fn::Base64": self.word,
            "Fn::FindInMap": lambda: ["m", self.pick("aab0"), self.pick("aab0")],
            "Fn::If": lambda: [self.condition(), self.value(), self.value()],
            "Fn::Join": lambda: [self.word(), self.words()],
            "Fn::MemberListToMap": self.members,
            "Fn::Replace": lambda: [self.map(), self.sentence()],
            "Fn::Select": lambda: [self.pick([*SCALARS, *WORDS]), self.selectable()],
            "Fn::Split": lambda: [self.pick(",a$"), self.sentence()],
            "contains": lambda: [self.value(), self.pick([self.list, self.sentence])()],
            "digest": lambda: [self.pick(["md5", "SHA1", "sha512", "none"]), self.word()],
            "filter": lambda: [self.list(), self.list()],
            "get_param": self.path,
            "if": self.choice,
            "list_concat": lambda: self.some(self.list),
            "list_concat_unique": lambda: self.some(self.list),
            "list_join": self.join,
            "make_url": self.url,
            "map_merge": lambda: self.some(self.map),
            "map_replace": lambda: [self.map(), {"keys": self.map(), "values": self.map()}],
            "repeat": self.repeat,
            "str_replace": self.replace,
            "str_replace_strict": self.replace,
            "str_replace_vstrict": self.replace,
            "str_split": self.split,
            "yaql": self.query,
        }
        self.makers = {name: makers[name] for name in version.function_names if name in makers}

    def template(self, rounds):
        word = self.version.dialect
        calls = [{name: make()} for name, make in self.makers.items() for _ in range(rounds)]
        return {
            self.version.key: self.version.date,
            word("parameters"): self.parameters,
            word("outputs"): {f"o{n}": {word("value"): [call]} for n, call in enumerate(calls)},
            **({} if word.is_hot else {"Mappings": self.mappings}),
        }

    def pick(self, choices):
        return self.random.choice(choices)

    def some(self, make, least=0, most=3):
        return [make() for _ in range(self.random.randint(least, most))]

    def value(self, depth=2):
        kind = self.random.random()
        if depth and kind < 0.15:
            return self.some(lambda: self.value(depth - 1))
        if depth and kind < 0.3:
            return {self.pick(WORDS[1:]): item for item in self.some(lambda: self.value(depth - 1))}
        return self.pick(WORDS if kind < 0.8 else SCALARS)

    def declare(self, value):
        word, name = self.version.dialect, f"p{len(self.parameters)}"
        self.parameters[name] = {word("type"): word("json"), word("default"): json.dumps(value)}
        return name

    def passed(self, value):
        return {"get_param" if self.version.dialect.is_hot else "Ref": self.declare(value)}

    def usually(self, value):
        return self.passed(self.value()) if self.random.random() < 0.08 else value

    def word(self):
        return self.usually(self.pick(WORDS))

    def sentence(self):
        return self.usually("".join(self.some(lambda: self.pick(WORDS), 0, 8)))

    def words(self):
        return self.usually(self.some(self.word))

    def list(self):
        return self.usually(self.some(self.value, 0, 4))

    def map(self):
        return self.usually({self.pick(WORDS[1:]): item for item in self.some(self.value)})

    def selectable(self):
        return self.pick([self.list, self.map, self.word, lambda: '["x", {"a": 1}]'])()

    def members(self):
        def line():
            return f".member.{self.pick('012')}.{self.pick('KVX')}={self.pick(WORDS)}"

        return ["K", "V", self.some(line, 0, 8)]

    def path(self):
        value = self.pick([self.value(3), {"a": ["x", {"b": 1}], "0": "zero"}, [["y"], "text"]])
        return [self.declare(value), *self.some(lambda: self.pick(["a", "b", "0", 0, 1, -1, None]))]

    def join(self):
        several = self.version.since("2015-10-15")
        return [self.word(), *self.some(self.pick([self.words, self.list]), 1, 1 + 2 * several)]

    def replace(self):
        return {"template": self.sentence(), "params": self.map()}

    def split(self):
        index = self.some(lambda: self.pick([0, 1, -1, 5, "1", "x"]), 0, 1)
        return [self.word(), self.sentence(), *index]

    def repeat(self):
        loop = self.pick([self.words, self.words, self.map])
        loops = {self.pick(["%x%", "a", "$a"]): loop() for _ in range(self.random.randint(1, 2))}
        template = self.pick([self.sentence, self.value, lambda: {"%x%a": ["$a%x%"]}])()
        pairing = {"permutations": self.pick([True, False])}
        return {"for_each": loops, "template": template, **self.pick([{}, pairing])}

    def url(self):
        parts = {
            "scheme": self.pick(["http", "mysql+pymysql", "", "a:"]),
            "username": self.pick(["", "me", "m@e/"]),
            "password": self.pick(["", "p:w/ é"]),
            "host": self.pick(["example.org", "::1", "[2001:db8::1]", "a b", ""]),
            "port": self.passed(self.pick([80, "8080", 0, 65536, "x"])),
            "path": self.pick(["", "v1", "/a b/c?d", "//x"]),
            "query": self.pick([{}, {"a": "/b c&", "n": 1}, {"l": ["x"], "e": None}]),
            "fragment": self.pick(["", "a#b/c"]),
        }
        return {key: value for key, value in parts.items() if self.random.random() < 0.6}

    def query(self):
        expressions = ["$.data", "$.data.len()", "$.data[0]", "$.data.a", "bool($.data)"]
        expressions += ["$.data.select(str($)).orderBy($)", "$.data.get(a, 7)", "$.data.sum()"]
        return {"expression": self.pick(expressions), "data": self.pick([self.list, self.map])()}

    def choice(self):
        least = 1 if self.version.since("2021-04-16") else 2
        return [self.condition(), *self.some(self.value, least, 2)]

    def condition(self, depth=2):
        is_hot, kind = self.version.dialect.is_hot, self.random.random()
        if depth and kind < 0.4:
            name, inner = self.pick(["and", "or"]), self.some(lambda: self.condition(depth - 1), 2)
        elif depth and kind < 0.6:
            name, inner = "not", self.condition(depth - 1)
            inner = inner if is_hot else [inner]
        else:
            name, inner = (
                "equals",
                self.some(lambda: self.pick([1, True, "1", 1.0, None, ""]), 2, 2),
            )
        return {name if is_hot else f"Fn::{name.title()}": inner}
