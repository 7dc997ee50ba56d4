# One op has no GPU form, so the data goes to the host and back.
opscope: 1
inputs:
  x: float32[256,64]
  W: {type: "gpu float32[64,128]", shared: true}
  V: {type: "gpu float32[128,10]", shared: true}
constants:
  axis: {type: int8, data: 1}
nodes:
  - {out: $x, op: GpuFromHost, in: [x]}
  - {out: $product, op: GpuDot22, in: [$x, W], at: "ranker.py:12"}
  - {out: hidden, op: GpuElemwise, in: [$product], attrs: {scalar_op: Tanh}, at: "ranker.py:12"}
  - {out: $hidden, op: HostFromGpu, in: [hidden]}
  - {out: ranked, op: SortOp, in: [$hidden, axis], at: "ranker.py:13"}
  - {out: $ranked, op: GpuFromHost, in: [ranked]}
  - {out: $scores, op: GpuDot22, in: [$ranked, V], at: "ranker.py:14"}
  - {out: scores, op: HostFromGpu, in: [$scores]}
outputs: [scores]
