target: onnxruntime-cuda
kernel_table: kernels.tsv
fail_on: note
rules: {type-mismatch: "off"}
