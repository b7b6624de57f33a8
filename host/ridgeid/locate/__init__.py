"""Distinct features of a print: `csm` finds them by circular sampling, `tcm` by correlation."""
