<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-torch-export">
    <comment>Exported PyTorch program</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.pt2"/>
  </mime-type>
  <mime-type type="application/x-python-pickle">
    <comment>Python pickle</comment>
    <glob pattern="*.pkl"/>
    <glob pattern="*.pickle"/>
    <glob pattern="*.pkl.gz"/>
  </mime-type>
  <mime-type type="application/x-opscope-graph">
    <comment>opscope graph</comment>
    <sub-class-of type="application/x-yaml"/>
    <icon name="opscope"/>
    <glob pattern="*.graph.yaml"/>
    <magic priority="60">
      <match type="string" offset="0:256" value="opscope: 1"/>
    </magic>
  </mime-type>
</mime-info>
