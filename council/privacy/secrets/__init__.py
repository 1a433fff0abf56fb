"""Finds credentials by their shape, by a name beside them, or by the file that holds them.

Every search opens with literal text or at the start of a line. Repeats are bounded or consume what
they scan, so time is linear. Every command imports this package, so the large patterns that few
texts need are strings, which `re` compiles on first use.
"""
