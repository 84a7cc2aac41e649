"""The light tier on services that keep their rules in a database."""

import pytest

SPEC = "# Shelf\n\n## Acceptance Criteria\n\n"
DJANGO_CRITERIA = """\
1. **SHELF-01** WHEN a member lists loans THEN the system SHALL return only that member's loans
2. **SHELF-02** WHEN loans are sought by title or author THEN it SHALL return the matching loans
3. **SHELF-03** WHEN loans are listed THEN the system SHALL sort them by title
4. **SHELF-04** WHEN a loan is renewed THEN the system SHALL save the new number of weeks
5. **SHELF-05** WHEN a loan is handed in THEN the clock resets
6. **SHELF-06** WHEN a title has more than 20 letters THEN the system SHALL raise `ValidationError`
"""
DJANGO = {
    ".specs/features/shelf/spec.md": SPEC + DJANGO_CRITERIA,
    "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings\npythonpath = .\n",
    "settings.py": """
        INSTALLED_APPS = ["shelf"]
        DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
        DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
        """,
    "shelf/__init__.py": "",
    "shelf/models.py": """
        from django.db.models import CharField, IntegerField, Model, Q

        class Wish(Model):
            title = CharField(max_length=20)

        class Loan(Model):
            member = CharField(max_length=20)
            title = CharField(max_length=20)
            author = CharField(max_length=20)
            weeks = IntegerField(default=2)

        def titles_of(member):
            return [loan.title for loan in Loan.objects.filter(member=member).order_by("title")]

        def search(word):
            found = Loan.objects.filter(Q(title__icontains=word) | Q(author__icontains=word))
            return [loan.title for loan in found]

        def renew(loan):
            loan.weeks += 2
            loan.save()

        def hand_in(loan):
            return reset_weeks(loan), hand_on_loan(loan)

        def reset_weeks(loan):
            loan.weeks = 0
            loan.save()

        def hand_on_loan(loan):
            Wish(title=loan.title).save()
        """,
    "test_shelf.py": """
        import pytest
        from django.core.exceptions import ValidationError
        from shelf.models import Loan, hand_in, renew, search, titles_of

        @pytest.fixture
        def loan(db):
            return Loan.objects.create(member="ina", title="Tides", author="Moss")

        def test_own(loan):
            "SHELF-01 SHELF-03"
            assert titles_of("ina") == ["Tides"]

        def test_search(loan):
            "SHELF-02"
            assert search("tide") == ["Tides"]

        def test_renew(loan):
            "SHELF-04"
            renew(loan)
            assert loan.weeks == 4

        def test_hand(loan):
            "SHELF-05"
            hand_in(loan)
            loan.refresh_from_db()
            assert loan.weeks == 0

        def test_long(loan):
            "SHELF-06"
            loan.title = "x" * 99
            with pytest.raises(ValidationError, match="title"):
                loan.full_clean()
        """,
}


def survivors(run):
    mutants = {each["id"]: each for each in run.report["mutants"]}
    errors = run.findings("surviving-mutant", severity="error")
    return {(each["criterion"], mutants[each["mutant"]]["description"]) for each in errors}


@pytest.fixture
def service(project):
    def run(without):
        (project.copy_fixture("async-service").root / without).unlink()
        return project.gate(plugins=["asyncio"])

    return run


def test_sound_tests_of_an_async_service_pass(service):
    run = service(without="test_hollow.py")
    assert (run.verdict, set(run.statuses.values())) == ("PASS", {"covered"}), run.output


def test_each_hollow_test_of_an_async_service_is_shown_its_fault(service):
    assert survivors(service(without="test_sound.py")) >= {
        ("PLOT-01", "`where` loses `Plot.gardener_id == gardener`"),
        ("PLOT-02", "`order_by` loses `Plot.area.desc()`"),
        ("PLOT-03", "`where` loses `Plot.society_id == society`"),
        ("PLOT-04", "`await db.commit()` is dropped"),
        ("PLOT-05", "`db.rollback` becomes `db.commit`"),
        ("PLOT-06", "the limit `LARGEST_LEASE` becomes `LARGEST_LEASE + 1`"),
    }


def test_the_queries_and_saves_of_django_are_reached(project):
    run = project.write(DJANGO).gate(plugins=["django"])
    assert run.statuses["SHELF-05"] == "covered"
    (limit,) = run.findings("surviving-mutant", criterion="SHELF-06")
    assert [each["line"] for each in limit["related"] if each["file"] == "shelf/models.py"] == [8]
    assert survivors(run) == {
        ("SHELF-01", "`filter` loses `member=member`"),
        ("SHELF-02", "the query loses `Q(author__icontains=word)`"),
        ("SHELF-03", "`order_by` loses `'title'`"),
        ("SHELF-04", "`loan.save()` is dropped"),
        ("SHELF-06", "the limit `20` becomes `21`"),
    }
