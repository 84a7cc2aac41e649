"""The words that specs use, in each language that we know."""

import re
from functools import lru_cache
from typing import Literal

from specgate_analyzers.language.words import fold
from specgate_analyzers.specs.ids import ID

# Steps and EARS keywords: English, Portuguese, Spanish, French, German, then others.
GIVEN = (
    "given|dad[oa]s?(?: que)?|[ée]tant donn[ée]e?s?(?: que| qu')?|soit|angenommen|gegeben(?: sei)?"
    "|дано|假设|假如|给定|前提|preconditions?(?=:)"
)
WHEN = (
    "when|whenever|quando|cuando|quand|lorsque|lorsqu'|wenn|sobald|когда|当|當"
    "|(?:input|action|steps)(?=:)"
)
CONDITION = (
    "if|while|where|after|before|once|upon|unless|for any|for all|se|caso|enquanto|onde|si|mientras"
    "|donde|tant que|pendant que|falls|solange|während|если"
)
THEN = (
    "then|então|entao|entonces|alors|dann|тогда|那么|那麼|则|則"
    "|expected(?: result| behaviou?r| outcome| output)?s?(?=:)"
)
AND = "and|but|e|mas|y|pero|et|mais|und|aber|и|并且|而且"
MODAL = (
    "shall|must|should|dever[áa]|deverão|devem?|deber[áa]n?|deben?|doit|doivent|devra|devront"
    "|muss|müssen|soll|sollen|darf|dürfen|долж(?:ен|на|но|ны)"
)
ARTICLE = "the|o|a|os|as|el|la|los|las|le|les|der|die|das"
SCENARIO = (
    "scenario outline|scenario template|esquema d[eo]l? (?:cen[áa]rio|escenario)"
    "|plan du sc[ée]nario|szenariogrundriss|(?:acceptance |test )?sc[ée]nario|cen[áa]rio"
    "|escenario|szenario|сценарий|场景|場景|情境|シナリオ|시나리오"
)

BINDING = re.compile(r"\b(?:SHALL|MUST|DEVE)\b")
TRACEABILITY = re.compile("traceability|rastreabilidade|trazabilidad|tracabilite|ruckverfolg")

# "aside" holds no criteria but for one in full form; "excluded" holds none at all.
Role = Literal["acceptance", "edge", "requirement", "questions", "aside", "excluded"]

_ROLES: tuple[tuple[Role, str], ...] = (
    (
        "questions",
        r"(assumptions? (and|&) )?(open|unresolved|outstanding) (questions?|issues?|points?)"
        r"|(questoes|perguntas|duvidas) (em )?abert|preguntas abiertas|questions ouvertes"
        r"|offene (fragen|punkte)",
    ),
    (
        "excluded",
        r"out.of.scope|non.?goals?|not (in scope|included|covered)|fora d[eo] escopo|nao.objetivos"
        r"|fuera del? alcance|hors (du )?perimetre|nicht.ziele|removed requirements"
        r"|(glossary|glossario|glosario|glossaire|glossar|clarifications?|assumptions?|premissas"
        r"|change ?log|revision history|table of contents|legend)\W*(\(|$)"
        r"|.{0,40}(?:" + TRACEABILITY.pattern + ")"
        r"|(future|post.mvp|deferred) (work|ideas|enhancements?|considerations?|scope)"
        r"|review (&|and) acceptance checklist|execution (flow|status)|quick guidelines",
    ),
    (
        "edge",
        r".{0,40}(edge.?(cases?|criteri)|corner.?cases?|boundary (cases|conditions)"
        r"|casos?.(de )?(borda|borde"
        r"|limites?|extremos?|frontera|especia(is|les))|cas (limites?|particuliers|aux limites)"
        r"|randfall|grenzfall|sonderfall|casi limite|граничные|краевые"
        r"|边界(情况|条件|场景)|边缘(情况|案例)|邊界(情況|案例|條件)"
        r"|邊緣(情況|案例)|エッジケース|엣지 ?케이스)|edges$",
    ),
    (
        "acceptance",
        r".{0,60}(acceptance (criteri|scenario|test|check|condition)|criterios? de (aceit|acept)"
        r"|cenarios? de aceit|escenarios? de acept|(criteres?|scenarios?) d.acceptation"
        r"|(akzeptanz|abnahme)(kriteri|szenari)|criteri di accettazione|acceptatiecriteria"
        r"|критерии при|tieu chi (chap nhan|nghiem thu)|验收(标准|场景|条件)"
        r"|驗收(標準|情境|場景|條件)"
        r"|受け?入れ?(基準|条件|シナリオ)|(수용|인수|수락|승인) ?(기준|조건|시나리오))"
        r"|(acceptance|acs?|criteria|criterios|aceite)\W*(\(|$)"
        r"|(bdd |gherkin |test )?(scenarios|cenarios|escenarios|szenarien)\b",
    ),
    (
        "requirement",
        r"((non.?)?functional |business |technical |security |performance |system |core )?"
        r"requirements\W*(\(|$)|requisitos|requerimientos|exigences"
        r"|((nicht.?)?funktionale )?anforderungen|(business )?rules$|regras\b",
    ),
    (
        "aside",
        r"(independent test|teste independente|prueba independiente"
        r"|why\b|rationale|(primary )?user story"
        r"|(\w+ )?notes?|notas?|observacoes|(\w+ )?dependenc\w+|risks?|riscos|references?|related"
        r"|(\w+ )?tasks|tarefas|definition of (done|ready)|dod|sign.?off|approvals?|evidence"
        r"|success (criteria|metrics)|criterios de (sucesso|exito)|measurable outcomes|goals"
        r"|next steps?|status|summary|overview|purpose|introduction|context|background|scope"
        r"|key entities|known (issues|limitations|gaps)|limitations|prerequisites"
        r"|how to \w+|verification|verify|verified by|problem statement|(\w+ ){0,2}gaps"
        r"|(manual |automated )?test(s|es|ing)?( required| plan| data| files?| approach| strategy)?"
        r"|constitution \w+|implementation|files?|examples?|priority|owner|sources?)\W*(\(|$)",
    ),
)
_ROLE_PATTERNS = tuple((role, re.compile(pattern)) for role, pattern in _ROLES)
_ORNAMENT = re.compile(r"[\W\d_]*")

STORY = re.compile(
    r"(?i)[^\w\[]{0,8}(?:\d{1,3}(?:\.\d{1,3})?\.? )?(?:\[?P\d\]?(?:[.a-z]\d?)?(?![\w-]| ?[-–] ?\d)"
    r"|(?:user story|story|us|hu|requirement|requisito|requerimiento|exigence|anforderung"
    r"|hist[óo]ria(?: d[eo] usu[áa]rio)?|r[ée]cit utilisateur"
    r"|需求|要件|요구사항|用户故事|使用者故事)"
    r"[ -]?\#?(?P<number>\d{1,4}(?:\.\d{1,3})?)(?!\d))"
)
SCENARIO_TITLE = re.compile(
    rf"(?i)[^\w`\"]{{0,8}}(?:\d{{1,3}}(?:\.\d{{1,3}}){{0,2}}\.? )?(?:{SCENARIO})"
    rf"(?: ?\#?(?P<number>(?-i:{ID}|[A-Z]\b)|\d{{1,4}}(?:\.\d{{1,3}})?[a-z]?)\b)?"
    r"(?: \([^()]{0,60}\))? ?(?:[:：]|[-–—.] |$) ?"
)
STEP = re.compile(
    rf"(?i)(?:(?P<given>{GIVEN})|(?P<when>{WHEN})|(?P<then>{THEN})|(?P<more>{AND}))"
    r"(?:(?<=')|(?=[ :：,]|$))[:：,]? ?"
)


@lru_cache(maxsize=1024)
def role_of(title: str) -> Role | None:
    """What a heading or label says of the text below it."""
    folded = fold(title[:200])
    ornament = _ORNAMENT.match(folded)
    bare = folded[ornament.end() :] if ornament else folded
    return next((role for role, pattern in _ROLE_PATTERNS if pattern.match(bare)), None)


def step_of(text: str) -> str | None:
    """ "given", "when", "then" or "more", for a line that starts with such a keyword."""
    found = STEP.match(text)
    return found.lastgroup if found else None
