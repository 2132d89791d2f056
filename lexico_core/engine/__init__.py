"""The compiled core: prepare columns, score cuts, choose by the rule, grow, predict."""
