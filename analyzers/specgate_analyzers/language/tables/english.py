"""English, whose words also stand in for those that another language's table lacks."""

WORDS = {
    # Grammar
    "modal": "shall must should will may can cannot can't won't mustn't shouldn't has_to have_to",
    "be": """is are be been being was were become+ remain+ stay+ equal+ equal_to equals_to isn't
        aren't gets reads come+_to amount+_to evaluate+_to resolve+_to round+_to""",
    "not": """not never cannot can't won't mustn't shouldn't isn't aren't doesn't don't neither nor
        no_longer""",
    "no": "no nothing none_of nobody",
    "without": "without",
    "and": "and but then plus as_well_as",
    "or": "or nor",
    "article": "a an a_single the its their his her this these those my our your",
    "filler": """it them i we they you does do also just simply only still now both either again
        always immediately there itself following value values text string word words literal
        exact boolean integer number single system out up""",
    "pronoun": "it them him me us",
    "every": "each every all any per",
    "of": "of",
    "to": "to",
    "as": "as as_if as_though",
    "with": "with",
    "by": "by",
    "for": "for",
    "place": """out_of in into from on onto under inside via through at within between
        beside near
        below above behind over against alongside next_to across""",
    "that": "that which who whose where whether why how",
    # What leads away from the result
    "condition": """when whenever if unless while until before after because since so_that so
        in_order_to given provided_that as_long_as as_soon_as even_if even_when except
        in_case regardless according_to based_on as_in as_per as_defined as_described upon
        using consistent_with same_as as_before as_today""",
    "if": "when whenever if unless while",
    "contrast": "instead_of rather_than as_opposed_to not_only not_just",
    "example": """e.g eg for_example for_instance such_as like something_like similar_to example
        examples ex say see cf typically usually""",
    "reference": """section step chapter story requirement criterion scenario rule phase
        version
        rfc iso python item table figure appendix issue task sprint wcag tls oauth
        layer base utf sha aes day week ecma""",
    # Verbs
    "give": """return+ respond+ answer+ reply+ yield+ give+ give+_back produce+ result+_in receive+
        gets""",
    # The object of these is the request, not the result.
    "reply": "respond+ answer+ reply+ accept+ acknowledge+ redirect+",
    "redirect": "redirect+",
    "show": """display+ print+ show+ shown say+ said output+ log+ emit+ render+ report+ warn+ tell+
        announce+ write+ written see+ appear+ expose+ reveal+ leak+ echo+ prompt+ indicate+
        inform+ explain+ greet+ welcome+ thank+ stating make+_it_clear""",
    "reports": "saying stating indicating explaining telling noting",  # what a message means
    "contain": """contain+ include+ mention+ have has having carry+ hold+ start+_with begin+_with
        end+_with prefix+ suffix+ prefixed_with suffixed_with append+ prepend+
        consist+_of match+ populate+ fill+_in""",
    "starts": "start+ start+_with begin+ begin+_with prefix+ prefixed_with",
    "ends": "end+ end+_with suffix+ suffixed_with",
    "set": """set+ mark+ label+ title+ name+ change+ default+ update+ move+ flag+ reset+ switch+
        assign+ classify+ grade+ rate+ tag+ leave+ left fall+_back go+ transition+ group+
        promote+ demote+ upgrade+ downgrade+ escalate+ rename+ round+ cap+ clamp+ replace+
        trimmed truncate+ head+ caption+ stamp+""",
    # The object of these is an amount, or a number of things, that results.
    "produce": """award+ grant+ give+ charge+ bill+ pay+ paid refund+ quote+ cost+ earn+ order+
        allocate+ allot+ issue+ offer+ reserve+ book+ ship+ send+ sent publish+ create+ generate+
        make+ calculate+ compute+ count+ list+ record+ store+ save+ dispense+ deliver+ score+""",
    "raise": "surface+ raise+ throw+ thrown reraise+ re-raise+ propagate+ signal+",
    "occur": "occur+ occurred propagate+",
    "wrap": "wrap+ translate+ convert+ turn+ map+",  # one exception into another
    "fail": "fail+ reject+ refuse+ deny+ decline+ crash+ abort+ error+_out blow+_up stop+_with",
    "exit": "exit+ terminate+ quit+ returncode exitcode exit_code exit_status return_code",
    "call": """call+ invoke+ retry+ try+ attempt+ ring+ poll+ send+ sent notify+ publish+ run+
        execute+ trigger+ query+ fetch+ contact+ mail+ email+ dispatch+ fire+ ping+ charge+""",
    "change": """change+ modify+ alter+ save+ store+ persist+ write+ written create+ delete+
        remove+ update+ add+ insert+ record+ touch+ overwrite+ overwritten mutate+ affect+ commit+
        debit+ credit+ deduct+ book+ reserve+ import+ move+ enqueue+ queue+ register+ replace+
        modification+ side_effect side_effects effect issue+ transfer+ cancel+ consume+ apply+
        increase+ decrease+ reduce+ place+ lose+ lost""",
    "event": "change+ modification+ side_effect side_effects effect write+ update+",  # as nouns
    "keep": "keep+ kept retain+ preserve+ leave+ left maintain+",
    # These put fields into a record.
    "enter": "list+ store+ record+ save+ persist+ log+ report+ show+ expose+ state+",
    "omit": "omit+ exclude+ leave+_out left_out free_of hide+ hidden",
    "absent": "absent missing",
    "consume": """strip+ remove+ replace+ ignore+ skip+ drop+ trim+ split+ catch+ caught parse+
        mask+ redact+ extract+ escape+ treat+ accept+ allow+ permit+ support+
        sort+ filter+ search+ click+ press+
        open+ load+ convert+ map+ recognise+ recognize+ disable+ enable+""",  # takes an input
    "adjust": """add+ subtract+ deduct+ increase+ decrease+ reduce+ extend+ increment+ decrement+
        multiply+ divide+ take+_off take+_away remove+ delete+ drop+ skip+ credit+ debit+
        advance+ discount+ lower+ apply+""",  # its number is a difference, not the result
    "pass": """ignore+ continue+ proceed+ complete+ finish+ pass+ succeed+ success successful
        successfully accept+ allow+ tolerate+ silently quietly normally cleanly ok no-op noop
        do_nothing does_nothing carry+_on swallow+ suppress+""",
    "admit": "grant+ let+ admit+ authenticate+ authorise+ authorize+ succeed+",
    "silently": "silently quietly normally",
    "verb": """apply+_to make+ use+ put+ stop+ close+ clear+ lock+ block+ redirect+ ask+ cut+
        start+ restore+ export+ clean+ tidy+ secure+""",
    # Nouns
    "status": "status statuses http status_code status_codes statuscode",
    "code": "code codes",
    "response": "response responses request requests reply",
    "error": "error errors exception exceptions failure traceback complaint complaining",
    "message": """message messages text error warning notice notification alert hint detail reason
        banner toast subject line substring phrase prefix suffix saying stating words""",
    "state": """status state code type kind label title name role category level priority result
        outcome         event""",
    "field": """field fields key keys property properties attribute attributes header headers claim
        claims""",
    "format": "format formats pattern patterns regex",
    "column": "column columns",
    "record": """body json object payload record dict dictionary response event entry result
        mapping document summary""",
    "output": """output stdout stderr message log logs page screen line text email html console
        terminal string file url""",
    "collection": """list array tuple set dict dictionary mapping object string collection sequence
        result results body response output""",
    # Values
    "true": "true",
    "false": "false",
    "none": "none null nil",
    "empty": "empty no_results no_matches no_hits no_items",
    "nonempty": "non-empty nonempty",
    "nonzero": "non-zero nonzero",
    "unchanged": """unchanged untouched unmodified unaltered unaffected intact as_it_was as_it_is
        as_is as_they_were as_they_are roll+_back stay+_the_same remain+_the_same
        same_as_before stay+_as_before remain+_as_before what_it_was undo+ undone""",
    "sooner": "before_anything before_any",
    "former": "same previous existing original old prior earlier former current alone",
    # Figures
    "exactly": "exactly precisely only just single",
    "precisely": "exactly precisely",
    "approximate": "about approximately approx around roughly nearly almost circa some",
    "at-least": """at_least minimum min no_fewer_than no_less_than more_than greater_than above over
        longer_than older_than larger_than bigger_than higher_than or_more exceed+""",
    "at-most": """at_most up_to maximum max no_more_than less_than fewer_than below under within
        shorter_than newer_than younger_than smaller_than lower_than
        or_fewer or_less no_longer_than""",
    "position": "first last top next every per each past latest between from",
    "relative": """more fewer less extra additional off further another later earlier ago per
        each apart decimal decimals""",
    "times": "time times attempt attempts call calls retries tries",
    "length": "character characters chars letters digits bytes",
    "money": "cent cents euro euros dollar dollars pound pounds pence eur usd gbp brl",
    "percent": "percent per_cent",
    "millisecond": "ms millisecond milliseconds",
    "second": "s sec secs second seconds",
    "minute": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "day days",
    "week": "week weeks",
    "single": "a_single",
    "once": "once",
    "twice": "twice",
    # Vagueness
    "vague": """appropriate appropriately proper properly correct correctly graceful gracefully
        user-friendly friendly intuitive intuitively fast quick quickly responsive snappy smooth
        smoothly efficient efficiently reliable reliably robust robustly scalable performant secure
        securely safe safely easy easily simple nice nicely good well reasonable reasonably sensible
        sensibly suitable suitably adequate adequately acceptable acceptably accordingly seamless
        seamlessly modern pleasant attractive appealing elegant elegantly readable usable helpful
        meaningful useful optimal optimally optimized optimised timely promptly stable maintainable
        as_expected as_intended as_needed as_appropriate as_necessary best_practices right_thing
        best great high-quality professional polished convenient understandable clear clearly clean
        concise fancy beautiful neat neatly tidy sane fine satisfactory delightful resilient
        fairly intelligently smart carefully with_care slow sluggish confusing informative""",
    "handle": "handle+ deal+_with cope+ cope+_with manage+ behave+ react+ take+_care_of scale+",
    "generic": """work+ perform+ feel+ look+ present+ process+ provide+ ensure+ support+ act+ treat+
        format+ load+ run+ operate+ function+ offer+ keep+ make+ made respond+ give+ show+ shown
        display+ deliver+ follow+ use+ recover+ degrade+ maintain+ continue+ take+ way manner
        fashion experience performance user users case cases situation input things thing enough
        very highly sufficiently as_possible time amount behaviour behavior action level quality
        understand navigate interface design feedback inform+ fail+ have has""",
}

NUMBERS = """zero=0 one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11
    twelve=12 dozen=12 thirteen=13 fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18
    nineteen=19 twenty=20 thirty=30 forty=40 fifty=50 sixty=60 seventy=70 eighty=80 ninety=90
    hundred=100 thousand=1000 million=1000000 billion=1000000000"""
