"""What is read from a criterion's words. A value that is not certain has a "?" in front."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from specgate_analyzers.promises.reading import read_outcome
from specgate_analyzers.specs.model import Criterion


def read(result, trigger="", **more):
    result = f"the service SHALL {result[1:]}" if result.startswith("~") else result
    text = f"{trigger} {result}"
    return read_outcome(
        Criterion("shop", "1.1", "acceptance", "spec.md", 1, text, trigger, result, **more)
    )


def wordings(outcome):
    return [("" if value.certain else "?") + value.wording for value in outcome.values]


VALUES = [
    # Status and exit codes
    ("~answer 410 Gone", ["status 410"]),
    ("~turn it down (HTTP 400)", ["status 400"]),
    ("~refuse it with `403 Forbidden`", ["status 403"]),
    ("a 409 response is returned", ["status 409"]),
    ("~reply with 400, 404 or 422", ["status 400 or 404 or 422"]),
    ("~reply with a 4xx status", ["status 4xx"]),
    ("~not reply with status 500", ["not status 500"]),
    ("~return 200 points", ["200 points"]),
    ("~fail with exit code 64", ["exit code 64"]),
    ("the tool exits 3", ["exit code 3"]),
    ("~exit with a non-zero status", ["an exit code other than 0"]),
    ("~deny entry (403)", ["status 403"]),
    # What selects, and what is left out
    ('~return the orders in the "paid" state', ['?"paid"']),
    ('~show "Hi" but not "Admin"', ['"Hi"', 'not "Admin"']),
    ("`row` and `seat` SHALL be included", ["the field `row`", "the field `seat`"]),
    ("~return the guest without the `pin` field", ['not "pin"']),
    ("~show the card without the fields `pin` and `cvc`", ['not "pin"', 'not "cvc"']),
    ("~return the guests without a `phone` field", []),
    ("~return 400 for a request without the `token` field", ["status 400"]),
    # What is turned down, its reason, and what does not happen
    ("~reject zero or negative speeds with `BAD_SPEED`", ["?zero", '"BAD_SPEED"']),
    ("~reject `None` with a `TypeError`", ["`TypeError`"]),
    ('~refuse "admin" as a name', ['?"admin"']),
    ('~reject "OUT_OF_STOCK"', ['?"OUT_OF_STOCK"']),
    ("~reject 2 rows", ["?2 rows"]),
    ('~not reject a speed for being "too high"', []),
    ("~raise `Stale` instead of logging and quietly returning None", ["`Stale`"]),
    ('~warn instead of failing and return "late"', ['"late"']),
    ("~keep the defaults exactly as `007-parts` requires", []),
    # Results that look like a means, a range or a condition
    ("~redirect the guest to `/login`", ['"/login"']),
    ("~redirect to `/orders/{id}`", []),
    ('~return the URL "https://example.org/a"', ['"https://example.org/a"']),
    ('~return `Decimal("1.10")`', ["1.1"]),
    ('~return `b"pong"`', ['"pong"']),
    ('a `Late` error with the message "too late" is raised', ["`Late`", '"too late"']),
    ("~charge an extra 5 euros", ["?5 euros"]),
    ("~send a reminder 24 hours before the start", ["?24 hours"]),
    ("~charge twice the rate", ["?twice"]),
    ("~round 2.675 to 2.68", ["2.68"]),
    ("~try twice before raising `Busy`", ["twice", "`Busy`"]),
    # Exceptions
    ("~refuse with a `Closed` error", ["`Closed`"]),
    ("~wrap the `OSError` in a `StoreError`", ["`StoreError`"]),
    ("~let the `KeyError` propagate", ["`KeyError`"]),
    ("~issue a `ResourceWarning`", ["`ResourceWarning`"]),
    ("~throw an `errors.Overdrawn` error", ["`Overdrawn`"]),
    ("Overdrawn is raised", ["`Overdrawn`"]),
    ("THE SeatPlanner SHALL raise a SeatingError", ["`SeatingError`"]),
    ("~raise `KeyError` or `IndexError`", ["`KeyError` or `IndexError`"]),
    ('~raise ValueError("bad size")', ["`ValueError`", '"bad size"']),
    ('~raise `Late` whose message contains "too late"', ["`Late`", '"too late"']),
    ("~raise `NoSeat` (a subclass of `LookupError`)", ["`NoSeat`"]),
    ("~raise `Busy`, not `TimeoutError`", ["`Busy`"]),
    ("a missing `API_KEY` raises `KeyError`", ["`KeyError`"]),
    ("a name that no guest has returns None", ["None"]),
    ("~raise `ValueError: bad size`", ["`ValueError`", '"bad size"']),
    ("~emit a `DeprecationWarning`", ["`DeprecationWarning`"]),
    # Texts
    ("~print 'All done'", ['"All done"']),
    ("~show the guest's name and the host's name", []),
    ("~mark the parcel as `delivered`", ['"delivered"']),
    ("~set the state to CANCELLED", ['"CANCELLED"']),
    ("~return `Phase.OPEN`", ['"OPEN"']),
    ("~reject it with `card_declined`", ['"card_declined"']),
    ('~move the parcel to the "Returns" shelf', ['?"Returns"']),
    ('~strip the prefix "Re:"', ['?"Re:"']),
    ('~write the date in the format "YYYY-MM-DD"', []),
    ('~use a slug such as "my-post" and return 201', ["status 201"]),
    ('~write the list to "out/parcels.csv"', []),
    ("~call `send_mail()` and read the limit from `MAX_ITEMS`", []),
    ('~return 404 if the name is "admin"', ["status 404"]),
    # Figures
    ("~set the total to 1,234.56", ["1,234.56"]),
    ("~award 1 000 points", ["1 000 points"]),
    ("~beep three times", ["three times"]),
    ("~return -1", ["-1"]),
    ("~return three suggestions", ["three suggestions"]),
    ("~reduce the stock from 10 to 7", ["7"]),
    ("~set the tax rate to 19%", ["19%"]),
    ("~retry twice", ["twice"]),
    ("~apply a 10% discount", ["?10%"]),
    ("~increase the count by 1", ["?1"]),
    ("~lock the door for 15 minutes", ["?15 minutes"]),
    ("~not return more than 10 results", ["?at most 10 results"]),
    ("~use the 24-hour clock", ["?24 hour"]),
    ("~take about 5 seconds", []),
    ("~show only the last 4 digits", ["?4 digits"]),
    ("~return a score between 0 and 100", []),
    ("~follow RFC 3339 and hash with SHA-256", []),
    ("~return 0 for a parcel with 3 stamps", ["0"]),
    # Constants and emptiness
    ("~return null", ["None"]),
    ("~set `active` to false", ["active = False"]),
    ("~return none of the drafts", []),
    ("~leave the basket empty", ["an empty value"]),
    ("~skip empty lines", []),
    ("~return a non-empty token", ["not an empty value"]),
    ("~return None or raise `KeyError`", ["?None", "?`KeyError`"]),
    # Negations
    ('the log SHALL never show "secret" or "token"', ['not "secret"', 'not "token"']),
    ('"Admin" SHALL NOT appear in the menu', ['not "Admin"']),
    ('~keep "secret" out of the log', ['not "secret"']),
    ("~omit `pin` from the response", ['not "pin"']),
    ("~return 404 Not Found with an empty body", ["status 404", "an empty value"]),
    # Shapes and fields
    ('~return {"ok": true, "rows": [], "next": null}', ["ok = True", "rows = []", "next = None"]),
    ('~return `{"user": {"id": "<id>", "role": "cook"}}`', ["?the field `id`", 'role = "cook"']),
    ("~return `[1, 2, 3]`", ["[1, 2, 3]"]),
    ("~return the fields id and name", ["the field `id`", "the field `name`"]),
    ("each row SHALL have a `sku` and a `price`", ["the field `sku`", "the field `price`"]),
    ('~return a body with `mode` "eco" and `count` 3', ['mode = "eco"', "count = 3"]),
    ("~return a Step where `next` is None", ["next = None"]),
    ("~sort by `name` and `age`", []),
    (
        "~list each stop's name, zone and platform",
        ["?the field `name`", "?the field `zone`", "?the field `platform`"],
    ),
    ("~sort by name, zone and platform", []),
    ('~call `page(to="cook", urgent=True)`', ['?to = "cook"', "?urgent = True"]),
    ("`seats[3]` is gone and rows[4] is gone", []),
    # A verb that is no cue, whether the tables know it or not
    ("~turn away 0 and negative weights", ["?0"]),
    ('~scrub "Dr" off the label', ['?"Dr"']),
    ('~show the label and scrub "Dr"', ['?"Dr"']),
    ('~return the label, scrubbing "Dr"', ['?"Dr"']),
    ("~survive 3 outages", ["?3 outages"]),
    ('~refuse a code starting with "0"', ['?"0"']),
    ('~list the parcels marked "late"', ['?"late"']),
    ("~tell the cook the tray is empty", []),
    ("~print a note explaining the flag is false", []),
    ("no fare is lowered to 0", ["?0"]),
    ("the reply is a question, not an order with an empty list", []),
    ('~show the route, not only the word "route"', []),
    ("~leave the existing `paid_on` unchanged", []),
    ("the stops are bay 7 and bay 8", ["?7", "?8"]),
    ("~return `stops.ods` and `fares.ods`", []),
    ("~reset the pass 5 days after the report", ["?5 days"]),
    ("~refuse a weight equal to 0", ["?0"]),
    ('~refuse a parcel with stamp "void"', ['?"void"']),
    # Cues
    ("~set a wait of 5 days", ["5 days"]),
    ("the usual fares are used: `day=3`, `night=5`", ["day = 3", "night = 5"]),
    ("`kind` is `day_pass`", ['kind = "day_pass"']),
    ("~mark it with reason `gate:jammed`", ['"gate:jammed"']),
    ('the link is "twin", not "parent"', ['"twin"']),
    ("~send the header `X-Key: Token <key>`", ['X-Key = "Token <key>"']),
    ('~return a page containing "Hello"', ['"Hello"']),
    ('~create a ticket with state "new"', ['"new"']),
    ('~replace "a" with "b"', ['?"a"', '"b"']),
    ("~grant the rider twelve points", ["?twelve points"]),
    ("~return twelve", ["twelve"]),
    ("3 letters are sent", ["3 letters"]),
    ("exactly one letter is sent", ["one letter"]),
    ("~publish a `parcel.sent` event", ['"parcel.sent"']),
    ("~stop with `ConfigError`", ["`ConfigError`"]),
    # Other languages
    ("o serviço DEVE retornar uma lista vazia", ["an empty list"]),
    ('a resposta NÃO DEVE conter "senha"', ['not "senha"']),
    ('o serviço DEVE usar maiúsculas (por exemplo "ANA")', []),
    ("el servicio debe responder con el estado 400 o 422", ["400 or 422"]),
    ('la página no debe mostrar "Gerente"', ['not "Gerente"']),
    ("la réponse ne doit pas contenir « secret »", ['not "secret"']),
    ("le service DOIT renvoyer une liste vide", ["an empty list"]),
    ("die Antwort darf „geheim“ nicht enthalten", ['not "geheim"']),
    ('der Dienst MUSS den Namen groß schreiben, z. B. "ANNA"', []),
    ('usługa musi zwrócić "brak" oraz 250', ['?"brak"', "?250"]),
]


@pytest.mark.parametrize(("result", "expected"), VALUES)
def test_values(result, expected):
    assert wordings(read(result)) == expected


FLAGS = [
    ("~change nothing", "unchanged"),
    ("nothing is saved", "unchanged"),
    ("no invoice is created", "unchanged"),
    ("~send no email", "unchanged"),
    ("~respond 409 and keep the old password", "unchanged"),
    ("~raise `Full` without changing the queue", "unchanged"),
    ("~refuse it and leave the file as it was", "unchanged"),
    ("o pedido é recusado, sem alterar o estoque", "unchanged"),
    ("el servicio debe rechazarlo y no guardar el pedido", "unchanged"),
    ("le service doit refuser et le solde reste inchangé", "unchanged"),
    ("der Dienst MUSS `Gesperrt` auslösen und die Bestellung nicht speichern", "unchanged"),
    ("주문은 저장되지 않는다", "unchanged foreign"),
    ("~check the card before any payment is sent", "unchanged"),
    ("~refuse the upload before anything happens", "unchanged"),
    ("~ask for a name before any other prompt is shown", ""),
    ("the limit does not apply to staff", ""),
    ("~report that the file was not saved", ""),
    ("the balance SHALL remain unchanged at 100", ""),
    ("~finish without error", "no_raise bare_success"),
    ("no exception is raised", "no_raise bare_success"),
    ("~ignore it and not raise `KeyError`", "no_raise bare_success"),
    ("~store the parcel without raising", "no_raise"),
    ("~respond with 200 OK", "bare_success"),
    ("~accept the booking", "bare_success"),
    ("the guest can check in again", "bare_success"),
    ("the guest may try to pay", "bare_success"),
    ("the guest can see the invoice", ""),
    ("the guest can see it", ""),
    ("the guest can not pay", ""),
    ("~create the booking and respond with status 201", ""),
    ("~return 200 with the list of seats", ""),
    ("~deal with it sensibly", "vague"),
    ("~provide a good user experience", "vague"),
    ("the page SHALL load quickly", "vague"),
    ("o serviço DEVE tratar o erro de forma adequada", "vague"),
    ("~sort the names correctly", ""),
    ("~clear the basket", ""),
    ("~show a clear error message", ""),
    ("~handle it gracefully and log a warning", ""),
    ("служба должна работать быстро", "foreign"),
]


@pytest.mark.parametrize(("result", "expected"), FLAGS)
def test_what_is_said_in_words_alone(result, expected):
    outcome = read(result)
    flags = ("unchanged", "no_raise", "vague", "bare_success", "foreign")
    assert " ".join(flag for flag in flags if getattr(outcome, flag)) == expected


@pytest.mark.parametrize(
    ("trigger", "result", "expected"),
    [
        ('a guest looks for "soup"', '~list each dish that matches "soup"', []),
        ("4 guests arrive", "~order 4 plates and 8 glasses", ["8 glasses"]),
        ('the name is "Ada"', '~return `{"name": "Ada"}`', ["the field `name`"]),
        ("a table is reserved", '~label it "reserved"', ['"reserved"']),
        ("2 files clash", "~exit with code 2", ["exit code 2"]),
    ],
)
def test_what_the_trigger_supplies_is_no_value(trigger, result, expected):
    assert wordings(read(result, trigger)) == expected


@pytest.mark.parametrize(
    ("result", "options"),
    [
        ("~set the timer to 2 minutes", {2, 120, 120000}),
        ("~charge €12.50", {12.5, 1250}),
        ("~set the rate to 15%", {15, 0.15}),
        ("o serviço DEVE cobrar R$ 1.500,50", {1500.5, 150050}),
        ("der Dienst MUSS 1.000 Punkte vergeben", {1000, 1}),
    ],
)
def test_a_figure_answers_in_other_units(result, options):
    (value,) = read(result).values
    assert set(value.options) == options


def test_each_row_of_an_outline_gives_its_values():
    rows = ((("size", "S"), ("price", "3")), (("size", "L"), ("price", "5")))
    outcome = read('the label is "<size>"\nthe price is <price>', examples=rows)
    assert wordings(outcome) == ['"S"', '"L"', "3", "5"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [("too_heavy", ['"too_heavy"']), ("TooHeavy", ["`TooHeavy`"]), ("never do this", [])],
)
def test_a_reject_rule_gives_its_code_but_not_its_remark(code, expected):
    assert wordings(read(f'"{code}"', error_code=code)) == expected


@pytest.mark.parametrize(
    "promises",
    [
        "it SHALL answer 502| and |undo the booking| and |keep the seat free",
        "it SHALL answer 422| and |SHALL NOT store the note",
        "it SHALL raise `Full`| |without changing the queue",
        "the seat is freed|, and |the guest's bill reflects it",
        "the seat is freed| and |no mail is sent",
        "it SHALL show the row, seat and start time",
        "the seat and its bookings are removed",
        "it SHALL parse and include the headers",
        "it SHALL return 0 when the row is full and the hall is shut",
        "it SHALL rank by score, not by age (ties stay; see the notes)",
        'it SHALL print "Done. Bye, and thanks"|. |It SHALL exit 0',
        "a nota é salva| e |o total é atualizado",
    ],
)
def test_a_result_is_cut_into_promises_word_for_word(promises):
    parts = promises.split("|")
    assert [each.text for each in read("".join(parts)).promises] == parts[::2]


def test_each_promise_carries_its_own_values():
    outcome = read('~answer 409 and show "taken" and free the seat')
    assert [wordings(promise) for promise in outcome.promises] == [["status 409"], ['"taken"'], []]


def test_the_log_says_why_a_value_was_read(caplog):
    with caplog.at_level("DEBUG", "specgate_analyzers.promises"):
        read('~print "Tram due" and scrub "Dr"')
    assert caplog.messages == [
        'shop:1.1: "Tram due" is required, as it follows "print"',
        'shop:1.1: "Dr" is a note, as no cue makes it the result',
    ]


def test_only_certain_values_make_the_basis():
    assert read("~apply a 10% discount").basis == "prose"
    assert read("~return 10").basis == "values"


PIECES = [
    *"\"'`()[]{}<>,.:;=/%\n“”«",
    *("SHALL", "not", "no", "and", "or", "with", "to", "of", "return", "raise", "is", "be"),
    *("fields", "status", "exit", "code", "empty", "nicht", "sem", "é", "e.g.", "...", "完成"),
    *("0", "1", "404", "1,000", "2.5", "4xx", "`a`", "`{}`", "None", "ValueError"),
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.sampled_from([" ", ""]))
def test_any_text_gives_values_that_can_be_shown_and_compared(pieces, joint):
    text = joint.join(pieces)
    outcome = read(text)
    assert all(" ".join(each.text.split()) in " ".join(text.split()) for each in outcome.promises)
    for value in outcome.values:
        assert value.wording
        assert value.options or value.kind in ("field", "empty", "list")
