#!/usr/bin/env python3
"""Holds the documented Rust API to what was released.

    scripts/api.py           fails if a line of any scripts/api/*.txt no longer holds
    scripts/api.py --print   prints today's lines, to store when a release is made

Each line is one promise, worded so that additions keep it. What users must spell out in full (an exhaustive type's
parts, a trait's required items) stands on one line, so that a further part breaks it.

cargo-semver-checks cannot do this: it neither follows re-exports from other crates, which most of this API is, nor
compares types.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
#: An item with several public paths goes by the first.
PUBLIC_CRATES = ("mindseye_perception", "mindseye_imagination", "mindseye")
#: Users cannot rely on these: a destructor, the compiler's unstable traits, and what an internal feature derives.
INTERNAL_TRAITS = {"Drop", "Freeze", "StructuralPartialEq", "UnsafeUnpin", "schemars::JsonSchema"}
INTERNAL_FEATURES = {"schema"}

Json = Any
#: The path at which an item is defined. Unlike rustdoc's ids, it is the same in every crate's JSON.
Origin = tuple[str, ...]


def cargo(*arguments: str, **environment: str) -> bytes:
    command = [os.environ.get("CARGO", "cargo"), *arguments, "--no-deps", "--all-features", "--locked"]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment)


def document(metadata: Json) -> dict[str, Json]:
    """Rustdoc's JSON for each library of the workspace."""
    with tempfile.TemporaryDirectory() as folder:
        # Build scripts watch RUSTC_BOOTSTRAP, so cargo would rebuild dependencies if more than rustdoc saw it.
        rustdoc = Path(folder, "rustdoc")
        rustdoc.write_text('#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"\n')
        rustdoc.chmod(0o755)
        cargo("doc", "--workspace", RUSTDOC=str(rustdoc), RUSTDOCFLAGS="-Zunstable-options --output-format=json")
    targets = (target for package in metadata["packages"] for target in package["targets"])
    names = [target["name"] for target in targets if "lib" in target["kind"] and target["doc"]]
    return {name: json.loads(Path(metadata["target_directory"], "doc", f"{name}.json").read_bytes()) for name in names}


def enclose(opening: str, parts: Iterable[str], closing: str = "") -> str:
    """A list with commas, or nothing for an empty one."""
    text = ", ".join(parts)
    return text and opening + text + closing


class Crate:
    """One crate's JSON, put into words. `names` has the public name of each item, and is shared by all crates."""

    def __init__(self, docs: Json, names: dict[Origin, str]) -> None:
        self.items = {int(id): item for id, item in docs["index"].items() if item["crate_id"] == 0}
        self.origins = {int(id): tuple(summary["path"]) for id, summary in docs["paths"].items()}
        self.names = names

    def name(self, id: int) -> str:
        """It never depends on the module, or on the crate of ours, that defines the item."""
        origin = self.origins.get(id, ("mindseye", "?"))
        if origin in self.names:
            return self.names[origin]
        if origin[0] in ("std", "core", "alloc"):
            return f"{origin[1]}::{origin[-1]}" if origin[1] in ("io", "fmt") else origin[-1]
        return f"{'internal' if origin[0].startswith('mindseye') else origin[0]}::{origin[-1]}"

    def text(self, node: Json) -> str:
        """A type, a bound or a generic argument, as Rust would have it."""
        match node:
            case None:
                return ""
            case str():
                return node
            case list():
                return " + ".join(sorted(map(self.text, node)))
            case {"id": id, "args": arguments}:
                return self.name(id) + self.text(arguments)
            case {"angle_bracketed": {"args": arguments, "constraints": constraints}}:
                return enclose("<", map(self.text, arguments + constraints), ">")
            case {"name": name, "binding": binding}:
                return f"{name}{' = ' if 'equality' in binding else ': '}{self.text(binding)}"
            case {"inputs": inputs, "output": output}:
                # A function's inputs come with their names, which callers never write.
                types = (self.text(input[1] if isinstance(input, list) else input) for input in inputs)
                return f"({', '.join(types)})" + (f" -> {self.text(output)}" if output else "")
            case {"function_pointer": {"sig": signature}}:
                return "fn" + self.text(signature)
            case {"borrowed_ref": {"lifetime": lifetime, "is_mutable": is_mutable, "type": target}}:
                return f"&{f'{lifetime} ' if lifetime else ''}{'mut ' * is_mutable}{self.text(target)}"
            case {"tuple": parts}:
                return f"({', '.join(map(self.text, parts))})"
            case {"slice": element}:
                return f"[{self.text(element)}]"
            case {"array": {"type": element, "len": length}}:
                return f"[{self.text(element)}; {length}]"
            case {"impl_trait": bounds}:
                return "impl " + self.text(bounds)
            case {"dyn_trait": {"traits": traits, "lifetime": lifetime}}:
                return "dyn " + self.text([*traits, lifetime] if lifetime else traits)
            case {"use": captures}:
                return f"use<{', '.join(map(self.text, captures))}>"
            case {"qualified_path": {"self_type": owner, "name": name}}:
                return f"{self.text(owner)}::{name}"
            case {"trait": trait}:
                return "?" * (node.get("modifier") == "maybe") + self.text(trait)
            case {"type": subject, "bounds": bounds}:
                return f"{self.text(subject)}: {self.text(bounds)}"
            case {"expr": constant}:
                return constant
            case dict() if len(node) == 1:
                return self.text(*node.values())
        raise ValueError(f"there is no wording for {node}")

    def generics(self, generics: Json) -> str:
        parameters = []
        for parameter in generics["params"]:
            (details,) = parameter["kind"].values()
            if not details.get("is_synthetic"):
                bounds = self.text(details.get("bounds") or details.get("outlives"))
                parameters.append(parameter["name"] + (bounds and f": {bounds}"))
        return enclose("<", [*parameters, *map(self.text, generics["where_predicates"])], ">")

    def parts(self, path: str, ids: list[int | None], is_exhaustive: bool) -> Iterator[str]:
        """Fields or variants; `None` stands for a private one."""
        parts = [self.items[id] for id in ids if id is not None]
        for part in parts:
            yield from self.promises(f"{path}::{part['name']}", part)
        if is_exhaustive and None not in ids:
            yield f"{path} has exactly {{{', '.join(sorted(part['name'] for part in parts))}}}"

    def promises(self, path: str, item: Json) -> Iterator[str]:
        ((kind, inner),) = item["inner"].items()
        is_exhaustive = "non_exhaustive" not in item["attrs"]
        match kind:
            case "function":
                unsafe = "unsafe " * inner["header"]["is_unsafe"]
                yield f"{path} is {unsafe}fn{self.generics(inner['generics'])}{self.text(inner['sig'])}"
                if inner["header"]["is_const"]:
                    yield f"{path} is const"
            case "struct_field":
                yield f"{path} is field {self.text(inner)}"
            case "constant" | "static" | "type_alias" | "assoc_const" | "assoc_type":
                yield f"{path} is {kind} {self.text(inner['type'])}"
            case "struct" | "variant":
                yield f"{path} is {kind}{self.generics(inner['generics']) if kind == 'struct' else ''}"
                match inner["kind"]:
                    case {"tuple": fields}:
                        yield from self.parts(path, fields, is_exhaustive)
                    case {"plain": body} | {"struct": body}:
                        yield from self.parts(path, body["fields"], is_exhaustive and not body["has_stripped_fields"])
                    case _:
                        yield from self.parts(path, [], is_exhaustive)
            case "enum":
                yield f"{path} is enum{self.generics(inner['generics'])}"
                yield from self.parts(path, inner["variants"], is_exhaustive and not inner["has_stripped_variants"])
            case "trait":
                yield f"{path} is trait{self.generics(inner['generics'])}"
                yield from self.parts(path, inner["items"], is_exhaustive=False)
                required = [self.items[id]["name"] for id in inner["items"] if is_required(self.items[id])]
                yield f"{path} requires exactly {{{', '.join(sorted([*map(self.text, inner['bounds']), *required]))}}}"
                if inner["is_dyn_compatible"]:
                    yield f"{path} is dyn compatible"
            case _:
                yield f"{path} is {kind}"

    def implementations(self) -> Iterator[str]:
        """The methods and traits that this crate gives to public types, wherever those are defined."""
        for item in self.items.values():
            block = item["inner"].get("impl")
            if block is None or block["blanket_impl"] or block["is_negative"]:
                continue
            subject = self.text(block["for"])
            trait = self.text(block["trait"])
            if trait in INTERNAL_TRAITS or "internal::" in subject + trait:
                continue
            members = [self.items[id] for id in block["items"] if id in self.items]
            if trait:
                # A derive names the type's lifetimes, where an author would not.
                subject = re.sub(r"'\w+", "'_", subject)
                if "generic" in block["for"]:
                    subject += self.generics(block["generics"])
                yield f"{subject} implements {trait}"
                for member in members:
                    if "assoc_type" in member["inner"]:
                        yield from self.promises(f"<{subject} as {trait}>::{member['name']}", member)
            else:
                for member in members:
                    for line in self.promises(f"{subject.partition('<')[0]}::{member['name']}", member):
                        yield re.sub(re.escape(subject) + r"(?![\w:])", "Self", line)


def is_required(item: Json) -> bool:
    match item["inner"]:
        case {"function": {"has_body": False}} | {"assoc_const": {"value": None}} | {"assoc_type": {"type": None}}:
            return True
    return False


class Api:
    """What the public crates export. `released` keeps a new re-export from giving an old item another name."""

    def __init__(self, docs: dict[str, Json], released: set[str]) -> None:
        self.names: dict[Origin, str] = {}
        self.crates = [Crate(crate, self.names) for crate in docs.values()]
        self.definitions = {
            crate.origins[id]: (crate, item)
            for crate in self.crates
            for id, item in crate.items.items()
            if id in crate.origins
        }
        self.exports: dict[str, Origin] = {name: (name,) for name in PUBLIC_CRATES}
        for name in PUBLIC_CRATES:
            self.explore(name, (name,))
        for path in sorted(self.exports, key=lambda path: path not in released):
            self.names.setdefault(self.exports[path], path)

    def explore(self, path: str, origin: Origin) -> None:
        """Adds what a module holds, following its re-exports into other crates."""
        crate, module = self.definitions[origin]
        for item in (crate.items[id] for id in module["inner"]["module"]["items"]):
            export = item["inner"].get("use", item)
            target = crate.origins[export["id"]]
            if export.get("is_glob"):
                self.explore(path, target)
                continue
            self.exports[f"{path}::{export['name']}"] = target
            if len(target) > 1 and target in self.definitions and "module" in self.definitions[target][1]["inner"]:
                self.explore(f"{path}::{export['name']}", target)

    def promises(self) -> Iterator[str]:
        for path, origin in self.exports.items():
            if origin not in self.definitions:
                yield f"{path} is {origin[-1]} of {origin[0]}"
            elif path != self.names[origin]:
                yield f"{path} is also {self.names[origin]}"
            else:
                crate, item = self.definitions[origin]
                yield from crate.promises(path, item)
        for crate in self.crates:
            yield from crate.implementations()


def features(metadata: Json) -> Iterator[str]:
    for package in metadata["packages"]:
        if package["name"].replace("-", "_") in PUBLIC_CRATES:
            for name in package["features"].keys() - INTERNAL_FEATURES:
                yield f"{package['name']} has the feature {name}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--print", action="store_true")
    arguments = parser.parse_args()

    files = (ROOT / "scripts/api").glob("*.txt")
    released = {line for file in files for line in file.read_text().splitlines() if not line.startswith("#")}
    metadata = json.loads(cargo("metadata", "--format-version=1"))
    api = Api(document(metadata), {line.split()[0] for line in released})
    today = {*api.promises(), *features(metadata)}
    if arguments.print:
        print(*sorted(today), sep="\n")
    elif not released:
        sys.exit("scripts/api/ has no listing to compare with")
    elif broken := sorted(released - today):
        subjects = {line.split()[0] for line in broken}
        instead = sorted(line for line in today - released if line.split()[0] in subjects)
        changes = [f"- {line}" for line in broken] + [f"+ {line}" for line in instead]
        sys.exit("\n".join([f"{len(broken)} released promises no longer hold:", *changes]))
    else:
        print(f"all {len(released)} released promises hold")


if __name__ == "__main__":
    main()
