"""The example of docs/pytorch.md. It writes tagger.pt2 to the current folder."""

import numpy as np
import opscope
import torch
from torch import Tensor, nn


class Tagger(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(30_000, 512)
        self.layers = nn.ModuleList(nn.Sequential(nn.Linear(512, 512), nn.GELU()) for _ in range(6))
        self.head = nn.Linear(512, 9)
        self.register_buffer("prior", torch.from_numpy(np.linspace(1, 2, 9)))

    def forward(self, tokens: Tensor) -> Tensor:
        hidden = self.embed(tokens)
        for layer in self.layers:
            hidden = layer(hidden / hidden.abs().max().item())
        smooth = hidden.cpu().cumsum(1).to(hidden.device)
        return (self.head(smooth) * self.prior).softmax(-1)


opscope.dump(Tagger(), "tagger.pt2", torch.randint(30_000, (8, 128)))
