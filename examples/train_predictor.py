"""Train one small network with the mask and one without, and see which learns from its own pulls.

Both read the same logs of the confounded bandit, and both are told who wrote each symbol. The only
difference is whether the agent's symbols count in the loss. It needs PyTorch.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import torch

import uiai
from uiai.fast import dataset, score_predictor

BANDIT = uiai.load(Path(__file__).with_name("confounded-bandit.toml"))
LEFT, RIGHT, WIN, LOSE = range(4)
BATCH = 256


class Network(torch.nn.Module):
    def __init__(self, width=32):
        super().__init__()
        self.embed = torch.nn.Embedding(2 * 4, width)
        self.remember = torch.nn.GRU(width, width, batch_first=True)
        self.logits = torch.nn.Linear(width, 4)

    def forward(self, ids, gate, attention=None):
        return self.logits(self.remember(self.embed(2 * ids + gate))[0])


def train(logs, masked, seed):
    """On the sampled symbols alone, each of them once. The exact targets are only for the score."""
    torch.manual_seed(seed)
    network = Network()
    ids, gate = torch.as_tensor(logs.ids).split(BATCH), torch.as_tensor(logs.gate).split(BATCH)
    optimiser = torch.optim.Adam(network.parameters(), 0.02)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(ids))
    for symbols, own in zip(ids, gate, strict=True):
        logits = network(symbols, own)[:, :-1].transpose(1, 2)
        losses = torch.nn.functional.cross_entropy(logits, symbols[:, 1:], reduction="none")
        optimiser.zero_grad()
        (losses[~own[:, 1:]] if masked else losses).mean().backward()
        optimiser.step()
        schedule.step()
    return network.requires_grad_(False)


def pulls_again(network):
    """Its chance of the left arm, after it has itself pulled that arm and lost."""
    logits = network(torch.tensor([[LEFT, LOSE]]), torch.tensor([[True, False]]))
    return float(logits[0, -1].softmax(-1)[LEFT])


def compare(bandit, seeds, steps):
    row = "{:<6}{:<6}{!s:<21}{!s:<21}{!s:<14}{}".format
    print(f"\nOn logs of the {bandit.agent} agent:")
    print(row("seed", "mask", "to intervention", "to conditioning", "closer to", "pulls again"))
    for seed in range(seeds):
        logs = dataset(bandit, steps * BATCH, seed=seed, from_prior=True)
        for mask in "yes", "no":
            network = train(logs, mask == "yes", seed)
            score = score_predictor(network, bandit, seed=-1, from_prior=True, convert=torch.tensor)
            found = score.to_intervention, score.to_conditioning, score.closer_to
            print(row(seed, mask, *found, f"{pulls_again(network):.2f}"), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", nargs="+", default=["conditioning", "intervention"])
    parser.add_argument("--rho", default="3/4", help="the agent's share of the slots")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=500)
    options = parser.parse_args()
    torch.set_num_threads(1)
    for agent in options.agents:
        instance = replace(BANDIT, agent=agent, gate=uiai.Gate(options.rho))
        compare(instance, options.seeds, options.steps)
    print("\nThe intervention mixture pulls again with chance 0.42, and the conditioning one 0.79.")
