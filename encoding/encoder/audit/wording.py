"""A report in words and tables, for the printed page, the terminal and the offline page alike."""

from dataclasses import dataclass

from .measuring import Json


@dataclass(frozen=True)
class Section:
    title: str
    text: list[str]
    table: list[list[str]]  # the head first; or nothing


def headline(report: Json) -> str:
    if report["reidentified"] is None:
        return "Quick measures only: no attack was run."
    best = next(each for each in report["attacks"] if each["method"] == report["best_method"])
    among = f"{best['tried']:,}" + (" drawn at random" if best["tried"] < report["people"] else "")
    if not best["right"]:
        return f"No method named anyone rightly and with confidence, among {among}."
    return (
        f"A server with the register could name {_share(best['reidentified'])} of people: {best['right']:,} of {among}."
    )


def sections(report: Json) -> list[Section]:
    attacks = [_attacks(report)] if report["attacks"] else []
    return [*attacks, _setting(report), _groups(report), _fields(report), _limits()]


def _attacks(report: Json) -> Section:
    head = ["Method", "Named rightly", "Named wrongly", "Best guess is right", "Common values recognised"]
    rows = [
        [
            each["method"],
            f"{each['right']:,} ({_share(each['reidentified'])})",
            f"{each['wrong']:,} ({_share(each['named_wrongly'])})",
            _share(each["best_guess_right"]),
            "{right:,} of {claimed:,} claimed".format_map(each["clues"]) if each["clues"] else "not its aim",
        ]
        for each in report["attacks"]
    ]
    text = [
        f"A person is named when a method gives one row of the register a chance of {report['confidence']:.0%} or more,"
        " by its own reckoning. The server then knows that this person is in a file, and which records link to them."
        " The best guess counts at any chance, so the server cannot tell which of those are right."
    ]
    columns = len(head) if any(each["clues"] for each in report["attacks"]) else len(head) - 1
    return Section("Who could be named", text, [row[:columns] for row in (head, *rows)])


def _setting(report: Json) -> Section:
    register, sizes = report["register"], ", ".join(f"{size:,}" for size in report["files"])
    text = [
        "The audit encoded the data on this computer, and played a server that has the uploads, the schema and a"
        " register, but not the secret. Nothing was sent anywhere, and this report holds only counts."
    ]
    if report["simulated_partner"]:
        text.append("One file was given, so it was split in two, with half of each one's people in common.")
    if register["crowd"] > 1:
        text.append(f"The register was made {register['crowd']} times as large, with invented people.")
    elif not register["given"]:
        text.append(
            "The register is one record of each of these very people, errors and all. That is far better than a real"
            " register, which is spelt otherwise and holds other people too."
        )
    facts = {
        "People": f"{report['people']:,}",
        "People in each file": sizes,
        "Register": f"{register['size']:,} people, with {register['holds']:,} of those in the files",
        **report["schema"],
        "What the site can learn": report["exposure"],
    }
    return Section("What was tested", text, [["Setting", "Value"], *map(list, facts.items())])


def _groups(report: Json) -> Section:
    rows = [
        [
            each["kind"],
            f"{each['groups']:,}",
            f"{each['of_three_or_more']:,}",
            ", ".join(map(str, each["largest"])) or "none",
        ]
        for each in report["visible_groups"]
    ]
    text = [
        "Without naming anyone, the server can see that some different people have something in common."
        " Large groups are what attacks start from."
    ]
    return Section("Visible groups", text, [["People who", "Groups", "Of three or more", "Largest"], *rows])


def _fields(report: Json) -> Section:
    head = ["Field", "People with a value of their own", "Entropy, bits", "Information gain, bits", "Relative gain"]
    head += ["Relative gain of the best method"] * bool(report["attacks"])
    rows = [
        [
            each["field"],
            _share(each["unique"]),
            f"{each['entropy']:.2f}",
            f"{each['information_gain']:.2f}",
            _share(each["relative_information_gain"]),
            *([_share(each["relative_gain_by_attack"])] if report["attacks"] else []),
        ]
        for each in report["fields"]
    ]
    text = [
        "Entropy is how much a field tells people apart: each bit halves the crowd. Information gain is how much of"
        " that the encoding keeps, and relative gain is its share.",
        "These usual measures ignore the secret. An encoding that never gives two values the same bytes scores 100%,"
        " however well it is keyed: that is what someone who steals a key file could learn.",
    ]
    if report["attacks"]:
        text.append("The last column is the share that the server learns from the people whom it names rightly.")
    return Section("Information in each field", text, [head, *rows])


def _limits() -> Section:
    text = [
        "These figures are lower bounds: a better attack may name more people. Encodings remain personal data.",
        "The result depends on the other files too, and is higher when they have few people in common.",
        "The audit does not cover a stolen key file, a dishonest custodian, or values disclosed to reviewers.",
    ]
    return Section("What this does not show", text, [])


def _share(share: float) -> str:
    return f"{share:.0%}" if round(share, 9) in (0, 1) else "under 0.01%" if share < 1e-4 else f"{share:.2%}"
