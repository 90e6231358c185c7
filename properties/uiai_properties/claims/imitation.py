"""The two corollaries on imitation."""

from uiai_properties.claims.claim import Claim

IMITATION_CLAIMS: tuple[Claim, ...] = ()
