"""How typed values are written as text. Python and SQL judge by these same patterns."""

NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?"
NOT_FINITE = "NaN|-?Infinity"
UUID = "[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
TIME = r"([01][0-9]|2[0-3]):([0-5][0-9])(?::([0-5][0-9])(?:\.([0-9]+))?)?"
ZONE = "[Zz]|UTC|([-+])([01][0-9])(?::?([0-5][0-9]))?"
TIMESTAMP = f"([0-9]{{4}})-([0-9]{{2}})-([0-9]{{2}})(?:[Tt ]{TIME}(?: ?({ZONE}))?)?"
DURATION = r"-?P((-?[0-9.]+[YMWD])+|(-?[0-9.]+[YMWD])*T(-?[0-9.]+[HMS])+)"
