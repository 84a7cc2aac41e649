"""The probes: each file breaks one kind of promise or trigger.

It defines `attacks(reach)`, which yields an `Attack` for each way to break that criterion, or none.
"""
