- id: opscope
  name: opscope check
  description: Refuse graphs with findings that the project's baseline does not accept. Needs opscope on the PATH.
  entry: opscope check
  language: system
  files: '\.(onnx|pkl|pkl\.gz|graph\.yaml)$'
