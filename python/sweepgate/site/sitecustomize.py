"""Python imports this as it starts, in each process of a program that Sweepgate runs."""

from sweepgate.program import install

install()
