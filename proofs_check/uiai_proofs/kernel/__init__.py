"""The trusted part: terms, definitions, the rules of proof, and the text that a solver reads."""
