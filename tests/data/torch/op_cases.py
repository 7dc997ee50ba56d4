"""Expressions in ATen's ops, by family. make.py exports each family as one program and saves PyTorch's results."""

import torch
from torch import Tensor

INPUT_SHAPES = {"x": (3, 4), "y": (3, 4), "v": (4,), "cube": (2, 3, 4), "image": (2, 4, 7, 6), "filters": (4, 2, 3, 2)}


def inputs() -> dict[str, Tensor]:
    torch.manual_seed(0)
    given = {name: torch.randn(shape) for name, shape in INPUT_SHAPES.items()}
    return given | {"whole": torch.randint(-9, 10, (3, 4)), "index": torch.randint(0, 3, (3, 4))}


# One expression to a line, in the inputs above, `torch`, and `F` for torch.nn.functional.
EXPRESSIONS = {
    "arithmetic": """
        x + y * 2 - 1
        torch.add(x, y, alpha=3)
        2 - x
        torch.sub(whole, index, alpha=2)
        whole / (index + 1)
        whole // 4, whole % 4, torch.fmod(whole, 4), x // 0.3, x % 0.3
        torch.div(whole, 4, rounding_mode="trunc"), torch.div(x, y, rounding_mode="floor")
        x**2, x**3, x.abs() ** 0.3, 2**x, index**index
        whole * 0.5, whole * x, x * torch.tensor(2.0, dtype=torch.float64), x.half() + y.half()
        (x > 0) + (y > 0), (x > 0) * 3
        x < y, x <= 0.1, whole > 0.5, whole >= 2, whole == index, whole != 1
        (x > 0) & (y > 0), (x > 0) | (y > 0), ~(x > 0), whole ^ index, ~whole, index << 2
        torch.logical_and(whole, x), torch.logical_not(whole), torch.logical_xor(whole, index)
        x.exp(), x.expm1(), x.abs().log(), x.abs().log1p(), x.abs().rsqrt(), index.sqrt(), x.reciprocal()
        x.sin(), x.cos(), x.tan(), x.atan(), x.sinh(), x.erf(), torch.atan2(x, y)
        x.floor(), x.ceil(), (x * 4).round(), x.round(decimals=1), x.trunc(), x.frac(), x.sign(), whole.sign()
        x.clamp(-0.5, 0.5), x.clamp(min=y), whole.clamp(max=3), torch.maximum(x, y), torch.min(x, y)
        torch.where(x > 0, x, 2.0), torch.where(x > 0, whole, y), x.masked_fill(y > 0, float("-inf"))
        x.log().isnan(), (1 / index).isinf(), x.log().isfinite(), (x.log() / index).nan_to_num(1, 5, -5)
        torch.lerp(x, y, 0.3), torch.addcmul(x, y, y, value=2), torch.hypot(x, y), torch.logaddexp(x, y)
        (x * 5).long(), whole.bool(), x.double(), whole.type_as(x), x.to(torch.float16)
        F.relu(x), F.relu6(x * 5), F.hardtanh(x), F.leaky_relu(x, 0.2), F.elu(x, 0.5), F.selu(x), F.celu(x, 2)
        F.gelu(x), F.gelu(x, approximate="tanh"), F.silu(x), F.mish(x), F.hardswish(x * 3), F.hardsigmoid(x * 3)
        F.softplus(x, 2, 1), F.logsigmoid(x), F.glu(x), F.prelu(image, v), F.threshold(x, 0.1, 7)
        F.dropout(x, 0.5, training=False)
        torch.arange(2, 9, 3), torch.arange(0, 1, 0.3), torch.linspace(-1, 1, 5), torch.eye(2, 3)
        torch.full((2,), 7), torch.ones_like(whole), x.new_zeros(2, 1), torch.full_like(x, 2.5)
        x * y.max().item()
    """,
    "layout": """
        cube.view(6, -1), cube.transpose(0, 2).reshape(-1), cube.flatten(1), cube.unflatten(2, (2, -1))
        cube.permute(2, 0, -2), x.t(), x.T, cube.mT, cube.movedim(0, -1)
        x[None, :, None], x[:1].squeeze(), x[:1].squeeze((0, 1)), v.expand(2, 3, -1), v.expand_as(x)
        cube[1], cube[:, -1], cube[..., 1::2], cube[:, -2:], x.narrow(1, -3, 2), x.diagonal(1), x.unfold(1, 2, 2)
        x.as_strided((2, 2), (1, 5), 1), (x.t() + 1).as_strided((3,), (2,))
        *x.split(3, 1), *x.split([1, 2]), *x.chunk(2), *x.tensor_split(3, 1), *x.tensor_split([1]), *x.unbind(0)
        torch.cat([x, whole], -1), torch.cat([torch.tensor([]), cube], 1), torch.stack([x, y], -1)
        v.repeat(2, 2), x.tile(2), x.flip(0, 1), x.roll(1), cube.roll((1, -5), (1, 2))
        F.pad(x, (1, 2), value=3), F.pad(x, (-1, 0, 1, 1)), F.pad(cube, (2, 1), "reflect")
        F.pad(image, (1, 2, 2, 0), "replicate"), F.pad(image, (1, 1, 2, 0), "circular")
        F.pixel_shuffle(image, 2), F.pixel_unshuffle(image[:, :, :6], 2), x.tril(), cube.triu(1)
        *torch.meshgrid(v, v[:2], indexing="xy"), *torch.broadcast_tensors(v, x)
        F.embedding(index, x), x[index[0]], cube[:, index[0], index[1]], image[index[0] % 2, :, index[1]]
        x[x > 0], cube[:, y > 0], x.masked_select(y > 0), x.masked_scatter(y > 0, cube), index.nonzero()
        x.index_select(1, index[0]), x.gather(1, index[:2]), x.take(index), F.one_hot(index, 3)
        x.index_put((index[0],), v, accumulate=True), x.index_add(1, index[0], y, alpha=2)
        x.index_fill(0, index[0, :1], 9), x.index_copy(0, index[0, :1], y[:1])
        x.scatter(1, index[:, :1], y), x.scatter(0, index[:1], 5.0), x.scatter_add(0, index, y)
        x.scatter_reduce(0, index, y, "amax", include_self=False), x.scatter_reduce(0, index, y, "mean")
        x.diagonal_scatter(v[:3]), torch.histc(x, 4, -1, 1), torch.bucketize(x, v.sort()[0])
        *(F.embedding_bag(index[0], x, torch.tensor([0, 1, 1]), mode=mode) for mode in ("sum", "mean", "max"))
        x.repeat_interleave(2, 1), *x.sort(0, descending=True), x.argsort(), *x.topk(2), *x.topk(1, 0, False)
    """,
    "layers": """
        x.sum(), cube.sum((0, -1), keepdim=True), (x > 0).sum(1), x.prod(0), cube.mean(1), x.sum(dtype=torch.float64)
        x.max(), *x.max(1), *x.min(0, keepdim=True), cube.amax((0, 1)), x.argmax(), cube.argmin(1)
        (x > 1).any(), (x > -1).all(1), x.var(), x.std(0, correction=0), *torch.var_mean(cube, (0, 2), keepdim=True)
        x.norm(), x.norm(1, dim=0), torch.linalg.vector_norm(x, float("inf"), 1), F.normalize(x, 3), x.logsumexp(1)
        x.cumsum(1), whole.cumprod(0), (x > 0).cumsum(0), x.diff(2), x.diff(dim=0, prepend=y[:1])
        x.softmax(0), cube.log_softmax(-1)
        x @ y.T, cube @ v, v @ v, F.linear(cube, x, y[:, 0]), torch.bmm(cube, cube.mT), torch.outer(v, v)
        torch.addmm(v, x.T, y, beta=2, alpha=0.5), torch.baddbmm(v[:3], cube, cube.mT), torch.cdist(x, y)
        torch.einsum("bij,kj->bki", cube, x), torch.cdist(x, y, 3), torch.pdist(x), index.count_nonzero(0)
        F.cross_entropy(x, index[:, 0], ignore_index=0), F.nll_loss(x, index[:, 1], v)
        F.mse_loss(x, y), F.l1_loss(x, y)
        F.scaled_dot_product_attention(image, image * 2, image.cos(), is_causal=True)
        F.scaled_dot_product_attention(image, image[:, :2], image[:, 2:], scale=0.3, enable_gqa=True)
        F.scaled_dot_product_attention(cube, cube, cube, x[:, :3] > 0.5)
        F.scaled_dot_product_attention(cube, cube, cube, y[:, :3])
        F.layer_norm(cube, (3, 4), x, y), F.rms_norm(x, (4,), v), F.group_norm(image, 2, v, v), F.instance_norm(image)
        F.batch_norm(image, v, v.exp(), x[0], y[0]), F.batch_norm(image, None, None, training=True)
        F.conv2d(image, filters, v, stride=(2, 1), padding=1, groups=2), F.conv1d(cube, filters[..., 0].mT)
        F.conv2d(image[0], filters, padding="same", dilation=(2, 1), groups=2)
        F.conv_transpose2d(image, filters, v, stride=2, padding=1, output_padding=1, groups=2)
        F.conv3d(image[:, None], filters[:, None])
        F.max_pool2d(image, 2), *F.max_pool2d(image, 3, 2, 1, ceil_mode=True, return_indices=True)
        F.max_pool1d(cube, 2, 1, dilation=2), F.max_pool3d(image, 2), F.adaptive_max_pool2d(image, (1, 3))
        F.avg_pool2d(image, 3, 2, 1, ceil_mode=True), F.avg_pool2d(image, 2, padding=1, count_include_pad=False)
        F.avg_pool2d(image, 2, divisor_override=3), F.avg_pool1d(cube, 2)
        F.adaptive_avg_pool2d(image, 1), F.adaptive_avg_pool2d(image, (3, 4)), F.adaptive_avg_pool1d(cube, 3)
        F.interpolate(image, scale_factor=1.5), F.interpolate(image, (4, 9), mode="nearest-exact")
        F.interpolate(image, (10, 4), mode="bilinear"), F.interpolate(cube, scale_factor=2.0, mode="linear")
        F.interpolate(image, scale_factor=1.5, mode="bilinear", align_corners=True)
        F.interpolate(image, (9, 8), mode="bicubic"), F.interpolate(image, (3, 4), mode="bilinear", antialias=True)
        F.grid_sample(image, filters[:2], align_corners=False)
        F.unfold(image, 2, padding=1, stride=2), F.fold(cube.mT, (2, 4), 2)
    """,
}


def lines_of(family: str) -> list[str]:
    return [line.strip() for line in EXPRESSIONS[family].strip().splitlines()]
