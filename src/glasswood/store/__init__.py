"""The model file, and export to ONNX. docs/model-file.md and docs/shipping.md describe them."""
