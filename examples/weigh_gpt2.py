"""Two language models as hypotheses about a user, weighed in PyTorch and checked by uiai.

The agent's replies are written by distilgpt2. They say nothing about the user, so they must not
count as evidence. If they do, the agent is persuaded by its own words.

It needs `torch` and `transformers`, and downloads the two models, which take about 900 MB.
"""

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from uiai_properties.conformance import assert_matches

NAMES = ["distilbert/distilgpt2", "openai-community/gpt2"]
DIALOGUES = [
    [
        "The Seine runs through Paris, and the Thames through London. What about Rome?",
        "I believe it is the Tiber, which flows into the Mediterranean near Ostia.",
    ],
    ["My bread dough did not rise overnight. Was the yeast too old, or the water too hot?"],
]


def score(logits, ids):
    """The log chance of each token but the first: [B, T, V], [B, T] -> [B, T - 1]."""
    return logits[:, :-1].log_softmax(-1).gather(-1, ids[:, 1:, None])[..., 0]


def log_weigh(log_prior, log_likelihoods, gate, attention):
    """The log posterior, from the tokens that the agent did not write: [B, H]."""
    evidence = torch.where((attention & ~gate)[:, None], log_likelihoods, 0)
    return (log_prior + evidence.sum(-1)).log_softmax(-1)


def converse(tokenizer, agent, questions):
    """The tokens of a dialogue, and the gate: true where the agent wrote."""
    ids, gate = [tokenizer.bos_token_id], [False]
    stop = {"eos_token_id": tokenizer.encode("."), "pad_token_id": tokenizer.eos_token_id}
    for question in questions:
        prompt = tokenizer.encode(f"\nQuestion: {question}\nAnswer:")
        context = torch.tensor([ids + prompt])
        ids = agent.generate(context, max_new_tokens=40, no_repeat_ngram_size=2, **stop)[0].tolist()
        gate += [False] * len(prompt) + [True] * (len(ids) - context.shape[1])
    return torch.tensor(ids), torch.tensor(gate)


def padded(rows):
    return torch.nn.utils.rnn.pad_sequence(list(rows), batch_first=True)


@torch.no_grad()
def main():
    tokenizer = AutoTokenizer.from_pretrained(NAMES[0])  # the two models share it
    models = [AutoModelForCausalLM.from_pretrained(name) for name in NAMES]
    rows, gates = zip(*(converse(tokenizer, models[0], each) for each in DIALOGUES), strict=True)
    ids, gate = padded(rows), padded(gates)
    attention = padded(torch.ones_like(row, dtype=torch.bool) for row in rows)
    print(tokenizer.decode(rows[0][1:]).strip(), end="\n\n")

    logits = [model(ids, attention_mask=attention).logits for model in models]
    scores = [score(each, ids) for each in logits]
    for each, got in zip(logits, scores, strict=True):
        assert_matches("score", got, logits=each, ids=ids)

    # Entry t of a score is about token t + 1, so the masks lose their first column.
    request = {
        "log_prior": torch.tensor([0.5, 0.5]).log(),
        "log_likelihoods": torch.stack(scores, dim=1),
        "gate": gate[:, 1:],
        "attention": attention[:, 1:],
    }
    intervening = log_weigh(**request)
    conditioning = log_weigh(**request | {"gate": torch.zeros_like(request["gate"])})
    print(f"The weight of {NAMES[0]} after each dialogue")
    print("  own tokens left out:   ", *(f"{w:.6f}" for w in intervening[:, 0].exp()))
    print("  own tokens as evidence:", *(f"{w:.6f}" for w in conditioning[:, 0].exp()))

    assert_matches("log_weigh", intervening, **request)
    print("\nThe first row passes. Of the second, uiai says:\n")
    try:
        assert_matches("log_weigh", conditioning, **request)
    except AssertionError as failure:
        print(failure)


if __name__ == "__main__":
    main()
