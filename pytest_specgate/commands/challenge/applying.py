"""Runs the faults that passed vetting, stores them, and shows which got through."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from pytest_specgate.commands.challenge.selection import ChosenCriteria
from pytest_specgate.files import write_atomically
from pytest_specgate.reports.diffs import small_diff
from pytest_specgate.reports.screen import Screen, prose
from pytest_specgate.reports.wording import one_line, tally, visible
from specgate_analyzers.core.text import count
from specgate_analyzers.faults.loading import read_fault_text
from specgate_analyzers.faults.model import Fault
from specgate_analyzers.faults.vetting import Refusal
from specgate_analyzers.faults.writing import with_faults
from specgate_analyzers.judgement.model import Challenge, Judgement
from specgate_analyzers.verdict.backing import fault_shortfall
from specgate_analyzers.verdict.result import Result

_BREAKS_SETUP = (
    "it fails the tests at import or in a fixture, before they check anything; "
    "the code must run, and give a wrong result"
)
_LACKS_SHOWN = 10
_COLOURS = {"-": "red", "+": "green"}


def apply_faults(selection: ChosenCriteria, refusals: Sequence[Refusal], screen: Screen) -> int:
    """Returns 0 if no fault was refused, and the tests caught each."""
    faults, refusals = selection.vetting.accepted, list(refusals)
    if not faults:
        show_refusals(refusals, screen)
        screen.line(f"No fault was added; {len(refusals)} refused.")
        return 1
    result = selection.run_gate([fault.criterion for fault in faults], faults).result
    judged = {j.criterion.key: j for j in result.judgements}
    kept: list[tuple[Fault, Challenge]] = []
    for fault in faults:
        challenge = _challenge_of(fault, judged[fault.criterion])
        if challenge.state == "broke-setup":
            refusals.append(Refusal(fault.name, fault.place, _BREAKS_SETUP))
        else:
            kept.append((fault, challenge))
    files = store_faults(selection, [fault for fault, _ in kept])

    _show_survivors(result, kept, screen)
    show_refusals(refusals, screen)
    states = Counter(challenge.state for _, challenge in kept)
    _show_summary([judged[key] for key in dict.fromkeys(f.criterion for f, _ in kept)], screen)
    counts = {
        "caught": states["caught"],
        "got through": states["survived"],
        "not run": states["unmeasured"],
    }
    if kept:
        added = f"{count(len(kept), 'fault')} added to {', '.join(files)}: {tally(counts)}."
        screen.paragraph(Text(), Text(one_line(added)))
    if refusals:
        screen.line(f"{len(refusals)} refused.")
    return 1 if refusals or states["caught"] < len(kept) else 0


def store_faults(selection: ChosenCriteria, faults: Sequence[Fault]) -> list[str]:
    """Returns the files that were written."""
    by_file = defaultdict(list)
    for fault in faults:
        own_id = selection.placer.criteria[fault.criterion].id
        by_file[selection.vetting.file_of(fault.criterion)].append(replace(fault, criterion=own_id))
    for file, new in by_file.items():
        path = selection.tree.root / file
        before = path.read_bytes() if path.exists() else b""
        text = with_faults(read_fault_text(selection.tree, file) if before else "", file, new)
        line_end = "\r\n" if b"\r\n" in before else "\n"
        write_atomically(path, text.replace("\n", line_end).encode())
    return list(by_file)


def show_faults(faults: Sequence[Fault], screen: Screen) -> None:
    """In full: the user is about to agree to run them."""
    for fault in faults:
        screen.line()
        screen.line(
            (one_line(f"{fault.criterion} {fault.name}"), "bold"), "  ", one_line(fault.why)
        )
        for edit in fault.edits:
            screen.line((f"    {one_line(edit.file)}", "dim"))
            for sign, text in (("-", edit.old), ("+", edit.new)):
                for line in text.split("\n"):
                    screen.line((f"    {sign} {visible(line)}", _COLOURS[sign]))


def show_refusals(refusals: Sequence[Refusal], screen: Screen) -> None:
    screen.line()
    for refusal in refusals:
        name = one_line(f"{refusal.name} ({refusal.place})".strip())
        lead = Text.assemble(("refused ", "bold yellow"), name, ": ")
        screen.paragraph(lead, prose(refusal.reason), indent=4)


def _challenge_of(fault: Fault, judgement: Judgement) -> Challenge:
    deferred = Challenge(fault.name, fault.breaks, fault.why, fault.place, (), "unmeasured")
    return next((each for each in judgement.challenges if each.name == fault.name), deferred)


def _show_survivors(
    result: Result, kept: Sequence[tuple[Fault, Challenge]], screen: Screen
) -> None:
    results = {each.mutant.id: each for each in result.measured.sensing.results}
    for fault, challenge in kept:
        if challenge.state != "survived" or challenge.mutant is None:
            continue
        survivor = results[challenge.mutant]
        lead = Text.assemble(("✗ ", "bold red"), (one_line(fault.criterion), "bold"), "  ")
        why = "; ".join(filter(None, (fault.why, challenge.note)))
        screen.line()
        screen.paragraph(lead, prose(f"its tests still pass when {why}"), indent=2)
        place = f"{survivor.mutant.file}:{survivor.mutant.line}, fault {fault.name}"
        screen.line((f"    {one_line(place)}", "dim"))
        for line in small_diff(survivor):
            screen.line("    ", (line, _COLOURS.get(line[0], "")))
    for blocker in result.blockers:
        screen.line()
        screen.paragraph(Text("? ", "magenta"), prose(f"{blocker.message}; {blocker.fix}"))


def _show_summary(judgements: Sequence[Judgement], screen: Screen) -> None:
    lacks = []
    for judgement in judgements:
        not_run = (each.note for each in judgement.challenges if each.state == "unmeasured")
        if why := next(not_run, ""):
            lacks.append(f"{judgement.criterion.key}: its faults were not run, as {why}")
        elif shortfall := fault_shortfall(judgement):
            lacks.append(f"{judgement.criterion.key}: {shortfall.reason}")
    for lack in lacks[:_LACKS_SHOWN]:
        screen.paragraph(Text("! ", "yellow"), prose(lack))
    if len(lacks) > _LACKS_SHOWN:
        screen.line(f"  and {len(lacks) - _LACKS_SHOWN} more")
    if judgements:
        challenged = sum(each.backing == "written" for each in judgements)
        criteria = count(len(judgements), "criterion", "criteria")
        screen.line(f"Backed by written faults: {challenged} of {criteria}.")
