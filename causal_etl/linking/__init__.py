"""Events, same-event matching, links and chains."""

from causal_etl.linking.chains import find_chains
from causal_etl.linking.claims import Claim
from causal_etl.linking.jaccard import jaccard, jaccard_prime
from causal_etl.linking.lexicon import aliases, fingerprint
from causal_etl.linking.links import find_links
from causal_etl.linking.matching import same_event, same_events
from causal_etl.linking.reading import Reading, read_span

__all__ = [
    "Claim",
    "Reading",
    "aliases",
    "find_chains",
    "find_links",
    "fingerprint",
    "jaccard",
    "jaccard_prime",
    "read_span",
    "same_event",
    "same_events",
]
