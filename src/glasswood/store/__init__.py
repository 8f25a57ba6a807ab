"""The model file, and export to ONNX. docs/shipping.md describes both."""
