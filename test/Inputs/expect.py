"""Checks a profile against the figures that a test's comments expect.

usage: expect.py SOURCE PROFILE... [--prefix NAME] [-- EXPORT OPTIONS]

    p = malloc(8); // EXPECT: allocs=1 host.accesses>=2 device=absent
    // EXPECT-NEXT: ...       the same for the next line that is not a comment
    // EXPECT-PROFILE: complete=true leaks.definitely.bytes=8 dispatches=2 dispatches.0.grid.0=64

A term is a dotted path into the JSON export, then one of = != >= <= > <, then a JSON value, a
bare word or `absent`. A list compares as its length. On a line of code, paths are summed over the
contexts whose stacks pass through that line, and these terms have a meaning of their own:

    space=S, label=L, driver=B   choose among those contexts
    contexts=N                   how many there are
    finding=KIND, finding!=KIND  whether one of them has such a finding
    growth.PATH                  their rows in "growth"
    dispatch.N.PATH              their rows in the buffers of dispatch N
    field.NAME.KEY               their rows in "fields" with that name
    name=N                       calls them N, for what follows

    sum += p[i]; // EXPECT-ACCESS: of=N reads=8 stride_bytes=4 finding=uncoalesced

That sums over the access sites on this line in the contexts called N, and has the findings there.
With EXPECTED_API=cuda in the environment, a value such as hipMalloc stands for cudaMalloc.
"""

import argparse
import json
import operator
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Iterator

Json = dict[str, Any]
Term = tuple[str, str, Any]
CHOOSERS = ("space", "driver", "label")
ORDERINGS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def parse_term(word: str) -> Term:
    word = word.replace("=hip", "=" + os.environ.get("EXPECTED_API", "hip"))
    match = re.fullmatch(r"([\w.()]+)(!=|>=|<=|=|>|<)(.+)", word)
    if not match:
        sys.exit(f"cannot read the term {word!r}")
    path, relation, text = match.groups()
    try:
        return path, relation, json.loads(text)
    except ValueError:
        return path, relation, None if text == "absent" else text


def follow(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, list) and step.isdigit() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return len(value) if isinstance(value, list) else value


def combine(rows: list[Json], path: str) -> Any:
    values = [follow(row, path) for row in rows]
    if not all(type(value) in (int, float) for value in values):
        return values[0] if all(value == values[0] for value in values) else values
    if re.search(r"(^|\.)(min|max)(_size)?$", path):
        return min(values) if "min" in path else max(values)
    return sum(values)


def figure(profile: Json, contexts: list[Json], path: str) -> Any:
    ids = [context["id"] for context in contexts]
    if path == "contexts":
        return len(contexts)
    if match := re.fullmatch(r"field\.(.+)\.(\w+)", path):
        fields = [field for context in contexts for field in context.get("fields", [])
                  if field["name"] == match[1]]
        return combine(fields, match[2]) if fields else None
    if match := re.fullmatch(r"growth\.(.+)", path):
        rows, path = profile.get("growth"), match[1]
    elif match := re.fullmatch(r"dispatch\.(\d+)\.(.+)", path):
        launches = profile["dispatches"][int(match[1]):]
        rows = launches[0]["buffers"] if launches and launches[0]["measured"] else None
        path = match[2]
    else:
        return combine(contexts, path)
    return None if rows is None else combine([r for r in rows if r["context"] in ids], path)


def compare(found: Any, term: Term) -> Iterator[str]:
    path, relation, wanted = term
    if relation in ORDERINGS:
        holds = isinstance(found, (int, float)) and ORDERINGS[relation](found, wanted)
    else:
        holds = (found == wanted) == (relation == "=")
    if not holds:
        yield f"expected {path}{relation}{wanted}, found {'absent' if found is None else found}"


def is_on_line(row: Json, source: Path, line: int) -> bool:
    return any(frame.get("line") == line and Path(frame["file"]).name == source.name
               for frame in row.get("stack", []))


def contexts_on_line(profile: Json, source: Path, line: int, terms: list[Term]) -> list[Json]:
    choice = {path: value for path, _, value in terms if path in CHOOSERS}
    return [context for context in profile["contexts"] if is_on_line(context, source, line)
            and all(context.get(key, False) == value for key, value in choice.items())]


def check_access(profile: Json, source: Path, line: int, terms: list[Term],
                 contexts: list[Json]) -> Iterator[str]:
    sites = [site for context in contexts for site in context.get("access_sites", [])
             if is_on_line(site, source, line)]
    ids = [context["id"] for context in contexts]
    kinds = [finding["kind"] for finding in profile["findings"]
             if finding["context"] in ids and is_on_line(finding, source, line)]
    for term in terms:
        if term[0] == "finding":
            yield from compare(term[2] if term[2] in kinds else kinds, term)
        else:
            yield from compare(combine(sites, term[0]) if sites else None, term)


def check_line(profile: Json, contexts: list[Json], terms: list[Term]) -> Iterator[str]:
    if not contexts and ("contexts", "=", 0) not in terms:
        yield "no context passes through this line"
        return
    ids = [context["id"] for context in contexts]
    kinds = [finding["kind"] for finding in profile["findings"]
             if set(finding.get("contexts", [finding["context"]])) & set(ids)]
    for term in terms:
        if term[0] == "finding":
            yield from compare(term[2] if term[2] in kinds else kinds, term)
        elif term[0] not in (*CHOOSERS, "name"):
            yield from compare(figure(profile, contexts, term[0]), term)


def check(profile: Json, source: Path, prefix: str) -> Iterator[str]:
    lines = source.read_text().splitlines()
    directive = re.compile(
        rf"(?://|#) {re.escape(prefix)}(-NEXT|-PROFILE|-ACCESS)?: (.*?)(?= // |$)")
    matches = [(n, match) for n, text in enumerate(lines, 1) for match in directive.finditer(text)]
    if not matches:
        yield f"{source}: has no {prefix} comments"
    named: dict[str, list[Json]] = {}
    for number, match in sorted(matches, key=lambda each: each[1][1] == "-ACCESS"):
        terms = [parse_term(word) for word in match[2].split()]
        line = number
        while match[1] in ("-NEXT", "-ACCESS") and lines[line - 1].lstrip().startswith("//"):
            line += 1
        if match[1] == "-PROFILE":
            problems = [p for term in terms for p in compare(follow(profile, term[0]), term)]
        elif match[1] == "-ACCESS":
            problems = list(check_access(profile, source, line, terms[1:], named[terms[0][2]]))
        else:
            contexts = contexts_on_line(profile, source, line, terms)
            named.update({value: contexts for path, _, value in terms if path == "name"})
            problems = list(check_line(profile, contexts, terms))
        yield from (f"{source}:{number}: {problem}" for problem in problems)


def main() -> int:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("profiles", nargs="+")
    parser.add_argument("--prefix", default="EXPECT")
    args = parser.parse_args(words[:end])
    export = ["gpu-memprof", "export", "--format", "json", *words[end + 1:], *args.profiles]
    problems = list(check(json.loads(subprocess.check_output(export)), args.source, args.prefix))
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
