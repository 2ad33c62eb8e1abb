"""The procedures of Im et al., Exp. 1, as published: Table 1 and Fig. 4–8."""
