"""The words that tell what kind of thing a criterion promises, and on what trigger.

They are written as in the other tables, one word each. English serves beside any other language.
"""

CUES = {
    "english": {
        # Verbs that change what is stored. The first kind also promises to keep the given values.
        "store": "save+ store+ persist+ record+ register+",
        "write": """write+ written create+ add+ insert+ append+ update+ change+ modify+ edit+ set+
            mark+ move+ assign+ attach+ rename+ archive+ restore+ import+ increase+ decrease+
            increment+ decrement+ reduce+ deduct+ subtract+ credit+ debit+ reset+ replace+ put+
            generate+ delete+ remove+ clear+ purge+""",
        "answer": """return+ respond+ show+ shown display+ print+ list+ give+ find+ report+
            include+ contain+ publish+ send+ sent export+ appear+""",
        "only": "only solely",
        "select": """exclude+ omit+ filter+ matching match matches skip+ hide+ hidden whose""",
        "sorted": """sort+ ordered rank+ ascending descending alphabetical alphabetically
            chronological chronologically reverse+ ties tiebreak tie-break""",
        "order": "order",  # also a thing that is bought
        "extreme": "newest oldest latest earliest recent highest lowest longest shortest most",
        "total": "sum total totals balance average count",
        "own": "own owned owns belong+",
        "other": "another other different else's",
        "clash": "already taken duplicate conflict",
        "refusal": "reject+ refuse+ deny+ forbid+ abort+ fail+ raise+ error errors decline+",
        "log": "log+ logs logger",
        "lack": """none null unknown missing absent empty blank invalid omit+ nonexistent
            non-existent anonymous lack+ unset disabled off false default""",
        "mismatch": "wrong incorrect mismatch+ differ+ different another else",
        "more": """more greater longer larger bigger higher older heavier later faster further above
            over beyond exceed+""",
        "less": "less fewer shorter smaller lower younger lighter earlier slower below under",
        "reach": "reach+",
        "negative": "negative",
        "than": "than",
        "limit": "limit maximum minimum max cap range",
        "between": "between from",
        "outside": "outside",
    },
    "portuguese": {
        "store": "salv* grav* persist* armazen* registr* cadastr*",
        "write": """cria* adicion* inser* atualiz* alter* modific* edit* marc* atribu* restaur*
            import* gerad* gerar gera exclu* remov* apag*""",
        "answer": "retorn* devolv* exib* mostr* lista listam listar listad* export* conte*",
        "only": "apenas somente",
        "select": "filtr* correspondente* omit*",
        "sorted": "orden* crescente decrescente alfabetic*",
        "total": "soma total saldo media",
        "own": "propri* pertenc*",
        "other": "outro outra outros outras",
        "refusal": "rejeit* recus* imped* falh* erro",
        "lack": "inexistente* vazi* ausente* invalid*",
        "more": "mais maior acima",
        "less": "menos menor abaixo",
        "between": "entre de",
    },
    "spanish": {
        "store": "guard* almacen* persist* registr*",
        "write": "crea* agreg* anad* insert* actualiz* modific* marc* asign* elimin* borr*",
        "answer": "devuelv* devolv* retorn* muestr* mostr* lista listan listar export*",
        "only": "solo solamente unicamente",
        "select": "filtr* exclu* omit*",
        "sorted": "ordena* ascendente descendente alfabetic*",
        "total": "suma total saldo promedio",
        "own": "propi* pertenec*",
        "other": "otro otra otros otras",
        "refusal": "rechaz* deneg* fall* error",
        "lack": "inexistente* vaci* ausente* invalid*",
        "more": "mas mayor",
        "less": "menos menor",
        "between": "entre de",
    },
    "french": {
        "store": "enregistr* sauvegard* stock*",
        "write": "cree* ajout* modifi* marqu* supprim* effac*",
        "answer": "retourn* renvo* affich* liste listent lister export*",
        "only": "seulement uniquement",
        "select": "filtr* exclu*",
        "sorted": "trie* croissant decroissant alphabetique",
        "total": "somme total solde moyenne",
        "own": "propre* appart*",
        "other": "autre autres",
        "refusal": "rejet* refus* echou* erreur",
        "lack": "inexistant* vide* absent* invalide*",
        "more": "plus superieur*",
        "less": "moins inferieur*",
        "between": "entre de",
    },
    "german": {
        "store": "speicher* gespeichert",
        "write": "erstell* angelegt anlegen aktualisier* losch* geloscht entfern*",
        "answer": "zeig* anzeig* angezeigt liefer* auflist* aufgelistet",
        "only": "nur ausschliesslich",
        "select": "filter* gefiltert",
        "sorted": "sortier* aufsteigend* absteigend* alphabetisch*",
        "total": "summe saldo durchschnitt",
        "own": "eigen*",
        "other": "andere* fremd*",
        "refusal": "ablehn* abgelehnt verweiger* fehler",
        "lack": "leer* unbekannt* ungultig* fehlt",
        "more": "mehr grosser uber",
        "less": "weniger kleiner unter",
        "between": "zwischen von",
    },
}
