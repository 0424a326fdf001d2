"""Does a quantum model help on this health data?"""
