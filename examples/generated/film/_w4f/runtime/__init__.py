"""What a wrapper calls. The compiler copies these modules into wrappers, so their imports are relative."""
