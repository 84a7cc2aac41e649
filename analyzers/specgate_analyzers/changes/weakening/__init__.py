"""Follows each test of the base into the change, and says what it lost.

`suite_change` leads: it reads both sides through `suite`, pairs the tests (`pairing`), follows
their checks (`matching`) and asks which were switched off (`disabling`). `suite_findings` reports.
"""
