"""The commands that look at a data file, or at the encoder itself."""

from argparse import Namespace

from .. import dialogue, vectors
from ..errors import EncoderError
from ..profile import profile
from ..shared_profile import share
from .arguments import Command, add_data, add_out, add_pack
from .shared import load, output, pack_of, site_of
from .terminal import answer, is_interactive, progress_bar, say, say_facts


def register(command: Command) -> None:
    mapping = command("map", map_columns, "propose what each column holds, and preview the cleaned values")
    add_data(mapping)
    add_out(mapping, "the mapping, to edit and to use with later extracts", required=False)

    checking = command("profile", profile_data, "check a data file for gaps, bad values and repeats")
    add_data(checking)
    add_pack(checking)
    add_out(checking, "the profile for the coordinator, which holds only rounded counts", required=False)
    checking.add_argument("--send", action="store_true", help="with --site: show that profile, then send it")

    command("self-check", self_check, "check this installation against the fixed test vectors")


def map_columns(options: Namespace) -> None:
    shown = dialogue.answered_preview(options.data, None, dialogue.read_mapping(options.mapping), answer)
    held = {name: target.label for name, target in shown.mapping.columns.items()}
    say_facts({name: "Record id" if name == shown.mapping.id_column else held.get(name, "-") for name in shown.written})
    if is_interactive():  # a scheduled job's output is a log, where no person's values belong
        say("", "The first records, after cleaning:")
        say_facts({name: " | ".join(values[:4]) for name, values in dialogue.cleaned_columns(shown).items()})
    say(*shown.notes)
    if options.out:
        with output(options, options.out) as file:
            file.write(dialogue.readable_json(shown.mapping.to_dict()))
        say(f"Wrote {options.out}.")


def profile_data(options: Namespace) -> None:
    if options.send and not options.site:
        raise EncoderError("--send needs --site. With --pack, give --out and send that file from the project's page.")
    pack = pack_of(options)
    sharing = options.out or options.send or pack.own.owes_profile
    with progress_bar() as progress:
        extract = load(options, pack.schema, progress, every_field=sharing)
        report = profile(extract, pack.schema)
    say(*str(report).splitlines())
    if not sharing:
        return
    shared = share(extract, report)
    say("", "The profile for the coordinator holds only these counts. All but the first two are rounded down to tens.")
    say_facts(shared.facts())
    say("", "Records by how common their value is, from unique to commonest:")
    say_facts(shared.band_facts())
    if options.out:
        with output(options, options.out) as file:
            file.write(shared.to_bytes())
        say("", f"Wrote {options.out}.")
    if options.send and (not is_interactive() or input("Send it? (yes or no): ").strip().lower() in ("y", "yes")):
        site_of(options).send_profile(shared)
        say("", "Sent the profile to the site.")
    else:
        say("", "Nothing has been sent. Use --site with --send, or send the file from --out on the project's page.")


def self_check(options: Namespace) -> None:
    vectors.self_check()
    say("The self-check passed.")
