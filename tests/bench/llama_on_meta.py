"""Write llama7b.pt2 to the current folder: Llama with 6.7 billion parameters and open sizes, without its weights.

Needs torch and transformers.
"""

import torch
import transformers


class Logits(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.llama = transformers.LlamaForCausalLM(transformers.LlamaConfig(use_cache=False))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.llama(tokens).logits


with torch.device("meta"):
    model = Logits().eval()
    example = torch.zeros(2, 128, dtype=torch.long)
open_axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
torch.export.save(torch.export.export(model, (example,), dynamic_shapes=(open_axes,)), "llama7b.pt2")
