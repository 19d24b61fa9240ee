"""Sentences, MeCab tokens and normalised terms."""

from causal_etl.text.sentences import sentence_bounds
from causal_etl.text.terms import content_terms, noun_terms
from causal_etl.text.tokens import Document, Sentence, Tokenizer, Word, fold, get_tokenizer

__all__ = [
    "Document",
    "Sentence",
    "Tokenizer",
    "Word",
    "content_terms",
    "fold",
    "get_tokenizer",
    "noun_terms",
    "sentence_bounds",
]
