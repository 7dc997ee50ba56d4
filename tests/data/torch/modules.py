"""The modules that make.py exports. A comment such as `# host-sync` marks a line where that rule must fire."""

import numpy as np
import torch
from torch import Tensor, nn
from torch._higher_order_ops import map as map_rows
from torch._higher_order_ops import scan, while_loop


class Writes(nn.Module):
    """Every way in which a write reaches another name."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("seen", torch.ones(2, 4))

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        whole = x * 2
        column, turned, before = whole[:, 1], whole.t(), whole + 0
        whole[0] = 1.5
        turned[2:, 1:].mul_(3)
        column_then = column + 0
        whole.add_(1)
        whole.diagonal().zero_()
        left, right = whole.chunk(2, 1)
        left.copy_(right.exp())

        shared = x + 1
        view, copy = shared.reshape(-1), shared.t().reshape(-1)
        view[::2] = 0
        copy.neg_()
        same, other = shared.float().contiguous(), shared.double()
        same.clamp_(max=1)
        other += 5
        nn.functional.dropout(shared, training=False).sub_(2)
        shared[shared < -1.5] = 7

        rows = torch.zeros(3, 4)
        for step in range(1, 3):
            rows[step] = rows[step - 1] + x[step]
        with torch.no_grad():
            rows[:, 0] += 1
            self.seen[0] += x[0]
        return whole, column, turned, before, column_then, shared, copy, other, rows * 1, self.seen + 0


class Control(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.Linear(4, 4)

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        chosen = torch.cond(x.sum() > 0, lambda a: self.cell(a), lambda a: a.cos(), (x,))
        other = torch.cond(x.sum() < 0, lambda a: self.cell(a), lambda a: a.cos(), (x,))
        steps, grown = while_loop(lambda _, a: a.abs().sum() < 99, lambda n, a: (n + 1, a * 2), (torch.tensor(0), x))
        last, states = scan(lambda h, row: (self.cell(h).tanh() + row, h * 2), x[0].clone(), x)
        with torch.autocast("cpu", torch.bfloat16):
            narrow = self.cell(x)
        return chosen, other, steps, grown, last, states, map_rows(lambda row: row.cumsum(0), x), narrow.float()


class Recurrent(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(4, 5, 2, batch_first=True, bidirectional=True, proj_size=2)
        self.gru = nn.GRU(4, 3, bias=False)
        self.rnn = nn.RNN(4, 3, nonlinearity="relu")
        self.cells = nn.ModuleList([nn.LSTMCell(4, 3), nn.GRUCell(4, 3), nn.RNNCell(4, 3)])

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        batch = torch.stack([x, x.cos()])
        states, last = self.lstm(batch)
        return states, *last, *self.gru(batch), *self.rnn(batch), *self.cells[0](x), self.cells[1](x), self.cells[2](x)


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.up = nn.Linear(8, 16)
        self.down = nn.Linear(16, 8)

    def forward(self, x: Tensor) -> Tensor:
        return x + self.down(self.up(x.float()).relu())


class Tagger(nn.Module):
    """Tied and transposed weights, repeated layers, and two open axes."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(20, 8)
        self.layers = nn.ModuleList(Block() for _ in range(3))
        self.mix = nn.Parameter(torch.randn(8, 8).t())
        self.head = nn.Linear(8, 20, bias=False)
        self.head.weight = self.embed.weight

    def forward(self, tokens: Tensor) -> Tensor:
        hidden = self.embed(tokens)
        hidden[:, -1] *= hidden.shape[1]
        for layer in self.layers:
            hidden = layer(hidden)
        return self.head(hidden.reshape(hidden.shape[0] * hidden.shape[1], 8) @ self.mix)


class Faults(nn.Module):
    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        table = torch.from_numpy(np.linspace(0, 1, 4)).to(x.device)  # float64-source
        wide = (x * table).exp()
        counted = torch.arange(4, device=x.device).to(float)  # float64-source
        harmless = x * torch.tensor(np.float64(2)) * np.float64(3) + x.sum().double() + x.long() / 3

        on_host = x.relu().cpu()  # host-fallback transfer-round-trip
        back = on_host.detach().cumsum(0).to(x.device)
        for _ in range(3):
            back = back / back.max().item()  # host-sync
        picked = x[x > 0]  # host-sync
        places = x.nonzero()  # host-sync
        filled = x.masked_fill(x > 0, 0)[x.argmax(0)]
        return wide, counted, harmless, back, picked, places, filled.cpu()


class LoopFaults(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        def step(a: Tensor) -> tuple[Tensor]:
            return (a.cpu().tanh().to(a.device),)  # host-fallback transfer-round-trip transfer-in-loop

        return while_loop(lambda a: a.sum() > 1, step, (x,))[0]  # host-sync
